import numpy as np


def normalise(weights):
    weights = np.asarray(weights, dtype=float)
    return weights / np.linalg.norm(weights)


def fold(step, state, items):
    for item in items:
        state = step(state, item)
    return state
