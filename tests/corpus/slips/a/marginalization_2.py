# %%
import numpy as np

LOWER = 0.16
UPPER = 0.84


# %%
def line_chi2_grid(xs, ys, errs, slopes, intercepts):
    A, B = np.meshgrid(slopes, intercepts, indexing="ij")
    chisq = np.zeros(A.shape)
    for xk, yk, sk in zip(xs, ys, errs):  # one data point at a time
        chisq += (yk - (A * xk + B)) ** 2 / sk**2
    return chisq


# %%
def joint_probability(chisq):
    log_like = -0.5 * chisq
    weights = np.exp(log_like - log_like.max())
    return weights / weights.sum()


# %%
def marginalize(P):
    n_rows, n_cols = P.shape
    rows = [P[i, :].sum() for i in range(n_rows)]
    cols = [P[:, j].sum() for j in range(n_cols)]
    return np.array(rows), np.array(cols)


# %%
def limits(values, probs):
    """The points where the running total passes each threshold."""
    total = np.cumsum(probs)
    return values[np.argmax(total >= LOWER)], values[np.argmax(total >= UPPER)]


def fit_line(xs, ys, errs, slopes, intercepts):
    posterior = joint_probability(line_chi2_grid(xs, ys, errs, slopes, intercepts))
    p_slope, p_intercept = marginalize(posterior)
    return limits(slopes, p_slope), limits(intercepts, p_intercept)
