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


def supernova_chi2(z, mu, sigma, om, ol):
    if not had_big_bang(om, ol, np.max(z)):
        return np.inf
    return np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)


class Fitting:
    def least(self, f, low, high):
        """Scan once, then halve the spacing round the best point."""
        points, step = np.linspace(low, high, 16, retstep=True)
        value, best = min((f(p), p) for p in points)
        for _ in range(self.zooms):
            step /= 2
            sides = [(f(p), p) for p in (best - step, best + step) if low <= p <= high]
            value, best = min([(value, best), *sides])
        return value

    def flat_vs_curved(self, *data):
        flat = self.least(lambda m: supernova_chi2(*data, m, 1 - m), 0, 1)
        curved = self.least(lambda m: self.least(lambda l: supernova_chi2(*data, m, l), 0, 1.5), 0, 1)
        scores = self.aic(flat, 1, len(data[0])), self.aic(curved, 2, len(data[0]))
        return scores + (min(zip(scores, ("flat", "curved")))[1],)
