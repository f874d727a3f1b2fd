"""One results folder through a term: what it remembers, and the changes that it lists."""

import itertools
import json
import shutil
import zipfile

import pytest

from results_folder import Desk, made_up, worksheet
from work import ODDS, example_with

POLICY = """timezone = "UTC"
late.per_day = 0.1
exercises.bayes.due = 2027-01-08T17:00:00
exercises.intervals.due = 2027-01-15T17:00:00
"""
SUBMITTED, ON_TIME, LATE = "Submitted for grading", "8 January 2027, 9:00", "10 January 2027, 9:00"
ANN, BOB = "in/Ann_1_assignsubmission_file/w.py", "in/Bob_2_assignsubmission_file/w.py"
BOTH = "--policy=p.toml", "--gradebook=g.csv"
CANVAS = "Student,ID,Section,Bayes (1),Intervals (2),Quiz (3)\nAnn,101,A,,,\nBob,102,A,,,\n"


@pytest.fixture
def desk(tmp_path, monkeypatch):
    desk = Desk(tmp_path, monkeypatch)
    desk.write({"p.toml": POLICY})
    return desk


@pytest.fixture
def moodle(desk):
    """The first assignment has been graded, and Ann's work was two days late."""
    sheet = worksheet((1, "Ann", SUBMITTED, LATE), (2, "Bob", SUBMITTED, ON_TIME))
    desk.write({ANN: made_up(), BOB: made_up(wrong=1), "g.csv": sheet})
    assert desk.grade(*BOTH) == 0
    assert desk.finals() == {"Ann_1 bayes": "8", "Bob_2 bayes": "7"}
    return desk


def filled(desk, column="Grade"):
    return [row[column] for row in desk.table("gradebook-filled.csv")]


def sent(desk):
    with zipfile.ZipFile(desk.out / "feedback.zip") as upload:
        return upload.namelist()


def test_forgotten_options_change_nothing_even_if_their_files_have(moodle):
    moodle.write({"p.toml": ""})
    (moodle.root / "g.csv").unlink()
    assert (moodle.grade(), filled(moodle), moodle.changes()) == (0, ["80", "70"], [])
    assert "Remembered from an earlier run: --policy p.toml; --gradebook g.csv." in moodle.said
    assert "p.toml has changed since then" in moodle.said
    moodle.grade("--policy=p.toml")
    assert moodle.changes() == [["Ann_1", "bayes", "8", "10", "the policy"]]


def test_an_assignments_own_options_are_remembered_for_it_alone(desk):
    files = {
        "in/team_101_9001_w.py": made_up(wrong=1),
        "next/ann_101_9002_w.py": made_up("intervals"),
    }
    desk.write(files | {"g.csv": CANVAS, "teams.csv": "student,group\n101,x\n102,x"})
    options = "--column=Quiz", "--exercise=bayes", "--groups=teams.csv", "--time-factor=2"
    desk.grade("--gradebook=g.csv", *options)
    desk.grade(source="next")
    assert not (desk.out / "gradebook-filled.csv").exists()
    assert '"time_factor": 2' in desk.text("ann_101/intervals.json")
    desk.grade("--gradebook=g.csv", source="next")
    assert filled(desk, "Intervals (2)") == ["10", ""]
    desk.grade()
    assert (desk.graded, filled(desk, "Quiz (3)")) == (0, ["7", "7"])


def test_a_remembered_worksheet_gives_no_time_to_newer_work(moodle):
    moodle.write({BOB: made_up()})
    assert (moodle.grade(), filled(moodle)) == (1, ["80", ""])
    assert "its time is not known" in moodle.said


def test_moodles_numbers_hold_for_one_assignment(moodle):
    sheet = worksheet((1, "Bob", SUBMITTED, "16 January 2027, 9:00"), (2, "Ann", SUBMITTED, LATE))
    works = {
        f"next/{k}_assignsubmission_file/w.py": made_up("intervals") for k in ("Bob_1", "Ann_2")
    }
    moodle.write(works | {"g.csv": sheet, "next/Ann_2_assignsubmission_file/old.py": made_up()})
    moodle.type("override,comment", "2,bayes,6,See me")
    assert moodle.grade(*BOTH, source="next") == 0
    expected = {"Ann_1 bayes": "8", "Ann_2 intervals": "10", "Bob_1 intervals": "9"}
    assert moodle.finals() == expected | {"Bob_2 bayes": "6"}
    assert "See me" in moodle.text("Bob_2/bayes.html")
    assert filled(moodle) == ["90", "100"]
    assert [name[:5] + name[-23:] for name in sent(moodle)] == [
        f"{key}intervals-feedback.html" for key in ("Ann_2", "Bob_1")
    ]

    extension = POLICY + "[[extensions]]\ndays = 3\nstudent = "
    moodle.write({"p.toml": extension + "1"})
    assert moodle.grade(*BOTH, source="next") == 2
    assert "1, who could be Ann_1 or Bob_1" in moodle.said
    moodle.write({"p.toml": extension + "'Bob_2'"})
    assert (moodle.grade(*BOTH, source="next"), filled(moodle)) == (1, ["", "100"])
    assert "Bob_2 has an extension for every exercise" in moodle.said


def test_a_mark_from_another_moodle_assignment_on_one_exercise_fills_nobodys_row(desk):
    desk.write({"in/Student A_1_assignsubmission_file/w.py": made_up()})
    desk.type("override", "Student A_1,bayes,9")
    desk.grade()
    sheet = worksheet((1, "Student B", "No submission", "-"), (2, "Student C", SUBMITTED, LATE))
    desk.write({"resit/Student C_2_assignsubmission_file/w.py": made_up(), "g.csv": sheet})
    desk.grade("--gradebook=g.csv", source="resit")
    assert (filled(desk), desk.finals()["Student A_1 bayes"]) == (["", "100"], "9")
    desk.write({"resit/Student B_1_assignsubmission_file/w.py": made_up(wrong=1)})
    desk.write({"g.csv": sheet.replace("No submission", SUBMITTED)})
    desk.grade("--gradebook=g.csv", source="resit")
    assert (filled(desk), desk.finals()["Student A_1 bayes"]) == (["70", "100"], "9")


@pytest.mark.parametrize("again", [made_up(), made_up(wrong=2)], ids=["same", "changed"])
def test_earlier_work_that_comes_again_with_a_late_assignment_keeps_its_mark(desk, again):
    desk.write({"in/ann_101_9001_w.py": made_up(), "next/ann_LATE_101_9002_w.py": again})
    desk.write({"next/ann_LATE_101_9003_x.py": made_up("intervals")})
    desk.grade("--policy=p.toml")
    desk.grade(*([] if again == made_up() else ["--exercise=intervals"]), source="next")
    assert desk.finals() == {"ann_101 bayes": "10", "ann_101 intervals": "9"}


@pytest.mark.parametrize("options", [[], ["--gradebook=g.csv"]])
@pytest.mark.parametrize("named", [[], ["--gradebook=g.csv", "--exercise=bayes"]])
def test_a_download_that_could_be_for_either_assignment_is_refused(desk, named, options):
    desk.write({"in/ann_101_9001_w.py": made_up(wrong=1), "in/bob_102_9002_w.py": made_up()})
    for n, who in enumerate(["ann_101", "bob_LATE_102", "cy_103"]):
        desk.write({f"next/{who}_91{n}0_w.py": made_up(code=2)})
        desk.write({f"next/{who}_91{n}1_x.py": made_up("intervals")})
    desk.write({"g.csv": CANVAS})
    desk.grade("--policy=p.toml", *named)
    assert (desk.grade(*options, source="next"), "with --exercise" in desk.said) == (2, True)
    expected = {"ann_101 bayes": "7", "bob_102 bayes": "10", "ann_101 intervals": "10"}
    expected |= {"bob_102 intervals": "9", "cy_103 intervals": "10"}
    for given in (["--gradebook=g.csv", "--exercise=intervals"], []):
        desk.grade(*given, source="next")
        assert (desk.finals(), filled(desk, "Intervals (2)")) == (expected, ["10", "9"])


def test_one_download_with_two_exercises_takes_resubmissions_and_fills_either_column(desk):
    for n, who in enumerate(["ann_101", "bob_102"]):
        desk.write({f"in/{who}_90{n}0_w.py": made_up(wrong=1)})
        desk.write({f"in/{who}_90{n}1_x.py": made_up("intervals")})
    desk.grade()
    desk.write({"in/ann_101_9000_w.py": made_up(), "in/cy_103_9020_w.py": made_up()})
    assert (desk.grade(), desk.finals()["cy_103 bayes"]) == (0, "10")
    desk.write({"in/bob_102_9010_w.py": made_up(), "g.csv": CANVAS})
    desk.grade("--gradebook=g.csv", "--exercise=intervals")
    assert (filled(desk, "Intervals (2)"), desk.finals()["bob_102 bayes"]) == (["10", "10"], "10")
    desk.grade("--gradebook=g.csv", "--exercise=bayes")
    assert filled(desk, "Bayes (1)") == ["10", "10"]


def test_a_groups_rows_go_to_the_member_who_handed_in_last(desk):
    desk.write({"in/team_101_9001_w.py": made_up(wrong=1), "next/team_102_9002_w.py": made_up()})
    desk.write({"g.csv": CANVAS, "teams.csv": "student,group\n101,x\n102,x"})
    desk.grade("--gradebook=g.csv", "--groups=teams.csv")
    assert (desk.grade(source="next"), filled(desk, "Bayes (1)")) == (0, ["10", "10"])


def test_a_refused_run_changes_no_option(moodle):
    seeds = moodle.text("seeds.json")
    moodle.write({"empty.toml": ""})
    options = "--policy=empty.toml", "--seed=5", "--time-factor=2"
    assert moodle.grade(*options, "--column=Essay") == 2
    assert (moodle.grade(), moodle.graded, moodle.changes()) == (0, 0, [])
    assert moodle.text("seeds.json") == seeds
    moodle.grade(*options)
    assert moodle.graded == 0  # the refused run's grading is not wasted
    moodle.grade()
    assert "--seed as in seeds.json; --policy empty.toml" in moodle.said


def test_the_run_says_what_the_lms_lacks_and_what_it_has_not_told(moodle):
    moodle.write({"next/Ann_7_assignsubmission_file/w.py": made_up("intervals")})
    moodle.type("override", "Ann_1,bayes,4")
    assert "includes drafts" not in moodle.said
    moodle.grade(source="next")
    assert "do not have the marks for bayes. To update the LMS, grade" in moodle.said
    assert "includes drafts" in moodle.said


def test_a_stray_file_goes_once_it_is_removed(desk):
    desk.write({"in/a/w.py": made_up(), "in/notes.py": made_up(None)})
    assert desk.grade() == 1
    (desk.root / "in/notes.py").unlink()
    assert (desk.grade(), desk.finals()) == (0, {"a bayes": "10"})


def test_earlier_work_that_comes_again_is_not_given_the_new_assignments_grading(desk):
    desk.write({"in/ann_101_9001_w.py": made_up(), "next/ann_101_9002_w.py": made_up()})
    desk.write({"next/ann_101_9003_x.py": made_up("intervals")})
    desk.grade("--seed=1")
    desk.grade("--seed=2", source="next")
    seeds = json.loads(desk.text("seeds.json"))["by_student"]
    assert seeds == {"ann_101": {"bayes": 1, "intervals": 2}}


def test_a_student_who_is_missing_keeps_their_mark_until_their_feedback_is_deleted(moodle):
    shutil.rmtree((moodle.root / ANN).parent)
    moodle.grade(*BOTH)
    assert moodle.finals()["Ann_1 bayes"] == "8"
    assert (filled(moodle), len(sent(moodle))) == (["80", "70"], 1)
    assert "No submission from" not in moodle.said
    assert "keep their marks (1): Ann_1, bayes" in moodle.said
    shutil.rmtree(moodle.out / "Ann_1")
    moodle.grade(*BOTH)
    cause = "the work is no longer in the submissions"
    assert moodle.changes() == [["Ann_1", "bayes", "8", "gone", cause]]


@pytest.mark.parametrize(
    ("before", "key", "after"),
    [
        ("old_101_9001_w.py", "old_101", "new_101_9001_w.py"),
        ("anon_x9Kq2_9001_w.py", "anon_x9Kq2", "new_101_9001_w.py"),
        ("Participant_101_assignsubmission_file/w.py", "101", "new_101_assignsubmission_file/w.py"),
    ],
)
def test_a_student_whose_name_changes_keeps_one_row_and_their_decisions(desk, before, key, after):
    desk.write(
        {
            f"in/{before}": made_up(flags=["It is odd."]),
            f"next/{after}": made_up(flags=["It is odd."]),
        }
    )
    desk.grade()
    desk.type("accept", f"{key},bayes,yes")
    assert (desk.grade(source="next"), desk.finals()) == (0, {"new_101 bayes": "10"})


def test_each_change_has_its_cause(moodle):
    moodle.write({BOB: made_up()})
    moodle.grade(*BOTH)
    moodle.write(
        {"g.csv": worksheet((1, "Ann", SUBMITTED, ON_TIME), (2, "Bob", SUBMITTED, ON_TIME))}
    )
    moodle.type("update", "2,bayes,1")
    moodle.grade(*BOTH)
    assert "  Bob_2, bayes: 10 → 8. Cause: manual.csv\n" in moodle.said
    assert moodle.changes() == [
        ["Bob_2", "bayes", "7", "10", "new work"],
        ["Ann_1", "bayes", "8", "10", "the gradebook's times or status"],
        ["Bob_2", "bayes", "10", "8", "manual.csv"],
    ]


def test_a_new_score_under_an_override_is_listed_beside_the_mark(moodle):
    moodle.type("override", "2,bayes,10")
    moodle.grade()
    moodle.write({BOB: made_up()})
    moodle.grade(*BOTH)
    assert "Bob_2, bayes: 10 (score 7) → 10 (score 10). Cause: new work" in moodle.said


def test_a_change_of_the_course_reaches_an_earlier_assignment_and_is_listed(desk):
    desk.write({"in/a/w.py": made_up("counts"), "next/a/w.py": made_up("lifetime")})
    desk.grade(f"--course={example_with(desk.root / 'course', {})}")
    example_with(desk.root / "course", ODDS)
    assert desk.grade(source="next") == 1
    assert "Grade its download again" in desk.said
    desk.grade()
    assert desk.changes() == [
        ["a", "counts", "10 of 10", "no mark", "the course"],
        ["a", "counts", "no mark", "15", "the checks"],
    ]


def test_a_change_is_listed_once_wherever_its_run_stops(moodle):
    moodle.write({BOB: made_up()})
    shutil.copytree(moodle.out, moodle.root / "before")
    for count in itertools.count():
        shutil.rmtree(moodle.out)
        shutil.copytree(moodle.root / "before", moodle.out)
        if moodle.grade(*BOTH, stop_after=count) == 0:
            break
        moodle.grade(*BOTH)
        assert "Bob_2, bayes: 7 → 10. Cause: new work" in moodle.said
        assert moodle.changes() == [["Bob_2", "bayes", "7", "10", "new work"]]
    assert count > 10


def test_an_untouched_manual_csv_gets_rows_for_the_next_assignment(desk):
    desk.write({"in/a/w.py": made_up(), "next/a/w.py": made_up("intervals")})
    desk.grade()
    desk.grade(source="next")
    assert [row["exercise"] for row in desk.table("manual.csv")] == ["bayes", "intervals"]
    assert (desk.finals(), desk.changes()) == ({"a bayes": "10", "a intervals": "10"}, [])


def test_a_copy_of_the_folder_without_its_hidden_files_goes_on_working(moodle):
    for name in (".written", ".lock"):
        (moodle.out / name).unlink()
    assert (moodle.grade(), moodle.graded, filled(moodle)) == (0, 0, ["80", "70"])


@pytest.mark.parametrize(
    ("status", "grade", "words"),
    [
        (f"{SUBMITTED} - Extension granted until: Monday, 11 January 2027, 5:00 PM", "100", ""),
        (f"{SUBMITTED} - Graded - Extension granted until: 9 January 2027, 5:00 PM", "90", ""),
        (f"{SUBMITTED} - 1 day 16 hours late - Graded - ", "80", ""),
        ("Zur Bewertung abgegeben - Bewertet", "80", ""),
        ("Zur Bewertung abgegeben - Verlängert bis: 11. Januar 2027, 17:00", "", "cannot be read"),
        ("Draft (not submitted) - Assignment is overdue by: 2 days", "", "not been handed in"),
        ("Reopened", "", "not been handed in"),
        ("Taslak (gönderilmedi)", "", "may mean a draft"),
    ],
)
def test_moodles_status(desk, status, grade, words):
    desk.write({ANN: made_up(), "g.csv": worksheet((1, "Ann", status, LATE))})
    assert (desk.grade(*BOTH), filled(desk)) == (int(bool(words)), [grade])
    assert words in desk.table("grades.csv")[0]["review"]


def test_a_draft_in_an_unknown_language_counts_once_it_is_accepted(desk):
    sheet = "Kimlik,Ad,E-posta,Durum,Not,En yüksek\nKatılımcı 1,Ann,a@example.org,Taslak,,100\n"
    desk.write({ANN: made_up(), "g.csv": sheet})
    assert (desk.grade("--gradebook=g.csv", "--column=Not"), filled(desk, "Not")) == (1, [""])
    desk.type("accept", "1,bayes,yes")
    assert (desk.grade(), filled(desk, "Not")) == (0, ["100"])
