"""SDs that borrow from one another, and averages on a bounded scale."""

import numpy as np
import pytest
from scipy import stats

import xlbayes_udfs as x


def shrunk(sizes, sds):
    return np.ravel(x.SHRUNK_SD(list(map(float, sizes)), list(map(float, sds))))


@pytest.mark.parametrize("spread", [0, 0.15, 0.5])
def test_shrunk_sds_beat_both_the_own_and_the_pooled(spread):
    rng = np.random.default_rng(1)
    sizes, truth = rng.integers(3, 30, 500), rng.lognormal(0, spread, 500)
    own = truth * np.sqrt(rng.chisquare(sizes - 1) / (sizes - 1))
    pooled = np.sqrt(np.average(own**2, weights=sizes - 1))
    ours, *rivals = (np.mean(np.log(each / truth) ** 2) for each in (shrunk(sizes, own), own, pooled))
    assert ours < (0.005 if spread == 0 else 1.15 * min(rivals))


def test_a_wild_sd_is_its_own_and_leaves_the_others():
    wild, *others = shrunk([5] + [200] * 20 + [2], [1e6] + [2] * 21)
    assert wild == pytest.approx(1e6 * np.sqrt(4 / 2))  # Student's t with 4 degrees of freedom
    assert others == pytest.approx([2] * 21, rel=0.02)


def amounts(*arguments):
    heading, *rows = x.AMOUNT_SUMMARY(*arguments)
    return dict(zip(heading, np.transpose(rows[:-1]), strict=True))


def summarised(rows):
    figures = (
        np.full(len(rows), rows.shape[1]),
        rows.mean(axis=1),
        rows.std(axis=1, ddof=1),
        (rows > 0).sum(axis=1),
    )
    return [each.astype(float).tolist() for each in figures]


@pytest.mark.parametrize("are_counted", [True, False])
@pytest.mark.parametrize(("visits", "slope"), [(20, 0), (100, 1), (100, -1)])
def test_amounts_that_are_mostly_zero_are_covered_down_to_the_lowest(visits, slope, are_counted):
    rng = np.random.default_rng(2)
    merit = rng.normal(0, 0.5, (1500, 1))
    chances, baskets = 0.05 * np.exp(merit), rng.lognormal(3 + slope * merit, 0.3)
    rows = (rng.random((1500, visits)) < chances) * baskets * rng.lognormal(-0.5, 1, (1500, visits))
    found, truth = amounts(*summarised(rows)[: 3 + are_counted]), np.ravel(chances * baskets)
    is_covered = (found["low"] <= truth) & (truth <= found["high"])
    assert is_covered.mean() > 0.92
    assert is_covered[np.argsort(found["mean"])[:300]].mean() > 0.9
    if are_counted:
        assert is_covered.mean() < 0.98
        assert found["mean"].mean() == pytest.approx(truth.mean(), rel=0.1)


def test_ample_amounts_get_the_delta_methods_interval():
    rng = np.random.default_rng(3)
    rows = (rng.random((8, 20000)) < 0.2) * rng.lognormal(np.arange(8)[:, None] / 3, 0.7, (8, 20000))
    found = amounts(*summarised(rows))
    error = np.sqrt((stats.lognorm(0.7).moment(2) / stats.lognorm(0.7).mean() ** 2 / 0.2 - 1) / 20000)
    assert found["mean"] == pytest.approx(rows.mean(axis=1), rel=3 * error)
    assert np.log(found["high"] / found["low"]) == pytest.approx(3.92 * error, rel=0.3)
    assert found["evidence"].sum() > 100


def test_groups_that_are_alike_give_no_evidence_that_they_differ():
    rng = np.random.default_rng(4)
    rows = (rng.random((40, 200)) < 0.1) * rng.lognormal(0, 1.2, (40, 200))
    assert amounts(*summarised(rows))["evidence"].sum() < np.log(10)


def test_amounts_take_a_blank_a_zero_and_a_slip():
    _, blank, zero, _, *others, _ = x.AMOUNT_SUMMARY(
        [None] + [100] * 9, [None, 0, 1e7] + [20] * 7, [None, 0, 1e8] + [20] * 7, [None, 0] + [100] * 8
    )
    assert blank == [""] * 5
    assert zero[0] < 5
    assert all(10 < low < 20 < high < 40 for _, low, high, *_ in others)
    assert "a mean" in x.AMOUNT_SUMMARY([9, 9], [-1, 2], [3, 3]).message
    assert "nonzero" in x.AMOUNT_SUMMARY([9, 9], [1, 2], [3, 3], [10, 2]).message
    assert "two groups" in x.AMOUNT_SUMMARY([9], [1], [3]).message


def test_blanks_and_refusals():
    assert x.SHRUNK_SD([9, None, 4], [3, None, None]) == [[3], [""], [3]]
    assert "SD above 0" in x.SHRUNK_SD([9, 1], [0, 5]).message
    assert "ranges match" in x.SHRUNK_SD([9, 1], [1, 2, 3]).message


def test_a_share_updates_like_fractional_trials():
    assert x.POSTERIOR("Beta(1, 1)", x.SHARE_DATA(0.875, 20)) == "Beta(alpha=18.5, beta=3.5)"
    whole = x.HIERARCHICAL_SUMMARY(x.BINOMIAL_DATA([1, 4, 9], [8, 16, 12]))
    assert x.HIERARCHICAL_SUMMARY(x.SHARE_DATA([0.125, 0.25, 0.75], [8, 16, 12])) == whole
    assert x.SHARE_DATA(1.2, 5) == x.CellError("#NUM!")
