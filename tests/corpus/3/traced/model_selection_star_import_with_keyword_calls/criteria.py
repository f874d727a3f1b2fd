import numpy as np


def aic(chi2, k, n):
    return chi2 + k + 2 * k * (k + 1) / (n - k - 1)


def aic_ratio(aic_1, aic_2):
    return np.exp((aic_1 - aic_2) / 2)


def rank(n, **models):
    scores = {name: aic(n=n, k=k, chi2=chi2) for name, (chi2, k) in models.items()}
    return scores, min(scores, key=scores.get)
