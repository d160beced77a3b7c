"""Leaps keep the target's distribution, however wrong their atlas is."""

import numpy as np
import pytest
from scipy import stats

from xlbayes.sampling.atlas import Atlas, Sites
from xlbayes.sampling.leaping import LeapingChains


class Slanted:
    """Standard normals, and a last coordinate whose mean and log SD are the first and half of it."""

    def evaluate(self, points):
        first, gradient = points[:, 0], -points
        sd = np.exp(first / 2)
        score = (points[:, -1] - first) / sd
        gradient[:, -1] = -score / sd
        gradient[:, 0] += score / sd + (score**2 - 1) / 2
        return -((points[:, :-1] ** 2).sum(axis=1) + score**2 + first) / 2, gradient


@pytest.mark.parametrize("mapped", [1, 2, 3])
@np.errstate(all="ignore")
def test_a_wrong_atlas_gives_the_right_draws(mapped):
    random = np.random.default_rng(mapped)
    centres = random.normal(0.5, 1.2, (25, mapped + 1))
    roots = np.zeros((25, mapped + 1, 1))
    roots[:, -1, 0] = np.exp(centres[:, 0] / 4) * random.uniform(0.8, 2, 25)
    atlas = Atlas(
        np.arange(mapped), Sites(centres, roots, random.normal(size=25)), np.arange(1.0, mapped + 1)
    )
    chains = LeapingChains(Slanted(), atlas, 256, random, 10**6, False)
    chains.warm_up([50, 50], 0.9)
    *held, last = chains.run(600)[0].reshape(-1, mapped + 1).T
    for scores in (*held, (last - held[0]) / np.exp(held[0] / 2)):
        assert stats.kstest(scores, "norm").statistic < 0.015
