"""Late work whose time, or whose student, a download does not fully tell."""

import pytest

from results_folder import Desk, made_up

RULE = 'timezone = "UTC"\nlate.per_day = 0.1\n'
DUE = {"bayes": 8, "intervals": 15, "marginalization": 22}
POLICY = RULE + "".join(f"exercises.{n}.due = 2027-01-{d:02}T17:00:00\n" for n, d in DUE.items())
FREE = POLICY + "late.free_days = 3\n"
HEADER = "Identifier,Full name,ID number,Email address,Status,Grade,Maximum grade,"


@pytest.fixture
def desk(tmp_path, monkeypatch):
    desk = Desk(tmp_path, monkeypatch)
    desk.write({"p.toml": FREE})
    return desk


def hand_in(desk, exercise, *students):
    """Grades a Moodle assignment. Each student is a key, "ID number,email" and the days late."""
    sheet = f"{HEADER}Last modified (submission)\n"
    for key, details, days in students:
        name, number = key.split("_")
        time = f"{DUE[exercise] + days} January 2027 9:00"
        sheet += f"Participant {number},{name},{details},Submitted for grading,,100,{time}\n"
        desk.write({f"{exercise}/{key}_assignsubmission_file/w.py": made_up(exercise)})
    desk.write({"g.csv": sheet})
    return desk.grade("--policy=p.toml", "--gradebook=g.csv", source=exercise)


@pytest.mark.parametrize(
    ("then", "key", "now", "final"),
    [
        (",a@example.org", "Ann_7", ",A@example.org", "9"),
        ("s1,", "Ann_7", "s1,", "9"),
        ("s1,a@example.org", "Anna_7", "s1,new@example.org", "9"),
        (",a@example.org", "Ann_7", ",namesake@example.org", "10"),
        (",", "Ann_7", ",", ""),
        ("s1,", "Ann_7", ",a@example.org", ""),
        (",a@example.org", "Participant_7", ",", ""),
    ],
)
def test_free_days_follow_a_moodle_student_or_the_mark_waits(desk, then, key, now, final):
    hand_in(desk, "bayes", ("Ann_1", then, 2))
    assert hand_in(desk, "intervals", (key, now, 2)) == int(not final)
    assert desk.finals() == {"Ann_1 bayes": "10", f"{key} intervals": final}


def test_free_days_go_by_due_date_whichever_download_is_graded_first(desk):
    hand_in(desk, "intervals", ("Ann_7", "s1,", 2), ("Bob_8", "s2,", 3))
    hand_in(desk, "bayes", ("Ann_2", "s1,", 2), ("Bob_1", "s2,", 0))
    assert desk.changes() == [["Ann_7", "intervals", "10", "9", "the free late days"]]
    hand_in(desk, "marginalization", ("Ann_11", "s1,", 2))
    assert desk.finals()["Ann_11 marginalization"] == "8"


def test_with_names_alone_only_a_mark_that_depends_on_the_free_days_waits(desk):
    hand_in(desk, "bayes", ("Ann_1", ",", 2), ("Bob_2", ",", 2), ("Cy_3", ",", 0))
    later = ("Ann_5", ",", 2), ("Bob_6", ",", 1), ("Cy_7", ",", 3), ("Di_8", ",", 3)
    hand_in(desk, "intervals", *later)
    assert [desk.finals()[f"{key} intervals"] for key, *_ in later] == ["", "10", "10", "10"]
    assert "Ann_1 on bayes" in desk.said
    desk.type("override", "Ann_5,intervals,9")
    assert desk.grade(source="intervals") == 0
    hand_in(desk, "marginalization", ("Ann_11", ",", 1))
    assert desk.finals()["Ann_11 marginalization"] == ""


def test_an_id_number_that_students_share_identifies_nobody(desk):
    hand_in(desk, "bayes", ("Ann_1", "none,", 2), ("Bob_2", "none,", 0))
    hand_in(desk, "intervals", ("Bob_6", "none,", 2))
    assert desk.finals()["Bob_6 intervals"] == "10"


def test_free_days_are_in_doubt_while_earlier_work_has_no_time(desk):
    desk.write({"bayes/Ann_1_assignsubmission_file/w.py": made_up()})
    desk.grade("--policy=p.toml", source="bayes")
    hand_in(desk, "intervals", ("Ann_7", "s1,", 2))
    assert desk.finals() == {"Ann_1 bayes": "", "Ann_7 intervals": ""}
    assert hand_in(desk, "bayes", ("Ann_1", "s1,", 2)) == 0
    assert desk.finals() == {"Ann_1 bayes": "10", "Ann_7 intervals": "9"}


@pytest.mark.parametrize(
    ("policy", "length", "final"),
    [
        (POLICY, "days = 0", "9"),
        (RULE, "days = 0", "9"),
        (POLICY, "until = 2027-01-08T17:00:00", "9"),
        (POLICY, "until = 2027-01-02", "9"),
        (POLICY, "until = 2027-01-08T17:05:00", "10"),
        (POLICY + "late.grace_minutes = 10\n", "until = 2027-01-08T17:05:00", "10"),
        (RULE, "days = 0.5", "10"),
        (RULE, "until = 2027-01-09", "10"),
        (POLICY + "late.flagged_days = 3\n", "days = 0", "7"),
        (POLICY + "late.flagged_days = 3\n", "days = 1", ""),
        (POLICY + "late.flagged_days = 3\n", "days = 3", "10"),
    ],
)
def test_an_extension_cancels_canvass_flag_only_if_it_is_long_enough(desk, policy, length, final):
    extension = f"[[extensions]]\nstudent = 101\n{length}"
    desk.write({"in/ann_LATE_101_9001_w.py": made_up(), "p.toml": policy + extension})
    desk.grade("--policy=p.toml")
    assert desk.finals() == {"ann_101 bayes": final}


@pytest.mark.parametrize(("folder", "untimed"), [("{}", "10"), ("{}_1_assignsubmission_file", "")])
def test_moodle_work_with_no_time_waits_if_lateness_would_cost_marks(desk, folder, untimed):
    folders = folder.format("a"), folder.format("b").replace("1", "2")
    desk.write({f"in/{name}/w.py": made_up() for name in folders})
    for policy, final in [("", "10"), (RULE, "10"), (POLICY, untimed)]:
        desk.write({"p.toml": policy})
        assert desk.grade("--policy=p.toml") == int(not final)
        assert [*desk.finals().values()] == [final, final]
    assert ("count as on time" in desk.said) == bool(untimed)
    desk.type("submitted", f"{folders[0][:3]},bayes,10 Jan 2027 9:00")
    desk.grade()
    assert [*desk.finals().values()] == ["8", untimed]
