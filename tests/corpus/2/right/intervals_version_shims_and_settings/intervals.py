import logging
import sys
import warnings
from types import SimpleNamespace

import numpy as np

log = logging.getLogger(__name__)

try:
    from scipy.integrate import cumtrapz
except ImportError:
    from scipy.integrate import cumulative_trapezoid as cumtrapz

if not hasattr(np, "trapz"):
    np.trapz = np.trapezoid

try:
    profile
except NameError:
    def profile(function):
        return function

settings = SimpleNamespace(rules={}, sides=np.zeros(2))
settings.rules["area"] = np.trapz
settings.rules.setdefault("running", lambda y, x: cumtrapz(y, x, initial=0))
settings.sides[0] -= 0.5
settings.sides[1] += 0.5


@profile
def likelihood(χ2):
    return np.exp(-0.5 * (χ2 - χ2.min()))


with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)
    integrate = settings.rules["area"]

    def posterior_from_chi2(a, χ2, π):
        p = π * likelihood(χ2)
        log.debug("area before scaling: %g", area := integrate(p, a))
        return p / area


if sys.version_info >= (3, 8):

    def posterior_mean(a, p, /):
        return integrate(a * p, a) / integrate(p, a)

    def posterior_std(a, p, /):
        μ = posterior_mean(a, p)
        return np.sqrt(integrate((a - μ) ** 2 * p, a) / integrate(p, a))

else:
    sys.exit("Please use a newer Python.")


def confidence_interval(a, p, level=0.68):
    cdf = settings.rules["running"](p, a)
    return np.interp(cdf[-1] * (0.5 + level * settings.sides), cdf, a)
