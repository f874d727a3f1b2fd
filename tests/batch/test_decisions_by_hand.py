"""What is typed in `manual.csv` belongs to the work that the results folder last showed."""

import itertools
import shutil

import pytest

from bayesgrade.batch import export
from bayesgrade.submission.reading import read_submission
from results_folder import Desk, made_up
from work import example_with, write

WRITTEN = "exercises.bayes.written = 2"
FLAGGED = made_up(flags=["It is odd."])


@pytest.fixture
def desk(tmp_path, monkeypatch):
    return Desk(tmp_path, monkeypatch)


@pytest.fixture
def resubmitted(desk):
    """The pages show an answer, which the student has since replaced."""
    desk.write({"in/a/w.py": made_up(words="A good answer"), "p.toml": WRITTEN})
    desk.grade("--policy=p.toml")
    desk.write({"in/a/w.py": made_up(words="No idea")})
    return desk


def test_a_mark_typed_after_a_refused_run_is_for_the_words_on_the_page(resubmitted):
    desk = resubmitted
    desk.write({"g.csv": "Student,ID,Login,Essay (1)\nA,1,a,\n"})
    assert desk.grade("--policy=p.toml", "--gradebook=g.csv") == 2
    desk.type("written", "a,bayes,2")
    desk.grade("--policy=p.toml")
    assert desk.finals() == {"a bayes": ""}
    assert "has changed since it was marked" in desk.said
    desk.type("written", "a,bayes,2*")
    desk.grade("--policy=p.toml")
    assert desk.finals() == {"a bayes": "12"}


@pytest.mark.parametrize("meanwhile", ["", "b,bayes,2"])
def test_a_cell_that_is_missing_for_one_run_is_still_for_the_earlier_words(resubmitted, meanwhile):
    for row, final in [("a,bayes,2", ""), (meanwhile, ""), ("a,bayes,2", ""), ("a,bayes,2*", "12")]:
        resubmitted.type("written", row)
        resubmitted.grade()
        assert resubmitted.finals() == {"a bayes": final}


def ask(desk, *questions):
    """Grade with a course in which `counts` has these written questions, worth 2 each."""
    course = example_with(desk.root / "course", {})
    (course / "reference/rubrics/counts.toml").unlink(missing_ok=True)
    starter = course / "exercises/counts.py"
    code = starter.read_text("utf-8").partition("# %% [markdown]\n# ## Written")[0]
    cell = (
        '# %% [markdown]\n# ## Written question\n# {}\n\n# %% [markdown] tags=["answer"]\n# ...\n'
    )
    starter.write_text(code + "".join(map(cell.format, questions)), "utf-8")
    work = made_up("counts", words={"Why?": "So.", "How?": "Thus.", "When?": "Now."})
    desk.write({"in/a/w.py": work, "p.toml": f"exercises.counts.written = {2 * len(questions)}"})
    desk.grade("--course=course", "--policy=p.toml")
    (row,) = desk.table("marks-by-task.csv")
    return [cell for column, cell in row.items() if ".written" in column]


@pytest.mark.parametrize(
    ("cells", "questions", "marks"),
    [
        (",2,0", ["How?", "Why?"], ["0", "2"]),
        (",2,0", ["When?", "Why?", "How?"], ["", "2", "0"]),
        (",2,", ["How?"], [""]),
        ("2,,", ["Why?", "When?", "How?"], ["1", "", "1"]),
        ("2,,", ["How?"], ["1"]),
    ],
)
def test_a_written_mark_stays_with_its_question(desk, cells, questions, marks):
    ask(desk, "Why?", "How?")
    desk.type("written,written_1,written_2", f"a,counts,{cells}")
    desk.grade()
    assert (ask(desk, *questions), desk.graded) == (marks, 1)
    is_same_mark = sorted(questions) == ["How?", "Why?"]
    assert ("the written questions" in desk.changes()[-1][-1]) != is_same_mark
    assert "Each mark stays with the question" in desk.said
    assert (ask(desk, *questions), desk.graded) == (marks, 0)
    desk.type("written_1", "a,counts,2*")
    assert ask(desk, *questions)[0] == "2"


def test_a_mark_typed_as_the_questions_change_could_be_for_either_and_so_waits(desk):
    ask(desk, "Why?", "How?")
    desk.type("written_1,written_2", "a,counts,2,0")
    assert ask(desk, "How?", "Why?") == ["", ""]


def test_a_name_with_another_students_id_is_refused(desk):
    desk.write({"in/ann_101_9001_w.py": made_up(), "in/bob_102_9002_w.py": made_up()})
    desk.type("override", "bob_101,bayes,0")
    assert desk.grade() == 2
    assert "the name of bob_102 and the id of ann_101" in desk.said
    desk.type("override", "former_101,bayes,0")
    assert (desk.grade(), desk.finals()["ann_101 bayes"]) == (0, "0")


def test_wherever_a_run_stops_no_mark_reaches_words_that_a_page_did_not_show(resubmitted):
    desk, outcomes = resubmitted, set()
    shutil.copytree(desk.out, desk.root / "before")
    for count in itertools.count():
        shutil.rmtree(desk.out)
        shutil.copytree(desk.root / "before", desk.out)
        status = desk.grade("--policy=p.toml", stop_after=count)
        pages = map(desk.text, ["written.html", "a/bayes.html", "a/bayes.txt", "a/bayes.json"])
        is_shown = all("No idea" in page for page in pages)
        desk.type("written", "a,bayes,2")
        desk.grade("--policy=p.toml")
        outcomes.add((is_shown, desk.finals()["a bayes"]))
        if status == 0:
            break
    assert outcomes - {(True, "")} == {(False, ""), (True, "12")}


def test_a_mark_typed_while_the_pages_are_being_replaced_is_not_for_the_new_ones(
    resubmitted, monkeypatch
):
    desk, write_pages = resubmitted, export.write_pages
    with monkeypatch.context() as patch:
        patch.setattr(
            export, "write_pages", lambda *a: (desk.type("written", "a,bayes,2"), write_pages(*a))
        )
        desk.grade()
    desk.grade()
    assert desk.finals() == {"a bayes": ""}


@pytest.mark.parametrize(
    "name",
    [
        ".DS_Store",
        "figures/Thumbs.db",
        "__MACOSX/._w.py",
        "__pycache__/w.pyc",
        ".ipynb_checkpoints/w-checkpoint.py",
        ".w.py.swp",
        "w.py:Zone.Identifier",
    ],
)
def test_a_system_file_regrades_nothing_and_undoes_nothing(desk, name):
    desk.write({"in/a/w.py": FLAGGED})
    desk.grade()
    desk.type("accept", "a,bayes,yes")
    desk.grade()
    desk.write({f"in/a/{name}": "x"})
    assert (desk.grade(), desk.graded, desk.finals()) == (0, 0, {"a bayes": "10"})


def test_only_a_file_that_grading_can_read_changes_the_digest_that_seeds_are_made_from(tmp_path):
    def digest(files):
        return read_submission([write(tmp_path, files)]).digest()

    assert digest({"w.py": "1"}) == digest({".DS_Store": ""}) != digest({"w-checkpoint.py": "2"})


def test_an_accept_and_a_time_outlast_a_change_to_another_exercise_but_not_to_their_own(desk):
    policy = "late.per_day = 0.1\nexercises.bayes.due = 2027-02-01"
    work = made_up(flags=["It is odd."], code="open('table.csv')")
    desk.write({"in/a/w.py": work, "in/a/table.csv": "1", "p.toml": policy})
    desk.grade("--policy=p.toml")
    desk.type("accept,submitted", "a,bayes,yes,2027-02-02 09:00")
    desk.write({"in/a/more.py": made_up("intervals"), "in/a/more.csv": "1"})
    assert desk.grade("--policy=p.toml") == 0
    assert desk.finals() == {"a bayes": "9", "a intervals": "10"}
    desk.write({"in/a/table.csv": "2"})
    assert (desk.grade("--policy=p.toml"), desk.finals()["a bayes"]) == (1, "")
    assert "To accept it again, add *" in desk.said


def test_a_time_typed_before_its_work_came_is_for_that_work_alone(desk):
    policy = "late.per_day = 0.1\nexercises.bayes.due = 2027-02-01"
    desk.write({"in/a/w.py": made_up(), "p.toml": policy})
    desk.grade("--policy=p.toml")
    desk.type("submitted", "b,bayes,2027-02-02 09:00")
    for code, final in [(1, "9"), (2, "")]:
        desk.write({"in/b/w.py": made_up(code=code)})
        desk.grade("--policy=p.toml")
        assert desk.finals()["b bayes"] == final


@pytest.mark.parametrize("flags", [[], ["It is odd."]])
def test_an_accept_covers_a_shared_id_only_once_that_has_been_shown(desk, flags):
    desk.write({"in/ann/w.py": made_up(id="x1", flags=flags)})
    desk.grade()
    desk.type("accept", "ann,bayes,yes")
    desk.write({"in/classmate/w.py": made_up(id="x1")})
    desk.grade()
    assert desk.finals() == {"ann bayes": "", "classmate bayes": ""}
    assert not any("classmate" in path.read_text() for path in (desk.out / "ann").iterdir())
    desk.type("accept", "ann,bayes,yes*")
    desk.grade()
    assert desk.finals() == {"ann bayes": "10", "classmate bayes": ""}


def test_the_run_says_that_a_comment_is_hidden_and_a_star_keeps_it(desk):
    desk.write({"in/a/w.py": made_up(wrong=1)})
    desk.grade()
    desk.type("comment", "a,bayes,Use *a*")
    desk.grade()
    assert "From the marker: Use *a*\n" in desk.text("a/bayes.txt")
    desk.write({"in/a/w.py": made_up()})
    desk.grade()
    assert "From the marker" not in desk.text("a/bayes.txt")
    assert "not shown to the student (1): a, bayes. To keep one, add a space and *" in desk.said
    desk.type("comment", "a,bayes,Use *a* *")
    desk.grade()
    assert "From the marker: Use *a*\n" in desk.text("a/bayes.txt")


@pytest.mark.parametrize(
    ("folder", "typed"), [("a", "A"), ("Zoë One", "zoe\u0308  ONE"), ("007", "7"), ("-x", "'-x")]
)
def test_a_student_is_found_however_their_name_is_typed(desk, folder, typed):
    desk.write({f"in/{folder}/w.py": made_up()})
    desk.grade()
    desk.type("override", f"{typed},Bayes,4")
    assert (desk.grade(), [*desk.finals().values()]) == (0, ["4"])


def test_a_name_that_could_be_two_students_is_refused(desk):
    desk.write({"in/ab/w.py": made_up(), "in/AB/w.py": made_up()})
    desk.type("override", "Ab,bayes,4")
    assert desk.grade() == 2
    assert "Ab, who could be AB or ab" in desk.said


@pytest.mark.parametrize(("row", "status"), [("b,bayes,4,", 1), ("b,bayes,,Hello", 0)])
def test_a_row_for_nobody_needs_a_person_if_it_could_change_a_mark(desk, row, status):
    desk.write({"in/a/w.py": made_up()})
    desk.type("override,comment", row)
    assert desk.grade() == status
    assert "has a row for b" in desk.said


@pytest.mark.parametrize(
    ("late", "student", "status"), [("", 110, 0), ("LATE_", 110, 1), ("LATE_", 102, 0)]
)
def test_an_extension_for_nobody_needs_a_person_if_anyone_is_late(desk, late, student, status):
    policy = f"late.per_day = 0.1\n[[extensions]]\nstudent = {student}\ndays = 2"
    gradebook = "Student,ID,Section,Bayes (1)\nAnn,101,A,\nBob,102,A,\n"
    desk.write({f"in/ann_{late}101_9001_w.py": made_up(), "p.toml": policy, "g.csv": gradebook})
    assert desk.grade("--policy=p.toml", "--gradebook=g.csv") == status
