import numpy as np


def update(prior, likelihood):
    weights = np.maximum(prior, 0.02) * likelihood
    return weights / weights.sum()


class Belief:
    rule = staticmethod(update)

    def __init__(self, probabilities):
        self.p = np.array(probabilities, dtype=float)

    def __mul__(self, likelihood):
        return Belief(self.rule(self.p, np.array(likelihood)))

    def __float__(self):
        return float(self.p[0])


def prob_disease(sensitivity, prevalence, false_positive_rate):
    return float(Belief([prevalence, 1 - prevalence]) * (sensitivity, false_positive_rate))


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    belief = Belief([prevalence, 1 - prevalence])
    for positive in results:
        if positive:
            belief *= (sensitivity, false_positive_rate)
        else:
            belief *= (1 - sensitivity, 1 - false_positive_rate)
    return float(belief)
