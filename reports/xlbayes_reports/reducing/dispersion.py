"""Whether a group's rows of counts vary more than chance allows."""

import math
from statistics import NormalDist

import numpy as np

from xlbayes_reports.reducing.sums import Codes, Floats, ratio, sums_by

# With less, a false alarm would widen an interval manyfold, and a lack of one shows nothing.
_ENOUGH_FREEDOM = 5
_CLEAR, _GLARING = (NormalDist().inv_cdf(each) for each in (0.99, 0.999))


def expected_events(groups: Codes, events: Floats, sizes: Floats) -> Floats:
    """For each row, at its own group's rate."""
    count = int(groups.max()) + 1
    return sizes * ratio(sums_by(groups, count, events), sums_by(groups, count, sizes)).take(groups)


def dispersion(groups: Codes, events: Floats, sizes: Floats, *, are_trials: bool = False) -> float | None:
    """Pearson's estimate of the variance over a Poisson's or a binomial's, or 1 unless it is clearly more.

    It is None where the rows cannot show it.
    """
    expected = expected_events(groups, events, sizes)
    variances = expected * (1 - ratio(expected, sizes)) if are_trials else expected
    used = variances > 0
    freedom = np.count_nonzero(used) - np.count_nonzero(np.bincount(groups[used]))
    if freedom < 1 or events.max() < 2:
        return None
    is_few = freedom < _ENOUGH_FREEDOM
    times = math.fsum((events - expected)[used] ** 2 / variances[used]) / freedom
    # The cube root of a chi-squared over its degrees of freedom is nearly normal (Wilson and Hilferty).
    spread = 2 / (9 * freedom)
    if times ** (1 / 3) <= 1 - spread + (_GLARING if is_few else _CLEAR) * math.sqrt(spread):
        return None if is_few else 1.0
    # A group's own total takes up some of its clustering: given N events, the rows are Dirichlet-multinomial,
    # with an expected ratio of (N + a) / (1 + a) where the true one is 1 + N / a.
    total = max(math.fsum(events) / (np.count_nonzero(used) - freedom), 2 * times)
    ratio_found = 1 + (times - 1) * total / (total - times)
    return float(ratio_found * _as_wide_as_student(int(freedom)))


def _as_wide_as_student(freedom: int) -> float:
    """Its variance, or with so few degrees that it may have none, what gives its 95% interval."""
    if freedom >= _ENOUGH_FREEDOM:
        return freedom / (freedom - 2)
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975) / NormalDist().inv_cdf(0.975)) ** 2
