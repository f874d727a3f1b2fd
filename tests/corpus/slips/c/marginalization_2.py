# %%
import numpy as np

LOWER_Q = 0.16
UPPER_Q = 0.84


# %%
def line_chi2_grid(xs, ys, errs, slopes, intercepts):
    A, B = np.meshgrid(slopes, intercepts, indexing="ij")
    chisq = np.zeros(A.shape)
    for xk, yk, ek in zip(xs, ys, errs):
        chisq += (yk - (A * xk + B)) ** 2 / ek**2
    return chisq


# %%
def joint_probability(chisq):
    w = np.exp(-0.5 * (chisq - chisq.min()))
    w /= w.sum()
    return w


# %%
def marginalize(P):
    first = P.sum(axis=1)
    second = P.sum(axis=0)
    return first, second


# %%
def ends(values, probs):
    # each grid point sits in the middle of its cell
    cdf = np.cumsum(probs) - probs / 2
    return np.interp(LOWER_Q, cdf, values), np.interp(UPPER_Q, cdf, values)


def fit_line(xs, ys, errs, slopes, intercepts):
    P = joint_probability(line_chi2_grid(xs, ys, errs, slopes, intercepts))
    p_slope, p_int = marginalize(P)
    return ends(slopes, p_slope), ends(intercepts, p_int)
