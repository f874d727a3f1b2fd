import emcee
import numpy as np
from scipy.optimize import fmin
from scipy.stats.mstats import mquantiles

from cosmo import distance_modulus, log_posterior


class Chain(emcee.EnsembleSampler):
    def __init__(self, target, seed):
        super().__init__(20, 2, target, moves=[(emcee.moves.DEMove(), 0.6), (emcee.moves.StretchMove(), 0.4)])
        self.target, self.dice = target, np.random.RandomState(seed % 2**32)

    def go(self, start):
        peak = fmin(lambda t: -max(self.target(t), -1e300), start, disp=False)
        ball = []
        while len(ball) < self.nwalkers:
            trial = peak + 0.01 * self.dice.randn(2)
            if self.target(trial) > -np.inf:
                ball.append(trial)
        self.run_mcmc(emcee.State(ball, random_state=self.dice.get_state()), 1200)
        return self.get_chain(discard=300, thin=3)


def run_chain(log_prob, start, seed):
    return Chain(log_prob, seed).go(start)


def sample_interval(samples, level=0.68):
    return tuple(mquantiles(samples, [(1 - level) / 2, (1 + level) / 2], alphap=1, betap=1))


def sample_supernovae(z, mu, sigma, seed):
    return Chain(lambda t: log_posterior(t, z, mu, sigma), seed).go([0.35, 0.65])
