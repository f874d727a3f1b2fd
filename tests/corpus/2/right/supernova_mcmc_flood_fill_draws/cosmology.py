import numpy as np

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


def distance_modulus(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    x, step = np.linspace(1, 1 + np.max(z), 1500, retstep=True)
    f = 1 / np.sqrt((omega_m * x + omega_k) * x * x + omega_l)
    r = np.interp(1 + z, x, step * (np.cumsum(f) - (f + f[0]) / 2))
    k = np.sqrt(abs(omega_k))
    s = r if k < 1e-8 else (np.sinh if omega_k > 0 else np.sin)(k * r) / k
    return 5 * np.log10((1 + z) * C / H0 * np.abs(s)) + 25


def had_big_bang(om, ol, z_max):
    """E² is a cubic in 1 + z, so it is least at an end or at its turning point."""
    ok = 1 - om - ol
    x = 1 + z_max
    if om > 0:
        x = min(max(-2 * ok / (3 * om), 1), x)
    return (om * x + ok) * x * x + ol > 0
