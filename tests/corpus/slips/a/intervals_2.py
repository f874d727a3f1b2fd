# %%
import numpy as np
from scipy.integrate import cumulative_trapezoid, trapezoid


# %%
def posterior_from_chi2(x, chisq, prior):
    likelihood = np.exp(-0.5 * (chisq - chisq.min()))
    unnorm = likelihood * prior
    return unnorm / trapezoid(unnorm, x)


# %%
def posterior_mean(x, pdf):
    return trapezoid(x * pdf, x)


# %%
def posterior_std(x, pdf):
    """sqrt(<x^2> - <x>^2)"""
    first = posterior_mean(x, pdf)
    second = trapezoid(x**2 * pdf, x)
    return (second - first**2) ** 0.5


# %%
def confidence_interval(x, pdf, level=0.68):
    cdf = cumulative_trapezoid(pdf, x, initial=0)
    lower = np.interp(0.5 - level / 2, cdf, x)
    upper = np.interp(0.5 + level / 2, cdf, x)
    return (lower, upper)
