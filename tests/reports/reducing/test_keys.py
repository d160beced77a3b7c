"""Keys and codes are equal exactly where the cells are."""

import numpy as np
import pyarrow as pa
import pytest

from xlbayes_reports.files import FileColumn
from xlbayes_reports.reducing.keys import Keys, has_no_key, numbered

READER = Keys(FileColumn(0, "id", frozenset()))
KEYS = {
    "dense": lambda rng, n: rng.integers(0, n, n),
    "dense, far from 0": lambda rng, n: 10**15 + rng.integers(0, n, n),
    "narrow": lambda rng, n: rng.integers(100, 128, n).astype(np.int8),
    "sparse, all different": lambda rng, n: rng.permutation(n) * 10**9,
    "sparse, a few twice": lambda rng, n: rng.integers(0, 50 * n, n) << 32,
    "hashes": lambda rng, n: rng.choice(rng.integers(-(2**63), 0, n // 3), n),
    "every other row": lambda rng, n: rng.integers(0, 99, n)[::2] * 10**9,
}


@pytest.mark.parametrize("kind", KEYS)
def test_codes_are_equal_where_keys_are(kind):
    keys = KEYS[kind](np.random.default_rng(1), 100_000)
    codes, count = numbered(keys)
    pairs = set(zip(keys.tolist(), codes.tolist(), strict=True))
    assert len(pairs) == len(set(keys.tolist())) == len(set(codes.tolist()))
    assert 0 <= codes.min() <= codes.max() < count <= 4 * len(keys)


def test_a_cell_has_one_key_whatever_stands_beside_it():
    """Each block of a file may be read in another way."""
    numbers = [7, 12, 10**18 - 1, 10**18, -3, None]
    texts = ["7", " 12", "9" * 18, "1" + "0" * 18, "-3", "", "abcdefgh", "abcdefghi", "é" * 20]
    together = READER.read(pa.array(texts)).tolist()
    assert together[:3] == numbers[:3]
    assert len(set(together)) == len(texts)
    assert [READER.read(pa.array([text]))[0] for text in texts] == together
    assert [READER.read(pa.array([each], pa.int64()))[0] for each in numbers] == together[: len(numbers)]


def test_only_the_spellings_of_nothing_have_no_key():
    texts = [*(f"u{at}" for at in range(100_000)), "", "NULL", "None", "NaN"]
    assert np.flatnonzero(has_no_key(READER.read(pa.array(texts)))).tolist() == list(range(100_000, 100_004))
