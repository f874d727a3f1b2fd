"""How far an answer is from the model's."""

import numpy as np

from bayesgrade.core.distance import PLAINLY_WRONG, distance


def test_burn_in_is_far_from_the_model_and_noise_is_not():
    random = np.random.default_rng(0)
    right, other = random.normal(size=(20_000, 2)), random.normal(size=(5000, 2))
    assert distance(other, right) == 0
    assert distance(np.vstack([[7, 7], [5, 5], other]), right) > 0.1


def test_a_list_that_contains_itself_is_not_unfolded():
    chain = []
    chain += [chain] * 20_000
    assert distance(chain, np.zeros((100, 2))) >= PLAINLY_WRONG
