"""The surveys that earlier handouts gave, so that work that was done on them can still be marked.

It must go on giving exactly the same numbers. It is kept from students, because each one's
universe can be read from it.
"""

import numpy as np
from numpy.polynomial.polynomial import polyval3d
from numpy.typing import NDArray

Array = NDArray[np.float64]
Random = np.random.RandomState

# A fit to μ − 5 log z in z/(1 + z), Ωm and ΩΛ. It holds only for the universes below.
FIT = np.reshape(
    [
        [43.156, 0.013, -0.014, 0.01, -0.05, 0.052, -0.009, 0.041, -0.041],
        [1.178, 0.581, 0.528, -0.926, 1.854, -1.92, 0.318, -1.477, 1.502],
        [-0.033, 4.182, -4.171, 2.502, -17.205, 17.161, -2.413, 12.455, -12.782],
        [3.583, -16.987, 17.971, -10.267, 48.258, -53.751, 6.957, -32.855, 35.134],
        [-1.726, 15.692, -18.043, 4.735, -37.439, 40.331, -2.339, 21.1, -20.787],
    ],
    (5, 3, 3),
)


def survey(random: Random) -> tuple[Array, Array, Array]:
    """z, μ and σ. As in the real table, a sixth are nearby, and errors grow with distance."""
    count = random.randint(200, 261)
    nearby = random.uniform(0.025, 0.1, count // 6)
    z = np.sort(np.append(nearby, random.triangular(0.1, 0.5, 1.4, count - len(nearby)))).round(4)
    quality = random.uniform(0.85, 1.1) * random.uniform(0.85, 1.25, count)
    sigma = ((0.06 + 0.03 * z) * quality).round(3)

    om, ol, offset = _universe(random)
    mu = _mu(z, om, ol)
    # Noise that a change of parameters could mimic is taken out, so luck cannot bring on a tie.
    slopes = np.array([_mu(z, om + 0.01, ol) - mu, _mu(z, om, ol + 0.01) - mu, np.ones(count)])
    mimics, noise = (slopes / sigma).T, random.standard_normal(count)
    noise -= mimics @ np.linalg.lstsq(mimics, noise)[0]
    # Rounding leaves no trace of how one machine's arithmetic differs from another's.
    return z, (mu + offset + sigma * noise).round(3), sigma


def _universe(random: Random) -> tuple[float, float, float]:
    """Flat or plainly closed, and well inside the usual ranges even if the offset is ignored.

    An open universe with as much curvature would lie against the edge at ΩΛ = 0.
    """
    is_flat = random.rand() < 0.5
    while True:
        om, offset = random.uniform(0.22, 0.7), random.uniform(0.03, 0.08) * random.choice([-1, 1])
        ol = 1 - om - (random.uniform(-0.06, 0.06) if is_flat else random.uniform(-0.7, -0.37))
        if 0.33 < ol < 1.1 and 0.3 < ol + 5.5 * offset < 1.3 and om + 1.5 * offset > 0.18:
            return om, ol, offset


def _mu(z: Array, om: float, ol: float) -> Array:
    fitted = polyval3d(z / (1 + z), np.full_like(z, om), np.full_like(z, ol), FIT)
    return np.asarray(5 * np.log10(z) + fitted)
