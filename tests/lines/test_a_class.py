"""`bayesgrade grade`: lines, repairs, credit for slips, and groups that are marked once."""

import csv
import json

import pytest

from bayesgrade import cli
from results_folder import grade_in_process
from shared_failures import NO_ROOT, RIGHT, TOO_WIDE, TYPED_IN, course_in
from work import write

WORK = dict(zip("abcdef", [*TOO_WIDE, NO_ROOT, TYPED_IN, RIGHT], strict=True))


class Class:
    def __init__(self, root):
        self.root, self.out = root, root / "out"
        course_in(root / "course")
        self.hand_in(**WORK)

    def hand_in(self, **work):
        write(self.root / "in", {f"{name}/work.py": text for name, text in work.items()})

    def grade(self, *options, policy=None):
        if policy is not None:
            options += ("--policy", write(self.root, {"p.toml": policy}) / "p.toml")
        places = [self.root / "in", "--course", self.root / "course", "--out", self.out]
        return cli.main(["grade", *map(str, [*places, *options])])

    def text(self, name):
        return (self.out / name).read_text("utf-8-sig")

    def table(self, name):
        return [*csv.DictReader(self.text(name).splitlines())]

    def finals(self):
        return {row["student"]: row["final"] for row in self.table("grades.csv")}

    def where(self, student):
        return json.loads(self.text(f"{student}/one.json"))["tasks"][0]["where"]

    def mark_the_group(self, **typed):
        (row,) = self.table("group-marks.csv")
        with (self.out / "group-marks.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([row, (row | typed).values()])


@pytest.fixture
def class_(tmp_path, sandbox, monkeypatch):
    grade_in_process(monkeypatch, sandbox, finds_lines=True)
    return Class(tmp_path)


def test_lines_are_for_students_and_repairs_are_for_staff(class_):
    assert class_.grade() == 0
    assert class_.where("b") == [
        {"file": "work.py", "cell": None, "line": 2, "text": "    z = 2.576"}
    ]
    repairs = {each.pop("student"): each for each in json.loads(class_.text("repairs.json"))}
    assert [*repairs] == [*"abcd"]
    exec(repairs["b"].pop("source"), names := {})
    assert names["width"](1, 4) == pytest.approx(1.96)
    assert repairs["b"] == {"exercise": "one", "task": "width", "edits": 1}
    assert "z = 1.96" in class_.text("repairs.html")
    assert not any("1.96" in path.read_text("utf-8") for path in class_.out.glob("b/*"))
    summary = class_.text("summary.html")
    assert "3 students" in summary[summary.index("What to re-teach") :]
    assert [row["students"] for row in class_.table("group-marks.csv")] == ["a; b; c"]


def test_a_mark_with_credit_for_a_slip_is_final_only_after_the_search(class_):
    class_.grade("--no-lines", policy="[credit]\nslip = 0.5")
    assert class_.finals() == dict.fromkeys("abcde", "") | {"f": "4"}
    assert class_.where("a") == []
    class_.grade()
    assert class_.finals() == dict.fromkeys("abcd", "2") | {"e": "0", "f": "4"}
    assert "One small edit would put it right" in class_.text("a/one.html")

    class_.grade(policy="[credit]\nslip = 0.5\n[exercises.one]\nlines = false")
    assert (class_.finals()["a"], class_.where("a")) == ("2", [])
    assert "2.576" not in class_.text("a/one.html")


@pytest.mark.slow
@pytest.mark.parametrize(("later", "late_mark"), [("", "0"), ("yes", "3")])
def test_a_group_is_marked_once(class_, later, late_mark):
    class_.grade()
    class_.mark_the_group(points="3", comment="That is 99%.", leave_out="c", later=later)
    class_.hand_in(g=TOO_WIDE[0] + "\n# mine", b=TYPED_IN)
    class_.grade()
    assert class_.finals() == dict(zip("abcdefg", [*"300004", late_mark], strict=True))
    assert ["That is 99%." in class_.text(f"{name}/one.html") for name in "ac"] == [True, False]
    class_.grade()
    assert (class_.finals()["a"], class_.finals()["g"]) == ("3", late_mark)


def test_a_row_that_cannot_be_used_is_refused_by_name(class_, capsys):
    class_.grade()
    for typed, said in [
        ({"points": "5"}, "row 2"),
        ({"points": "1", "leave_out": "nobody"}, "nobody"),
        ({"leave_out": "", "later": "perhaps"}, "perhaps"),
    ]:
        class_.mark_the_group(**typed)
        assert class_.grade() == 2
        assert said in capsys.readouterr().err
        assert class_.finals()["a"] == "0"
