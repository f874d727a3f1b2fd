"""Results folders that earlier versions wrote. They are in `stored/`."""

import csv
import json
import shutil
from contextlib import chdir

import pytest

from bayesgrade.cli import main
from bayesgrade.core.report import digest_of_words
from bayesgrade.course import default_course
from results_folder import grade_in_process
from work import BAYES, ROOT, WRONG_BAYES, answer, edited, notebook, write

STORED = ROOT / "tests/stored"
ONE, THREE = (f"download/Student {n}_assignsubmission_file" for n in ("One_1", "Three_3"))
FINALS = ["12", "11.5", "7.8"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch, sandbox):
    grade_in_process(monkeypatch, sandbox)
    with chdir(tmp_path):
        yield


@pytest.fixture
def later(tmp_path):
    """From the version after 0.1.0: a Moodle download, its policy, and results with decisions."""
    shutil.copytree(STORED / "results-b951ecc", tmp_path, dirs_exist_ok=True)
    return tmp_path / "results"


@pytest.fixture
def first(tmp_path):
    """From 0.1.0, with the seed 7 and an override for b."""
    write(tmp_path, {"download/a/work.py": BAYES, "download/b/work.ipynb": notebook(WRONG_BAYES)})
    write(tmp_path, {"policy.toml": ""})
    return shutil.copytree(STORED / "results-0.1.0", tmp_path / "results")


def grade(*options, source="download"):
    return main(["grade", source, "--out=results", "--policy=policy.toml", *options])


def column(path, name):
    return [row[name] for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())]


def seeds(out):
    by_student = json.loads((out / "seeds.json").read_bytes())["by_student"]
    return [by_student[student]["bayes"] for student in sorted(by_student)]


def edit(path, *edits):
    path.write_text(edited(path.read_text("utf-8"), *edits), "utf-8")


def test_a_later_folder_opens_whole_and_its_students_folders_lose_their_seeds(later, capsys):
    secrets = set(json.loads((later / "seeds.json").read_bytes())["by_work"].values())
    changes = (later / "changes.csv").read_bytes()
    assert grade("--gradebook=worksheet.csv") == 0
    assert column(later / "gradebook-filled.csv", "Grade") == ["12", "7.8", "11.5"]
    assert (later / "changes.csv").read_bytes() == changes
    assert "Well put" in (later / "Student One_1/bayes.html").read_text("utf-8")
    # Flagged work is graded again after any upgrade, with the same seed.
    assert "2 of 3 students are unchanged" in capsys.readouterr().err
    assert set(seeds(later)) == secrets

    def secrets_in(pattern):
        texts = [path.read_text("utf-8") for path in later.glob(pattern) if path.is_file()]
        return {seed for seed in secrets if any(str(seed) in text for text in texts)}

    assert (secrets_in("Student*/**/*"), secrets_in("staff-records/**/*")) == (set(), secrets)
    assert (
        json.loads((later / "Student One_1/superseded/intervals.json").read_bytes())["score"] == 10
    )


def test_its_decisions_outlast_other_system_files(later, tmp_path):
    (tmp_path / THREE / ".DS_Store").unlink()
    write(tmp_path, {f"{THREE}/Thumbs.db": "", f"{ONE}/.ipynb_checkpoints/a-checkpoint.py": BAYES})
    assert (grade(), column(later / "grades.csv", "final")) == (0, FINALS)


@pytest.mark.parametrize("deleted", [[], ["feedback.zip", "gradebook-filled.csv"]])
def test_its_marks_and_lateness_outlast_the_next_assignment(later, tmp_path, deleted):
    for name in deleted:
        (later / name).unlink()
    write(tmp_path, {"next/Student Two_1_assignsubmission_file/w.py": answer("intervals")})
    assert grade(source="next") == 0
    assert column(later / "grades.csv", "final") == ["12", "11.5", "10", "7.8"]


def test_without_its_zip_a_mark_that_waits_still_waits_and_each_gets_its_question(later):
    (later / "feedback.zip").unlink()
    lines = json.loads((later / "decisions.json").read_bytes())
    for line in (line for line in lines if line["student"] == "1"):
        line["decision"] |= {"upload": "earlier work", "basis": "earlier words"}
    write(later, {"decisions.json": json.dumps(lines)})
    grade()
    assert column(later / "grades.csv", "final") == ["", *FINALS[1:]]
    added = json.loads((later / "decisions.json").read_bytes())[len(lines) :]
    asked = [line["decision"]["question"] for line in added if line["cell"]]
    assert (
        asked
        == [digest_of_words(default_course().exercises["bayes"].starter.questions[0].text)] * 3
    )


@pytest.mark.parametrize("change", [{"max_score": 15}, {"score": 8.5}], ids=["points", "credit"])
def test_a_policy_that_set_only_points_or_credit_is_asked_for(first, change, capsys):
    report = first / "b/bayes.json"
    report.write_text(json.dumps(json.loads(report.read_bytes()) | change))
    assert main(["grade", "download", "--out=results"]) == 2
    assert "Give it once more with --policy" in capsys.readouterr().err


def test_its_policy_must_be_given_once_and_its_list_of_changes_goes_on(later, tmp_path, capsys):
    assert main(["grade", "download", "--out=results"]) == 2
    assert "Give it once more with --policy" in capsys.readouterr().err
    assert column(later / "grades.csv", "final") == FINALS
    edit(tmp_path / "policy.toml", ("0.1", "0.2"))
    grade()
    assert column(later / "changes.csv", "after")[-2:] == ["10 (final 12)", "6.6"]
    assert [cause[:10] for cause in column(later / "changes.csv", "cause")[-2:]] == [
        "",
        "the policy",
    ]


def test_a_mark_is_not_tied_to_words_that_its_stopped_run_stored_and_never_showed(later):
    edit(later / "written.html", ("Their priors differ.", "An earlier answer."))
    edit(later / "manual.csv", ("1,bayes,2,", "1,bayes,1,"))
    grade()
    assert column(later / "grades.csv", "final") == ["", *FINALS[1:]]


def test_a_first_folder_keeps_the_seed_that_was_chosen_and_its_marks_by_hand(first):
    write(first, {"summary.html": "edited"})
    edit(first / "manual.csv", ("a,bayes,,,,", "a,bayes,,5,,Copied"))
    assert grade() == 0
    assert (seeds(first), column(first / "grades.csv", "final")) == ([7, 7], ["5", "9"])
    assert "Final mark: 9 of 10, set by the marker." in (first / "b/bayes.txt").read_text()
    assert (first / "superseded/summary.html").read_text() == "edited"


@pytest.mark.parametrize(("words", "final"), [("Priors differ.", "12"), ("No idea", "")])
def test_its_written_mark_is_for_its_words_and_its_seed_of_0_is_dropped(first, words, final):
    edit(
        first / "a/bayes.json",
        ('"seed": 7', '"seed": 0'),
        ('"written": ""', '"written": "Priors differ."'),
    )
    shown = '<p class="soft">No answer was found in work.py.</p>'
    edit(first / "written.html", (shown, '<p class="typed">Priors differ.</p>'))
    write(first, {"manual.csv": "student,exercise,written\na,bayes,2"})
    work = f"{BAYES}\n# ## Written question\n# {words}\n"
    write(first.parent, {"download/a/work.py": work, "policy.toml": "exercises.bayes.written = 2"})
    grade()
    assert column(first / "grades.csv", "final")[0] == final
    assert min(seeds(first)) > 10**6
