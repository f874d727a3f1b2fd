"""Synthetic example: right, in a plain script."""

import numpy as np


def update(prior, likelihood):
    joint = np.array(prior) * np.array(likelihood)
    return joint / joint.sum()


def prob_disease(sens, prev, fpr):
    return update([prev, 1 - prev], [sens, fpr])[0]


def prob_disease_after(results, sens, prev, fpr):
    pos, neg = results.count(True), results.count(False)
    likelihood = [rate**pos * (1 - rate) ** neg for rate in (sens, fpr)]
    return update([prev, 1 - prev], likelihood)[0]


print("lecture example:", prob_disease(0.9, 0.01, 0.05))
