from fractions import Fraction

import numpy as np

TASKS = {}


def exact(value):
    if np.ndim(value):
        return [exact(item) for item in value]
    return Fraction(float(value))


def task(name):
    def register(function):
        def in_fractions(*args):
            return function(*map(exact, args))

        TASKS[name] = in_fractions

    return register


@task("update")
def _(prior, likelihood):
    joint = [p * like for p, like in zip(prior, likelihood)]
    evidence = sum(joint)
    return [float(j / evidence) for j in joint]


@task("prob_disease_after")
def _(results, sens, prev, fpr):
    hits, misses = results.count(1), results.count(0)
    ill = prev * sens**hits * (1 - sens) ** misses
    well = (1 - prev) * fpr**hits * (1 - fpr) ** misses
    return ill / (ill + well)


@task("prob_disease")
def _(sens, prev, fpr):
    return TASKS["prob_disease_after"]([True], sens, prev, fpr)


globals().update(TASKS)

if __name__ == "__main__":
    print(prob_disease(0.9, 0.01, 0.05))
