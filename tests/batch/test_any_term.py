"""A results folder, through whatever a term may bring, in any order.

A simple model says what each mark must be. It reads the pages as a marker would, and checks that:

- a decision reaches only the work that the pages showed when it was typed;
- a download never changes the marks of another assignment, nor fills a gradebook with them;
- no mark changes unless the output and `changes.csv` say so, with a true cause;
- every file shows the same mark.
"""

import copy
import json
import re
import shutil
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from bayesgrade.course import read_course
from results_folder import Desk, made_up, worksheet
from work import example_with

STUDENTS, EXERCISES = ("ann", "bob"), ("counts", "lifetime")
CAUSES = {
    "work": ("new work", "the gradebook's times or status", "the download's flag for late work"),
    "policy": ("the policy",),
    "course": ("the course",),
    "typing": ("manual.csv",),
}
ANY_CAUSE = {cause for causes in CAUSES.values() for cause in causes}
students = st.sampled_from(STUDENTS)
exercises = st.sampled_from(["counts", "counts", "lifetime"])
endings = st.sampled_from(["finished", "finished", "refused", 4, *range(8, 24, 2)])


@dataclass(frozen=True)
class Version:
    number: int
    words: int
    wrong: int
    is_flagged: bool
    is_late: bool


@dataclass(frozen=True)
class Cell:
    text: str
    versions: frozenset[int]
    words: frozenset[int]
    """All that any page showed when it was typed."""
    is_sure: bool
    """Whether the last run had finished."""


@dataclass
class Folder:
    """What the model knows of the results folder. A backup copies this too."""

    graded: dict = field(default_factory=dict)
    cells: dict = field(default_factory=dict)
    marks: dict = field(default_factory=dict)
    rows_of_changes: int = 0
    causes: set = field(default_factory=set)
    to_give: set = field(default_factory=lambda: {"policy", "course", *EXERCISES})
    """The options that have changed since a run finished with them."""
    unfinished: str | None = None


class Term(RuleBasedStateMachine):
    def __init__(self, lms, root, courses):
        super().__init__()
        self.patch, self.lms, self.courses = pytest.MonkeyPatch(), lms, courses
        self.desk, self.folder, self.backup = (
            Desk(Path(mkdtemp(dir=root)), self.patch),
            Folder(),
            None,
        )
        self.handed, self.count, self.per_day, self.course = {}, 0, 0.1, 0
        self.has_earlier_work = False

    def teardown(self):
        self.patch.undo()

    @initialize()
    def start(self):
        for exercise in EXERCISES:
            for student in STUDENTS:
                self.hand_in(student, exercise, True, 0, student == "bob", student == "ann")
        self.run("counts", "finished", False)

    @rule(
        student=students,
        exercise=exercises,
        has_new_words=st.booleans(),
        wrong=st.integers(0, 1),
        is_flagged=st.booleans(),
        is_late=st.booleans(),
        ending=endings,
        column=st.sampled_from([None, "written", "written", "accept", "comment"]),
    )
    def resubmit(
        self, student, exercise, has_new_words, wrong, is_flagged, is_late, ending, column
    ):
        """The riskiest order of events has a rule of its own, so that few steps reach it."""
        self.hand_in(student, exercise, has_new_words, wrong, is_flagged, is_late)
        self.run(exercise, ending, True)
        if column:
            self.decide(student, exercise, column)

    @rule(
        student=students,
        exercise=exercises,
        column=st.sampled_from(["written", "written", "accept", "comment", "override"]),
    )
    def decide(self, student, exercise, column):
        if (student, exercise) not in self.folder.graded:
            return
        key, self.count = self.key(student, exercise), self.count + 1
        cards = re.findall(
            rf'/{key}/{exercise}.html">.*?</section>', self.desk.text("written.html"), re.S
        )
        pages = " ".join(
            [*cards, *(self.desk.text(f"{key}/{exercise}.{e}") for e in ("html", "txt"))]
        )
        seen = (frozenset(map(int, re.findall(rf"{w} (\d+)", pages))) for w in ("Version", "Words"))
        text = {"written": "2", "accept": "yes", "comment": "Noted ", "override": "1"}[column]
        cell = Cell(text + "*" * self.count, *seen, not self.folder.unfinished)
        self.folder.cells.setdefault((student, exercise), {})[column] = cell
        columns = ("written", "accept", "comment", "override")
        rows = [
            ",".join([self.key(s, e), e, *(own[c].text if c in own else "" for c in columns)])
            for (s, e), own in self.folder.cells.items()
        ]
        self.desk.type(",".join(columns), *rows)
        self.folder.causes.update(CAUSES["typing"])
        self.run(self.folder.unfinished or exercise, "finished", True)

    @rule(what=st.sampled_from(["policy", "course"]), exercise=exercises, ending=endings)
    def change(self, what, exercise, ending):
        if what == "policy":
            self.per_day = 0.25 if self.per_day == 0.1 else 0.1
        else:
            self.course = 1 - self.course
        self.folder.to_give.add(what)
        self.folder.causes.update(CAUSES[what])
        self.run(exercise, ending, True)

    @rule(is_late=st.booleans(), ending=endings)
    def hand_in_earlier_work_too(self, is_late, ending):
        """From now on, the second assignment's download has other versions of the first's work."""
        self.has_earlier_work = True
        for student in STUDENTS:
            self.hand_in(student, "lifetime", True, 0, False, is_late)
        assert self.desk.grade("--gradebook=lifetime.csv", source="lifetime") == 2
        assert "with --exercise" in self.desk.said
        self.run("lifetime", ending, True)

    @precondition(lambda self: self.folder.cells)
    @rule(exercise=exercises)
    def mislay_manual_csv(self, exercise):
        typed = self.folder.cells, self.desk.text("manual.csv")
        for cells, text in [({}, ""), typed]:
            self.folder.cells = cells
            self.desk.write({"out/manual.csv": text})
            self.folder.causes.update(CAUSES["typing"])
            self.run(self.folder.unfinished or exercise, "finished", True)

    @rule()
    def back_up(self):
        shutil.rmtree(self.desk.root / "backup", ignore_errors=True)
        shutil.copytree(self.desk.out, self.desk.root / "backup")
        self.backup = copy.deepcopy(self.folder)

    @precondition(lambda self: self.backup)
    @rule()
    def restore(self):
        shutil.rmtree(self.desk.out)
        shutil.copytree(self.desk.root / "backup", self.desk.out)
        self.folder = copy.deepcopy(self.backup)
        self.folder.to_give, self.folder.causes = Folder().to_give, set(ANY_CAUSE)

    @rule(exercise=exercises, ending=endings, forgets=st.booleans())
    def run(self, exercise, ending, forgets):
        folder, desk = self.folder, self.desk
        if folder.unfinished not in (None, exercise):
            self.run(folder.unfinished, "finished", forgets)
        rules = "".join(f"exercises.{e} = {{due = 2027-02-01, written = 2}}\n" for e in EXERCISES)
        desk.write({"p.toml": f"timezone = 'UTC'\nlate.per_day = {self.per_day}\n{rules}"})
        options = {
            "policy": "--policy=p.toml",
            "course": f"--course={self.courses[self.course]}",
            exercise: f"--gradebook={exercise}.csv",
        }
        given = [option for n, option in options.items() if n in folder.to_give or not forgets]
        if options[exercise] in given and (exercise == "counts" or self.has_earlier_work):
            given.append(f"--exercise={exercise}")
        given += ["--column=Essay"] if ending == "refused" else []
        status = desk.grade(
            *given, source=exercise, stop_after=ending if type(ending) is int else None
        )
        assert (status == 2) == (ending == "refused") or status == 130, desk.said
        if any(folder.graded.get((s, exercise)) != self.handed[s, exercise] for s in STUDENTS):
            folder.causes.update(CAUSES["work"])
        self.check_that_changes_are_recorded()
        if status in (2, 130):
            folder.unfinished = exercise
            return
        folder.graded |= {(s, exercise): self.handed[s, exercise] for s in STUDENTS}
        self.check_the_marks()
        self.check_that_changes_are_told()
        self.check_that_every_file_agrees(exercise)
        folder.to_give -= {"policy", "course", exercise}
        folder.marks, folder.causes, folder.unfinished = self.marks(), set(), None
        folder.rows_of_changes = len(desk.changes())

    def hand_in(self, student, exercise, has_new_words, wrong, is_flagged, is_late):
        self.count += 1
        words = self.count if has_new_words else self.handed[student, exercise].words
        self.handed[student, exercise] = Version(self.count, words, wrong, is_flagged, is_late)
        self.folder.to_give.add(exercise)
        shutil.rmtree(self.desk.root / exercise, ignore_errors=True)
        rows = []
        for name in (name for name in STUDENTS if (name, exercise) in self.handed):
            version, number = self.handed[name, exercise], self.key(name, exercise)[4:]
            late = "LATE_" if version.is_late else ""
            file = f"{name}_{late}{number}_9{number}{version.number}_w.py"
            file = file if self.lms == "canvas" else f"{name}_{number}_assignsubmission_file/w.py"
            fields = {"wrong": version.wrong, "flags": ["It is odd."] * version.is_flagged}
            work = made_up(exercise, words=f"Words {version.words}", code=version.number, **fields)
            self.desk.write({f"{exercise}/{file}": work})
            if exercise == "lifetime" and self.has_earlier_work:
                earlier = file.replace("_9", "_8").replace("w.py", "earlier.py")
                self.desk.write({f"{exercise}/{earlier}": made_up("counts", wrong=2, code=0)})
            rows.append(
                (number, name, "Submitted for grading", f"2027-02-0{1 + version.is_late} 09:00")
            )
        canvas = f"Student,ID,Section,{exercise} (1)\nPoints Possible,,,100\n"
        canvas += "".join(f"{name},{number},A,\n" for number, name, *_ in rows)
        self.desk.write({f"{exercise}.csv": canvas if self.lms == "canvas" else worksheet(*rows)})

    def key(self, student, exercise):
        """In Moodle, the two students have each other's numbers in the second assignment."""
        is_swapped = self.lms == "moodle" and exercise == "lifetime"
        return f"{student}_{101 + (STUDENTS.index(student) != is_swapped)}"

    def marks(self):
        figures = ("score", "final", "so_far", "final_max")
        rows = self.desk.table("grades.csv")
        return {(row["student"], row["exercise"]): [row[n] for n in figures] for row in rows}

    def changed(self):
        now = self.marks()
        return {key for key, figures in self.folder.marks.items() if now.get(key) != figures}

    def check_that_changes_are_recorded(self):
        rows = self.desk.changes()[self.folder.rows_of_changes :]
        assert self.changed() <= {(student, exercise) for student, exercise, *_ in rows}
        assert {cause for row in rows for cause in row[-1].split(" and ")} <= self.folder.causes

    def check_that_changes_are_told(self):
        assert self.changed() <= {*re.findall(r"  (\w+), (\w+): .* → .* Cause: \w", self.desk.said)}

    def check_the_marks(self):
        finals = self.desk.finals()
        assert len(finals) == len(self.folder.graded)
        for (student, exercise), version in self.folder.graded.items():
            key, cells = self.key(student, exercise), self.folder.cells.get((student, exercise), {})
            tasks = read_course(self.courses[self.course]).exercises[exercise].tasks
            points = [task.points for task in tasks]
            penalty = (sum(points) + 2) * self.per_day * version.is_late
            final = f"{round(max(sum(points[version.wrong :]) + 2 - penalty, 0), 2):g}"
            accepted = holds(cells.get("accept"), version) if version.is_flagged else {True}
            marked = holds(cells.get("written"), version, is_for_words=True)
            possible = {final if a and m else "" for a in accepted for m in marked}
            assert finals[f"{key} {exercise}"] in (overridden(cells) or possible)
            if "override" not in cells:
                is_shown = "From the marker: Noted\n" in self.desk.text(f"{key}/{exercise}.txt")
                assert is_shown in holds(cells.get("comment"), version)

    def check_that_every_file_agrees(self, current):
        desk = self.desk
        by_task = {row["student"]: row for row in desk.table("marks-by-task.csv")}
        with zipfile.ZipFile(desk.out / "feedback.zip") as upload:
            sent = [(name[:3], upload.read(name).decode()) for name in upload.namelist()]
        assert [name for name, _ in sent] == [*STUDENTS]
        for (key, exercise), (_, final, so_far, most) in self.marks().items():
            headline = f"{so_far} of {most}{'' if final else ' so far'}"
            report = json.loads(desk.text(f"{key}/{exercise}.json"))
            assert (report["mark"]["headline"], report["seed"]) == (headline, None)
            assert final in (so_far, "")
            assert f"<span>{headline}</span></h1>" in desk.text(f"{key}/{exercise}.html")
            assert desk.text(f"{key}/{exercise}.txt").startswith(f"{exercise}: {headline}  (")
            assert f'{key}/{exercise}.html">{headline}</a>' in desk.text("summary.html")
            assert by_task[key][f"{exercise}.final mark"] == final
            if exercise == current:
                assert re.search(rf"(: |<span>){headline}(  \(|</span>)", dict(sent)[key[:3]])
                rows = [[*row.values()] for row in desk.table("gradebook-filled.csv")]
                (cell,) = [row[3] for row in rows if key[:3] in row]
                assert cell == (final and f"{round(100 * float(final) / float(most), 2):g}")


def holds(cell, version, *, is_for_words=False):
    """Whether a cell may be in force. After a stopped run, it is safe to ask for it again."""
    if not cell:
        return {False}
    is_seen = cell.words == {version.words} if is_for_words else cell.versions == {version.number}
    return {is_seen} if cell.is_sure else {is_seen, False}


def overridden(cells):
    """An override waits for a person again if the exercise's points change."""
    return {"1", ""} if "override" in cells else None


@pytest.fixture(scope="module")
def courses(tmp_path_factory):
    root = tmp_path_factory.mktemp("courses")
    usual, heavier = (example_with(root / name, {}) for name in ("usual", "heavier"))
    with (heavier / "course.toml").open("a") as config:
        config.write("\n[tasks.counts.poisson]\npoints = 9\n")
    return usual, heavier


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_any_term(lms, tmp_path, courses):
    run_state_machine_as_test(
        lambda: Term(lms, tmp_path, courses),
        settings=settings(
            max_examples=8, stateful_step_count=20, suppress_health_check=[*HealthCheck]
        ),
    )
