import numpy as np
from scipy.optimize import lsq_linear
from scipy.special import logsumexp

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s

FORMULAS = {
    "aic(chi2, p, N)": "chi2 + 2*p + 2*p*(p + 1)/(N - p - 1)",
    "aic_ratio(AIC1, AIC2)": "np.exp((AIC1 - AIC2)/2)",
    "ln_Z(chi2)": "logsumexp(-chi2/2) - np.log(chi2.size)",
    "bayes_factor(one, two)": "np.exp(ln_Z(one) - ln_Z(two))",
}
for signature, formula in FORMULAS.items():
    print(f"{signature} = {formula}")
    exec(f"def {signature}: return {formula}", globals())


def jeffreys(k):
    return jeffreys.words[sum(max(k, 1 / k) > edge for edge in jeffreys.edges)]


jeffreys.edges = 3, 10, 30
jeffreys.words = "barely worth mentioning,substantial,strong,very strong".split(",")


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


def descend(pulls, here, top):
    now = pulls(here)
    for _ in range(100):
        jacobian = np.transpose([(pulls(here + 1e-6 * e) - now) / 1e-6 for e in np.eye(len(here))])
        step = lsq_linear(jacobian, -now, (-here, top - here), method="bvls").x
        for shrink in 0.5 ** np.arange(20):
            new = pulls(here + shrink * step)
            if new @ new < now @ now - 1e-9:
                here, now = here + shrink * step, new
                break
        else:
            break
    return now @ now


def flat_vs_curved(z, mu, sigma):
    def pulls(theta):
        om, ol = (*theta, 1 - theta[0])[:2]
        if not had_big_bang(om, ol, z.max()):
            return np.full(z.shape, 1e6)
        return (mu - distance_modulus(z, om, ol)) / sigma

    starts, top = np.array([[0.3, 0.7], [0.8, 0.2], [0.5, 1.3]]), np.array([1, 1.5])
    a, b = (aic(min(descend(pulls, s[:p], top[:p]) for s in starts), p, len(z)) for p in (1, 2))
    return np.array([a, b, "flat" if a < b else "curved"], dtype=object)
