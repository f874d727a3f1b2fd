# %% [markdown]
# # 4. Supernova cosmology on a grid
#
# Gravity pulls, so the expansion of the Universe ought to be slowing down. Is it? In 1998 two
# teams used exploding stars to find out, and their answer won a Nobel prize. Here you will repeat
# their analysis, and measure what the Universe is made of.
#
# By the end you will be able to:
#
# - predict how bright a supernova looks in any universe, and do so quickly;
# - turn a grid of $\chi^2$ values into a joint posterior for two parameters;
# - marginalise it, and quote a 68% interval for each.
#
# ## How this notebook works
#
# Replace each `raise NotImplementedError` with your own code. Keep each function's name and the
# order of its arguments; you may rename the parameters, and add helpers and cells of your own.
# Return unrounded values, as printing them is not enough. Lists and arrays are both fine.
#
# After each task, a self-check tries worked examples and properties that any right answer has.
# Final grading compares with a reference solution as well. The `@figure` cells draw with your
# functions, so run them again as you go.

# %%
import timeit

import matplotlib.pyplot as plt
import numpy as np
from scipy.integrate import cumulative_trapezoid, quad

import bayesgrade
from bayesgrade.figures import at_each, figure, on_grid, require_speed

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s

sn_z, sn_mu, sn_sigma = np.loadtxt(
    "data/supernovae.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3), unpack=True
)

# %% [markdown]
# Two functions from exercise 3 will be useful, and the last figure needs them.

# %%
# Paste your joint_probability and marginalize from exercise 3 here.

# %% [markdown]
# ## Standard candles
#
# A type Ia supernova is an exploding white dwarf. After corrections for colour and for how fast
# they fade, these explosions all peak at nearly the same luminosity. They are *standard candles*:
# the fainter one looks, the further away it is. Astronomers quote that luminosity distance $d_L$
# as a *distance modulus*, in magnitudes, so a larger $\mu$ means a fainter supernova:
#
# $$\mu = 5 \log_{10} \frac{d_L}{1\ \mathrm{Mpc}} + 25.$$
#
# The redshift $z$ says that the Universe has grown by a factor $1 + z$ since the light set out.
# So distance against redshift is a history of the expansion. Our table gives $z$, $\mu$ and its
# error $\sigma$ for each supernova, in no particular order.

# %% [markdown] tags=["des"]
# These are the 1820 supernovae of the Dark Energy Survey's DES-Dovekie sample (Popovic et al.
# 2026, arXiv:2511.07517), which reach $z = 1.14$. The 82 with $\sigma > 1$ carry almost no weight.

# %% [markdown]
# ## From a universe to a distance
#
# Our model universes hold matter $\Omega_m$, which slows the expansion, and dark energy
# $\Omega_\Lambda$, which speeds it up. Both are fractions of today's *critical density*,
# $3 H_0^2 / (8 \pi G)$. That is the total density at which space is exactly flat, and it comes to
# about $9 \times 10^{-27}$ kg/m³, or five or six hydrogen atoms in a cubic metre. Space is closed
# if there is more, and open if there is less. We ignore radiation, so what is left over is
# curvature: $\Omega_k = 1 - \Omega_m - \Omega_\Lambda$.
#
# The expansion rate at redshift $z$ is $H_0 E(z)$, and the light has come a comoving distance $r$,
# in units of $c/H_0$:
#
# $$E^2(z) = \Omega_m (1+z)^3 + \Omega_k (1+z)^2 + \Omega_\Lambda, \qquad
# r = \int_0^z \frac{dz'}{E(z')}.$$
#
# Curved space spreads the light over a larger or a smaller area, and the expansion dims it too:
#
# $$d_L = (1+z)\, \frac{c}{H_0}\, |S(r)|, \qquad S(r) = \begin{cases}
# \sinh(\sqrt{\Omega_k}\, r) / \sqrt{\Omega_k} & \Omega_k > 0 \text{ (open)} \\
# r & \Omega_k = 0 \text{ (flat)} \\
# \sin(\sqrt{-\Omega_k}\, r) / \sqrt{-\Omega_k} & \Omega_k < 0 \text{ (closed).}
# \end{cases}$$
#
# We fix $H_0$ at 70 km/s/Mpc. With `H0` and `C` as given above, $c/H_0$ comes out in Mpc.
#
# ### One integral instead of thousands
#
# You will need the distance to every supernova in thousands of universes. Calling `quad` for each
# is right, but it covers the same ground again and again. It is far quicker to integrate once,
# keep the running total, and read each answer off that table. Here are both ways of finding
# $\int_0^x e^{-t^2} dt$ for 2000 values of $x$.


# %%
def race_two_integrators():
    limits = np.random.default_rng(0).uniform(0.01, 1.5, 2000)

    def bell(t):
        return np.exp(-(t**2))

    def one_by_one():
        return np.array([quad(bell, 0, x)[0] for x in limits])

    def all_at_once():
        nodes = np.linspace(0, limits.max(), 300)  # the table must start at the lower limit, 0
        running_total = cumulative_trapezoid(bell(nodes), nodes, initial=0)
        return np.interp(limits, nodes, running_total)

    for method in (one_by_one, all_at_once):
        seconds = min(timeit.repeat(method, number=1, repeat=5))
        print(f"{method.__name__}: {1000 * seconds:.2f} ms")
    print(f"Largest relative difference: {np.max(abs(all_at_once() / one_by_one() - 1)):.0e}")


race_two_integrators()

# %% [markdown]
# The two agree far better than we need: 0.01 mag is 0.5% in distance. Either earns full marks,
# but on a large table only the quick one can draw the later figures.
#
# ### Task: the distance modulus


# %%
def distance_modulus(z, omega_m, omega_l):
    """μ at each redshift, to 0.01 mag, for open, exactly flat and closed universes.

    `z` is an array of redshifts from 0.01 to 1.5, in any order. `omega_l` may be 0. A function
    that takes just one redshift at a time is right too.
    """
    raise NotImplementedError


# %%
bayesgrade.check(distance_modulus)


# %%
@figure
def hubble_diagram():
    shown = sn_sigma <= 1  # the rest stay in every fit, but would swamp a plot
    z, mu, sigma = sn_z[shown], sn_mu[shown], sn_sigma[shown]
    z_curve = np.geomspace(z.min(), z.max(), 200)
    universes = [(0.3, 0.7), (0.3, 0.0), (1.0, 0.0)]
    curves = [at_each(distance_modulus, z_curve, *universe) for universe in universes]
    residual = mu - at_each(distance_modulus, z, *universes[0])
    groups = np.array_split(np.argsort(z), min(12, len(z) // 5))
    means = [np.average([z[g], residual[g]], axis=1, weights=sigma[g] ** -2) for g in groups]

    _, (top, bottom) = plt.subplots(2, sharex=True, figsize=(7.5, 6.5), layout="constrained")
    size = 3 if len(z) > 200 else 7
    dots = {"fmt": ".", "color": "0.6", "ecolor": "0.85", "ms": size, "lw": 0.7, "zorder": 1}
    top.errorbar(z, mu, sigma, label="supernovae", **dots)
    bottom.errorbar(z, residual, sigma, **dots)
    for (om, ol), curve, style in zip(universes, curves, ["C0-", "C1--", "k:"], strict=True):
        top.plot(z_curve, curve, style, label=rf"$\Omega_m = {om:g},\ \Omega_\Lambda = {ol:g}$")
        bottom.plot(z_curve, curve - curves[0], style)
    bottom.plot(*np.transpose(means), "ko", ms=4, label="weighted means")
    top.set(ylabel=r"distance modulus $\mu$ (mag)")
    bottom.set(xlabel="redshift $z$", ylabel=r"$\mu$ minus the solid curve (mag)", ylim=(-1, 1))
    top.legend(loc="lower right")
    bottom.legend(loc="upper left")


# %% [markdown]
# This is a *Hubble diagram*. The universes agree nearby and part company far away, which is easier
# to see in the residuals below. Are the distant supernovae fainter or brighter than they would be
# without dark energy?
#
# ## How well does a universe fit?
#
# We take the errors to be independent and Gaussian, so the likelihood is proportional to
# $e^{-\chi^2/2}$, with
#
# $$\chi^2(\Omega_m, \Omega_\Lambda) =
# \sum_i \left( \frac{\mu_i - \mu(z_i; \Omega_m, \Omega_\Lambda)}{\sigma_i} \right)^2.$$
#
# ### Task: chi-squared


# %%
def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    """χ² of one universe, a single number, using your own `distance_modulus`.

    `z`, `mu` and `sigma` are arrays with one entry for each supernova, in any order.
    """
    raise NotImplementedError


# %%
bayesgrade.check(supernova_chi2)

# %% [markdown]
# Our prior is uniform on $0 \le \Omega_m \le 1$ and $0 \le \Omega_\Lambda \le 1.5$. In one corner
# of that box, $E^2$ falls to zero before the largest redshift. Those universes had no big bang,
# and get zero probability.
#
# A fine grid over the whole box could waste most of its points on hopeless fits. So this helper
# scouts with a coarse grid, then lays a fine one over the good fits, stopping below that corner.


# %%
def zoom_on_best_fits():
    """Grids of Ωm and ΩΛ, and a table of χ² indexed [i, j] for (Ωm[i], ΩΛ[j])."""

    def cost(om, ol):
        return supernova_chi2(sn_z, sn_mu, sn_sigma, om, ol)

    require_speed(lambda: cost(0.3, 0.7), 5000)
    om, ol = np.linspace(0, 1, 21), np.linspace(0, 1.5, 31)
    coarse = on_grid(cost, om, ol)
    i, j = np.nonzero(coarse <= coarse.min() + 20)
    om = np.linspace(max(om[i].min() - 0.05, 0), min(om[i].max() + 0.05, 1), 61)
    ol = np.linspace(max(ol[j].min() - 0.05, 0), min(ol[j].max() + 0.05, 1.5), 71)
    fine = on_grid(cost, om, ol)
    usable = np.logical_and.accumulate(np.isfinite(fine).all(axis=0))
    return om, ol[usable], fine[:, usable]


# %%
@figure
def chi2_contours():
    om, ol, chi2 = zoom_on_best_fits()
    i, j = np.unravel_index(chi2.argmin(), chi2.shape)

    _, ax = plt.subplots(figsize=(7.5, 5.5), layout="constrained")
    levels, blues = [0, 2.30, 6.18, 11.83], ["#4292c6", "#9ecae1", "#deebf7"]
    filled = ax.contourf(om, ol, (chi2 - chi2.min()).T, levels, colors=blues)
    plt.colorbar(filled, label=r"$\Delta\chi^2 = \chi^2 - \chi^2_\mathrm{min}$")
    ax.plot(om[i], ol[j], "k+", ms=10, label=rf"best grid point: $\chi^2 = {chi2.min():.1f}$")
    ax.plot([0, 1], [1, 0], "k--", lw=1, label="flat")
    ax.plot([0, 1], [0, 0.5], "C1-.", label="accelerating above this line")
    ax.set(xlabel=r"$\Omega_m$", ylabel=r"$\Omega_\Lambda$", xlim=(0, 1), ylim=(0, ol[-1]))
    ax.figure.legend(loc="outside upper center", ncols=3)


# %% [markdown]
# For a Gaussian posterior in two parameters, these contours hold 68.3%, 95.4% and 99.7% of the
# probability. The expansion is speeding up today if $\Omega_\Lambda > \Omega_m / 2$: on which side
# of that line do they lie? A good fit also has a $\chi^2$ of roughly one for each supernova.
#
# ## One parameter at a time
#
# The recipe is the one that fitted the straight line. With a uniform prior, the joint posterior is
#
# $$P(\Omega_m, \Omega_\Lambda \mid \text{data}) \propto e^{-\chi^2/2}.$$
#
# Take care: $e^{-1000}$ is zero to a computer. Subtracting $\chi^2_\mathrm{min}$ first changes only
# the constant, which normalising removes. Then *marginalise*, by summing over the other parameter:
#
# $$P(\Omega_m \mid \text{data}) = \sum_{\Omega_\Lambda} P(\Omega_m, \Omega_\Lambda \mid
# \text{data}),$$
#
# and likewise for $\Omega_\Lambda$. Each 68% interval runs from where the cumulative probability
# reaches 0.16 to where it reaches 0.84. It is often called a confidence interval, but strictly it
# is a *credible* interval: given the model, prior and data, the parameter is 68% likely to be in
# it.
#
# ### Task: the 68% intervals


# %%
def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    """((Ωm low, Ωm high), (ΩΛ low, ΩΛ high)): the 68% intervals, with 16% in each tail.

    The prior is uniform over the two grids. They ascend in even steps, may differ in length, and
    avoid universes with no big bang. The data may come from a curved universe, and χ² may be
    near 2000.
    """
    raise NotImplementedError


# %%
bayesgrade.check(supernova_intervals)


# %%
@figure
def intervals_on_contours():
    om, ol, chi2 = zoom_on_best_fits()
    om_ends, ol_ends = np.reshape(supernova_intervals(sn_z, sn_mu, sn_sigma, om, ol), (2, 2))

    _, ax = plt.subplots(figsize=(6.5, 5), layout="constrained")
    ax.contour(om, ol, (chi2 - chi2.min()).T, [2.30], colors="k", linewidths=1)
    ax.plot([], [], "k", lw=1, label=r"both at once: $\Delta\chi^2 = 2.30$")
    ax.axvspan(*om_ends, fc="C0", alpha=0.3, label=r"$\Omega_m$: {:.3f} to {:.3f}".format(*om_ends))
    label = r"$\Omega_\Lambda$: {:.3f} to {:.3f}".format(*ol_ends)
    ax.axhspan(*ol_ends, fc="C1", alpha=0.3, label=label)
    ax.set(xlabel=r"$\Omega_m$", ylabel=r"$\Omega_\Lambda$")
    ax.legend(title="68% regions", loc="lower right")


# %% [markdown]
# Note these intervals down for exercise 5. The contour reaches beyond each band, because a band
# pins down just one parameter and lets the other be anything. Here they are under the marginals.


# %%
@figure
def marginal_posteriors():
    om, ol, chi2 = zoom_on_best_fits()
    marginals = marginalize(joint_probability(chi2))
    intervals = np.reshape(supernova_intervals(sn_z, sn_mu, sn_sigma, om, ol), (2, 2))

    _, axes = plt.subplots(1, 2, figsize=(8.5, 3.5), layout="constrained")
    names = [r"$\Omega_m$", r"$\Omega_\Lambda$"]
    for k, (ax, grid) in enumerate(zip(axes, (om, ol), strict=True)):
        density = np.ravel(marginals[k]) / (grid[1] - grid[0])
        inside = np.linspace(*intervals[k], 100)
        ax.plot(grid, density, f"C{k}", label="marginal")
        ax.fill_between(
            inside, np.interp(inside, grid, density), fc=f"C{k}", alpha=0.3, label="68%"
        )
        ax.set(xlabel=names[k], ylabel="posterior density", ylim=(0, 1.25 * density.max()))
        ax.legend(loc="upper right", ncols=2)


# %% [markdown]
# Each unshaded tail holds 16% of the area. If a curve has not fallen to zero at the edge of its
# plot, then the range of the grid, which is our prior, has helped to set the interval.

# %% [markdown] tags=["des"]
# Do not take these intervals for the survey's result. Fixing $H_0$ makes them too narrow, and it
# also **moves** them. A change in $H_0$, or in the candles' luminosity, adds one offset to every
# $\mu$, and the fit makes up for a wrong offset with dark energy. If the offset is left free,
# $\Omega_\Lambda$ goes from $0.70 \pm 0.05$ to $0.50 \pm 0.08$, which is four of the first error
# bars. We have also ignored the errors that the supernovae share. The survey allows for both, and
# exercise 6 shows what the offset does to the question of whether space is flat.

# %% [markdown] tags=["question"]
# ## Written question
#
# The contours are long and tilted. Explain why, from what matter and dark energy each do to a
# supernova's distance. The cosmic microwave background says that space is very nearly flat. If you
# took that as your prior, what would happen to the interval for $\Omega_m$, and why?

# %% [markdown] tags=["answer"]
# *Your answer here.*
