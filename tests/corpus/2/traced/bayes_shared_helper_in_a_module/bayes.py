import numpy as np

import probtools as pt


def prob_disease(sensitivity, prevalence, false_positive_rate):
    return pt.normalise([sensitivity * prevalence, false_positive_rate * (1 - prevalence)])[0]


def update(prior, likelihood):
    return pt.normalise(prior * likelihood)


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    positive = np.array([sensitivity, false_positive_rate])
    news = [positive if result else 1 - positive for result in results]
    return pt.fold(update, np.array([prevalence, 1 - prevalence]), news)[0]
