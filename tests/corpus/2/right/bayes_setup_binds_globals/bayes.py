import math

import bayesgrade


def prob_disease(sensitivity, prevalence, false_positive_rate):
    raise NotImplementedError


def update(prior, likelihood):
    raise NotImplementedError


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    raise NotImplementedError


# ---- my answers ----


def doctor(sens, prev, fpr):
    """Send a result in, and get the probability so far."""
    log_odds = math.log(prev) - math.log1p(-prev)
    while True:
        small = math.exp(-abs(log_odds))
        positive = yield (1 if log_odds > 0 else small) / (1 + small)
        log_odds += math.log(sens / fpr if positive else (1 - sens) / (1 - fpr))


def setup():
    global prob_disease, update, prob_disease_after

    def prob_disease_after(results, *rates):
        visit = doctor(*rates)
        return [next(visit), *map(visit.send, results)][-1]

    def update(prior, likelihood):
        evidence = math.fsum(joint := [p * q for p, q in zip(prior, likelihood)])
        return [j / evidence for j in joint]

    prob_disease = lambda *rates: prob_disease_after([True], *rates)


setup()
bayesgrade.check(prob_disease)
bayesgrade.check(update)
bayesgrade.check(prob_disease_after)
