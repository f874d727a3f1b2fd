# %% [markdown]
# # Counts with a background
#
# A detector counts $n$ events in a day. On average $b$ of them are background, and $s$ are the
# signal that you are looking for. The count follows a Poisson distribution of mean $s + b$:
#
# $$P(n \mid s) = \frac{(s + b)^n e^{-(s + b)}}{n!}.$$
#
# Replace each `raise NotImplementedError` with your own code, and run the cell below it.

# %%
import numpy as np


# %%
def poisson(count, means):
    """The probability of `count` events, from 0 to 60, for each of an array of `means`.

    Each mean is from 0.01 to 100. Work it out yourself, without `scipy.stats`.
    """
    raise NotImplementedError


# %% [markdown]
# With a uniform prior on $s \ge 0$, the posterior is proportional to $P(n \mid s)$.


# %%
def signal_posterior(s_grid, count, background):
    """The posterior density of the signal at each point of `s_grid`. It integrates to 1.

    `s_grid` ascends from 0 to about 70 in small, even steps. `count` is from 0 to 30, and
    `background` is from 0.1 to 20.
    """
    raise NotImplementedError


# %%
def upper_limit(s_grid, count, background, level=0.9):
    """The signal that has a share `level` of the posterior below it, to within 0.05.

    `level` is from 0.5 to 0.999. The other arguments are as for `signal_posterior`.
    """
    raise NotImplementedError


# %% [markdown]
# ## Written question
#
# If you count no events, your upper limit does not depend on the background. Why not?

# %% [markdown] tags=["answer"]
# *Your answer here.*
