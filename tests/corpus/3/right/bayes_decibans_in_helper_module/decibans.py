"""Weights of evidence add up, so keep everything in decibans."""
from collections import Counter
from math import log

import numpy as np
from scipy.special import expit, softmax

DB = 10 / log(10)


def db(top, bottom):
    return DB * (log(top) - log(bottom))


def one_test(hit, base, alarm):
    return expit((db(base, 1 - base) + db(hit, alarm)) / DB)


def many_hypotheses(before, like):
    with np.errstate(divide="ignore"):
        return softmax(np.log(before) + np.log(like))


def many_tests(outcomes, hit, base, alarm):
    n = Counter(map(bool, outcomes))
    weight = n[True] * db(hit, alarm) + n[False] * db(1 - hit, 1 - alarm)
    return expit((db(base, 1 - base) + weight) / DB)
