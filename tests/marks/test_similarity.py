"""Which work is listed as alike, and which is not."""

import csv
import itertools
import re
import zipfile

import pytest
from bs4 import BeautifulSoup

from bayesgrade.cli import main
from bayesgrade.core.report import Answer, Report, TaskResult
from bayesgrade.marks.similarity.pairs import similar_pairs
from bayesgrade.marks.similarity.writing import writing_of
from results_folder import grade_in_process
from work import COURSE, ROOT, answer, notebook, starter, write

ALIKE = ROOT / "tests/corpus/alike"
GRID = "supernova_grid"
OWN = {path.stem: path.read_text("utf-8") for path in ALIKE.glob(f"independent/{GRID}/*.py")}
MODEL = COURSE.files[f"reference/{GRID}.py"].decode()


def disguised(code):
    parts = re.sub(r'#.*|"""[^"]*"""', "", code).split("\ndef ")
    code = "\ndef ".join([parts[0], *parts[:0:-1]]).replace("np.", "numpy.")
    return re.sub(r"\b(z|mu|sigma|omega_m|omega_l|om|ol|chi2)\b", r"my_\1", code) + "\n# All mine."


def writing(code, exercise=GRID, words="", mistake=None):
    tasks, answers = [TaskResult("f", "failed", 0, 1, mistake)], [Answer("", words)]
    fields = {"exercise": exercise, "file": "w", "tasks": tasks, "answers": answers}
    return writing_of(COURSE, Report(status="graded", seed=0, **fields), {"w": code.encode()})


def listed(work, exercise=GRID, groups=None):
    """`work` is each student's code, or else their writing by exercise."""
    work = {
        s: {exercise: writing(w, exercise)} if isinstance(w, str) else w for s, w in work.items()
    }
    pairs = similar_pairs(COURSE, COURSE.exercises[exercise], work, groups or {})
    return {(pair.first.student, pair.second.student) for pair in pairs}


@pytest.mark.parametrize("name", OWN)
def test_a_disguised_copy_is_the_only_pair_among_independent_work(name):
    assert listed(OWN | {"copy": notebook(disguised(OWN[name]))}) == {(name, "copy")}


@pytest.mark.parametrize("count", [1, 12])
def test_the_model_answer_is_found_however_many_hand_it_in(count):
    copies = {f"copy {n}": disguised(MODEL) for n in range(count)}
    assert listed(OWN | copies) == {(name, "reference") for name in copies}


def test_a_short_model_answer_is_known_by_its_words():
    assert listed({"a": COURSE.files["reference/bayes.py"].decode()}, "bayes") == {
        ("a", "reference")
    }


def test_three_right_lines_match_innocently():
    for students in ("ab", "abcdefg"):
        assert listed(dict.fromkeys(students, answer("bayes")), "bayes") == set()


@pytest.mark.parametrize("exercise", COURSE.exercises)
def test_the_starter_is_ignored(exercise):
    assert listed(dict.fromkeys("ab", starter(exercise).replace("# %%", "#")), exercise) == set()


def test_what_many_write_is_ignored():
    """Each student has each function in one of a few usual ways, so many match by chance."""
    ways = [re.split(r"\n(?=def (?:supernova_chi2|supernova_intervals))", OWN[n]) for n in "1234"]
    assert {len(functions) for functions in ways} == {3}
    mixes = [*itertools.product(*zip(*ways, strict=True))] * 2
    assert listed({str(n): "\n".join(mix) for n, mix in enumerate(mixes)}) == set()


@pytest.mark.parametrize("size", [5, 30])
@pytest.mark.parametrize("added", [0, 12])
def test_everyone_in_a_ring_is_listed_however_large_it_is(size, added):
    def own_lines(n):
        return "".join(f"\nx = {n} + {line}.{n}5 * {n + 1}" for line in range(added))

    ring = {f"ring {n}": disguised(answer(GRID)) + own_lines(n) for n in range(size)}
    assert {student for pair in listed(OWN | ring) for student in pair} == ring.keys()


def test_a_ring_that_shares_a_short_file_is_known_by_its_words():
    words = (
        "Her doctor starts from a far higher prior, since she came in with the symptoms already."
    )
    work = {name: {"bayes": writing(answer("bayes"), "bayes", words)} for name in "abcdef"}
    assert {student for pair in listed(work, "bayes") for student in pair} == {*"abcdef"}


def test_members_of_a_group_are_ignored():
    work = dict.fromkeys("abc", answer(GRID))
    assert listed(work, groups={"a": "1", "b": "1", "c": "2"}) == {("a", "c"), ("b", "c")}


def test_earlier_work_is_not_listed_again():
    tools = answer("marginalization", style="library").replace("\ndef ", "\ndef my_")
    later = {name: {GRID: writing(tools + "# later")} for name in "ab"}
    earlier = {
        n: own | {"marginalization": writing(tools, "marginalization")} for n, own in later.items()
    }
    assert (listed(later), listed(earlier)) == ({("a", "b")}, set())


def test_a_rare_shared_mistake_counts_for_more():
    def least_listed(mistake):
        """How many of a classmate's lines it takes, beside work of one's own."""
        lines, first = OWN["1"].splitlines(), {GRID: writing(OWN["1"], mistake=mistake)}
        for count in range(len(lines)):
            code = "\n".join([answer(GRID, style="library"), *lines[:count]])
            if listed({"a": first, "b": {GRID: writing(code, mistake=mistake)}}):
                return count
        raise AssertionError("never listed")

    assert 0 < least_listed("odd") < least_listed(None)


def test_written_answers_are_compared_with_each_other_and_the_model():
    words = {path.stem: path.read_text("utf-8") for path in ALIKE.glob(f"independent/{GRID}/*.txt")}
    words["copy"] = (ALIKE / f"copied_answers/{GRID}/2.txt").read_text("utf-8")
    words["model"] = COURSE.rubrics(COURSE.exercises[GRID])[0].model
    work = {name: {GRID: writing("", words=text)} for name, text in words.items()}
    assert listed(work) == {("2", "copy"), ("model", "reference")}


def test_grade_tells_staff_and_no_student(tmp_path, monkeypatch, sandbox):
    grade_in_process(monkeypatch, sandbox)
    code, out = answer("intervals", style="library"), tmp_path / "out"
    works = {
        "=a": code,
        "b": f"{disguised(code)} <b>x</b>".replace("numpy.", "np."),
        "c": answer("intervals"),
    }
    files = {f"{name}_1{n}1_2{n}2_work.py": work for n, (name, work) in enumerate(works.items())}
    assert main(["grade", str(write(tmp_path / "class", files)), f"--out={out}", "--jobs=1"]) == 0
    header, *rows = csv.reader((out / "similar.csv").read_text().splitlines())
    assert header[:3] == ["exercise", "student", "other"]
    assert [row[:3] for row in rows] == [["intervals", "'=a_101", "b_111"]]
    page = BeautifulSoup((out / "similar.html").read_text(), "html.parser")
    assert [bool(side.select("mark")) for side in page.select(".side")] == [True, True]
    assert ("<b>x</b>" in page.text, "language model" in page.text) == (True, True)
    assert {
        row["final"] for row in csv.DictReader((out / "grades.csv").read_text().splitlines())
    } == {"10"}
    with zipfile.ZipFile(out / "feedback.zip") as feedback:
        told = [
            *map(feedback.read, feedback.namelist()),
            *(path.read_bytes() for path in out.glob("b_*/*")),
        ]
    assert not any(b"a_101" in text or b"alike" in text for text in told)
