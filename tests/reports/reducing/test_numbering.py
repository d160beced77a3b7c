import numpy as np
import pytest

from xlbayes_reports.reducing.numbering import numbered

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
