import numpy as np
from scipy.special import softmax
from scipy.stats import multivariate_t

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


def distance_modulus(z, omega_m, omega_l):
    k = 1 - omega_m - omega_l
    x = np.linspace(1, 1 + np.max(z), 1501)
    mid = (x[1:] + x[:-1]) / 2
    strips = (x[1] - x[0]) / np.sqrt((omega_m * mid + k) * mid * mid + omega_l)
    r = np.interp(1 + z, x, np.append(0, strips.cumsum()))
    return 25 + 5 * np.log10(C / H0 * (1 + z) * abs(r * np.sinc(np.sqrt(complex(-k)) * r / np.pi)))


def log_prior(m, l, z_max):
    if not (0 <= m <= 1 and 0 <= l <= 1.5):
        return float("-inf")
    if l > 1:  # otherwise E² never falls
        roots = np.roots([m, 1 - m - l, 0, l])
        if any(x.imag == 0 and 1 <= x.real <= 1 + z_max for x in roots):
            return float("-inf")
    return -np.log(1.5)


def log_posterior(theta, z, mu, sigma):
    if np.isfinite(ln := log_prior(*theta, z.max())):
        ln += (len(z) - np.sum(((mu - distance_modulus(z, *theta)) / sigma) ** 2)) / 2
    return ln


class Sampler:
    schedule = (1500, 1500, 12000)

    def pilot(self, f, x, rng):
        ln = f(x)
        for _ in range(4000):
            y = rng.normal(x, 0.04)
            if (new := f(y)) > ln + np.log(1 - rng.random()):
                x, ln = y, new
            yield x

    def __call__(self, log_prob, start, seed):
        rng = np.random.default_rng(seed)
        cloud = np.array([*self.pilot(log_prob, np.array(start, float), rng)])[1500:]
        w = np.full(len(cloud), 1 / len(cloud))
        for n in self.schedule:
            guess = multivariate_t(w @ cloud, 1.3 * np.cov(cloud.T, aweights=w), df=4, seed=rng)
            cloud = guess.rvs(n)
            w = softmax(np.fromiter(map(log_prob, cloud), float) - guess.logpdf(cloud))
        comb = (rng.random() + np.arange(3000)) / 3000
        return rng.permutation(cloud[np.searchsorted(w.cumsum(), comb)])


class Posterior:
    def __init__(self, *data):
        self.data = data

    def __call__(self, theta):
        return log_posterior(theta, *self.data)


run_chain = Sampler()
sample_interval = lambda samples, level=0.68: [np.quantile(samples, 0.5 + side * level) for side in (-0.5, 0.5)]
sample_supernovae = lambda z, mu, sigma, seed: run_chain(Posterior(z, mu, sigma), (0.4, 0.6), seed)
