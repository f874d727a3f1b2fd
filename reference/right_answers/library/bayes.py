"""Library style: SciPy and emcee wherever they have a routine for the job."""

import numpy as np
from scipy.linalg import norm
from scipy.special import expit, logit, softmax
from scipy.stats import binom


def prob_disease(sensitivity, prevalence, false_positive_rate):
    return float(expit(logit(prevalence) + np.log(sensitivity / false_positive_rate)))


def update(prior, likelihood):
    joint = np.multiply(prior, likelihood)
    return joint / norm(joint, ord=1)


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    log_like = binom.logpmf(sum(results), len(results), [sensitivity, false_positive_rate])
    with np.errstate(divide="ignore"):
        log_prior = np.log([prevalence, 1 - prevalence])
    return float(softmax(log_prior + log_like)[0])
