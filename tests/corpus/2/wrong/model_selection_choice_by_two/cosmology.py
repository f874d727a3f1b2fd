import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


def transverse(r, ok):
    if ok > 1e-10:
        return np.sinh(ok**0.5 * r) / ok**0.5
    if ok < -1e-10:
        return np.sin((-ok) ** 0.5 * r) / (-ok) ** 0.5
    return r


def distance_modulus(z, om, ol):
    ok = 1 - om - ol
    x = np.linspace(1, 1 + np.max(z), 800)
    running = cumulative_trapezoid((om * x**3 + ok * x**2 + ol) ** -0.5, x, initial=0)
    d_l = (1 + z) * (C / H0) * abs(transverse(np.interp(1 + z, x, running), ok))
    return 25 + 5 * np.log10(d_l)
