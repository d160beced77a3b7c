"""Keys are equal exactly where the cells are."""

import numpy as np
import pyarrow as pa

from xlbayes_reports.files import FileColumn
from xlbayes_reports.reducing.keys import Keys, has_no_key

READER = Keys(FileColumn(0, "id", frozenset()))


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
