import numpy as np


def prob_disease(sensitivity, prevalence, false_positive_rate):
    ill = sensitivity * prevalence
    healthy = false_positive_rate * (1 - prevalence)
    return ill / (ill + healthy)


def update(prior, likelihood):
    possible = (prior > 0) & (likelihood > 0)
    log_post = np.log(prior[possible]) + np.log(likelihood[possible])
    post = np.exp(log_post - log_post.max())
    return post / post.sum()


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    belief = np.array([prevalence, 1 - prevalence])
    positive = np.array([sensitivity, false_positive_rate])
    for result in results:
        belief = update(belief, positive if result else 1 - positive)
    return belief[0]
