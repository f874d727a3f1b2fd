import numpy as np

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


def distance_modulus(z, omega_m, omega_l):
    k = 1 - omega_m - omega_l
    x = np.linspace(1, 1 + np.max(z), 1501)
    mid = (x[1:] + x[:-1]) / 2
    strips = (x[1] - x[0]) / np.sqrt((omega_m * mid + k) * mid * mid + omega_l)
    r = np.interp(1 + z, x, np.append(0, strips.cumsum()))
    return 25 + 5 * np.log10(C / H0 * (1 + z) * abs(r * np.sinc(np.sqrt(complex(-k)) * r / np.pi)))


def log_posterior(theta, z, mu, sigma):
    m, l = theta
    if min(m, l, 1 - m, 1.5 - l) < 0:
        return -np.inf
    k, far = 1 - m - l, 1 + z.max()
    x = min(max(-2 * k / (3 * m), 1), far) if m else far  # where E² is least
    if m * x**3 + k * x**2 + l <= 0:
        return -np.inf
    pull = (mu - distance_modulus(z, m, l)) / sigma
    return -(pull @ pull) / 2
