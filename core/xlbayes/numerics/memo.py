"""Values that are costly to compute, and that sums, integrals and searches ask for again and again."""

from collections.abc import Callable

import numpy as np

from xlbayes.arrays import Array, flatten, floats, patch, shape_of, spread_out, take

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


class PlaceMemo:
    """The same for one row, at any places."""

    def __init__(self) -> None:
        self.known: dict[str, dict[float, float]] = {}

    def read(self, what: str, places: Array, compute: Callable[..., Array], context: object) -> Array:
        """`compute(context)`, where `places` tell the entries of `context` apart. NaN is no place."""
        known, keys = self.known.setdefault(what, {}), np.ravel(places).tolist()
        if fresh := {key: at for at, key in enumerate(keys) if key not in known and key == key}:
            chosen = take(flatten(context, shape_of(places)), list(fresh.values()))
            known.update(zip(fresh, np.ravel(compute(chosen)).tolist(), strict=True))
        return floats(np.reshape([known.get(key, np.nan) for key in keys], np.shape(places)))
