import numpy as np

from xlbayes_reports.fillers.ab_test.moments import Moments
from xlbayes_reports.fillers.ab_test.sample import Sample, extremes
from xlbayes_reports.reducing.sums import CHUNK


def test_each_arms_extremes_are_found_anywhere_in_a_long_file():
    rng = np.random.default_rng(1)
    arms, values = rng.integers(0, 3, 5 * CHUNK), rng.lognormal(size=5 * CHUNK)
    values *= 10.0**arms
    own = [np.where(arms == arm, values, np.nan) for arm in range(3)]
    expected = [find(each) for each in own for find in (np.nanargmax, np.nanargmin)]
    assert extremes(Sample(Moments(None, [values, None], {}), arms), arms, 3) == expected
