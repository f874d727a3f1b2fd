"""Choosing between models: the AIC, the Bayes factor, and flat against curved."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar

from .supernova_grid import supernova_chi2

Array = NDArray[np.float64]


def aic(chi2_min: float, n_params: int, n_data: int) -> float:
    """Akaike's information criterion, with its correction for small samples."""
    return chi2_min + 2 * n_params + 2 * n_params * (n_params + 1) / (n_data - n_params - 1)


def aic_ratio(aic_1: float, aic_2: float) -> float:
    """The relative likelihood of two models. Above 1 favours model 2."""
    return float(np.exp((aic_1 - aic_2) / 2))


def bayes_factor(chi2_grid_1: Array, chi2_grid_2: Array) -> float:
    """Z₁/Z₂, with a uniform prior over each grid. Above 1 favours model 1."""
    # One constant comes off both grids, so it cancels in the ratio.
    least = min(np.min(chi2_grid_1), np.min(chi2_grid_2))
    # Under a normalised uniform prior, the evidence is the average likelihood.
    evidence_1 = np.mean(np.exp(-(chi2_grid_1 - least) / 2))
    evidence_2 = np.mean(np.exp(-(chi2_grid_2 - least) / 2))
    return float(evidence_1 / evidence_2)


def jeffreys(k: float) -> str:
    """The strength of the evidence, whichever model it favours."""
    strength = max(k, 1 / k)
    if strength < 3:
        return "barely worth mentioning"
    if strength < 10:
        return "substantial"
    if strength <= 30:
        return "strong"
    return "very strong"


def flat_vs_curved(z: Array, mu: Array, sigma: Array) -> tuple[float, float, str]:
    """The AIC of the flat and of the curved model, and the name of the smaller."""

    def chi2(theta: Array) -> float:
        return supernova_chi2(z, mu, sigma, theta[0], theta[1])

    flat = minimize_scalar(lambda om: chi2(np.array([om, 1 - om])), bounds=(0, 1), method="bounded")
    # A coarse grid finds the right valley. Nelder–Mead needs no gradients, so an infinite χ² (no
    # big bang) just turns it back.
    coarse = [(om, ol) for om in np.arange(0.05, 1, 0.1) for ol in np.arange(0.05, 1.5, 0.1)]
    start = min(np.array(coarse), key=chi2)
    curved = minimize(chi2, start, bounds=[(0, 1), (0, 1.5)], method="Nelder-Mead")
    aic_flat = aic(float(flat.fun), 1, len(z))
    aic_curved = aic(float(curved.fun), 2, len(z))
    return aic_flat, aic_curved, "flat" if aic_flat <= aic_curved else "curved"
