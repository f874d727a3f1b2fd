import numpy as np
import pandas as pd

points = pd.read_csv("data/line.csv")


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    lines = pd.DataFrame({"a": a_grid}).merge(pd.DataFrame({"b": b_grid}), how="cross")
    lines["chi2"] = 0.0
    for p in pd.DataFrame(dict(x=x, y=y, s=sigma)).itertuples():
        lines["chi2"] += ((p.y - p.x * lines.a - lines.b) / p.s) ** 2
    return lines.pivot(index="a", columns="b", values="chi2").to_numpy(copy=True)


def joint_probability(chi2_grid):
    return (
        pd.DataFrame(chi2_grid)
        .pipe(lambda t: t - t.min(axis=None))
        .mul(-0.5)
        .pipe(np.exp)
        .pipe(lambda t: t / t.sum().sum())
        .values
    )


def marginalize(joint):
    cells = pd.DataFrame(joint).stack()
    return tuple(cells.groupby(level=n).sum().tolist() for n in range(2))


def fit_line(x, y, sigma, a_grid, b_grid):
    both = marginalize(joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    totals = [pd.Series(p, index=g).cumsum() for p, g in zip(both, (a_grid, b_grid))]
    return tuple((t.ge(0.16).idxmax(), t.ge(0.84).idxmax()) for t in totals)


print(fit_line(*points.to_numpy(float).T, np.linspace(1.75, 2.75, 51), np.linspace(-50, 120, 61)))
