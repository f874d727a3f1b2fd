"""Mistakes in a whole analysis. Most spoil several results, and so have one name in each."""

from typing import Any

import numpy as np

from bayesgrade.authoring import mistake_in

from .. import own_survey as right
from ..intervals import confidence_interval
from ..own_survey import BOX, Array, Survey, distance_table
from ..supernova_grid import H0, C
from . import Answer


def model(data: Survey) -> dict[str, Any]:
    """The arguments for a right analysis that gives what a student with this mistake gets."""
    return {"data": data}


@mistake_in(model)
def exponent_not_halved(data: Survey) -> Any:
    """Your posterior is too narrow by a factor of √2. The likelihood is exp(−χ²/2), with the 2."""
    z, mu, sigma = data
    return {"data": (z, mu, sigma / 2**0.5)}


@mistake_in(model, factor=[2**0.5, 2])
def posterior_too_wide(data: Survey, factor: float) -> Any:
    """Your posterior is too wide. The usual causes are to halve χ² twice, to take more than 68%,
    and to give the ends of a contour, which is about two parameters together."""
    z, mu, sigma = data
    return {"data": (z, mu, sigma * factor)}


@mistake_in(model)
def sigma_not_squared(data: Survey) -> Any:
    """Your χ² divides each squared residual by σ, and it should be by σ²."""
    z, mu, sigma = data
    return {"data": (z, mu, np.sqrt(sigma))}


# No survey's universe is very open, so a sin in place of the sinh hardly changes a result.
@mistake_in(model, curved=[lambda x: x, np.sinh])
def curvature_mishandled(data: Survey, curved: Answer) -> Any:
    """Your distances are wrong in some curved universes. Check that an open one has the sinh, and a
    closed one the sin."""

    def distances(z: Array, om: Array, ol: Array) -> Array:
        om, ol, middles = om[..., None], ol[..., None], z - np.diff(z, prepend=0) / 2
        e = np.sqrt(om * (1 + middles) ** 3 + (1 - om - ol) * (1 + middles) ** 2 + ol)
        comoving = np.cumsum(np.diff(z, prepend=0) / e, axis=-1)
        root = np.sqrt(np.abs(1 - om - ol)) + 1e-9
        return np.asarray(5 * np.log10(C / H0 * (1 + z) * curved(root * comoving) / root) + 25)

    return {"data": data, "distances": distances}


@mistake_in(right.survey_intervals, like=model)
def _intervals(mistake: Answer, data: Survey) -> Any:
    return right.survey_intervals(**mistake(data))


@mistake_in(right.survey_intervals_with_offset, like=model)
def _with_offset(mistake: Answer, data: Survey) -> Any:
    return right.survey_intervals_with_offset(**mistake(data))


@mistake_in(right.survey_aics, like=model, without=["posterior_too_wide"])
def _aics(mistake: Answer, data: Survey) -> Any:
    return right.survey_aics(**mistake(data))


@mistake_in(right.survey_k, like=model)
def _k(mistake: Answer, data: Survey, survey_prior: Array) -> Any:
    return right.survey_k(survey_prior=survey_prior, **mistake(data))


for _result in (right.survey_intervals, right.survey_intervals_with_offset, right.survey_aics):

    @mistake_in(_result, result=[_result])
    def range_too_narrow(data: Survey, survey_prior: Array, result: Answer) -> Any:
        """Your range cuts off good fits, so its edge has set your answer. Plot the posterior, and
        widen the range until that has fallen to zero on every side."""
        return result(data, survey_prior)


for _result, _has_offset in [
    (right.survey_intervals, False),
    (right.survey_intervals_with_offset, True),
]:

    @mistake_in(_result, result=[_result])
    def parameters_swapped(data: Survey, result: Answer) -> Any:
        """Your intervals for Ωm and ΩΛ are the wrong way round."""
        first, second, *rest = result(data)
        return [second, first, *rest]

    @mistake_in(_result, result=[_result], has_offset=[_has_offset])
    def sliced_not_marginalised(data: Survey, result: Answer, has_offset: bool) -> Any:
        """You have held one parameter at its best value while you varied the other. Sum over all
        its values instead, since it is uncertain too."""
        om, ol, chi2, _ = right.curved_table(data, BOX, has_offset, distance_table)
        i, j = np.unravel_index(chi2.argmin(), chi2.shape)
        joint = np.exp(-(chi2 - chi2.min()) / 2)
        slices = [confidence_interval(om, joint[:, j]), confidence_interval(ol, joint[i])]
        return [*slices, *result(data)[2:]]


@mistake_in(right.survey_intervals_with_offset)
def offset_fixed_at_its_best(data: Survey) -> Any:
    """You have corrected the data by the best offset, as if that were known exactly. It is
    uncertain, and to marginalise over it widens the interval for ΩΛ."""
    z, mu, sigma = data
    offset = right.survey_intervals_with_offset(data)[2]
    return [*right.survey_intervals((z, mu - offset.mean(), sigma)), offset]


@mistake_in(right.survey_intervals_with_offset)
def offset_in_one_universe(data: Survey) -> Any:
    """Your interval for the offset is too narrow. It has two sources: its spread in any one
    universe, and the way that its best value changes from one likely universe to another."""
    *others, offset = right.survey_intervals_with_offset(data)
    sd = np.sum(data[2] ** -2) ** -0.5
    return [*others, offset.mean() + sd * np.array([-1, 1])]


@mistake_in(right.survey_intervals_with_offset)
def offset_of_the_other_sign(data: Survey) -> Any:
    """Your offset has the wrong sign. It is what is added to the true μ to give the measured."""
    *others, offset = right.survey_intervals_with_offset(data)
    return [*others, -offset[::-1]]


@mistake_in(right.survey_aics, is_k=[False])
@mistake_in(right.survey_k, is_k=[True])
def offset_ignored(data: Survey, survey_prior: Array, is_k: bool) -> Any:
    """You have compared the models with the offset held at 0. Let it vary in both."""
    return (right.survey_k if is_k else right.survey_aics)(data, survey_prior, has_offset=False)


@mistake_in(right.survey_aics)
def offset_not_counted(data: Survey) -> Any:
    """You have fitted the offset, so it counts among each model's parameters."""
    return right.survey_aics(data) - 2.07


@mistake_in(right.survey_aics)
def no_penalty(data: Survey) -> Any:
    """These are the two χ²min. The AIC adds a charge for each parameter."""
    return right.least_chi2(data, BOX, True, distance_table)


@mistake_in(right.survey_aics)
def aics_swapped(data: Survey) -> Any:
    """Your two AICs are the wrong way round. The flat model's comes first."""
    return right.survey_aics(data)[::-1]


@mistake_in(right.survey_aics)
def marginal_chi2(data: Survey) -> Any:
    """Your χ² includes the constant that integrating over the offset leaves. The AIC wants the
    plain χ² of the best fit, at the best offset."""
    return right.survey_aics(data) + np.log(np.sum(data[2] ** -2) / (2 * np.pi))


@mistake_in(right.survey_k)
def k_inverted(data: Survey, survey_prior: Array) -> Any:
    """This is the curved model's evidence over the flat one's. K is the other way up."""
    return 1 / right.survey_k(data, survey_prior)


@mistake_in(right.survey_k)
def prior_not_normalised(data: Survey, survey_prior: Array) -> Any:
    """Your K is right for a range of ΩΛ that is 1 wide, and not for the one that you report. A
    uniform prior's height is 1 over its width."""
    return right.survey_k(data, survey_prior) / np.ptp(survey_prior[1])


@mistake_in(right.survey_k)
def best_fits_compared(data: Survey) -> Any:
    """This is the ratio of the two best likelihoods. An evidence averages over the whole prior."""
    flat, curved = right.least_chi2(data, BOX, True, distance_table)
    return np.exp((curved - flat) / 2)


@mistake_in(right.survey_verdict, credit=False)
def larger_aic_preferred(survey_aics: Array) -> Any:
    """Your verdict does not follow from your own AICs. The smaller is the better."""
    return right.survey_verdict(-survey_aics)
