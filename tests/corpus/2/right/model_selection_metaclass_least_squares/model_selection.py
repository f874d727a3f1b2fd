import itertools

import numpy as np
from scipy.optimize import least_squares

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s
NODES, WEIGHTS = np.polynomial.legendre.leggauss(128)


def distance_modulus(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    x = 1 + np.multiply.outer(z, (NODES + 1) / 2)
    r = z / 2 * (1 / np.sqrt((omega_m * x + omega_k) * x * x + omega_l) @ WEIGHTS)
    s = r * np.sinc(np.sqrt(complex(-omega_k)) * r / np.pi)
    return 5 * np.log10((1 + z) * C / H0 * np.abs(s)) + 25


def had_big_bang(om, ol, z_max):
    """E² is a cubic in 1 + z, so it is least at an end or at its turning point."""
    ok = 1 - om - ol
    x = 1 + z_max
    if om > 0:
        x = min(max(-2 * ok / (3 * om), 1), x)
    return (om * x + ok) * x * x + ol > 0


class Catalogue(type):
    models = []

    def __init__(cls, name, bases, body):
        super().__init__(name, bases, body)
        if bases:
            Catalogue.models.append(cls)


class Model(metaclass=Catalogue):
    @classmethod
    def score(cls, z, mu, sigma):
        def pulls(theta):
            omegas = cls.omegas(*theta)
            if not had_big_bang(*omegas, z.max()):
                return np.full(len(z), 1e6)
            return (mu - distance_modulus(z, *omegas)) / sigma

        starts = itertools.product(*[np.array([0.15, 0.4, 0.65]) * top for top in cls.tops])
        cost = min(least_squares(pulls, start, bounds=(0, cls.tops)).cost for start in starts)
        return aic(2 * cost, len(cls.tops), len(z))


class Flat(Model):
    tops = [1.0]
    omegas = staticmethod(lambda om: (om, 1 - om))


class Curved(Model):
    tops = [1.0, 1.5]
    omegas = staticmethod(lambda om, ol: (om, ol))


def flat_vs_curved(z, mu, sigma):
    scores = [model.score(z, mu, sigma) for model in Catalogue.models]
    return *scores, Catalogue.models[np.argmin(scores)].__name__.lower()


def aic(chi2_min, n_params, n_data):
    return chi2_min + 2 * n_params * (1 + (n_params + 1) / (n_data - n_params - 1))


def aic_ratio(aic_1, aic_2):
    return np.exp(np.mean([aic_1, -aic_2]))


def bayes_factor(chi2_grid_1, chi2_grid_2):
    def average(table):
        return table if table.ndim == 0 else average(np.trapezoid(table, dx=1 / (table.shape[-1] - 1)))

    (z1, best1), (z2, best2) = [(average(np.exp((t.min() - t) / 2)), t.min()) for t in (chi2_grid_1, chi2_grid_2)]
    return z1 / z2 * aic_ratio(best2, best1)


def jeffreys(k):
    match k:
        case _ if k < 1:
            return jeffreys(1 / k)
        case _ if k < 3:
            return "barely worth mentioning"
        case _ if k < 10:
            return "substantial"
        case _:
            return "very " * int(k > 30) + "strong"
