from bisect import bisect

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


def cost(z, mu, sigma, m, l):
    k, far = 1 - m - l, 1 + z.max()
    x = min(max(-2 * k / (3 * m), 1), far) if m else far  # where E² is least
    if m * x**3 + k * x**2 + l <= 0:
        return np.inf
    return np.sum(((mu - distance_modulus(z, m, l)) / sigma) ** 2)


WORDS = "barely worth mentioning,substantial,strong,very strong".split(",")
SHEET = {
    "aic(chi2, p, N)": "chi2 + 2*p + 2*p*(p + 1)/(N - p - 1)",
    "aic_ratio(first, second)": "np.exp((first - second)/2)",
    "ln_evidence(t)": "np.log(np.mean(np.exp((np.min(t) - t)/2))) - np.min(t)/2",
    "bayes_factor(t1, t2)": "np.exp(ln_evidence(t1) - ln_evidence(t2))",
    "jeffreys(k)": "WORDS[bisect([3, 10, 30], max(k, 1/k))]",
}
for head, formula in SHEET.items():
    exec(f"def {head}:\n    return {formula}")


def lowest(f, a, b):
    xs = np.linspace(a, b, 16)
    ys = [f(x) for x in xs]
    n = int(np.argmin(ys))
    a, b, g = xs[max(n - 1, 0)], xs[min(n + 1, 15)], (5**0.5 - 1) / 2
    c, d = b - g * (b - a), a + g * (b - a)
    fc, fd = f(c), f(d)
    for _ in range(18):
        if fc <= fd:
            b, d, fd = d, c, fc
            fc = f(c := b - g * (b - a))
        else:
            a, c, fc = c, d, fd
            fd = f(d := a + g * (b - a))
    return min(fc, fd, ys[n])


def flat_vs_curved(z, mu, sigma):
    flat = aic(lowest(lambda m: cost(z, mu, sigma, m, 1 - m), 0, 1), 1, len(z))
    curved = aic(lowest(lambda m: lowest(lambda l: cost(z, mu, sigma, m, l), 0, 1.5), 0, 1), 2, len(z))
    return [flat, curved, "curved" if curved < flat else "flat"]
