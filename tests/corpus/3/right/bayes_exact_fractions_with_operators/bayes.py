from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import matmul


@dataclass(frozen=True)
class Belief:
    weights: tuple

    @classmethod
    def of(cls, *numbers):
        return cls(tuple(Fraction(float(n)) for n in numbers))

    @classmethod
    def yes_or_no(cls, p):
        p = Fraction(float(p))
        return cls((p, 1 - p))

    def __matmul__(self, other):
        return Belief(tuple(a * b for a, b in zip(self.weights, other.weights)))

    def __invert__(self):
        return Belief(tuple(1 - w for w in self.weights))

    def __iter__(self):
        total = sum(self.weights)
        return (float(w / total) for w in self.weights)


def prob_disease(*numbers):
    return prob_disease_after([True], *numbers)


def update(p, l, /):
    return [*(Belief.of(*p) @ Belief.of(*l))]


def prob_disease_after(results, s, p, f, /):
    plus = Belief.of(s, f)
    ill, _ = reduce(matmul, (plus if r else ~plus for r in results), Belief.yes_or_no(p))
    return ill
