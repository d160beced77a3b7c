"""Sums are as exact as a float allows, whatever the order of their terms."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xlbayes_reports.reducing.sums import CHUNK, sums_by
from xlbayes_workbooks.errors import InputError

_VALUES = st.floats(-1e300, 1e300)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2), _VALUES), min_size=1, max_size=20))
def test_sums_do_not_depend_on_order_or_on_other_groups(rows):
    groups, values = map(np.array, zip(*rows, strict=True))
    sums = sums_by(groups, 3, values)
    assert sums.tolist() == sums_by(groups[::-1], 3, values[::-1]).tolist()
    for group in range(3):
        own = [Fraction(value) for at, value in rows if at == group]
        assert abs(Fraction(sums[group]) - sum(own)) <= sum(map(abs, own)) / 2**51


@pytest.mark.parametrize("count", [2, 6, CHUNK + 5])
def test_sums_of_many_chunks(count):
    rng = np.random.default_rng(1)
    codes, halves = rng.integers(0, count, 9 * CHUNK), rng.integers(0, 3, 9 * CHUNK) * (2**24 + 0.5)
    for factors, weights in (((), None), ((halves > 0,), halves > 0), ((halves,), halves)):
        np.testing.assert_array_equal(sums_by(codes, count, *factors), np.bincount(codes, weights, count))


@pytest.mark.parametrize("count", [2, 6])
@pytest.mark.parametrize("spread", [1, 30])
def test_long_sums_are_exact_in_any_order(count, spread):
    rng = np.random.default_rng(2)
    codes, values = rng.integers(0, count, 3 * CHUNK).astype(np.int8), rng.lognormal(16, spread, 3 * CHUNK)
    sums, order = sums_by(codes, count, values), np.argsort(values)
    assert sums.tolist() == sums_by(codes[order], count, values[order]).tolist()
    assert sums == pytest.approx([math.fsum(values[codes == code]) for code in range(count)], rel=2**-51)


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_product_beyond_any_float_is_refused():
    huge = np.array([1e200])
    with pytest.raises(InputError, match="too far apart"):
        sums_by(np.array([0]), 1, huge, huge)
