# %% [markdown]
# # 7. Your own survey
#
# A new telescope has finished its survey of supernovae, and the data are yours alone. Nobody else
# in the class has them, or even lives in the same universe. **What is your universe made of, and
# is it flat?**
#
# There is one worry. The calibration team's note says: *"All our distance moduli may be out by the
# same amount. We think that it is under 0.2 mag, and cannot say which way."*
#
# This time there are no functions to fill in, and no cells that do the work for you. You choose
# the method, and report what you find, as you would in a paper. Allow two hours or a little more.
# By the end you will be able to:
#
# - take a data set from a first look to a conclusion, and check your own work on the way;
# - marginalise over a nuisance parameter, and say what that costs and what it buys.
#
# ## How this notebook works
#
# Replace each `...` with your result. You can type in the numbers, to three decimal places, or
# leave the code that works them out. In that case the grader runs it again, and gives it three
# minutes, so type in anything that is slow. Add as many cells as you like, and bring whatever you
# want from your earlier notebooks.
#
# A self-check can tell you only whether a result has the right form. Whether it is *true* is for
# you to test, as it will be from now on. Final grading compares it with an exact analysis of your
# data, and allows for an ordinary grid or chain: one whose steps are under a fifth of an interval's
# width, or that is worth a few hundred independent samples.
#
# ## Your data
#
# Put in your id, in quotation marks. It is the one that your course's site shows for this
# exercise, or else your student number. The same id always gives the same survey.

# %%
import matplotlib.pyplot as plt
import numpy as np

import bayesgrade

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s

student_id = ...

# %%
z, mu, sigma = bayesgrade.my_data(student_id)
print(f"{len(z)} supernovae, from z = {z.min():.3f} to {z.max():.3f}")

# %% [markdown]
# As before, $H_0$ is fixed, there is no radiation, and the errors $\sigma$ are independent and
# Gaussian. They are about half those of the real survey, so your distances must be good to about
# 0.001 mag. The model is that of exercise 4: with $\Omega_k = 1 - \Omega_m - \Omega_\Lambda$,
#
# $$E^2 = \Omega_m (1+z)^3 + \Omega_k (1+z)^2 + \Omega_\Lambda,
# \qquad r = \int_0^z \frac{dz'}{E(z')},$$
#
# $$\mu = 5 \log_{10}\left[\frac{c\,(1+z)\,|S(r)|}{H_0 \times 1\ \mathrm{Mpc}}\right] + 25.$$
#
# Here $S(r)$ is $r$ in a flat universe, $\sinh(\sqrt{\Omega_k}\,r)/\sqrt{\Omega_k}$ in an open
# one, and $\sin(\sqrt{-\Omega_k}\,r)/\sqrt{-\Omega_k}$ in a closed one. Where $E^2 \le 0$ at any
# redshift up to your largest, there was no big bang, and the likelihood is zero.
#
# Look at the data before you fit them. On a plot of $\mu$ against $z$ all universes look alike,
# so try subtracting one that you know.

# %%
# Your distances, and a first look.

# %% [markdown]
# ## Choose a prior
#
# Use a uniform prior, on ranges of your own choice between −5 and 5. They must hold all the good
# fits of every model on this page, or an edge will set your answer. Start wide, and come back if
# a posterior reaches an edge. The choice carries no points, but your Bayes factor depends on it.

# %%
survey_prior = ...  # ((lowest Ωm, highest Ωm), (lowest ΩΛ, highest ΩΛ))

# %% [markdown]
# ## First, trust the calibration (3 points)
#
# Take the data as they are. Find the 68% interval for $\Omega_m$, and the one for
# $\Omega_\Lambda$, each with 16% of its marginal posterior in either tail. A grid or a chain will
# do.

# %%
# Your analysis.

# %%
survey_intervals = ...  # ((Ωm low, Ωm high), (ΩΛ low, ΩΛ high))

# %% [markdown]
# Pause here. Is the best fit a good one? Would you publish it?
#
# ## Now doubt it (3 points)
#
# Give the model a third parameter, an offset $\delta$ that is the same for every supernova:
#
# $$\mu_\mathrm{measured} = \mu(z; \Omega_m, \Omega_\Lambda) + \delta + \mathrm{noise}.$$
#
# Choose a prior for $\delta$ that allows all that the note does: uniform over ±0.2 or more, say, or
# a Gaussian with an sd of 0.2. Then find the 68% interval for each of the three parameters, with
# the other two marginalised.
#
# Your earlier tools stretch to this, with a third axis on the grid or a third coordinate in the
# chain. Distances are the slow part, and do not depend on $\delta$, so work them out only once for
# each universe. Or notice what shape $\chi^2$ has as a function of $\delta$, and do that integral
# on paper.

# %%
# Your analysis.

# %%
survey_intervals_with_offset = ...  # ((Ωm low, Ωm high), (ΩΛ low, ΩΛ high), (δ low, δ high))

# %% [markdown]
# ## Flat or curved? (4 points)
#
# Compare the flat model, in which $\Omega_\Lambda = 1 - \Omega_m$, with the curved one. **Let the
# offset vary in both.**
#
# Find each model's AIC, with the formula of exercise 6, counting every parameter that you fit. Its
# $\chi^2_\mathrm{min}$ is the smallest plain $\chi^2$ that they can give. Find it to about 0.2.

# %%
# Your comparison.

# %%
survey_aics = ...  # (flat, curved)

# %% [markdown]
# Then find the Bayes factor $K = Z_\mathrm{flat}/Z_\mathrm{curved}$, to 10%, for the whole of the
# ranges in your `survey_prior`. The two models have the same priors on $\Omega_m$ and on $\delta$.
# A grid is the easy way, even if you have used chains so far.
#
# Any universes in those ranges that had no big bang keep their share of the prior, with a
# likelihood of zero.

# %%
# Your two evidences.

# %%
survey_k = ...  # one number, with two or more significant figures

# %% [markdown]
# Which model does the AIC prefer? If your AICs are wrong, a verdict that follows from them still
# has its point.

# %%
survey_verdict = ...  # "flat" or "curved"

# %% [markdown] tags=["question"]
# ## Your figure
#
# Your paper has room for one figure. Make it show what your data say about $\Omega_m$ and
# $\Omega_\Lambda$, what the offset does to that, and whether a flat universe fits. It should make
# sense to someone who has not read this notebook. A person will mark it, so run its cell before
# you save.

# %% tags=["answer"]
# Draw your figure here.

# %% [markdown] tags=["question"]
# ## Your conclusion
#
# Write the last paragraph or two of your paper. Say how you did the analysis, and how you know
# that your method and priors were adequate. What did allowing for the offset do, and why? Which of
# your two sets of intervals do you believe? Is your universe flat, and how sure can you be?

# %% [markdown] tags=["answer"]
# *Your answer here.*
