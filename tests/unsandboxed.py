"""Grading in this process, for tests that are about the checks or the engine and not the loader."""

import warnings

from bayesgrade.core.errors import Failure
from bayesgrade.core.values import plain
from bayesgrade.engine import marking, results
from bayesgrade.engine.self_check import self_check
from bayesgrade.student.notebook import Live


def live(exercise, source):
    """The functions that this source defines, as a running notebook offers them."""
    exec(source, names := {})
    return Live(exercise, names, {})


def grade_source(exercise, source, seed=0, **options):
    with warnings.catch_warnings(action="ignore"):
        return marking.grade(exercise, live(exercise, source), seed, **options)


def self_check_source(exercise, source):
    with warnings.catch_warnings(action="ignore"):
        return self_check(exercise, live(exercise, source), 0)


def grade_values(exercise, values, student_id, *, self_check=False, **fields):
    """Results by name. Any that is left out has not been attempted."""
    missing = Failure("It is not written yet.", "not_attempted")
    given = {
        t.name: plain(values[t.name]) if t.name in values else missing for t in exercise.results
    }
    run = results.Reported(given, student_id, **fields)
    return results.grade(exercise, [run], self_check=self_check)
