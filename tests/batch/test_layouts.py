"""A class is never read as one student, nor one student as several."""

import pytest

from bayesgrade.batch.sources import find_students
from bayesgrade.core.errors import UsageError
from bayesgrade.submission.reading import read_submission
from work import BAYES, COURSE, write, zipped

OTHER = "def posterior_mean(grid, density): ...\ndef posterior_std(grid, density): ...\n"
SAKAI = "Week one/{}/Submission attachment(s)/w.py"


@pytest.fixture(params=["folder", "zip"])
def students(request, tmp_path):
    def find(names):
        files = {name: OTHER if "other" in name else BAYES for name in names}
        if request.param == "zip":
            source = write(tmp_path, {"d.zip": zipped(files)}) / "d.zip"
        else:
            source = write(tmp_path, files)
        return find_students(source, None, print, (), COURSE.exercises)

    return find


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["x/student1/w.py", "x/student2/v.py"], "student1 student2"),
        (["x/y/z/red/w.py", "x/y/z/green/w.py", "x/y/z/blue/src/w.py"], "blue green red"),
        (["submissions/red/w.py", "submissions/blue/other.py", "notes.pdf"], "blue red"),
        (["Assignment/Section A/red/w.py", "Assignment/Section B/blue/w.py"], "red blue"),
        (["Mon/s1/w.py", "Mon/s2/w.py", "Tue/s3/w.py", "Tue/s4/w.py"], "s1 s2 s3 s4"),
        ([SAKAI.format("One,S(a)"), SAKAI.format("Two,S(b)")], "One,S(a) Two,S(b)"),
        (["submitted/red/ps1/w.py", "submitted/red/ps2/other.py", "submitted/b/ps1/w.py"], "b red"),
        (["submitted/red/bayes/w.py"], "red"),
        (["x/hw1-s01/w.py", "x/hw1-s01/.git/h.py", "x/hw1-s02/src/w.py"], "hw1-s01 hw1-s02"),
        (["bayes/red/w.py", "bayes/blue/w.py"], "blue red"),
        (["submissions/red.py", "submissions/blue.py"], "blue red"),
        (["Section A/a_101_1_w.py", "Section A/b_102_2_w.py"], "a_101 b_102"),
        (["x/y/A_5_assignsubmission_file/w.py", "x/y/B_6_assignsubmission_file/w.py"], "A_5 B_6"),
        (["Lab 1/w.py", "Lab 2/w.py"], "Lab 1 Lab 2"),
    ],
)
def test_students_are_found_at_any_depth(students, names, expected):
    found = students(names)
    assert " ".join(student.key for student in found) == expected
    assert all(read_submission(student.parts).code for student in found)


@pytest.mark.parametrize("classmates", [[], ["student2/w.py"]])
@pytest.mark.parametrize(
    "names",
    [
        ["src/w.py", "tests/w.py"],
        ["v1/w.py", "v2/w.py", "final version/w.py", "old (2)/w.py"],
        ["bayes/w.py", "intervals/other.py"],
        ["hw1/w.py", "hw2/w.py", "hw3/w.py"],
        ["2027-02-01/w.py", "2027-02-02/w.py", "2027-02-03/w.py"],
        ["w.py", "red/w.py", "blue/w.py"],
        ["red/w.py", "blue/other.py"],
        ["project/red/w.py"],
        ["red_v1/w.py", "red_v2/w.py", "red_final/w.py"],
        ["bayes.py", "bayes (1).py", "bayes2.py", "Untitled.py"],
        ["w.py", "pkg/__init__.py", "pkg/a1/w.py", "pkg/b1/w.py", "pkg/c1/w.py"],
    ],
)
def test_one_students_subfolders_stay_together(students, names, classmates):
    one, *others = students([*(f"student1/{name}" for name in names), *classmates])
    assert (one.key, len(others)) == ("student1", len(classmates))
    assert {*read_submission(one.parts).code} == {*names}


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["x/red/w.py", "x/blue/w.py"], "x holds 'blue', 'red', which could be several"),
        (["student1/red/w.py", "student1/green/w.py", "student1/blue/w.py"], "student1 holds"),
        (["x/s1.py", "x/s2.py"], "x holds 's1.py', 's2.py'"),
        (["x/starter.py", "x/s1/w.py", "x/s2/w.py"], "x holds"),
        (["x/s1/w.py", "x/s2/other.py"], "x holds 's1', 's2'"),
        (["red/w.py", "late/s1/w.py", "late/s2/w.py"], "late seems to hold several.*'red'"),
        (["source/ps1/w.py", "submitted/s1/ps1/w.py", "submitted/s2/ps1/w.py"], "also 'source'"),
        (["hw1/s1/w.py", "hw1/s2/w.py", "hw2/s1/w.py", "hw2/s2/w.py"], "s1 is in several folders"),
        (["Section A/red/w.py", "Section B/red.py", "Section B/b.py"], "red is in several places"),
        (["src/w.py", "old/w.py"], "one student's work, as it holds 'old', 'src'"),
        (["bayes/w.py", "intervals/other.py"], "one student's work"),
        (["s1/w.py", "HW_s1_attempt_2027-02-01-08-15-00_w.py"], "both a folder and work from"),
    ],
)
def test_an_unclear_layout_is_refused_with_what_was_found(students, names, words):
    with pytest.raises(UsageError, match=words):
        students(names)


def test_sections_come_from_their_folders(students):
    found = students(["HW/Section A/s1/w.py", "HW/Section A/s2/w.py", "HW/Section B/s3/w.py"])
    assert [student.section for student in found] == ["Section A", "Section A", "Section B"]


def test_a_zip_of_a_class_is_not_one_student(tmp_path):
    inner = zipped({"s1/w.py": BAYES, "s2/w.py": BAYES})
    write(tmp_path, {"in/x.zip": inner, "outer.zip": zipped({"x.zip": inner})})
    found = find_students(tmp_path / "in", None, pytest.fail)
    assert {s.key: [*read_submission(s.parts).code] for s in found} == {
        "s1": ["w.py"],
        "s2": ["w.py"],
    }
    with pytest.raises(UsageError, match="Unpack it"):
        find_students(tmp_path / "outer.zip", None, pytest.fail)


def test_a_link_below_the_top_level_is_not_followed(tmp_path):
    write(tmp_path, {"in/submissions/s1/w.py": BAYES, "elsewhere/w.py": BAYES})
    (tmp_path / "in/submissions/s2").symlink_to(tmp_path / "elsewhere")
    found = find_students(tmp_path / "in", None, pytest.fail)
    assert {s.key: [*read_submission(s.parts).code] for s in found} == {"s1": ["w.py"], "s2": []}
