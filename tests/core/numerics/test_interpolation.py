"""What keeps the values of a predictive, so that an outer integral does not compute them again."""

import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

from xlbayes import Gamma, Normal
from xlbayes.arrays import take
from xlbayes.composites.compound import Predictive
from xlbayes.numerics.interpolation import Interpolant
from xlbayes.numerics.memo import PlaceMemo


def test_an_interpolant_declines_only_beside_a_corner_and_costs_less_than_it_saves():
    asked = []

    def function(x):
        asked.append(x.size)
        return -abs(x - 0.3) - np.log1p(x * x)

    x = np.sinh(np.linspace(-9, 9, 20_000))
    found = Interpolant(function, 0.0, 1.0)(x)
    assert sum(asked) < 1000
    assert abs(x[np.isnan(found)] - 0.3).max() < 0.02
    assert_allclose(found[~np.isnan(found)], function(x)[~np.isnan(found)], rtol=1e-11, atol=1e-8)


def test_an_interpolant_of_counts_asks_only_for_whole_numbers_and_for_few():
    asked = []

    def function(k):
        asked.extend(k.ravel())
        return -np.log1p(k * k / 1e8)

    k = np.arange(0.0, 1e6, 50)
    found = Interpolant(function, 5e4, 1e4, counts=True)(k)
    assert len(asked) < 1000
    assert not np.any(np.mod(asked, 1))
    assert_allclose(found, function(k), atol=1e-8)


def test_a_predictive_of_large_counts_is_right_at_and_between_them():
    demand, exact = Predictive(Gamma(5, 2), "poisson", 1e5), stats.nbinom(5, 2 / (2 + 1e5))
    k = np.arange(0, 2e6, 101)
    assert_allclose(demand.pdf(k), exact.pmf(k), rtol=1e-8)
    assert_allclose(demand.cdf(k + 0.5), exact.cdf(k), rtol=1e-8)
    assert not demand.pdf(k + 0.5).any()


def test_a_place_is_computed_once():
    memo, asked = PlaceMemo(), []

    def doubled(x):
        asked.extend(x)
        return 2 * x

    for x in np.array([[1, 2, 1], [2, np.nan, 3]]):
        assert_allclose(memo.read("doubled", x, doubled, x), 2 * x)
    assert asked == [1, 2, 3]


def test_rows_picked_from_one_predictive_keep_their_own_values():
    both, x = Predictive(Normal([0, 5], 3), "normal", extra=4), np.linspace(-9, 9, 50)
    for row, mean in enumerate([0, 5]):
        assert_allclose(take(both, row).pdf(x), stats.norm.pdf(x, mean, 5), rtol=1e-8)
