import numpy as np
from scipy.integrate import cumulative_simpson
from scipy.special import hyp0f1

PARAMS = {"c": 299792.458}


def moduli(z, omega_m, omega_l):
    """The omegas may be arrays. Redshift is the last axis."""
    om, ol = np.asarray(omega_m)[..., None], np.asarray(omega_l)[..., None]
    ok = 1 - om - ol
    x, step = np.linspace(1, 1 + np.max(z), 2001, retstep=True)
    table = cumulative_simpson(((om * x + ok) * x**2 + ol) ** -0.5, dx=step, initial=0)
    place = np.atleast_1d(z) / step
    i = np.minimum(place.astype(int), len(x) - 2)
    r = table[..., i] + (place - i) * (table[..., i + 1] - table[..., i])
    s = r * hyp0f1(1.5, ok * r**2 / 4)
    return 5 * np.log10((1 + z) * PARAMS["c"] / PARAMS["H0"] * np.abs(s)) + 25
