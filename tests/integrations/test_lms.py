"""An LMS download in, and a gradebook out."""

import csv
import io
import re
import shlex
import zipfile
from contextlib import chdir, nullcontext

import nbformat
import pytest

from bayesgrade.batch.sources import find_students, read_gradebook
from bayesgrade.cli import main
from bayesgrade.core.errors import UsageError
from bayesgrade.core.flags import Flag
from bayesgrade.marks.final import Mark
from bayesgrade.marks.policy import Policy
from bayesgrade.marks.scheme import schemes
from bayesgrade.marks.student import Student
from bayesgrade.submission.reading import read_submission
from results_folder import grade_in_process
from work import (
    AFTER,
    BAYES,
    COURSE,
    PROB_DISEASE,
    UPDATE,
    WRONG_BAYES,
    code_blocks,
    notebook,
    starter,
    write,
    zipped,
)

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Bayes' theorem (8),Final Score
    Points Possible,,,,,5,24.00,(read only)
"One, Student",101,007,s1,=A,4,,80
"One, Student",102,008,s2,=A,EX,,
"学生, Zoë",103,009,s3,=A,,,
"Four, Student",104,010,s4,=A,,,
"Five, Student",105,011,s5,=A,,3,
"""
MOODLE = """\
Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)
Participant 11,Zoë One,Submitted,,100.00,"Monday, 1 February 2027, 5:05 PM",-
Participant 12,Zoë One,Submitted,,100.00,"Wednesday, 3 February 2027, 9:00 AM",-
Participant 13,Student Three,No submission,,100.00,-,-
"""


@pytest.fixture(autouse=True)
def _in_process(monkeypatch, sandbox):
    grade_in_process(monkeypatch, sandbox)


def table(text):
    return list(csv.reader(io.StringIO(text.lstrip("\ufeff"))))


def with_answer(code, text):
    prose = ["## Written question", text]
    return notebook(code, *({"cell_type": "markdown", "source": source} for source in prose))


def test_the_guides_worked_path(tmp_path, monkeypatch, capsys):
    download = {
        "student1_101_9001_Untitled_2.ipynb": with_answer(
            f"from tools import *\n{AFTER}", "<b>Priors"
        ),
        "student1_101_9002_tools-1.py": f"{PROB_DISEASE}\n{UPDATE}",
        "student1_LATE_102_9003_hw.py": WRONG_BAYES,
        "学生_zoë_LATE_103_9004_01_bayes.py": BAYES,
        "student4_104_9005_bayes.ipynb": "{",
        "student9_109_9006_bayes.py": BAYES,
    }
    policy = code_blocks("reference/policy.md", "toml")[0]
    write(
        tmp_path, {"submissions.zip": zipped(download), "export.csv": CANVAS, "policy.toml": policy}
    )
    monkeypatch.chdir(tmp_path)
    out = tmp_path / "results"
    program, *command = shlex.split(code_blocks("how-to/grade-a-download.md", "sh")[0])
    assert (program, command[0]) == ("bayesgrade", "grade")

    def filled():
        assert main([*command, "--jobs=1"]) == 1
        rows = table((out / "gradebook-filled.csv").read_text(encoding="utf-8"))
        assert [row[:-1] for row in rows] == [row[:5] for row in table(CANVAS)]
        return [row[5] for row in rows[2:]]

    assert filled() == ["", "", "", "", "3"]
    said = capsys.readouterr().out
    assert "Not found in export.csv (1): student9_109" in said
    assert "No submission from (1): Five, Student" in said
    assert "&lt;b&gt;Priors" in (out / "written.html").read_text(encoding="utf-8")

    manual = (
        "student;exercise;written;override;submitted;comment\r\n"
        "student1_101;bayes;1,5;;;Well put\r\n102;bayes;2;;;\r\n学生_zoë_103;bayes;2;;;\r\n"
    ).encode("utf-8-sig")
    write(out, {"manual.csv": manual})
    # Out of 12, doubled: 10 + 1.5; 9 + 2, with an extension; 10 + 2, less 1.2 for a day late.
    assert filled() == ["23", "22", "21.6", "", "3"]
    output = capsys.readouterr()
    assert "5 of 5 students are unchanged" in output.err
    assert "student1_101, bayes: 10 so far → 11.5" in output.out
    assert (out / "manual.csv").read_bytes() == manual
    assert len(table((out / "changes.csv").read_text(encoding="utf-8"))) == 4

    with zipfile.ZipFile(out / "feedback.zip") as upload:
        assert set(upload.namelist()) == download.keys() - {"student1_101_9002_tools-1.py"}
        feedback = nbformat.reads(upload.read("student1_101_9001_Untitled_2.ipynb").decode(), 4)
        assert upload.read("student1_LATE_102_9003_hw.py").startswith(b"# bayes: 11 of 12")
    nbformat.validate(feedback)
    page = feedback.cells[0].outputs[0].data["text/html"]
    assert "Final mark: 11.5 of 12" in page
    assert "Well put" in page
    assert "(worth 2): “&lt;b&gt;Priors”" in page
    by_task = table((out / "marks-by-task.csv").read_text(encoding="utf-8"))
    assert by_task[0][2:6] == [
        f"bayes.{n}" for n in ("prob_disease", "update", "prob_disease_after", "written")
    ]
    assert by_task[1][:9] == [
        "student1_101",
        "student1",
        "5",
        "1",
        "4",
        "1.5",
        "0",
        "11.5",
        "final",
    ]
    assert by_task[-1][:9] == ["105", "Five, Student", *[""] * 6, "no submission"]


def test_moodle_times_set_the_penalty_and_a_new_deadline_regrades_nobody(tmp_path, capsys):
    rule = "timezone = 'UTC'\nlate = {per_day = 0.1, grace_minutes = 10}\n[exercises.bayes]\ndue = "
    files = {
        "in/Zoë One_11_assignsubmission_file_/work.py": BAYES,
        "in/Zoë One_12_assignsubmission_file_work.py": WRONG_BAYES,
        "sheet.csv": MOODLE,
    }
    for due, expected in [
        ("2027-02-01T17:00:00", ["100", "50", ""]),
        ("2027-02-03", ["100", "70", ""]),
    ]:
        write(tmp_path, files | {"policy.toml": rule + due})
        options = {"out": "out", "gradebook": "sheet.csv", "policy": "policy.toml"}
        options = [f"--{key}={tmp_path / value}" for key, value in options.items()]
        assert main(["grade", str(tmp_path / "in"), "--jobs=1", *options]) == 0
        rows = table((tmp_path / "out/gradebook-filled.csv").read_text(encoding="utf-8"))
        assert [row[3] for row in rows[1:]] == expected
    assert "2 of 2 students are unchanged" in capsys.readouterr().err
    with zipfile.ZipFile(tmp_path / "out/feedback.zip") as upload:
        assert upload.namelist()[0] == "Zoë One_11_assignsubmission_file_bayes-feedback.html"


LAYOUTS = [
    (
        ["a_b_1_123_456_2026_01.py", "c_LATE_124_457_w.py"],
        {"a_b_1_123": ["2026_01.py"], "c_124": ["w.py"]},
    ),
    (["a_42_9001_1_w.py", "a_42_9001_w copy.py"], {"a_42": ["1_w.py", "w copy.py"]}),
    (
        ["A_5_assignsubmission_file_v.py", "B_5_assignsubmission_file_w.py"],
        {"A_5": ["v.py", "w.py"]},
    ),
    (["LATE_anon_7_55_w.py", "anon_8_56_w.py"], {"anon_7": ["w.py"], "anon_8": ["w.py"]}),
    (
        ["anon_Ab3dE_51_w.py", "anon_Ab3dE_52_t.py", "LATE_anon_x9Kq2_53_w-1.ipynb"],
        {"anon_Ab3dE": ["w.py", "t.py"], "anon_x9Kq2": ["w.ipynb"]},
    ),
    (
        ["lab_201_101_9001_w.py", "red_102_9002_w.py", "b_103_9003_2027_w.py"],
        {"lab_201_101": ["w.py"], "red_102": ["w.py"], "b_103": ["2027_w.py"]},
    ),
    (["x/a_101_1_w.py", "x/b_102_2_w.py"], {"a_101": ["w.py"], "b_102": ["w.py"]}),
    (["a_101_1_w.py", "b_102_text.html"], {"a_101": ["w.py"], "b_102": []}),
    (["x/Zoe\u0308, O_5_assignsubmission_file/d/w.py"], {"Zoë, O_5": ["d/w.py"]}),
    (
        ["a_2026_01_w.py", "b_2026_01_w.py"],
        {"a_2026_01_w": ["a_2026_01_w.py"], "b_2026_01_w": ["b_2026_01_w.py"]},
    ),
    (["a/w.py", "b/c/w.py", "__MACOSX/a/._w.py"], {"a": ["w.py"], "b": ["c/w.py"]}),
]


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize(("names", "expected"), LAYOUTS)
def test_who_handed_in_what(tmp_path, names, expected, is_zipped):
    files = dict.fromkeys(names, BAYES)
    source = (
        write(tmp_path, {"d.zip": zipped(files)}) / "d.zip" if is_zipped else write(tmp_path, files)
    )
    students = find_students(source, None, pytest.fail)
    assert {s.key: list(read_submission(s.parts).code) for s in students} == expected


def test_a_zip_cannot_name_a_folder_outside_the_results(tmp_path):
    write(tmp_path, {"d.zip": zipped({"../../a/w.py": BAYES, "/b/w.py": BAYES})})
    assert [student.key for student in find_students(tmp_path / "d.zip", None, print)] == ["a", "b"]


def fill(tmp_path, content, finals, lms="canvas", chosen=(), title=None, say=len, withheld=None):
    gradebook = read_gradebook(write(tmp_path, {"g.csv": content}) / "g.csv")
    names = {user: row[1] for user, row in gradebook.by_id.items()}
    known = schemes(Policy(course=COURSE))
    marks = [
        Mark(
            Student(u, names.get(u, ""), lms, u),
            e,
            "graded",
            known.get(e),
            final=n,
            flags=[Flag("other", "?")] if n is None else [],
        )
        for (u, e), n in finals.items()
    ]
    return table(gradebook.fill(marks, Policy(course=COURSE), chosen, title, say, withheld))


def resaved(text, separator, encoding):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows(table(text))
    return content.getvalue().encode(encoding)


@pytest.mark.parametrize(
    ("separator", "encoding"), [(";", "utf-8"), ("\t", "utf-16"), (",", "utf-8-sig")]
)
def test_a_worksheet_that_a_spreadsheet_has_saved_gives_the_same_result(
    tmp_path, separator, encoding
):
    results = [
        fill(tmp_path, content, {("11", "bayes"): 7}, "moodle")
        for content in (MOODLE, resaved(MOODLE, separator, encoding))
    ]
    assert results[0] == results[1]
    assert results[0][1][:4] == ["Participant 11", "Zoë One", "Submitted", "70"]


def test_a_worksheet_in_another_language(tmp_path):
    sheet = 'ID,Vollständiger Name,Bewertung,Bestwertung\nTeilnehmer/in11,Zoë,,"15,00"\n'
    finals = {("11", "bayes"): 7}
    with pytest.raises(UsageError, match="--column"):
        fill(tmp_path, sheet, finals, "moodle")
    assert fill(tmp_path, sheet, finals, "moodle", title="Bewertung")[1][2] == "10,5"


GROUPS = """\
Identifier,Full name,Status,Group,Grade,Maximum grade,Last modified (submission)
Participant 1,Student A,,Team_Red?,,10,"Monday, 1 February 2027, 4:05 PM"
Participant 2,Student B,,Team Blue,,10,"Monday, 1 February 2027, 4:05 PM"
Participant 3,Student C,,Team Blue,,10,"Monday, 1 February 2027, 4:05 PM"
Participant 4,Student D,,Team_Red?,,10,-
Participant 5,Student E,,Default group,,10,"Monday, 1 February 2027, 4:05 PM"
Participant 6,Student F,,Team Green,,10,-
"""
GERMAN = "ID,Name,Status,Gruppe,Bewertung,Bestwertung,Zuletzt geändert"


@pytest.mark.parametrize(
    ("sheet", "options"),
    [(GROUPS, []), (re.sub(".+", GERMAN, GROUPS, count=1), ["--column", "Bewertung"])],
    ids=["English", "German"],
)
def test_each_member_of_a_moodle_group_gets_its_mark(tmp_path, capsys, sheet, options):
    work = {"Team Red_3": BAYES, "Team Blue_4": WRONG_BAYES, "Default group": BAYES}
    work["Team Gone_6"] = BAYES
    write(tmp_path, {f"in/{name}_assignsubmission_file/w.py": work[name] for name in work})
    write(tmp_path, {"sheet.csv": sheet, "policy.toml": "[[extensions]]\nstudent = 3\ndays = 1"})
    arguments = ["in", "--out", "out", "--gradebook", "sheet.csv", "--policy", "policy.toml"]
    with chdir(tmp_path):
        assert main(["grade", *arguments, *options]) == 1
    rows = table((tmp_path / "out/gradebook-filled.csv").read_text(encoding="utf-8"))
    assert [row[4] for row in rows[1:]] == ["10", "7", "7", "10", "10", ""]
    said = capsys.readouterr().out
    assert "Not found in sheet.csv (1): Team Gone_6" in said
    assert "have an extension, but are not among the submissions: 3" in said


@pytest.mark.parametrize(
    ("title", "is_plain"),
    [
        ("bayes", True),
        ("HW1: Bayes’ Theorem", True),
        ("Week 2 - Exercise 1 (bayes)", True),
        ("Midterm", False),
        ("Bayes factor quiz", False),
        ("Bayes resit", False),
    ],
)
def test_a_column_is_filled_unasked_only_if_its_title_is_the_exercises(tmp_path, title, is_plain):
    gradebook = f'Student,ID,Section,{title} (8)\n"One, Student",101,A,3\n'
    with nullcontext() if is_plain else pytest.raises(UsageError, match="--column"):
        assert fill(tmp_path, gradebook, {("101", "bayes"): 7})[1][3] == "7"


@pytest.mark.parametrize(("name", "count"), [("ZoÃ« One", 1), ("Participant", 1), ("Team Red", 0)])
def test_a_moodle_number_is_not_trusted_against_the_name(tmp_path, name, count):
    worksheet = read_gradebook(write(tmp_path, {"g.csv": MOODLE}) / "g.csv")
    assert len(worksheet.rows_of(Student("key", name, "moodle", "11"))) == count


def test_two_folders_that_match_one_row_are_refused(tmp_path):
    with pytest.raises(UsageError, match="both 101 and s1 match One, Student"):
        fill(tmp_path, CANVAS, {("101", "bayes"): 7, ("s1", "bayes"): 3}, lms="")


def test_exercises_add_up_and_an_excuse_stands(tmp_path):
    finals = {(user, name): 5 for user in ("101", "102") for name in ("bayes", "intervals")}
    finals |= {("103", "bayes"): 10, ("104", "bayes"): 10, ("104", "unknown"): None}
    rows = fill(tmp_path, CANVAS, finals, chosen=["bayes", "intervals"], title="quiz")
    assert [row[5] for row in rows[2:6]] == ["2.5", "EX", "2.5", ""]


def test_each_cell_that_is_left_has_its_reason_and_exercises_have_their_titles(tmp_path):
    finals = {("101", "bayes"): None, ("102", "bayes"): 5, ("103", "intervals"): 5}
    fill(tmp_path, CANVAS, finals, chosen=["bayes"], title="quiz", say=(said := []).append)
    assert said[:4] == [
        f"Filled 'Quiz (7)' with the marks for “{COURSE.exercises['bayes'].title}”.",
        "Not filled (1): 101. Reason: ?.",
        "Not filled (1): 102. Reason: the gradebook has them as excused.",
        "Not filled (1): 103. Reason: nothing that they handed in is an attempt at it.",
    ]


def test_a_column_with_a_withheld_exercise_is_not_sent_back(tmp_path):
    finals, said = {("101", "bayes"): 5, ("101", "intervals"): 10}, []
    options = {"chosen": ["bayes", "intervals"], "withheld": {"bayes": "its marks are held"}}
    rows = fill(tmp_path, CANVAS.replace("Quiz", "Intervals"), finals, say=said.append, **options)
    assert [rows[0][5:], rows[2][5:]] == [["Intervals (7)"], ["5"]]
    assert said[0].endswith(f"{COURSE.exercises['bayes'].title}: its marks are held.")


def test_other_assignments_columns_are_filled_only_on_request(tmp_path):
    gradebook = CANVAS.replace("Quiz", "Intervals")
    finals = {("101", "bayes"): 5, ("101", "intervals"): 10}
    with pytest.raises(UsageError, match="--exercise"):
        fill(tmp_path, gradebook, finals)
    assert fill(tmp_path, gradebook, finals | {("103", "bayes"): 5})[2][5:] == ["12"]
    assert fill(tmp_path, gradebook, finals, chosen=["bayes", "intervals"])[2][5:7] == ["5", "12"]


def test_the_wrong_exercise_is_not_marked_as_the_right_one(tmp_path):
    finals = {("11", "bayes"): 7, ("12", "bayes"): 7, ("13", "intervals"): 10}
    assert [row[3] for row in fill(tmp_path, MOODLE, finals, "moodle")[1:]] == ["70", "70", ""]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CANVAS.replace(",101,", ",1.01E+11,"), "rounded an id"),
        (CANVAS.replace(",102,", ",101,"), "two rows"),
        (CANVAS.replace("Bayes' theorem", "Essay"), "--column: Quiz, Essay"),
        (CANVAS.replace(",101,", ",999,"), "nobody"),
        (CANVAS.replace("24.00", "n/a"), "the maximum for .* is 'n/a'"),
        (CANVAS.replace("Quiz (7),Bayes' theorem", "Quiz,Intervals"), "--column"),
        (CANVAS.replace("Bayes' theorem", "Bayesian reading"), "--column"),
        (CANVAS.replace("学生, Zoë", "Мария").encode("cp1251"), "Save it as CSV UTF-8"),
        ("name,mark\nx,1\n", "neither a Canvas"),
        (zipped({"sheet.xml": ""}), "Save it as CSV"),
    ],
)
def test_a_gradebook_that_cannot_be_filled_is_refused_with_the_cause(tmp_path, content, words):
    with pytest.raises(UsageError, match=words):
        fill(tmp_path, content, {("101", "bayes"): 7})


SPLIT = """LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Bayes (77)
    Points Possible,,,,,,5,10.00
One,Student,101,u1,s1,A,1,
Two,Student,102,u2,s2,A,2,
Three,Student,103,u3,s3,A,3,
Four,Student,104,u4,s4,A,4,
Student,Test,999,,0123456789abcdef,A,,
"""


def test_each_member_of_a_canvas_group_gets_its_mark(tmp_path, capsys):
    groups = (
        "name,canvas_user_id,group_name\nx,101,Lab 201\nx,102.0,Lab 201\nx,103,Lab 202\nx,104,\n"
    )
    work = {"in/lab_201_101_9001_w.py": BAYES, "in/lab_202_103_9002_w.py": WRONG_BAYES}
    write(tmp_path, work | {"export.csv": SPLIT, "groups.csv": groups})

    def filled(*options):
        with chdir(tmp_path):
            assert main(["grade", "in", "--out=out", "--gradebook=export.csv", *options]) == 0
        return [row[6] for row in table((tmp_path / "out/gradebook-filled.csv").read_text("utf-8"))]

    assert filled()[2:] == ["10", "", "7", "", ""]
    assert "--groups" in capsys.readouterr().out
    assert filled("--groups=groups.csv")[2:] == ["10", "10", "7", "", ""]
    assert "No submission from (1): Four, Student" in capsys.readouterr().out


def test_a_gradebook_with_split_names_matches_logins(tmp_path):
    assert fill(tmp_path, SPLIT, {("s2", "bayes"): 7}, lms="")[3][6] == "7"


def test_an_anonymous_download_keeps_its_late_flag_and_says_why_it_fills_nothing(tmp_path):
    files = write(
        tmp_path / "in", {"LATE_anon_x9Kq2_5003_w.py": BAYES, "anon_Ab3dE_5001_w.py": BAYES}
    )
    students = find_students(files, None, pytest.fail)
    assert [student.is_flagged_late for student in students] == [True, False]
    gradebook = read_gradebook(write(tmp_path, {"g.csv": SPLIT}) / "g.csv")
    with pytest.raises(UsageError, match="Post the grades"):
        gradebook.fill([Mark(s, "bayes") for s in students], Policy(course=COURSE), (), None, print)


def test_marks_with_no_work_and_work_that_comes_later_or_goes_blank(tmp_path):
    def grades(files, status):
        with chdir(write(tmp_path, files)):
            assert main(["grade", "in", "--out=out", "--gradebook=g.csv", "--jobs=1"]) == status
        return {row[0][-3:]: row[5:7] for row in table((tmp_path / "out/grades.csv").read_text())}

    manual = "student,exercise,override\n102,bayes,9\n"
    first = {"in/one_101_9001_w.py": BAYES, "g.csv": SPLIT, "out/manual.csv": manual}
    assert grades(first, 0)["102"] == ["", "9"]
    assert "102,u2,s2,A,9" in (tmp_path / "out/gradebook-filled.csv").read_text("utf-8")
    later = grades({"in/two_102_9002_w.py": BAYES, "in/one_101_9001_w.py": starter("bayes")}, 1)
    assert later["102"] == ["this work came after the override, and may be better", "9"]
    assert ("taken the place of earlier work" in later["101"][0], later["101"][1]) == (True, "")
    (tmp_path / "out/manual.csv").unlink()
    assert grades({}, 1)["102"] == ["", "10"]


def test_canvas_renames_code_back_and_leaves_a_students_own_numbers(tmp_path):
    names = ["w.py", "tools-1.py", "data-2024.csv", "run-1.csv", "fig-1.png", "fig-2.png"]
    write(tmp_path, {f"a_101_900{n}_{name}": "1" for n, name in enumerate(names)})
    (student,) = find_students(tmp_path, None, pytest.fail)
    assert {part.name for part in student.parts} == {*names, "tools.py", "run.csv"} - {"tools-1.py"}
