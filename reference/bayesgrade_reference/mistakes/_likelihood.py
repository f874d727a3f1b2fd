"""Mistakes in going from χ² to a likelihood. Each takes χ², and need not normalise its answer."""

from collections.abc import Callable

import numpy as np

from bayesgrade.authoring import mistake_in

from ..intervals import Array


def likelihood_of(chi2: Array) -> Array:
    likelihood: Array = np.exp(-(chi2 - chi2.min()) / 2)
    return likelihood


@mistake_in(likelihood_of)
def no_half(chi2: Array) -> Array:
    """Your likelihood falls twice as fast with χ² as it should, so the posterior is too narrow by
    √2. Compare your exponent with that of a Gaussian."""
    return likelihood_of(2 * chi2)


@mistake_in(likelihood_of)
def halved_twice(chi2: Array) -> Array:
    """Your likelihood falls half as fast with χ² as it should, so the posterior is too wide by
    √2. Is the 2 inside the square, or applied twice?"""
    return likelihood_of(chi2 / 2)


@mistake_in(likelihood_of, shifted_first=[True, False])
def chi2_squared_again(chi2: Array, *, shifted_first: bool) -> Array:
    """You square χ², which is already the square. The x² in the lecture's likelihood is χ²
    itself."""
    return likelihood_of((chi2 - chi2.min() * shifted_first) ** 2)


@mistake_in(likelihood_of, shift=[np.min, np.max])
def worse_fits_favoured(chi2: Array, *, shift: Callable[[Array], float]) -> Array:
    """Your probability grows with χ², so it favours the worst fits. Check the sign in the
    exponent."""
    return np.exp((chi2 - shift(chi2)) / 2)


@mistake_in(likelihood_of)
def underflow(chi2: Array) -> Array:
    """This is right until χ² passes about 1500, when the exponential becomes exactly 0 on a
    computer. The posterior is normalised afterwards, so only differences in χ² matter."""
    return np.exp(-chi2 / 2)


@mistake_in(likelihood_of, shift=[np.max, np.mean])
def overflow(chi2: Array, *, shift: Callable[[Array], float]) -> Array:
    """Shifting χ² is the right idea, but with your shift the exponential overflows when χ² spans
    thousands. Which point of the grid should have an exponent of 0?"""
    return np.exp(-(chi2 - shift(chi2)) / 2)
