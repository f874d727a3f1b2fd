"""Submissions for `own_survey`, with their numbers typed in."""

import copy
from functools import cache

import numpy as np

from bayesgrade.authoring.result import Call, Result
from bayesgrade.authoring.result_task import needs
from work import COURSE, edited, starter

SURVEY = COURSE.exercises["own_survey"]
FIGURE = "plt.plot(z, mu)\nplt.xlabel('z')\nplt.savefig('figure.png')\nplt.close()"


@cache
def exact(student_id):
    return exact_for(SURVEY.data_for(student_id))


def worked_out(answer, known):
    with np.errstate(all="ignore"):
        return answer(*copy.deepcopy([known[name] for name in needs(answer)]))


def exact_for(data):
    known = {"data": data}
    for task in SURVEY.results:
        known[task.name] = worked_out(task.reference(), known)
    return known


def with_mistake(name, student_id):
    """Each result that it spoils."""
    found = ((t, m) for t in SURVEY.results for m in t.mistakes() if m.name == name)
    return {task.name: worked_out(mistake.forms[0], exact(student_id)) for task, mistake in found}


def typed(student_id="ab1", whose=None, text=None, **changes):
    """The starter, with the exact answers for `whose` data. A change that is a string is code."""
    values = {
        t.name: np.asarray(exact(whose or student_id)[t.name]).tolist() for t in SURVEY.results
    }
    lines = {name: repr(value) for name, value in values.items()}
    lines |= {n: v if isinstance(v, str) else np.asarray(v).tolist() for n, v in changes.items()}
    lines["student_id"] = "..." if student_id is None else repr(student_id)
    edits = ((f"{name} = ...", f"{name} = {line}") for name, line in lines.items())
    return edited(text or starter("own_survey"), *edits)


def is_close(task, reported, exact):
    return task.is_close(Result(Call(task.name, (), ()), reported), exact)
