"""Values at whole numbers that are costly to compute, and that sums and searches ask for again and again."""

from collections.abc import Callable

import numpy as np

from xlbayes.arrays import Array, flatten, patch, shape_of, spread_out, take

_MOST_COUNTS = 20_000
_MOST_VALUES = 3_000_000


class CountMemo:
    """What is known so far at the smaller counts, for each of several functions of a row and a count."""

    def __init__(self, rows: int) -> None:
        self.rows, self.counts = rows, min(_MOST_COUNTS, _MOST_VALUES // max(rows, 1))
        self.known: dict[str, Array] = {}

    def read(
        self, what: str, row: Array, count: Array, compute: Callable[..., Array], context: object
    ) -> Array:
        """`compute(context, count)`, where `row` numbers the rows of `context`."""
        if what not in self.known:
            # Zeros stand for what is not known, since they take no memory until they are written.
            self.known[what] = np.zeros(self.rows * self.counts + 1)
        known, shape = self.known[what], shape_of(row, count)
        kept = (count >= 0) & (count < self.counts)
        keys = spread_out(np.where(kept, count * self.rows + row, -1).astype(np.intp), shape)
        missing = np.flatnonzero((known[keys] == 0) & (keys >= 0))
        if (fresh := missing[np.unique(keys[missing], return_index=True)[1]]).size:
            known[keys[fresh]] = compute(*take(flatten((context, count), shape), fresh))
        return patch(known[keys].reshape(shape), ~kept, compute, context, count)
