"""Whether ten times the input costs about ten times as much, for inputs that could cost more."""

import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from bayesgrade.batch.decisions import Ledger
from bayesgrade.batch.manual import MANUAL, read_manual
from bayesgrade.batch.marking import ClassMarking
from bayesgrade.batch.results import ResultsFolder
from bayesgrade.batch.sources import read_gradebook
from bayesgrade.batch.term import StoredWork, Term
from bayesgrade.core.report import Report, TaskResult
from bayesgrade.core.settings import Settings
from bayesgrade.course import default_course
from bayesgrade.jobs.submission import grade_submission
from bayesgrade.marks.final import Mark
from bayesgrade.marks.policy import Policy
from bayesgrade.marks.scheme import schemes
from bayesgrade.marks.student import Student
from bayesgrade.marks.work import Scores
from bayesgrade.sandbox.launcher import Sandbox
from bayesgrade.submission.folder import Folder

COURSE = default_course()
SCHEMES = schemes(Policy(course=COURSE))

BAYES = (Path(__file__).parents[1] / "reference/right_answers/beginner/bayes.py").read_text(
    encoding="utf-8"
)
USES_ONE = BAYES.replace("(1 - prev)", "(ONE - prev)")
TASKS = [TaskResult(name, "passed", 1, 1) for name in SCHEMES["bayes"].tasks]
REPORT = Report(exercise="bayes", status="graded", score=10, seed=0, tasks=TASKS)

FILES = {
    "rebindings of a needed name": (300, lambda n: "ONE = 1\n" + "ONE = ONE * 1\n" * n + USES_ONE),
    "rebindings after its use": (300, lambda n: "ONE = 1\n" + USES_ONE + "ONE = ONE * 1\n" * n),
    "definitions in reverse order": (
        50,
        lambda n: (
            f"{USES_ONE}ONE = a{n}\n"
            + "".join(f"a{i} = a{i - 1} * 1\n" for i in range(n, 0, -1))
            + "a0 = 1\n"
        ),
    ),
    "blank lines after a syntax error": (3000, lambda n: "x = (\n" + "\n" * n + BAYES),
    "blank lines before a syntax error": (3000, lambda n: BAYES + "\n" * n + "x = = 1\n"),
    "syntax errors": (100, lambda n: BAYES + "x = = 1\n" * n),
    "unrelated functions": (300, lambda n: "".join(f"def f{i}(): 1\n" for i in range(n)) + BAYES),
}


def grade(sandbox, text, n):
    (report,) = grade_submission(
        COURSE, Folder(code={"w.py": text(n).encode()}), sandbox, Settings()
    )
    assert report.score == 10, report


def logins(n):
    with tempfile.TemporaryDirectory() as folder:
        rows = "".join(f"Student {i},{i},u{i},s{i},A,\n" for i in range(n))
        (path := Path(folder, "g.csv")).write_text(
            f"Student,ID,SIS,Login,Section,Bayes (1)\n{rows}"
        )
        marks = [
            Mark(Student(f"s{i}", f"s{i}"), "bayes", "graded", SCHEMES["bayes"], final=7)
            for i in range(n)
        ]
        read_gradebook(path).fill(marks, Policy(course=COURSE), ["bayes"], None, len)


def manual_rows(n):
    term = Term()
    for i in range(n):
        person = term.add(Student(f"s_{i}", "s", "canvas", str(i)))
        person.exercises, person.work = ["bayes"], {"bayes": StoredWork("", Scores.of(REPORT))}
    with tempfile.TemporaryDirectory() as folder:
        rows = "".join(f"{i},bayes,5\n" for i in range(n))
        (path := Path(folder, MANUAL)).write_text(f"student,exercise,override\n{rows}")
        ledger = Ledger(ResultsFolder(COURSE, Path(folder), []))
        marker = ClassMarking(term, Policy(course=COURSE), read_manual(path, SCHEMES), ledger)
        marker.note()
        marker.marks()


def seconds(job, n):
    def once():
        start = time.perf_counter()
        job(n)
        return time.perf_counter() - start

    return min(once() for _ in range(3))


if __name__ == "__main__":
    with closing(Sandbox()) as sandbox:
        jobs = {name: (n, partial(grade, sandbox, text)) for name, (n, text) in FILES.items()}
        jobs |= {"gradebook rows by login": (500, logins), "rows of manual.csv": (500, manual_rows)}
        for name, (n, job) in jobs.items():
            small, large = seconds(job, n), seconds(job, 10 * n)
            print(f"{n} {name}: {small:.3f} s, and {large / small:.1f} times that for {10 * n}")
