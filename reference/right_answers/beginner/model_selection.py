import math

import numpy as np
from scipy.integrate import quad
from scipy.optimize import minimize

c = 3e5
H0 = 70


def integrand(z, om, ol):
    return (om * (1 + z) ** 3 + (1 - om - ol) * (1 + z) ** 2 + ol) ** -0.5


def distance_modulus(z, om, ol):
    r = quad(integrand, 0, z, args=(om, ol))[0]
    ok = 1 - om - ol
    if ok > 1e-9:
        r = math.sinh(math.sqrt(ok) * r) / math.sqrt(ok)
    elif ok < -1e-9:
        r = math.sin(math.sqrt(-ok) * r) / math.sqrt(-ok)
    return 5 * math.log10(abs(r) * (1 + z) * c / H0) + 25


def aic(chi2, p, n):
    return chi2 + 2 * p + 2 * p * (p + 1) / (n - p - 1)


def aic_ratio(first, second):
    return math.exp((first - second) / 2)


def bayes_factor(first, second):
    def log_evidence(chi2):
        return np.log(np.mean(np.exp(-(chi2 - chi2.min()) / 2))) - chi2.min() / 2

    return np.exp(log_evidence(first) - log_evidence(second))


def jeffreys(k):
    k = 1 / k if k < 1 else k
    labels = ["Barely worth mentioning", "Substantial", "Strong", "Very strong"]
    return labels[(k >= 3) + (k >= 10) + (k > 30)]


def flat_vs_curved(z, mu, sigma):
    def chi2(om, ol):
        model = np.array([distance_modulus(one, om, ol) for one in z])
        return np.sum(((mu - model) / sigma) ** 2)

    flat = aic(min(chi2(om, 1 - om) for om in np.linspace(0, 1, 501)), 1, len(z))
    curved = aic(minimize(lambda t: chi2(*t), [0.4, 0.6], method="Nelder-Mead").fun, 2, len(z))
    return flat, curved, "flat" if flat < curved else "curved"
