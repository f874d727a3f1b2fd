"""Whether `own_survey` is fair to every student, and whether anything but an analysis would pass.

    python benchmarks/surveys.py [IDS]

The 500 ids that it takes by default need ten minutes of CPU. The right analyses here share no code
with the model answers.
"""

import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from unittest.mock import patch

import emcee
import numpy as np
from scipy.stats import chi2 as chi2_distribution

from bayesgrade.authoring.result import Call, Result
from bayesgrade.authoring.result_task import needs
from bayesgrade.course import default_course
from bayesgrade.formats import ids

EXERCISE = default_course().exercises["own_survey"]
TASKS = {task.name: task for task in EXERCISE.results if not task.is_choice}
GENERATOR = default_course().module("checks/_own_survey.py")
RETIRED = default_course().module("reference/_retired_survey.py")
WITH_OFFSET = TASKS["survey_intervals_with_offset"]
OM, OL, OFFSETS = np.linspace(0, 1, 101), np.linspace(0, 1.5, 151), np.linspace(-0.2, 0.2, 101)


def chi2_of(data, om, ol, offsets):
    """A row for each universe. A student's rounded c is part of the test."""
    (z, mu, sigma), om, ol = data, om[:, None], ol[:, None]
    steps, ok = np.diff(z, prepend=0), 1 - om - ol
    x = 1 + z - steps / 2
    with np.errstate(all="ignore"):
        r = np.cumsum(steps / np.sqrt((om * x + ok) * x * x + ol), axis=1)
        root = np.sqrt(np.abs(ok)) + 1e-9
        r = np.where(ok > 0, np.sinh(root * r), np.sin(root * r)) / root
        residuals, w = mu - 5 * np.log10(3e5 / 70 * (1 + z) * r) - 25, sigma**-2
    chi2 = (
        (residuals**2 @ w)[:, None] - 2 * offsets * (residuals @ w)[:, None] + offsets**2 * w.sum()
    )
    return np.nan_to_num(chi2, nan=np.inf)


def on_a_grid(data):
    """The whole box in steps of 0.01, with each end of an interval on a grid point."""
    om, ol = (axis.ravel() for axis in np.meshgrid(OM, OL, indexing="ij"))
    curved = chi2_of(data, om, ol, OFFSETS).reshape(101, 151, 101)
    flat = chi2_of(data, OM, 1 - OM, OFFSETS)

    def intervals(chi2):
        p = np.exp((chi2.min() - chi2) / 2)
        marginals = [
            np.moveaxis(p, n, 0).reshape(p.shape[n], -1).sum(axis=1) for n in range(p.ndim)
        ]
        edges = max(m[[0, -1]].max() / m.max() for m in marginals)
        cdfs = zip((OM, OL, OFFSETS), map(np.cumsum, marginals), strict=False)
        return [grid[np.searchsorted(c, c[-1] * np.array([0.16, 0.84]))] for grid, c in cdfs], edges

    (plain, first), (with_offset, second) = intervals(curved[:, :, 50]), intervals(curved)
    aics = flat.min() + 4, curved.min() + 6
    k = np.mean(np.exp((curved.min() - flat) / 2)) / np.mean(np.exp((curved.min() - curved) / 2))
    verdict = "flat" if aics[0] < aics[1] else "curved"
    return dict(zip(TASKS, [plain, with_offset, aics, k, verdict], strict=True)), max(first, second)


def by_a_chain(data, count, random):
    """16 walkers for 800 steps are worth 200 to 300 independent samples."""

    def log_prob(thetas):
        is_inside = np.all(
            np.abs(thetas - [0.5, 0.75, 0][:count]) < [0.5, 0.75, 0.2][:count], axis=1
        )
        chi2 = chi2_of(data, thetas[:, 0], thetas[:, 1], thetas[:, 2:] if count == 3 else 0)[:, 0]
        return np.where(is_inside, -chi2 / 2, -np.inf)

    ball = [0.4, 0.6, 0][:count] + 0.02 * random.standard_normal((16, count))
    sampler = emcee.EnsembleSampler(16, count, log_prob, vectorize=True)
    sampler.run_mcmc(emcee.State(ball, random_state=random.get_state()), 800)
    return np.percentile(sampler.get_chain(discard=200, flat=True), [16, 84], axis=0).T


def shortcuts(student_id):
    """Intervals of a typical width, around centres that are found without looking at the data."""
    universes, draw = [], RETIRED._universe
    with patch.object(RETIRED, "_universe", lambda r: universes.append(draw(r)) or universes[-1]):
        ids.data_for(RETIRED.survey, EXERCISE.name, student_id)
    with patch.object(GENERATOR, "_noise", lambda *_: 0):
        noiseless = WITH_OFFSET.reference()(EXERCISE.data_for(student_id))
    centres = {
        "the universe in an earlier handout's generator": universes[0],
        "the true universe, which the handout does not give": noiseless.mean(axis=1),
    }
    spread = np.outer([0.036, 0.074, 0.0115], [-1, 1])
    return {name: np.array(centre)[:, None] + spread for name, centre in centres.items()}


def is_close(task, reported, exact):
    return task.is_close(Result(Call(task.name, (), ()), reported), exact)


def study(number):
    exact = {"data": (data := EXERCISE.data_for(f"student-{number}"))}
    for task in EXERCISE.results:
        exact[task.name] = (model := task.reference())(*(exact[name] for name in needs(model)))
    grid, edge = on_a_grid(data)
    random = np.random.RandomState(number)
    sampled = {name: by_a_chain(data, n, random) for name, n in zip(TASKS, (2, 3), strict=False)}
    rounded = {name: np.round(exact[name], 2) for name in sampled}
    tried = {"a grid": grid, "a chain": sampled, "two decimal places": rounded}
    failed = [
        f"{how}, {name}"
        for how, values in tried.items()
        for name, value in values.items()
        if not is_close(
            TASKS[name], value if name == "survey_verdict" else np.array(value), exact[name]
        )
    ]
    guesses = shortcuts(f"student-{number}")
    lucky = [
        n for n, guess in guesses.items() if is_close(WITH_OFFSET, guess, exact[WITH_OFFSET.name])
    ]
    return exact, edge, failed, {name: name in lucky for name in guesses}


def main(count):
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        exacts, edges, failures, luck = zip(*pool.map(study, range(count)), strict=True)
    failed = Counter(chain(*failures))
    # The grader accepts any verdict that follows from the student's own AICs, as a grid's does.
    ties = failed.pop("a grid, survey_verdict", 0)
    print(f"Of {count} ids, right analyses failed: {dict(failed) or 'never'}")
    print(f"For {ties} near ties, a grid's AICs rightly gave the other verdict")

    def column(name):
        return np.array([exact[name] for exact in exacts])

    gaps, k = np.diff(column("survey_aics"))[:, 0], column("survey_k")
    plain, free = column("survey_intervals"), column("survey_intervals_with_offset")
    for kind, which in [("Flat", gaps > 0), ("Curved", gaps < 0)]:
        least, span = np.abs(gaps[which]).min(), f"{k[which].min():.2g} to {k[which].max():.2g}"
        print(f"{kind}: {which.sum()} ids. The AICs differ by {least:.2f} or more, and K is {span}")
    print(f"At an edge of the box, a marginal is at most {max(edges):.2g} of its peak")
    moves = np.abs((free[:, 1] - plain[:, 1]).mean(axis=1)) / (np.diff(plain[:, 1])[:, 0] / 2)
    print(f"The offset moves ΩΛ by {moves.min():.1f} to {moves.max():.1f} of its first error bar")
    fits = [chi2_distribution.sf(e["survey_aics"][1] - 6, len(e["data"][0]) - 3) for e in exacts]
    print(f"The chance of a χ² as large is {min(fits):.2g} at the least")

    passes = Counter()
    for own in exacts:
        for other in (other for other in exacts if other is not own):
            passed = [n for n in [*TASKS][:4] if is_close(TASKS[n], other[n], own[n])]
            passes.update([*passed, *(["all four"] if len(passed) == 4 else [])])
    for name in [*[*TASKS][:4], "all four"]:
        print(f"A classmate's {name} passes in {passes[name] / count / (count - 1):.3%} of pairs")
    for name in luck[0]:
        share = np.mean([passed[name] for passed in luck])
        print(f"Intervals around {name} pass for {share:.1%} of ids")
    best = max(np.mean([is_close(TASKS["survey_k"], guess, own) for own in k]) for guess in k)
    print(f"The best single guess at K passes for {best:.1%} of ids")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
