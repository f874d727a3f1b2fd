import numpy as np

from bayesgrade.authoring import Task, arrays, floats

times = arrays(10, 200, floats(0.001, 10))

log_likelihood = Task(points=4, hint="Each decay adds the logarithm of its own density.")
log_likelihood.example(
    2.0, np.array([1.0, 3.0]), gives=-2 - np.log(4), says="Two decays give −2 ln 2 − 4/2."
)
log_likelihood.inputs(lifetime=floats(0.1, 20), times=times)


def log_posterior(lifetime, times):
    return log_likelihood.reference()(lifetime, times)


sample_lifetime = Task(points=6, seconds=20, hint="Record the current point at every step.")
sample_lifetime.samples(log_posterior, [(0, 20)], times=times)
