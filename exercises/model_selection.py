# %% [markdown]
# # 6. Flat or curved?
#
# Is space flat? A curved universe has one more parameter to adjust, so it is bound to fit the
# supernovae at least as well as a flat one. How much better must it do before we believe it?
#
# By the end you will be able to:
#
# - compare models with the Akaike information criterion (AIC);
# - compute a Bayes factor, put it into words, and say how it depends on the prior;
# - judge whether the supernovae call for curvature.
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
import matplotlib.pyplot as plt
import numpy as np

import bayesgrade
from bayesgrade.figures import at_each, figure, on_grid, require_speed

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s

sn_z, sn_mu, sn_sigma = np.loadtxt(
    "data/supernovae.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3), unpack=True
)

# %% [markdown]
# Paste in your own `distance_modulus` from exercise 4, with any imports and helpers that it needs.
# It earns no points here, and a bug in it costs none again. The last two figures need your
# `supernova_chi2` as well.


# %%
def distance_modulus(z, omega_m, omega_l):
    """μ to 0.01 mag, for any curvature, at one z or at an unsorted array from 0.01 to 1.5."""
    raise NotImplementedError


# %%
bayesgrade.check(distance_modulus)

# %%
# Paste your supernova_chi2 from exercise 4 here.

# %% [markdown]
# ## A better fit is not always a better model
#
# Here are the points that we fitted with a straight line, and two more flexible polynomials.


# %%
@figure
def too_many_parameters():
    x, y, sigma = np.loadtxt("data/line.csv", delimiter=",", skiprows=1, unpack=True)
    x_curve = np.linspace(50, 230, 400)
    _, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
    ax.errorbar(x, y, sigma, fmt="ko", ms=3, lw=1, label="data")
    for degree, style in [(1, "C0-"), (2, "k:"), (5, "C1--")]:
        fit = np.polynomial.Polynomial.fit(x, y, degree, w=1 / sigma)
        ax.plot(x_curve, fit(x_curve), style, label=f"{degree + 1} parameters")
    ax.set(xlabel="$x$", ylabel="$y$", ylim=(0, 700))
    ax.legend(loc="lower right")


# %% [markdown]
# The wiggly curve has the smallest $\chi^2$, but would you trust it at $x = 90$? It has fitted the
# noise. To choose between models, we need to charge for each parameter.
#
# ## The Akaike information criterion
#
# The AIC estimates how badly a fitted model would predict *new* data, so **smaller is better**.
# For $p$ parameters and $N$ data points with Gaussian errors,
#
# $$\mathrm{AIC} = \chi^2_\mathrm{min} + 2p + \frac{2p(p+1)}{N - p - 1}.$$
#
# The last term is a correction for small samples. Many books call this form AICc, and keep the name
# AIC for the first two terms. We always use all three.
#
# ### Task: the AIC


# %%
def aic(chi2_min, n_params, n_data):
    """The AIC for small samples: χ² + 2p + 2p(p + 1)/(N − p − 1).

    p is `n_params`, and N is `n_data`. N may be as small as a handful, but always exceeds p + 1.
    """
    raise NotImplementedError


# %%
bayesgrade.check(aic)

# %% [markdown]
# With plenty of data, a new parameter pays its way if it lowers $\chi^2$ by more than 2. With few,
# the price climbs steeply: try `aic(0, p, 10)` for `p` from 1 to 6.
#
# ### Task: comparing two AICs
#
# One AIC means nothing alone. Only differences between models of the *same data* matter, and they
# are often quoted as the relative likelihood of model 2 against model 1:
#
# $$R = e^{(\mathrm{AIC}_1 - \mathrm{AIC}_2)/2}.$$


# %%
def aic_ratio(aic_1, aic_2):
    """The relative likelihood exp((AIC₁ − AIC₂)/2). Above 1 favours model 2.

    Either AIC may be near 2000.
    """
    raise NotImplementedError


# %%
bayesgrade.check(aic_ratio)

# %% [markdown]
# ## The Bayes factor
#
# Bayes' theorem applies to whole models too. For data $D$,
#
# $$\frac{P(M_1 \mid D)}{P(M_2 \mid D)} = K \, \frac{P(M_1)}{P(M_2)}, \qquad K = \frac{Z_1}{Z_2},
# \qquad Z = P(D \mid M) = \int P(D \mid \theta, M)\, P(\theta \mid M)\, d\theta.$$
#
# The *Bayes factor* $K$ says how far the data should shift your odds. It equals the posterior odds
# only if the two models were equally probable to begin with.
#
# This differs from the lecture, which writes $K = P(M_1 \mid D) / P(M_2 \mid D)$. That takes the
# two models to be equally probable without saying so. The ratio of integrals is the same in both.
#
# The *evidence* $Z$ is the denominator that we normalised away when fitting parameters. It is the
# likelihood *averaged over the prior*, where the AIC looks only at the peak. A model that spreads
# its prior over many bad fits drags its own average down, so Occam's razor is built in.
#
# ### Task: the Bayes factor
#
# The likelihood is $e^{-\chi^2/2}$, times a constant that the two models share. Each uniform prior
# must add up to 1 over its own table. If you shift $\chi^2$ to avoid underflow, think about what
# that does to the ratio. And mind the direction: $K > 1$ favours model **1**, unlike $R$.


# %%
def bayes_factor(chi2_grid_1, chi2_grid_2):
    """K = Z₁/Z₂, the ratio of two models' evidences, to 3%. Above 1 favours model 1.

    Each argument is a 1-D or 2-D table of χ² over one model's parameters, in even steps. Each
    model has a normalised uniform prior over its whole table. χ² may be near 2000. The graded
    tables have at least 201 points a side, and negligible likelihood at their edges.
    """
    raise NotImplementedError


# %%
bayesgrade.check(bayes_factor)

# %% [markdown]
# ### Task: Jeffreys' scale
#
# Harold Jeffreys suggested words for the size of $K$. They are a convention, and nothing sudden
# happens at a boundary. If $K < 1$, the evidence favours model 2, with the strength of $1/K$.
#
# | $K$ | Strength of the evidence |
# |---|---|
# | 1 to 3 | barely worth mentioning |
# | 3 to 10 | substantial |
# | 10 to 30 | strong |
# | above 30 | very strong |


# %%
def jeffreys(k):
    """The strength of the evidence in words, in any letter case. For k < 1, the words for 1/k.

    "barely worth mentioning" for 1 ≤ k < 3, "substantial" for 3 ≤ k < 10, "strong" for
    10 ≤ k ≤ 30, and "very strong" above that. No check sits exactly on a boundary.
    """
    raise NotImplementedError


# %%
bayesgrade.check(jeffreys)

# %% [markdown]
# ## Back to the supernovae
#
# | Model | Free parameters | Uniform prior, and fitting range |
# |---|---|---|
# | flat | $\Omega_m$, with $\Omega_\Lambda = 1 - \Omega_m$ | $0 \le \Omega_m \le 1$ |
# | curved | $\Omega_m$ and $\Omega_\Lambda$ | the same, and $0 \le \Omega_\Lambda \le 1.5$ |
#
# ### Task: flat against curved
#
# Find each model's $\chi^2_\mathrm{min}$, with grids that close in on the best fit or with
# `scipy.optimize`. The valley is narrow, so a single coarse grid will miss the bottom.
#
# Your search must step round the universes with no big bang, in which $E^2 \le 0$ somewhere between
# $z = 0$ and the largest redshift. They have zero probability, so count their $\chi^2$ as infinite.
# Beware that `np.min` returns `nan` if even one entry is `nan`.
#
# The best fit may be close to an edge of the box. A search that is given `bounds` can stop on one
# and still report success, so look at where yours ends.


# %%
def flat_vs_curved(z, mu, sigma):
    """(aic_flat, aic_curved, choice), where choice is "flat" or "curved": the smaller AIC.

    The flat model has p = 1 and the curved has p = 2. Find each χ²min to 0.1, for Ωm in [0, 1] and
    ΩΛ in [0, 1.5], avoiding universes with no big bang. It is graded on about 20 supernovae, in
    any order, from flat and curved universes whose best fit is inside that box.
    """
    raise NotImplementedError


# %%
bayesgrade.check(flat_vs_curved)


# %%
@figure
def verdict_of_the_aic():
    require_speed(lambda: at_each(distance_modulus, sn_z, 0.3, 0.7), 10_000)
    aic_flat, aic_curved, choice = flat_vs_curved(sn_z, sn_mu, sn_sigma)
    aic_flat, aic_curved = np.asarray(aic_flat, float).item(), np.asarray(aic_curved, float).item()
    ratio = np.asarray(aic_ratio(aic_curved, aic_flat)).item()
    print(f"AIC: {aic_flat:.2f} flat and {aic_curved:.2f} curved, so it prefers {choice}.")
    print(f"Relative likelihood of flat against curved: {ratio:.3g}")


# %% [markdown]
# Is that a clear win or a close call? To see where it comes from, we need tables of $\chi^2$. This
# helper scouts with a coarse grid, and then works out the table only where the fits are good.


# %%
def tabulate_good_fits(cost, om, ol):
    """`cost(Ωm, ΩΛ)` on two fine grids. Hopeless fits get the least cost plus 200."""
    require_speed(lambda: cost(0.3, 0.7), 10_000)
    om_coarse, ol_coarse = np.arange(0, om[-1] + 0.01, 0.05), np.arange(0, ol[-1] + 0.01, 0.05)
    coarse = on_grid(cost, om_coarse, ol_coarse)

    def if_possible(a, b):  # integrals can be very slow where there was no big bang
        return cost(a, b) if coarse[round(a / 0.05), round(b / 0.05)] < np.inf else np.inf

    i, j = np.nonzero(coarse <= coarse.min() + 20)
    rows = (om > om_coarse[i].min() - 0.05) & (om < om_coarse[i].max() + 0.05)
    columns = (ol > ol_coarse[j].min() - 0.05) & (ol < ol_coarse[j].max() + 0.05)
    table = np.full((len(om), len(ol)), np.inf)
    table[np.ix_(rows, columns)] = on_grid(if_possible, om[rows], ol[columns])
    return np.minimum(table, table.min() + 200)


# %%
@figure
def two_models():
    def cost(om, ol):
        return supernova_chi2(sn_z, sn_mu, sn_sigma, om, ol)

    om, ol = np.linspace(0, 1, 201), np.linspace(0, 1.5, 151)
    curved, flat = tabulate_good_fits(cost, om, ol), on_grid(lambda om: cost(om, 1 - om), om)
    i, j = np.unravel_index(curved.argmin(), curved.shape)

    _, ax = plt.subplots(figsize=(7, 5), layout="constrained")
    levels, blues = [0, 2.30, 6.18, 11.83], ["#4292c6", "#9ecae1", "#deebf7"]
    filled = ax.contourf(om, ol, (curved - curved.min()).T, levels, colors=blues)
    plt.colorbar(filled, label=r"$\Delta\chi^2$ of the curved model")
    ax.plot(om, 1 - om, "k--", lw=1, label="flat universes")
    ax.plot(om[flat.argmin()], 1 - om[flat.argmin()], "C1o", mec="k", ms=5, label="best flat fit")
    ax.plot(om[i], ol[j], "k+", ms=8, label="best curved fit")
    ax.set(xlabel=r"$\Omega_m$", ylabel=r"$\Omega_\Lambda$")
    ax.legend(loc="upper left")


# %% [markdown]
# The flat model bets on the dashed line, and the curved model on the whole box. The AIC compares
# the two marked points. The Bayes factor also asks how much of each bet was wasted.
#
# ## How much does the prior matter?
#
# Why should $\Omega_\Lambda$ stop at 1.5? Let us move that limit, and leave the data alone.
#
# A taller box takes in more and more universes with no big bang. Nobody would bet on those, so
# the solid curve spreads the prior over the other universes alone. The dotted curve counts them as
# bets that the curved model has lost, which flatters the flat one. For our own box there are so few
# of them that it hardly matters.


# %%
@figure
def bayes_factor_against_prior():
    def cost(om, ol):
        return supernova_chi2(sn_z, sn_mu, sn_sigma, om, ol)

    om, ol = np.linspace(0, 1, 201), np.linspace(0, 3, 301)
    curved = tabulate_good_fits(cost, om, ol)
    flat = on_grid(lambda om: cost(om, 1 - om), np.linspace(0, 1, 501))
    tops = range(100, 301, 10)  # ol[100] is 1, and ol[150] is 1.5
    k_whole_box = np.ravel([bayes_factor(flat.copy(), curved[:, : top + 1].copy()) for top in tops])
    a, b, x = np.ix_(om, ol, 1 + np.linspace(0, sn_z.max(), 30))
    had_big_bang = np.all(a * x**3 + (1 - a - b) * x**2 + b > 0, axis=2)
    k = k_whole_box * [had_big_bang[:, : top + 1].mean() for top in tops]
    ours = float(k[tops.index(150)])
    words = {
        middle: jeffreys(middle) for middle in (1 / 45, 1 / 17, 1 / 5.5, 0.58, 1.7, 5.5, 17, 45)
    }
    label = f"our prior: $K$ = {ours:.2g}, {jeffreys(ours)}"

    _, ax = plt.subplots(figsize=(8, 4.5), layout="constrained")
    ax.semilogy(ol[tops], k, "C0", label="prior on the universes that had a big bang")
    ax.semilogy(ol[tops], k_whole_box, "C0:", label="prior on the whole box")
    ax.plot(1.5, ours, "C1o", mec="k", label=label)
    ax.set_yticks([1 / 30, 0.1, 1 / 3, 1, 3, 10, 30], ["1/30", "1/10", "1/3", "1", "3", "10", "30"])
    ax.set(xlim=(1, 3), ylim=(min(k.min() / 1.5, 1 / 3), max(k_whole_box.max() * 1.5, 70)))
    ax.set(xlabel=r"upper limit of the prior on $\Omega_\Lambda$", ylabel="$K$, flat over curved")
    for middle, text in words.items():
        ax.annotate(text, (3, middle), (6, 0), textcoords="offset points", va="center")
    ax.minorticks_off()
    ax.grid(axis="y")
    ax.legend(loc="upper left")


# %% [markdown]
# The data are the same all along these curves. Which of your other results would have moved?
#
# The lecture introduces the AIC as an approximation to $K$, and here we differ from it again. The
# AIC is easier to compute, but it answers another question. It asks which fitted model will predict
# better, and $K$ asks which made the data more probable. They may disagree.

# %% [markdown] tags=["des"]
# ## What our simplifications cost
#
# The data are the 1820 supernovae of the Dark Energy Survey's DES-Dovekie sample (Popovic et al.
# 2026, arXiv:2511.07517). We fixed $H_0$ and treated the errors as independent. But a change in
# $H_0$, or in the candles' luminosity, shifts every $\mu$ by the same amount, and we do not know
# that offset. The survey marginalises over it and uses the full covariance of the errors, and finds
# $\Omega_m = 0.330 \pm 0.015$ for a flat universe.
#
# If we marginalise over the offset too, keeping our independent errors, the AICs become 1692.83
# (flat) and 1691.50 (curved), and $K = 0.84$. The preference for a flat universe is gone. So treat
# your verdict as an exercise, and not as a cosmological result: comparing two models cannot test
# the assumptions that they share.

# %% [markdown] tags=["question"]
# ## Written question
#
# A journalist asks, "So, have the supernovae shown whether space is flat?" Reply in a short
# paragraph, using your AICs and your Bayes factor. Say why only $K$ depends on the prior's range.
# Name one assumption, besides the offset and the errors, that could change your verdict.

# %% [markdown] tags=["answer"]
# *Your answer here.*
