"""Mistakes in choosing between models."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar

from bayesgrade.authoring import mistake_in

from ..model_selection import Array, aic, aic_ratio, bayes_factor, flat_vs_curved, jeffreys
from ..supernova_grid import supernova_chi2


@mistake_in(aic)
def no_small_sample_term(chi2: float, p: int, n: int) -> float:
    """This is the AIC for a large data set. The lecture's has a last term, which makes parameters
    cost more when the data are few."""
    return chi2 + 2 * p


@mistake_in(aic, signs=[(-1, 0), (-1, 1), (0, -1), (0, 0), (1, -1), (1, 1), (-1, -2)])
def wrong_denominator(chi2: float, p: int, n: int, *, signs: tuple[int, int]) -> Any:
    """The denominator of the last term is not the lecture's. Check each of its signs."""
    return chi2 + 2 * p + np.divide(2 * p * (p + 1), n + signs[0] * p + signs[1])


@mistake_in(aic, form=range(6))
def wrong_numerator(chi2: float, p: int, n: int, *, form: int) -> float:
    """The numerator of the last term is not the lecture's. Check its factors, sign and brackets."""
    tops = [2 * p * (p - 1), 2 * p * p, p * (p + 1), 2 * (p + 1), 2 * p * p + 1, -2 * p * (p + 1)]
    return chi2 + 2 * p + tops[form] / (n - p - 1)


@mistake_in(aic, form=range(3))
def fraction_unbracketed(chi2: float, p: int, n: int, *, form: int) -> float:
    """The line of the fraction covers the wrong terms. Python divides before it adds or
    subtracts, so check the brackets above and below."""
    return (
        chi2 + 2 * p + 2 * p * (p + 1) / n - p - 1,
        (chi2 + 2 * p + 2 * p * (p + 1)) / (n - p - 1),
        chi2 + (2 * p + 2 * p * (p + 1)) / (n - p - 1),
    )[form]


@mistake_in(aic, cost=[1, 0, -2])
def wrong_cost_per_parameter(chi2: float, p: int, n: int, *, cost: int) -> float:
    """The main penalty for parameters is too small. However many data there are, each parameter
    has to improve χ² by a fixed amount to earn its place."""
    return aic(chi2, p, n) + (cost - 2) * p


@mistake_in(aic)
def whole_number_division(chi2: float, p: int, n: int) -> float:
    """The last term is rounded down. In Python, `//` drops the remainder."""
    return chi2 + 2 * p + 2 * p * (p + 1) // (n - p - 1)


@mistake_in(aic, form=range(4))
def chi2_transformed(chi2: float, p: int, n: int, *, form: int) -> Any:
    """The penalties are right, but you change `chi2_min` first. It is already −2 ln L, up to a
    constant, and goes in as it is."""
    return aic([chi2**2, -2 * np.log(chi2), -2 * chi2, chi2 / (n - p)][form], p, n)


@mistake_in(aic)
def counts_swapped(chi2: float, p: int, n: int) -> float:
    """The numbers of parameters and of data points are in each other's places."""
    return aic(chi2, n, p)


@mistake_in(aic)
def bic_for_aic(chi2: float, p: int, n: int) -> Any:
    """This is the Bayesian information criterion, whose penalty grows with the number of data.
    The lecture uses Akaike's."""
    return chi2 + p * np.log(n)


@mistake_in(aic_ratio)
def ratio_inverted(first: float, second: float) -> float:
    """Your ratio is upside down. The smaller AIC is the better one, and here a ratio above 1 must
    favour model 2."""
    return aic_ratio(second, first)


@mistake_in(aic_ratio, form=range(4))
def half_misplaced(first: float, second: float, *, form: int) -> Any:
    """The half in the exponent is missing or misplaced. An AIC is on the scale of χ², so its
    differences turn into likelihoods in the same way."""
    gap = first - second
    return [np.exp(gap), np.exp(gap) / 2, np.exp(first - second / 2), np.exp(2 * gap)][form]


@mistake_in(aic_ratio, form=range(4))
def not_exponentiated(first: float, second: float, *, form: int) -> float:
    """You compare the AICs themselves. They are logarithms of a kind, so their ratio means nothing,
    and their difference is not yet a likelihood."""
    return [first - second, (first - second) / 2, first / second, second / first][form]


@mistake_in(aic_ratio, sign=[1, -1])
def direction_lost(first: float, second: float, *, sign: int) -> float:
    """Your answer is the same whichever model is better. The sign of the difference is what says
    which one is favoured."""
    return aic_ratio(sign * abs(first - second), 0)


@mistake_in(aic_ratio)
def exponentials_taken_apart(first: float, second: float) -> Any:
    """This is right for small AICs, but near 2000 each exponential is 0 or inf on a computer. Only
    the difference matters."""
    return np.exp(-second / 2) / np.exp(-first / 2)


@mistake_in(aic_ratio)
def weight_for_ratio(first: float, second: float) -> float:
    """This is one model's share of the total, which never passes 1. The question asks how many
    times likelier one is than the other."""
    return 1 / (1 + aic_ratio(second, first))


@mistake_in(bayes_factor, by_length=[False, True])
def prior_not_normalised(first: Array, second: Array, *, by_length: bool) -> float:
    """Your evidence grows with the number of grid points, but each model's prior must add up to 1:
    that is what makes a parameter cost something. For a 2-D table, `len` counts only the rows."""
    spare = [grid.size / (len(grid) if by_length else 1) for grid in (first, second)]
    return bayes_factor(first, second) * spare[0] / spare[1]


@mistake_in(bayes_factor)
def factor_inverted(first: Array, second: Array) -> float:
    """Your K is upside down. Here a value above 1 must favour model 1."""
    return bayes_factor(second, first)


@mistake_in(bayes_factor)
def best_fits_compared(first: Array, second: Array) -> float:
    """This compares the two best fits, so the model with more freedom can never lose. The
    evidence is an integral over all of a model's parameters."""
    return aic_ratio(second.min(), first.min())


@mistake_in(bayes_factor)
def separate_shifts(first: Array, second: Array) -> float:
    """You shift each χ² by its own minimum, which forgets which model fits better. A shift cancels
    in the ratio only if it is the same for both."""
    return bayes_factor(first - first.min(), second - second.min())


@mistake_in(bayes_factor)
def evidence_underflow(first: Array, second: Array) -> Any:
    """This is right until χ² passes about 1500, when both evidences become exactly 0 on a computer.
    A factor that they share cancels in K."""
    return np.exp(-first / 2).mean() / np.exp(-second / 2).mean()


@mistake_in(bayes_factor)
def evidence_without_half(first: Array, second: Array) -> float:
    """Your likelihood falls twice as fast with χ² as it should. Compare your exponent with that of
    a Gaussian."""
    return bayes_factor(2 * first, 2 * second)


@mistake_in(bayes_factor, scale=[1, 2, 1 / np.log(10)])
def logarithm_of_factor(first: Array, second: Array, *, scale: float) -> Any:
    """This is a logarithm of K. Jeffreys' scale in the lecture is for K itself."""
    return scale * np.log(bayes_factor(first, second))


@mistake_in(bayes_factor)
def chi2_averaged(first: Array, second: Array) -> Any:
    """You average χ² and then take the exponential, so the worst fits decide the answer. The
    evidence averages the likelihood."""
    return np.exp((second.mean() - first.mean()) / 2)


LABELS = ("barely worth mentioning", "substantial", "strong", "very strong")


def _label(k: float, *steps: float) -> str:
    return LABELS[sum(max(k, 1 / k) >= step for step in steps)]


@mistake_in(jeffreys)
def reciprocal_forgotten(k: float) -> str:
    """This is right above 1, but not below. A small K is just as strong as its reciprocal, as
    evidence for the other model."""
    return jeffreys(max(k, 1))


@mistake_in(jeffreys, steps=[(3, 20, 150), (3, 10, 100), (10**0.5, 10, 10**1.5), (3, 10, 20)])
def another_scale(k: float, *, steps: tuple[float, ...]) -> str:
    """Your labels change at other values of K than the lecture's. Books differ, so use its
    table."""
    return _label(k, *steps)


@mistake_in(jeffreys, form=range(2))
def labels_shifted(k: float, *, form: int) -> str:
    """Each label belongs to the range next to the one that you give it. Check whether your
    numbers are the lower or the upper ends of the ranges."""
    return _label(k, 10, 30) if form else _label(k, 1, 3, 10)


@mistake_in(jeffreys, steps=[(3,), (3, 10), ()])
def labels_unreachable(k: float, *, steps: tuple[float, ...]) -> str:
    """Your strongest labels are never reached. Check that each has a branch, that no looser
    condition comes before it, and which values of K you invert."""
    return _label(k, *steps)


@mistake_in(jeffreys, base=[np.e, 10])
def scale_on_logarithm(k: float, *, base: float) -> str:
    """You compare a logarithm of K with the steps. The lecture's table is for K itself."""
    return _label(k, base**3, base**10, base**30)


def _least_chi2(*data: Array) -> Array:
    """χ²min of the flat model and of the curved one."""
    return _cached_least_chi2(*(tuple(column) for column in data))


@lru_cache(maxsize=32)
def _cached_least_chi2(*data: tuple[float, ...]) -> Array:
    flat, curved, _ = flat_vs_curved(*map(np.array, data))
    return np.array([flat - aic(0, 1, len(data[0])), curved - aic(0, 2, len(data[0]))])


def _verdict(chi2: Any, n: int, p: tuple[int, int] = (1, 2)) -> tuple[float, float, str]:
    flat, curved = aic(chi2[0], p[0], n), aic(chi2[1], p[1], n)
    return flat, curved, "flat" if flat < curved else "curved"


@mistake_in(flat_vs_curved, p=[(2, 2), (1, 1), (2, 1), (2, 3), (0, 1), (1, 3), (0, 2)])
def parameters_miscounted(z: Array, mu: Array, sigma: Array, *, p: tuple[int, int]) -> Any:
    """The fits are right, but not the numbers of parameters. Count only what each model is free to
    vary: H0 is fixed, and flatness ties one Ω to the other."""
    return _verdict(_least_chi2(z, mu, sigma), len(z), p)


@mistake_in(flat_vs_curved, n=[10**6, 10])
def small_sample_ignored(z: Array, mu: Array, sigma: Array, *, n: int) -> Any:
    """The term for a small sample is missing, or has the wrong N. Use the lecture's formula,
    with N the number of supernovae that were passed in."""
    return _verdict(_least_chi2(z, mu, sigma), n)


@mistake_in(flat_vs_curved)
def larger_aic_chosen(*data: Array) -> Any:
    """Both AICs are right, but you choose the larger. Like χ², an AIC measures how bad a model
    is."""
    flat, curved, _ = flat_vs_curved(*data)
    return flat, curved, "flat" if flat > curved else "curved"


@mistake_in(flat_vs_curved)
def best_fit_chosen(*data: Array) -> Any:
    """Both AICs are right, but the curved model always wins, as it does on χ² alone. It contains
    the flat one, so it has to earn its extra parameter."""
    return *flat_vs_curved(*data)[:2], "curved"


@mistake_in(flat_vs_curved)
def aics_swapped(*data: Array) -> Any:
    """The two AICs are right, but the flat model's should come first."""
    flat, curved, choice = flat_vs_curved(*data)
    return curved, flat, choice


@mistake_in(flat_vs_curved, by_aic=[False, True])
def chi2_for_aic(*data: Array, by_aic: bool) -> Any:
    """These are the two values of χ²min, with no penalty for parameters."""
    return *_least_chi2(*data), flat_vs_curved(*data)[2] if by_aic else "curved"


@mistake_in(flat_vs_curved, form=range(4))
def chi2_rescaled(z: Array, mu: Array, sigma: Array, *, form: int) -> Any:
    """What you put into the AIC is a reduced or halved χ², so the penalties count for too much. It
    takes the total."""
    n = len(z)
    divisors = np.array([(n, n), (n - 1, n - 2), (n - 2, n - 2), (2, 2)])
    return _verdict(_least_chi2(z, mu, sigma) / divisors[form], n)


@mistake_in(flat_vs_curved, ol=[0.7, 0])
def flat_model_not_flat(z: Array, mu: Array, sigma: Array, *, ol: float) -> Any:
    """Your flat model holds ΩΛ fixed while Ωm varies, which curves it. Flatness is a condition on
    the sum of the two."""
    flat = minimize_scalar(lambda om: supernova_chi2(z, mu, sigma, om, ol), bounds=(0, 1))
    return _verdict((flat.fun, _least_chi2(z, mu, sigma)[1]), len(z))


@mistake_in(flat_vs_curved, both=[True, False], credit=False)
def not_fitted(z: Array, mu: Array, sigma: Array, *, both: bool) -> Any:
    """You take χ² at (0.3, 0.7). The AIC needs each model's best fit to the data that it is
    given."""
    chi2 = supernova_chi2(z, mu, sigma, 0.3, 0.7)
    return _verdict((chi2, chi2 if both else _least_chi2(z, mu, sigma)[1]), len(z))


@mistake_in(flat_vs_curved)
def minimum_missed(z: Array, mu: Array, sigma: Array) -> Any:
    """Your χ²min is somewhat too high, by an amount that changes with the data. Check that the
    search is fine enough, covers the whole prior, and minimises the χ² that you report."""
    om_grid, ol_grid = np.linspace(0, 1, 11), np.linspace(0, 1.5, 11)
    flat = min(supernova_chi2(z, mu, sigma, om, 1 - om) for om in om_grid)
    curved = min(supernova_chi2(z, mu, sigma, om, ol) for om in om_grid for ol in ol_grid)
    return _verdict((flat, curved), len(z))


@mistake_in(flat_vs_curved)
def stopped_on_a_bound(z: Array, mu: Array, sigma: Array) -> Any:
    """On some data your search stopped on a bound, although the curved model has a better fit
    just inside the box. Nelder–Mead with `bounds` can stick to an edge in this way, so search again
    from a little further inside, or use another method."""
    flat, curved = _least_chi2(z, mu, sigma)
    edge = minimize_scalar(lambda om: supernova_chi2(z, mu, sigma, om, 0), bounds=(0, 1)).fun
    return _verdict((flat, edge if edge < curved + 10 else curved), len(z))


@mistake_in(flat_vs_curved)
def no_big_bang_in_search(*data: Array) -> Any:
    """The flat model is right, but the curved one gives nan. A corner of the prior has no big bang,
    and so no distances, and one nan spoils the minimum of a whole grid."""
    return flat_vs_curved(*data)[0], np.nan, "curved"
