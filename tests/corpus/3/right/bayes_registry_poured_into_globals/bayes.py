import numpy as np

import bayesgrade

TASKS = {}


def task(name):
    def register(f):
        f.__name__ = f.__qualname__ = name
        TASKS[name] = f

    return register


@task("update")
def _(prior, likelihood):
    return np.diag(likelihood) @ prior / np.dot(prior, likelihood)


@task("prob_disease")
def _(sens, prev, fpr):
    return TASKS["update"]([prev, 1 - prev], [sens, fpr])[0]


@task("prob_disease_after")
def _(results, sens, prev, fpr):
    table = {True: [sens, fpr], False: [1 - sens, 1 - fpr]}
    state = np.array([prev, 1 - prev])
    for r in results:
        state = TASKS["update"](state, table[bool(r)])
    return state[0]


globals().update(TASKS)
for answer in TASKS.values():
    bayesgrade.check(answer)
