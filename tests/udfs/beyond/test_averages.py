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


def test_log_means_of_a_long_tail_are_unbiased_and_share_one_error():
    amounts = np.random.default_rng(2).lognormal(0, 0.8, (2000, 10))
    figures = (amounts.mean(axis=1).tolist(), amounts.std(axis=1, ddof=1).tolist())
    logs, errors = np.transpose(x.LOG_MEANS([10] * 2000, *figures))
    truth = stats.lognorm(0.8)
    assert logs.mean() == pytest.approx(np.log(truth.mean()), abs=0.015)
    assert np.quantile(errors, [0.01, 0.99]) == pytest.approx(truth.std() / truth.mean() / 10**0.5, rel=0.1)


def test_log_means_take_a_blank_a_zero_and_a_slip():
    blank, zero, slip, *others = x.LOG_MEANS(
        [None] + [100] * 9, [None, 0, 1e7] + [20] * 7, [None, 0, 1e8] + [20] * 7
    )
    assert blank == ["", ""]
    assert zero[0] + 2 * zero[1] < np.log(20)
    # The slip is some evidence of a long tail for all, but its own error of 1 is not given to the others.
    assert slip[1] > 0.9 and all(0.1 <= error < slip[1] / 3 for _, error in others)
    assert "a mean" in x.LOG_MEANS([9, 9], [-1, 2], [3, 3]).message


def test_a_mean_that_rests_on_one_small_amount_is_not_taken_for_precise():
    lone, *others = x.LOG_MEANS([25] * 9, [0.1] + [20] * 8, [0.5] + [20] * 8)
    assert lone[1] == pytest.approx(1)  # as for one event
    assert all(error < 0.4 for _, error in others)


def test_two_purchases_say_little_of_how_groups_differ():
    figures = x.LOG_MEANS([10] * 8, [0] * 6 + [1.25, 3.05], [0] * 6 + [1.25 * 10**0.5, 3.05 * 10**0.5])
    assert min(error for _, error in figures) > 2


def test_blanks_and_refusals():
    assert x.SHRUNK_SD([9, None, 4], [3, None, None]) == [[3], [""], [3]]
    assert "SD above 0" in x.SHRUNK_SD([9, 1], [0, 5]).message
    assert "ranges match" in x.SHRUNK_SD([9, 1], [1, 2, 3]).message


def test_a_share_updates_like_fractional_trials():
    assert x.POSTERIOR("Beta(1, 1)", x.SHARE_DATA(0.875, 20)) == "Beta(alpha=18.5, beta=3.5)"
    whole = x.HIERARCHICAL_SUMMARY(x.BINOMIAL_DATA([1, 4, 9], [8, 16, 12]))
    assert x.HIERARCHICAL_SUMMARY(x.SHARE_DATA([0.125, 0.25, 0.75], [8, 16, 12])) == whole
    assert x.SHARE_DATA(1.2, 5) == x.CellError("#NUM!")
