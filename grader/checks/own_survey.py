"""A whole analysis, of a survey that is the student's own."""

import numpy as np

from bayesgrade.authoring import ResultTask

from ._own_survey import survey
from ._types import Array

own_data = survey

survey_prior = ResultTask(points=0, shape=(2, 2), is_choice=True)

survey_intervals = ResultTask(
    points=3,
    shape=(2, 2),
    hint="Do the numbers hold still if you halve the grid's steps, or double the chain?",
)
survey_intervals_with_offset = ResultTask(
    points=3,
    shape=(3, 2),
    hint="Each interval is about one parameter, whatever the other two are. Are the steps fine?",
)


@survey_prior.requirement
@survey_intervals.requirement
@survey_intervals_with_offset.requirement
def ordered(pairs: Array) -> bool:
    """Each pair must go from its smaller end to its larger."""
    return bool(np.all(pairs[:, 0] < pairs[:, 1]))


@survey_prior.requirement
def modest(ranges: Array) -> bool:
    """The ranges must lie between −5 and 5."""
    return bool(np.all(np.abs(ranges) <= 5))


@survey_intervals.closeness
@survey_intervals_with_offset.closeness
def alike(reported: Array, exact: Array) -> bool:
    """A grid's steps, or a chain's noise, err in each width apart. A mistake errs in them all."""
    widths, own_widths = np.ptp(exact, axis=1), np.ptp(reported, axis=1)
    rounding = 0.01 if np.allclose(reported, reported.round(2), rtol=0, atol=1e-9) else 0
    is_placed = np.abs(reported.mean(axis=1) - exact.mean(axis=1)) <= 0.3 * widths + rounding / 2
    excess = own_widths - widths
    errors = np.log1p((excess - np.clip(excess, -rounding / 2, rounding / 2)) / widths)
    return bool(is_placed.all() and np.abs(errors).max() <= 0.33 and abs(errors.mean()) <= 0.2)


survey_aics = ResultTask(
    points=2,
    shape=(2,),
    atol=0.9,  # one parameter more or less makes 2
    hint="The offset is a parameter of both models. Is each χ²min really the bottom of its valley?",
)

survey_k = ResultTask(
    points=1,
    shape=(),
    hint="Each evidence is the likelihood's average over that model's own prior.",
)


@survey_k.requirement
def positive(k: float) -> bool:
    """K is a ratio of two probabilities, so it is above 0. If it is tiny, write it as 2.5e-7."""
    return k > 0


@survey_k.closeness
def same_odds(reported: float, exact: float) -> bool:
    return bool(abs(np.log(reported / exact)) <= 0.15 + 0.03 * abs(np.log(exact)))


survey_verdict = ResultTask(
    points=1, words=["flat", "curved"], hint="Which of your two AICs is the better one?"
)
