# %%
import numpy as np


# %%
def line(x, m, c):
    return m * x + c


def chi_squared(x, y, dy, m, c):
    miss = y - line(x, m, c)
    return np.sum(miss**2 / dy**2)


def line_chi2_grid(x, y, dy, ms, cs):
    out = []
    for m in ms:
        row = []
        for c in cs:
            row.append(chi_squared(x, y, dy, m, c))
        out.append(row)
    return np.array(out)


# %%
def joint_probability(chis):
    lowest = np.amin(chis)
    L = np.exp(-0.5 * (chis - lowest))
    Z = np.sum(L)
    return L / Z


# %%
def marginalize(table):
    first = np.zeros(table.shape[0])
    second = np.zeros(table.shape[1])
    for r in range(len(first)):
        for s in range(len(second)):
            first[r] += table[r][s]
            second[s] += table[r][s]
    return first, second


# %%
def crossing(axis, probs, target):
    so_far = 0
    for value, prob in zip(axis, probs):
        so_far = so_far + prob
        if so_far >= target:
            return value


def fit_line(x, y, dy, ms, cs):
    chis = line_chi2_grid(x, y, dy, ms, cs)
    both = joint_probability(chis)
    margins = marginalize(both)
    m_range = [crossing(ms, margins[0], t) for t in (0.16, 0.84)]
    c_range = [crossing(cs, margins[1], t) for t in (0.16, 0.84)]
    return m_range, c_range
