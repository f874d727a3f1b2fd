"""A flag: a reason for a person to look at a piece of work."""

from collections.abc import Collection
from typing import Literal, NamedTuple, Self

Code = Literal[
    "too_slow",  # it was stopped at a limit, and may be right
    "environment",  # it may work on the student's own machine
    "disk",  # the same, where the error came from writing a file
    "not_loaded",  # the code that a task depends on could not be run
    "follow_through",  # the fault may be another task's
    "shared_code",  # one bug in a helper may have spoilt several tasks
    "forbidden",  # it may use a package that the task forbids
    "cannot_run",  # an instructor's test does not work here, even for the model answer
    "two_answers",  # a result was given two of its possible values
    "which_file",  # it is unclear which file, or which exercise, was meant
    "whose_data",  # it is unclear which data the results are for
    "unreadable",
    "grader_error",  # the machine or the grader failed, so it is worth trying again
    "course_error",  # the course's own code failed
    "cancelled",  # staff stopped its grading
    "arrival",  # the LMS's record of the hand-in needs a look
    "marking",  # a mark is waiting for a regrade, or a person's decision no longer fits
    "other",
]


class Flag(NamedTuple):
    code: Code
    text: str
    """For a person to read. Programs use only the code and the task."""
    task: str = ""
    """The task that it is about, if it is about one. A mark for that task settles it."""

    def __str__(self) -> str:
        return f"{self.task}: {self.text}" if self.task else self.text

    @classmethod
    def from_sentence(cls, sentence: str, tasks: Collection[str]) -> Self:
        """Reads a flag that an earlier version stored as a sentence."""
        task, _, text = sentence.partition(": ")
        return cls("other", text, task) if task in tasks else cls("other", sentence)
