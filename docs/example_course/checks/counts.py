import numpy as np

from bayesgrade.authoring import Task, arrays, floats, grids, integers

GRID = np.linspace(0, 70, 7001)
experiments = {
    "s_grid": grids(0, floats(65, 75), points=7001),
    "count": integers(0, 30),
    "background": floats(0.1, 20),
}

poisson = Task(points=2, forbid=["scipy.stats"], hint="Do the probabilities add up to 1?")
poisson.example(2, np.array([1.0, 3.0]), gives=[0.1839397, 0.2240418], says="These are tabulated.")
poisson.inputs(count=integers(0, 60), means=arrays(1, 50, floats(0.01, 100)))

# A sum and the trapezium rule are both right, and differ by up to 0.5% here.
signal_posterior = Task(points=4, rtol=0.01, hint="The area must be 1, and not the sum.")
signal_posterior.example(GRID, 0, 2.0, gives=np.exp(-GRID), says="With no events, it is exp(−s).")
signal_posterior.inputs(**experiments)

upper_limit = Task(points=4, atol=0.05, hint="All of the rest lies above the limit.")
upper_limit.example(GRID, 0, 1.0, gives=2.30, says="With no events, the 90% limit is 2.30.")
upper_limit.inputs(**experiments, level=floats(0.5, 0.999))
