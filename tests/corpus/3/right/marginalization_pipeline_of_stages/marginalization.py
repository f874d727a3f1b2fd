import numpy as np


class Stage:
    def __init__(self, work):
        self.work = work
        self.__name__ = work.__name__

    def __call__(self, *inputs):
        return self.work(*inputs)

    def __rshift__(self, following):
        return Stage(lambda *inputs: following(self(*inputs)))


@Stage
def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    return sum((np.add.outer(a_grid * xk, b_grid - yk) / sk) ** 2 for xk, yk, sk in zip(x, y, sigma))


lower = Stage(lambda t: t - np.min(t))
halve = Stage(lambda t: t / -2)
scale = Stage(lambda t: t / np.sum(t))
joint_probability = lower >> halve >> np.exp >> scale
marginalize = Stage(lambda t: (t @ np.ones(t.shape[1]), np.ones(t.shape[0]) @ t))


def tails(*grids):
    def ends(marginals):
        for g, p in zip(grids, marginals):
            yield g[np.argmax(np.cumsum(p) >= 0.16)], g[::-1][np.argmax(np.cumsum(p[::-1]) >= 0.16)]

    return ends


@Stage
def fit_line(x, y, sigma, a_grid, b_grid):
    machine = line_chi2_grid >> joint_probability >> marginalize >> tails(a_grid, b_grid) >> tuple
    return machine(x, y, sigma, a_grid, b_grid)
