from __future__ import annotations

import operator
from dataclasses import dataclass
from functools import reduce
from typing import ClassVar

import numpy as np
from scipy.special import softmax

import bayesgrade


@dataclass(frozen=True, slots=True)
class Belief:
    log_weights: np.ndarray
    ILL: ClassVar[int] = 0

    @classmethod
    def of(cls, weights) -> Belief:
        with np.errstate(divide="ignore"):
            return cls(np.log(np.asarray(weights, dtype=float)))

    def __or__(self, likelihood) -> Belief:
        return Belief(self.log_weights + Belief.of(likelihood).log_weights)

    @property
    def probabilities(self) -> np.ndarray:
        return softmax(self.log_weights)


class Clinic:
    @staticmethod
    def one_test(sens: float, prev: float, fpr: float, /) -> float:
        return Clinic.many_tests([True], sens, prev, fpr)

    @staticmethod
    def general(prior, likelihood, /):
        return (Belief.of(prior) | likelihood).probabilities

    @staticmethod
    def many_tests(results, sens, prev, fpr, /):
        data = [(sens, fpr) if r else (1 - sens, 1 - fpr) for r in results]
        return reduce(operator.or_, data, Belief.of([prev, 1 - prev])).probabilities[Belief.ILL]


prob_disease, update, prob_disease_after = Clinic.one_test, Clinic.general, Clinic.many_tests

for answer in (prob_disease, update, prob_disease_after):
    bayesgrade.check(answer)
