# %%
import numpy as np
from scipy.integrate import cumulative_trapezoid, trapezoid


# %%
def posterior_from_chi2(x, chisq, prior):
    like = np.exp(-0.5 * (chisq - chisq.min()))
    post = like * prior
    post = post / trapezoid(post, x)
    return post


# %%
def expectation(values, x, pdf):
    """<values> under the pdf"""
    return trapezoid(values * pdf, x)


def posterior_mean(x, pdf):
    return expectation(x, x, pdf)


# %%
def posterior_std(x, pdf):
    centre = posterior_mean(x, pdf)
    variance = expectation((x - centre) ** 2, x, pdf)
    return variance**0.5


# %%
def confidence_interval(x, pdf, level=0.68):
    cdf = cumulative_trapezoid(pdf, x, initial=0)
    lower = np.interp(0.5 - level / 2, cdf, x)
    upper = np.interp(0.5 + level / 2, cdf, x)
    return (lower, upper)
