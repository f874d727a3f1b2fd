import itertools

import numpy as np

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


def distance_modulus(z, omega_m, omega_l):
    k = 1 - omega_m - omega_l
    x = np.linspace(1, 1 + np.max(z), 1501)
    mid = (x[1:] + x[:-1]) / 2
    strips = (x[1] - x[0]) / np.sqrt((omega_m * mid + k) * mid * mid + omega_l)
    r = np.interp(1 + z, x, np.append(0, strips.cumsum()))
    return 25 + 5 * np.log10(C / H0 * (1 + z) * abs(r * np.sinc(np.sqrt(complex(-k)) * r / np.pi)))


def cost(z, mu, sigma, m, l):
    if np.polyval([m, 1 - m - l, 0, l], np.linspace(1, 1 + max(z), 500)).min() <= 0:
        return np.inf
    with np.errstate(invalid="ignore"):
        pull = (mu - distance_modulus(z, m, l)) / sigma
    return np.inf if np.isnan(pull).any() else pull @ pull


class Exercise:
    class Tools:
        @staticmethod
        def average(table):
            while table.ndim:
                table = np.trapezoid(table, np.linspace(0, 1, table.shape[-1]))
            return table

        @classmethod
        def descend(cls, f, centre, size):
            if size < 2e-5:
                return f(*centre)
            while True:
                mesh = [centre + size * np.array(d) for d in itertools.product([0, -1, 1, -2, 2, -3, 3], repeat=len(centre))]
                best = min(mesh, key=lambda p: f(*p))
                if best is mesh[0]:
                    return cls.descend(f, centre, size / 3)
                centre = best

    @staticmethod
    def task_1(chi2, p, n):
        return chi2 + 2 * p + 2 * p * (p + 1) / (n - p - 1)

    @staticmethod
    def task_2(a, b):
        return np.exp(0.5 * (a - b))

    @classmethod
    def task_3(cls, a, b):
        ln = [np.log(cls.Tools.average(np.exp((t.min() - t) / 2))) - t.min() / 2 for t in (a, b)]
        return np.exp(ln[0] - ln[1])

    @staticmethod
    def task_4(k):
        words = "barely worth mentioning"
        for edge, stronger in {3: "substantial", 10: "strong", 30: "very strong"}.items():
            if not 1 / edge < k < edge:
                words = stronger
        return words

    @classmethod
    def task_5(cls, z, mu, sigma):
        def f(m, l=None):
            l = 1 - m if l is None else l
            return cost(z, mu, sigma, m, l) if 0 <= m <= 1 and 0 <= l <= 1.5 else np.inf

        a, b = (cls.task_1(cls.Tools.descend(f, np.array(s), 0.15), len(s), len(z)) for s in ([0.5], [0.5, 0.75]))
        return a, b, {True: "flat", False: "curved"}[a <= b]


aic, aic_ratio, bayes_factor, jeffreys, flat_vs_curved = (getattr(Exercise, f"task_{n}") for n in range(1, 6))
