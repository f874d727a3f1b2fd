"""Running `bayesgrade grade` quickly: in this process, and with the grading made up if need be."""

import csv
import io
import json
import os
from concurrent.futures import Future
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial

from bayesgrade import cli
from bayesgrade.batch import run as batch
from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Answer, Report, TaskResult, digest_of_words
from bayesgrade.jobs.lines.submission import findings_on
from bayesgrade.jobs.runner import SearchJob
from bayesgrade.jobs.submission import grade_submission
from bayesgrade.jobs.versions import versions
from work import write


class InProcess:
    """Stands in for the workers, each of which takes a second to start."""

    def __init__(self, grade, setup, *_, search=lambda *_: []):
        self._grade, self._search = partial(grade, setup.course), partial(search, setup.course)

    def capacity(self):
        return 1

    def submit(self, job):
        future = Future()
        if isinstance(job, SearchJob):
            future.set_result({r.exercise: self._search(job, r) for r in job.reports})
        else:
            future.set_result(self._grade(job.work, job.settings))
        return future

    def close(self):
        pass


def grade_in_process(monkeypatch, sandbox, *, finds_lines=False):
    def grade(course, folder, settings):
        return grade_submission(course, folder, sandbox, settings)

    def search(course, job, report):
        classmates = job.classmates[report.exercise]
        return findings_on(course, job.work, report, sandbox, classmates) if finds_lines else []

    monkeypatch.setattr(batch, "open_workers", partial(InProcess, grade, search=search))


def made_up(exercise="bayes", *, wrong=0, words="Because.", flags=(), **more):
    """A file that says how it is to be graded. Its first `wrong` tasks fail.

    With no exercise, it is unreadable. `words` may be a dict of answers by their questions' texts.
    """
    fields = {"exercise": exercise, "wrong": wrong, "words": words, "flags": flags}
    return json.dumps(fields | more)


def as_it_says(course, folder, settings):
    shared = {"seed": settings.seed, "time_factor": settings.time_factor, "confined": True}
    reports = []
    for name in (name for name in folder.code if "checkpoint" not in name):
        said = json.loads(folder.code[name])
        if not said["exercise"]:
            reports.append(
                Report(
                    exercise="unknown",
                    status="unreadable",
                    flags=[Flag("unreadable", "?")],
                    **shared,
                )
            )
            continue
        exercise, code = course.exercises[said["exercise"]], repr((said["wrong"], said.get("code")))
        tasks = [
            TaskResult(t.name, "failed" if n < said["wrong"] else "passed", 0, 0, code_digest=code)
            for n, t in enumerate(exercise.tasks)
        ]
        report = Report(
            exercise=exercise.name,
            status="graded",
            score=0,
            tasks=tasks,
            flags=[Flag.from_sentence(text, [t.name for t in tasks]) for text in said["flags"]],
            answers=[_answer(q, said["words"]) for q in exercise.starter.questions],
            notes=[f"Version {said.get('code')}."],
            file=name,
            student_id=said.get("id"),
            versions=versions(course, exercise.name),
            **shared,
        )
        reports.append(report)
    return reports


def _answer(question, words):
    text = words if isinstance(words, str) else words.get(question.text.strip(), "")
    return Answer(question.title, text, question_digest=digest_of_words(question.text))


class Desk:
    """An instructor's folder, with results in `out`. It grades only files that are `made_up`."""

    def __init__(self, root, monkeypatch):
        self.root, self.out = root, root / "out"
        self.said, self.graded, self.stop_after = "", 0, None
        monkeypatch.setattr(batch, "open_workers", partial(InProcess, self._grade))
        monkeypatch.setattr(os, "fsync", self._sync)

    def write(self, files):
        write(self.root, files)

    def type(self, columns, *rows):
        self.write({"out/manual.csv": "\n".join([f"student,exercise,{columns}", *rows])})

    def grade(self, *options, source="in", stop_after=None):
        """Gives the exit status. The run can be stopped after it has written so many files."""
        self.graded, self.stop_after, said = 0, stop_after, io.StringIO()
        with chdir(self.root), redirect_stdout(said), redirect_stderr(said):
            status = cli.main(["grade", source, "--out=out", *options])
        self.said = said.getvalue()
        return status

    def text(self, name):
        return (self.out / name).read_text("utf-8-sig") if (self.out / name).exists() else ""

    def table(self, name):
        return [*csv.DictReader(io.StringIO(self.text(name)))]

    def finals(self):
        return {f"{r['student']} {r['exercise']}": r["final"] for r in self.table("grades.csv")}

    def changes(self):
        return [[*row.values()][1:] for row in self.table("changes.csv")]

    def _grade(self, course, folder, settings):
        self.graded += 1
        return as_it_says(course, folder, settings)

    def _sync(self, descriptor):
        if self.stop_after is not None:
            self.stop_after -= 1
            if self.stop_after < 0:
                raise KeyboardInterrupt


def worksheet(*rows):
    """Each row has a participant's number, name, status and time."""
    header = "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission)\n"
    return header + "".join(f'Participant {n},{who},"{s}",,100,"{t}"\n' for n, who, s, t in rows)
