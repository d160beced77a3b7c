"""Whether rows are totals of what all arms share, such as days and countries, rather than units."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from xlbayes_reports.files import FileColumn
from xlbayes_reports.fillers.ab_test.repeats import Repeats
from xlbayes_reports.reducing.numbering import joined
from xlbayes_reports.reducing.sums import Codes, Floats, ratio

_SPLIT_MISMATCH = 0.001  # the usual p-value for a sample ratio mismatch
_MOST_ARE_PAIRED = 0.6  # of the rows; an arm may start late, or miss a small country on some days


@dataclass(frozen=True)
class Pairing:
    """The columns that, with the arm, tell each row from every other. None are needed for a row an arm."""

    columns: Mapping[FileColumn, Codes]

    def without(self, column: FileColumn, arms: Codes) -> Codes:
        """A code for each series of rows that differ only in that column."""
        codes = arms
        for other, keys in self.columns.items():
            codes = codes if other is column else joined(codes, keys)
        return codes


def find_pairing(columns: Mapping[FileColumn, Codes], arms: Codes) -> Pairing | None:
    """Columns are tried in their order, and kept while most rows still have a match in another arm."""
    chosen: dict[FileColumn, Codes] = {}
    shared: Codes = np.zeros(len(arms), np.int32)
    cells = len(np.unique(arms))
    for column, keys in columns.items():
        if cells == len(arms):
            break
        finer = Repeats(joined(shared, keys), arms)
        if finer.rows[finer.is_crossed].sum() >= _MOST_ARE_PAIRED * len(arms):
            before, cells = cells, Repeats(joined(finer.codes, arms), arms).distinct
            if cells > before:
                chosen[column], shared = keys, finer.codes
    return Pairing(chosen) if cells == len(arms) else None


def split_varies(units: Floats) -> bool:
    """Pearson's test that the arms, which are the columns, have the same shares in every row."""
    from scipy.special import chdtrc

    expected = np.outer(units.sum(axis=1), units.sum(axis=0)) / units.sum()
    freedom = (len(units) - 1) * (units.shape[1] - 1)
    return bool(freedom and chdtrc(freedom, ratio((units - expected) ** 2, expected).sum()) < _SPLIT_MISMATCH)
