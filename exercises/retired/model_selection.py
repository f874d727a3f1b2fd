# %% [markdown]
# Once the prior covers all the good fits, widening it adds only bad ones. The posterior for the
# parameters stays the same, but the curved model's evidence is diluted, and $K$ grows in proportion
# to the range. So always quote a Bayes factor with its priors.
#
# The AIC does not move, as long as the best fit is in range. It is easier to compute than $K$, but
# is not an approximation to it: the AIC asks which fitted model will predict better, and $K$ which
# model made the data more probable. They need not agree.

# %% [markdown]
# paragraph, using your AICs and your Bayes factor. Explain why $K$ changes with the range of the
# prior while the AICs do not, and name one other assumption that could change your verdict.

# %% [markdown]
# The data are the same all along that curve. Which of your other results would have moved with it?
#
# The AIC is easier to compute than $K$, but is not an approximation to it. It asks which fitted
# model will predict better, and $K$ asks which made the data more probable. They may disagree.

# %%
k = np.ravel([bayes_factor(flat.copy(), curved[:, : top + 1].copy()) for top in tops])
ax.semilogy(ol[tops], k, "C0")
ax.set(xlim=(1, 3), ylim=(min(k.min() / 1.5, 1 / 3), max(k.max() * 1.5, 70)))
