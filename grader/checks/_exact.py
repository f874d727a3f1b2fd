"""The exact posteriors of the problems that samplers are given."""

from functools import lru_cache, partial

import numpy as np
from numpy.polynomial.chebyshev import chebpts1
from numpy.polynomial.polynomial import polyvander2d

from bayesgrade.authoring import Posterior

from ._inputs import by_content
from ._target import Target
from ._types import Array
from .supernova_grid import distance_modulus, supernova_chi2

REACH = 5  # in sd


@lru_cache(512)
def target_posterior(target: Target) -> Posterior:
    u = 1.0 if target.wall else 0.0
    root = np.array([[target.scale_x, 0], [target.slope * target.scale_y, target.scale_y]])
    centre = np.array([target.origin_x, target.origin_y]) + root[:, 0] * u
    if target.turned:
        centre, root = centre[::-1], root[::-1]
    return Posterior.near(target.at_each, centre, 1.5 * root @ root.T)


@by_content
def supernova_posterior(z: Array, mu: Array, sigma: Array) -> Posterior:
    from scipy.optimize import minimize  # slow to import, and only samplers need it

    chi2 = partial(supernova_chi2.reference(), z, mu, sigma)

    def depth(theta: Array) -> float:
        is_allowed = 0 <= theta[0] <= 1 and 0 <= theta[1] <= 1.5
        return chi2(*theta) / 2 if is_allowed else np.inf

    peak = minimize(depth, np.array([0.35, 0.7]), method="Nelder-Mead").x
    distances = partial(distance_modulus.reference(), z)
    slopes = [(distances(*(peak + d)) - distances(*peak)) / 0.01 for d in 0.01 * np.eye(2)]
    weighted = np.array(slopes) / sigma
    covariance = np.linalg.inv(weighted @ weighted.T)

    # Near the peak, a polynomial stands in for the distances, and takes all the points at once.
    whiten = np.linalg.inv(np.linalg.cholesky(covariance)).T
    nodes = REACH * chebpts1(6)[np.indices((6, 6)).reshape(2, -1).T]
    known = [distances(*theta) for theta in peak + nodes @ np.linalg.inv(whiten)]
    coefficients = np.linalg.solve(polyvander2d(nodes[:, 0], nodes[:, 1], [5, 5]), known)

    def log_prob(points: Array) -> Array:
        x, y = ((points - peak) @ whiten).T
        model = polyvander2d(x, y, [5, 5]) @ coefficients
        log_p: Array = -np.sum(((mu - model) / sigma) ** 2, axis=1) / 2
        far = np.flatnonzero(np.maximum(np.abs(x), np.abs(y)) > REACH)
        log_p[far] = [-depth(point) for point in points[far]]
        log_p[np.any((points < 0) | (points > [1, 1.5]), axis=1)] = -np.inf
        return log_p

    return Posterior.near(log_prob, peak, covariance)
