import numpy as np


def prob_disease(sensitivity, prevalence, false_positive_rate):
    ill = sensitivity * prevalence
    healthy = false_positive_rate * (1 - prevalence)
    return ill / (ill + healthy)


particles = ["pion", "kaon", "proton"]


def update(prior, likelihood):
    terms = {name: p * like for name, p, like in zip(particles, prior, likelihood)}
    evidence = sum(terms.values())
    return prior * likelihood / evidence


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    odds = prevalence / (1 - prevalence)
    for result in results:
        if result:
            odds *= sensitivity / false_positive_rate
        else:
            odds *= (1 - sensitivity) / (1 - false_positive_rate)
    return odds / (1 + odds)
