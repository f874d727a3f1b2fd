import logging

import numpy as np

log = logging.getLogger("stars")


class counted:
    history = []

    def __init__(self, function):
        self.function = function

    def __call__(self, *args, **kwargs):
        counted.history.append(self.function.__name__)
        log.debug("call number %d", len(counted.history))
        return self.function(*[np.array(a, float) for a in args], **kwargs)


def stream(xs, ws):
    total = centre = spread = 0.0
    for x, w in zip(xs, ws):
        if w > 0:
            before, total = total, total + w
            jump = x - centre
            centre += jump * (w / total)
            spread += before * (w / total) * jump * jump
    return {"centre": centre, "width": (spread / total) ** 0.5}


@counted
def posterior_from_chi2(grid, chi2, prior):
    chi2 -= chi2[prior > 0].min()
    prior[prior > 0] *= np.exp(-chi2[prior > 0] / 2)
    prior /= np.trapezoid(prior, grid)
    return prior


@counted
def posterior_mean(grid, density):
    return stream(grid, density)["centre"]


@counted
def posterior_std(grid, density):
    return stream(grid, density)["width"]


@counted
def confidence_interval(grid, density, level=0.68, stars=1_000_000):
    copies = np.diff(np.rint(stars * density.cumsum() / density.sum()), prepend=0).astype(int)
    sky = np.repeat(grid, copies)
    skip = int(stars * (1 - level) / 2)
    return sky[skip], sky[~skip]
