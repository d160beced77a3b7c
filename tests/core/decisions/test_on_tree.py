"""Many arms with corners, which only the tree of panels takes quickly."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from xlbayes.decisions.adaptive import chances_by_quadrature, loss_by_quadrature
from xlbayes.decisions.arms import Arms
from xlbayes.decisions.on_tree import chances_on_tree, loss_on_tree
from xlbayes.families import PERT, Pareto, StudentT, Triangular, Uniform, Weibull

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def contest(arms, lowest=False):
    return Arms((arms,), arms.shape[1:], 1, lowest)


def test_two_hundred_uniforms_have_their_closed_form():
    """Between two neighbouring tops, the best of all has a CDF that is a power of x."""
    tops = np.sort(np.random.default_rng(1).uniform(1, 3, 200))
    edges = [mp.mpf(0), *map(mp.mpf, tops)]
    chance, area, chances = 0, 0, []
    for done in range(200):
        low, high, power, scale = *edges[done : done + 2], 200 - done, mp.fprod(edges[done + 1 :])
        chance += (high**power - low**power) / power / scale
        area += (high ** (power + 1) - low ** (power + 1)) / (power + 1) / scale
        chances.append(float(chance))
    arms = contest(Uniform(0, tops[None]))
    assert_allclose(chances_on_tree(arms)[0], chances, rtol=1e-9)
    assert_allclose(loss_on_tree(arms, np.array([199])), float(edges[-1] / 2 - area), rtol=1e-9)


@pytest.mark.parametrize("lowest", [False, True], ids=["highest", "lowest"])
@pytest.mark.parametrize("family", [PERT, Triangular, Pareto, Weibull, StudentT])
def test_the_tree_agrees_with_adaptive_quadrature_on_very_unlike_arms(family, lowest):
    rng = np.random.default_rng(3)
    centres, (below, above) = rng.uniform(9, 11, (1, 9)), 10 ** rng.uniform(-3, 0.5, (2, 1, 9))
    parameters = {
        Pareto: (2 + 1 / below, centres),
        Weibull: (3 / below, centres),
        StudentT: (2 + 1 / below, centres, above),
    }.get(family, (centres - below, centres, centres + above))
    arms = contest(family(*parameters), lowest)
    leader = arms.gaps_to_best_mean().argmin(axis=1)
    chances = chances_by_quadrature(arms, np.zeros(9, dtype=int), np.arange(9))
    assert_allclose(chances_on_tree(arms)[0], chances, rtol=1e-8, atol=1e-250)
    assert_allclose(loss_on_tree(arms, leader), loss_by_quadrature(arms, leader), rtol=1e-8, atol=1e-250)


def test_a_tail_that_outlasts_the_tree_is_declined():
    assert np.isnan(chances_on_tree(contest(StudentT(np.full((1, 8), 0.05), 0, 1)))).all()
