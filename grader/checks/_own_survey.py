"""One student's survey.

Students get this file, so it knows nothing of cosmology. A survey scatters around a blend of some
fixed curves, and the only way to learn its Ωm and ΩΛ is to fit it.
"""

import numpy as np
from numpy.polynomial.polynomial import polyval, polyvander

from ._types import Array, Random

# Two sets of four curves. Each is μ − 5 log z, as the coefficients of a polynomial in z/(1 + z).
CURVES = np.array(
    [
        [
            [43.103, 1.685, 0.537, -0.19, 0.091],
            [43.102, 2.04, 0.473, 0.633, -2.189],
            [43.103, 1.463, 0.111, -0.902, 0.316],
            [43.104, 1.832, 0.58, -2.567, 0.273],
        ],
        [
            [43.215, 1.585, 0.512, -0.273, 0.334],
            [43.215, 1.283, 0.216, -0.376, 0.396],
            [43.215, 1.758, 0.448, -0.707, -0.322],
            [43.215, 1.549, 0.107, -1.353, 0.392],
        ],
    ]
)
MOST_DRIFT = 2.5


def survey(random: Random) -> tuple[Array, Array, Array]:
    """z, μ and σ. As in the real table, a sixth are nearby, and errors grow with distance."""
    count = random.randint(200, 261)
    nearby = random.uniform(0.025, 0.1, count // 6)
    z = np.sort(np.append(nearby, random.triangular(0.1, 0.5, 1.4, count - len(nearby)))).round(4)
    quality = random.uniform(0.8, 1.05) * random.uniform(0.85, 1.25, count)
    sigma = ((0.06 + 0.03 * z) * quality).round(3)

    mu = _curve(z, random) + sigma * _noise(z, sigma, random)
    # Rounding leaves no trace of how one machine's arithmetic differs from another's.
    return z, mu.round(3), sigma


def _curve(z: Array, random: Random) -> Array:
    across, up = random.rand(2)
    weights = np.outer([1 - across, across], [1 - up, up]).ravel()
    blend = polyval(z / (1 + z), weights @ CURVES[random.randint(2)])
    return np.asarray(5 * np.log10(z) + blend + random.uniform(-0.015, 0.015))


def _noise(z: Array, sigma: Array, random: Random) -> Array:
    """Gaussian noise in units of σ. It moves the best fit, as real noise does.

    It is drawn again if its smooth part is more than `MOST_DRIFT` standard deviations, since that
    could carry a student's posterior to an edge of the usual ranges.
    """
    smooth, _ = np.linalg.qr(polyvander(z / (1 + z), 2) / sigma[:, None])
    while True:
        noise = random.standard_normal(len(z))
        if np.linalg.norm(noise @ smooth) < MOST_DRIFT:
            return noise
