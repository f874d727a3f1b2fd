"""Grading in this process, for tests that are about the checks or the engine and not the loader."""

import warnings
from dataclasses import replace

from bayesgrade.engine import marking
from bayesgrade.student.notebook import Live
from bayesgrade.submission.work import Description, Work


def live(exercise, source):
    """The functions that this source defines, as a running notebook offers them."""
    exec(source, names := {})
    return Live(exercise, names, {})


def grade_source(exercise, source, seed=0, **options):
    with warnings.catch_warnings(action="ignore"):
        return marking.grade(exercise, live(exercise, source), seed, **options)


def self_check_source(exercise, source):
    return grade_source(exercise, source, self_check=True)


class Typed(Work):
    """Results that are typed in, by a student whose file has these functions."""

    def __init__(self, values, student_id, id_in_file, functions):
        super().__init__(values, student_id)
        self.ids = lambda: (student_id, id_in_file or student_id)
        self.describe = lambda task: Description(is_typed=True, uses=functions)


def grade_values(exercise, values, student_id, *, self_check=False, id_in_file="", functions=()):
    """Results by name. Any that is left out has not been attempted."""
    results = replace(exercise, pasted=(), tasks=exercise.results)
    work = Typed(values, student_id, id_in_file, functions)
    return marking.grade(results, work, 0, self_check=self_check)
