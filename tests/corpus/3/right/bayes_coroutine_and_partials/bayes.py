from contextlib import closing
from functools import partial, wraps

import numpy as np


def primed(generator):
    @wraps(generator)
    def start(*args):
        g = generator(*args)
        next(g)
        return closing(g)

    return start


@primed
def learner(belief):
    while True:
        belief = np.multiply(belief, (yield belief))
        belief /= belief.sum()


def learn(prior, *data):
    with learner(prior) as mind:
        return [prior, *map(mind.send, data)][-1]


def clinic(results, s, p, f, *, which):
    flash = np.array([s, f])
    return np.array(learn([p, 1 - p], *[flash if r else 1 - flash for r in results])[which])


update = learn
prob_disease_after = partial(clinic, which=0)
prob_disease = partial(prob_disease_after, (True,))
