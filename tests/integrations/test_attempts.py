"""Blackboard and Brightspace: downloads with attempts and times, and their gradebooks."""

import re

import pytest

from bayesgrade.batch.sources import find_students, read_gradebook
from bayesgrade.core.errors import UsageError
from bayesgrade.marks.final import Mark
from bayesgrade.marks.policy import Policy
from bayesgrade.marks.scheme import schemes
from bayesgrade.marks.student import Student
from bayesgrade.submission.reading import read_submission
from results_folder import Desk, made_up
from work import COURSE, write, zipped

BLACKBOARD = """\
Last Name,First Name,Username,Student ID,Last Access,Child Course ID,\
"Total [Total Pts: up to 1,020 Score] |6",Bayes [Total Pts: 20 Score] |7,\
"Intervals [Total Pts: 1,000 Score] |8"
One,Student,s_1,001,,A,,Needs Grading,
Two,Student,S_2,002,,A,,,
=Three,Student,s_3,003,,B,,,
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Email,Sections,\
Bayes Points Grade <Numeric MaxPoints:20 Weight:5>,Intervals Points Grade <Numeric MaxPoints:5>,\
End-of-Line Indicator
#001,#s_1,One,Student,s1@example.org,A,,,#
#002,#s_2,Two,Student,s2@example.org,A,,,#
#003,#s_3,Three,Student,s3@example.org,B,,,#
"""
POLICY = """timezone = "America/New_York"
late.per_day = 0.1
exercises.bayes.due = 2027-02-01T17:00:00Z
exercises.intervals.due = 2027-03-01
"""
RIGHT, WRONG = made_up(), made_up(wrong=3)


def attempt(user, time, work=RIGHT, assignment="HW_1", name="Student"):
    stem = f"in/{assignment}_{user}_attempt_2027-02-01-{time}-00"
    receipt = {f"{stem}.txt": f"Name: {name} ({user})\r\nAssignment: {assignment}\r\n"}
    return receipt | ({f"{stem}_w.py": work} if work else {})


def upload(user, name, time="1100 AM", work=RIGHT, assignment=900, folder="in"):
    return {f"{folder}/{user}-{assignment} - Student {name} - Feb 1, 2027 {time}/w.py": work}


@pytest.fixture
def desk(tmp_path, monkeypatch):
    return Desk(tmp_path, monkeypatch)


@pytest.fixture(params=["folder", "zip"])
def students(request, tmp_path):
    def find(files, ids=()):
        content = {"d.zip": zipped(files)} if request.param == "zip" else files
        source = write(tmp_path, content) / ("d.zip" if request.param == "zip" else "in")
        return find_students(source, None, pytest.fail, ids)

    return find


def filled(desk, column=-1):
    return [[*row.values()][column] for row in desk.table("gradebook-filled.csv")]


def about(desk, table="marks-by-task.csv"):
    return {r["student"]: [r["number"], r["email"], r["section"]] for r in desk.table(table)}


@pytest.mark.parametrize("assignment", ["HW 1", "HW_1_2", "second_attempt"])
@pytest.mark.parametrize("users", [["s_1"], ["s_1", "s_2"], ["101", "a_b_2", "c@example.org"]])
def test_blackboards_receipts_give_the_user_and_the_last_attempt_counts(
    students, assignment, users
):
    files = {}
    for user in users:
        files |= attempt(user, "16-40", RIGHT, assignment, "Student (Zoë) One")
        files |= attempt(user, "08-15", WRONG, assignment, "Student (Zoë) One")
    found = students(files)
    assert [student.key for student in found] == users
    for student in found:
        assert (student.name, student.submitted) == ("Student (Zoë) One", "2027-02-01 16:40:00")
        assert read_submission(student.parts).files() == {"w.py": RIGHT.encode()}


@pytest.mark.parametrize(
    ("users", "ids"), [(["a_b", "c"], ()), (["s_1"], {"s_1"}), (["s_1", "s_2"], {"s_2"})]
)
def test_with_no_receipts_the_other_names_or_the_gradebook_give_the_user(students, users, ids):
    files = {f"in/HW_1_{user}_attempt_2027-02-01-08-15-00_w.py": RIGHT for user in users}
    assert [student.key for student in students(files, ids)] == users


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        ("Feb 1, 2027 1205 AM", "00:05"),
        ("Feb 1, 2027 1200 PM", "12:00"),
        ("Feb 1, 2027 105\u202fPM", "13:05"),
        ("February 1, 2027 1_05 PM", "13:05"),
        ("01 February 2027 2359", "23:59"),
    ],
)
@pytest.mark.parametrize("end", ["/w - 2027 1.py", " - w - 2027 1.py"])
def test_brightspaces_times(students, time, expected, end):
    (one,) = students({f"in/11-900 - Student One-Two - {time}{end}": RIGHT, "in/index.html": ""})
    assert (one.key, one.submitted) == ("Student One-Two_11", f"2027-02-01 {expected}:00")
    assert [*read_submission(one.parts).code] == ["w - 2027 1.py"]


def test_brightspaces_uploads_are_ordered_by_time_and_not_by_name(students):
    files = upload(11, "One", "915 AM", WRONG) | upload(11, "One", "1230 AM", WRONG)
    (one,) = students(files | upload(11, "One", "105 PM"))
    assert read_submission(one.parts).code == {"w.py": RIGHT.encode()}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (attempt("a", "08-15") | attempt("a", "08-15", assignment="HW_2"), "'HW_1', 'HW_2'"),
        (upload(11, "One") | upload(11, "One", assignment=901), "several assignments"),
        (upload(11, "One") | upload(11, "One", "2599 PM"), "2599 PM' cannot be read"),
        ({"in/HW_1_a_attempt_2027-02-01-08-15-00_w.py": RIGHT}, "could be '1_a', 'a'"),
    ],
)
def test_an_unclear_download_is_refused(students, files, words):
    with pytest.raises(UsageError, match=words):
        students(files)


def test_a_file_named_by_another_lms_does_not_change_whose_it_is(students):
    files = {"in/a_101_1_HW_x_attempt_2027-02-01-08-15-00_w.py": RIGHT, "in/b_102_2_w.py": RIGHT}
    assert [student.key for student in students(files)] == ["a_101", "b_102"]


def test_blackboard_from_download_to_gradebook(desk):
    files = attempt("s_1", "08-15", WRONG) | attempt("s_1", "12-00") | attempt("s_2", "12-01")
    export = re.sub(r",(?!0\d0)", "\t", BLACKBOARD).encode("utf-16")
    desk.write(files | {"g.xls": export, "p.toml": POLICY})
    assert desk.grade("--gradebook=g.xls", "--policy=p.toml") == 0
    assert desk.text("gradebook-filled.csv").splitlines()[::3] == [
        '"Last Name","First Name","Username","Student ID","Last Access","Child Course ID",'
        '"Bayes [Total Pts: 20 Score] |7"',
        '"\'=Three","Student","s_3","003","","B",""',
    ]
    assert filled(desk) == ["20", "18", ""]
    assert "are replaced" not in desk.said
    assert about(desk)["s_3"] == ["003", "", "B"]

    extensions = 'extensions = [{student = "S_2", days = 1}]'
    desk.write({"p.toml": POLICY + extensions})
    desk.type("override", "s_3,bayes,5")
    assert desk.grade("--policy=p.toml") == 0
    assert filled(desk) == ["20", "20", "10"]


def test_user_names_that_end_alike_stay_apart(desk):
    desk.write(attempt("a_1", "08-15") | attempt("b_1", "08-15") | attempt("1", "08-15"))
    desk.grade()
    desk.type("override", "a_1,bayes,3", "b_1,bayes,4", "c_1,bayes,5")
    assert desk.grade() == 1
    assert desk.finals() == {"1 bayes": "10", "a_1 bayes": "3", "b_1 bayes": "4"}
    assert "has a row for c_1" in desk.said


def test_a_last_attempt_with_only_a_receipt_waits_for_a_person(desk, tmp_path):
    desk.write(attempt("s_1", "08-15") | attempt("s_1", "16-40", None) | {"p.toml": POLICY})
    assert desk.grade("--policy=p.toml") == 1
    assert "16:40:00, has no notebook or script" in desk.table("grades.csv")[0]["review"]
    desk.type("accept", "s_1,bayes,yes")
    assert (desk.grade(), desk.finals()) == (0, {"s_1 bayes": "10"})
    desk.write(attempt("s_2", "08-15", None))
    found = find_students(tmp_path / "in", None, pytest.fail)
    assert [(student.key, len(student.parts)) for student in found] == [("s_1", 1), ("s_2", 0)]


def test_a_brightspace_student_is_one_person_all_term(desk):
    files = upload(11, "One", "1200 PM") | upload(12, "Two", "1201 PM")
    desk.write(files | {"g.csv": BRIGHTSPACE, "p.toml": POLICY})
    desk.type("override", "s_3,bayes,5")
    assert desk.grade("--gradebook=g.csv", "--policy=p.toml") == 0
    assert desk.text("gradebook-filled.csv").splitlines() == [
        "OrgDefinedId,Username,Bayes Points Grade <Numeric MaxPoints:20 Weight:5>,"
        "End-of-Line Indicator",
        "#001,#s_1,20,#",
        "#002,#s_2,18,#",
        "#003,#s_3,10,#",
    ]
    second = {"work": made_up("intervals"), "assignment": 901, "folder": "two"}
    desk.write(upload(11, "Renamed", **second) | upload(13, "Three", **second))
    assert desk.grade(source="two") == 0
    assert about(desk) == {
        "Student Renamed_11": ["001", "s1@example.org", "A"],
        "Student Three_13": ["003", "s3@example.org", "B"],
        "Student Two_12": ["002", "s2@example.org", "A"],
    }
    assert desk.finals()["Student Three_13 bayes"] == "5"
    assert desk.grade("--gradebook=g.csv", source="two") == 0
    assert filled(desk, 2) == ["5", "", "5"]


@pytest.mark.parametrize("name", ["12", "Student Two_12", "s_2", "#s_2", "002"])
def test_an_extension_may_use_any_of_a_brightspace_students_ids(desk, name):
    policy = f'{POLICY}extensions = [{{student = "{name}", days = 1}}]'
    desk.write(upload(12, "Two", "440 PM") | {"g.csv": BRIGHTSPACE, "p.toml": policy})
    assert desk.grade("--gradebook=g.csv", "--policy=p.toml") == 0
    assert filled(desk, 2) == ["", "20", ""]


@pytest.mark.parametrize("rows", [BRIGHTSPACE.replace("Two,", "One,"), BRIGHTSPACE])
def test_namesakes_are_not_guessed_and_a_column_tells_them_apart(desk, rows):
    files = upload(11, "One") | upload(12, "One", work=WRONG) | upload(13, "Three")
    desk.write(files | {"g.csv": rows})
    assert desk.grade("--gradebook=g.csv") == 1
    assert filled(desk, 2) == ["", "", "20"]
    assert "same name as another student: Student One_11; Student One_12" in desk.said
    lines = zip(rows.splitlines(), ["User ID", "12", "11", ""], strict=True)
    desk.write({"ids.csv": "\n".join(map(",".join, lines))})
    for gradebook in ("ids.csv", "g.csv"):
        assert desk.grade(f"--gradebook={gradebook}") == 0
        assert filled(desk, 2) == ["0", "20", "20"]


def test_a_folders_id_is_not_trusted_against_the_name(desk):
    gradebook = BRIGHTSPACE.replace("#001", "#12").replace("#002", "#11")
    desk.write(upload(11, "One") | upload(12, "Two", work=WRONG) | {"g.csv": gradebook})
    assert desk.grade("--gradebook=g.csv") == 0
    assert filled(desk, 2) == ["20", "0", ""]


def test_a_gradebook_with_no_names_must_have_every_folders_id(desk):
    gradebook = "OrgDefinedId,Bayes Points Grade,End-of-Line Indicator\n#11,,#\n#{},,#\n"
    desk.write(upload(11, "One") | upload(12, "Two") | {"g.csv": gradebook.format(99)})
    assert desk.grade("--gradebook=g.csv") == 2
    assert "with Last Name and First Name" in desk.said
    desk.write({"g.csv": gradebook.format(12)})
    assert (desk.grade("--gradebook=g.csv"), filled(desk, 1)) == (0, ["10", "10"])


def fill(tmp_path, content, student, exercise="bayes", title=None):
    """As the service's page does."""
    policy = Policy(course=COURSE)
    mark = Mark(student, exercise, "graded", schemes(policy)[exercise], final=5)
    gradebook = read_gradebook(write(tmp_path, {"g.csv": content}) / "g.csv")
    return gradebook.fill([mark], policy, [exercise], title, print).replace('"', "").splitlines()


@pytest.mark.parametrize("content", [BLACKBOARD, BRIGHTSPACE])
@pytest.mark.parametrize(
    "student", [Student("s_2", ""), Student("002", ""), Student("other", "", number="002")]
)
def test_the_services_students_match_by_user_name_or_number(tmp_path, content, student):
    assert [",10" in row for row in fill(tmp_path, content, student)[1:]] == [False, True, False]


@pytest.mark.parametrize("content", [BLACKBOARD, BRIGHTSPACE])
def test_capitals_and_a_row_of_totals_change_no_mark(tmp_path, content):
    changed, usual = (
        fill(tmp_path, c, Student("s_1", "")) for c in (f"{content.upper()},,,,,,,9", content)
    )
    assert changed[1:] == [row.upper() for row in usual[1:]]


def test_blackboards_points_may_have_a_separator_for_thousands(tmp_path):
    assert fill(tmp_path, BLACKBOARD, Student("s_1", ""), "intervals")[1].endswith(",500")


@pytest.mark.parametrize(
    ("content", "title", "words"),
    [
        (BLACKBOARD.replace(" |7", ""), "Bayes [Total Pts: 20 Score]", "has no id"),
        (BLACKBOARD.replace("20 Score", "20 Letter"), None, "marked in points"),
        (BLACKBOARD, "Total", "no column 'Total'"),
        (BLACKBOARD.replace("S_2", "S_1"), None, "two rows"),
        (BRIGHTSPACE.replace("<Numeric", "<PassFail"), None, "marked in points"),
        (BRIGHTSPACE.replace("Points Grade", "Weighted Grade"), None, "no column for"),
        (BRIGHTSPACE, "Email", "not a Points Grade column"),
    ],
)
def test_a_column_that_the_lms_would_misread_is_refused(tmp_path, content, title, words):
    with pytest.raises(UsageError, match=words):
        fill(tmp_path, content, Student("s_1", ""), title=title)


CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Bayes (7)
"One, Student",11,001,s1@example.org,=A,
"Two, Student",12,002,s2@example.org,=A,
"""
MOODLE = """Identifier,Full name,ID number,Email address,Status,Grade,Maximum grade
Participant 11,Student One,001,s1@example.org,Submitted,,10
Participant 12,Student Two,002,s2@example.org,No submission,,10
"""


@pytest.mark.parametrize(
    ("file", "gradebook", "section"),
    [
        ("one_11_9001_w.py", CANVAS, "'=A"),
        ("s1@example.org/w.py", CANVAS, "'=A"),
        ("Student One_11_assignsubmission_file/w.py", MOODLE, ""),
    ],
)
def test_number_email_and_section_are_exported_and_kept(desk, file, gradebook, section):
    desk.write({f"in/{file}": RIGHT, "g.csv": gradebook})
    assert desk.grade("--gradebook=g.csv") == 0
    expected = [[f"00{n}", f"s{n}@example.org", section] for n in (1, 2)]
    assert [*about(desk).values()] == expected
    (desk.out / "last-options.json").unlink()
    desk.grade()
    assert [*about(desk, "grades.csv").values()] == expected[:1]
