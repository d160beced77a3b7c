"""Coding by hash agrees with Arrow's own dictionary."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xlbayes_reports.files.hashing import coded


def assert_coded_as_arrow_does(texts):
    ours, theirs = coded(pa.array(texts, pa.binary())), pa.array(texts, pa.string()).dictionary_encode()
    assert ours.dictionary.to_pylist() == theirs.dictionary.to_pylist()
    assert ours.indices.to_pylist() == theirs.indices.to_pylist()


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.data(), st.integers(0, 20), st.booleans())
def test_any_labels(data, longest, are_as_long):
    label = st.text("ab" if are_as_long else "ab é", min_size=longest * are_as_long, max_size=longest)
    labels = data.draw(st.lists(label, min_size=1, max_size=8))
    assert_coded_as_arrow_does(data.draw(st.lists(st.sampled_from(labels), min_size=1, max_size=40)))


@pytest.mark.parametrize("spelling", ["{}", "{:07}", "a store with a long name, number {}"])
@pytest.mark.parametrize("count", [2, 5, 30_000])
def test_labels_that_first_appear_late(spelling, count):
    numbers = np.r_[np.zeros(9000, int), np.random.default_rng(1).integers(0, count, 40_000)]
    assert_coded_as_arrow_does([spelling.format(number) for number in numbers])


def test_a_label_that_is_not_utf_8_is_refused():
    with pytest.raises(pa.ArrowInvalid):
        coded(pa.array([b"A"] * 9000 + [b"Caf\xe9"]))
