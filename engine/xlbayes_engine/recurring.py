"""Array arithmetic that recurs, as in SUMPRODUCT((A$1:A$9999=A5)*B$1:B$9999) filled down a table.

A long range that is read again and again is kept as one array. So is what is computed from kept arrays and
single values, and each different calculation is then done once. No array is ever changed in place.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from xlbayes_engine.book import Area
from xlbayes_engine.ranges import Cells
from xlbayes_udfs.cells import CellError, Grid

_T = TypeVar("_T")

_LONG = 100  # cells
_OFTEN = 40  # reads, more than a range gets from formulas that are each written once
_ROOM = 2_000_000  # cells


class Recurring:
    """For one pass over a workbook, during which a settled cell does not change."""

    def __init__(self) -> None:
        self._reads: Counter[Area] = Counter()
        self._results: dict[Hashable, Any] = {}
        self._kept: set[int] = set()  # the identities of the arrays among them
        self._held = 0

    def grid(self, area: Area) -> Grid:
        if area.height * area.width < _LONG:
            return area.grid()
        self._reads[area] += 1
        return self.remembered(area, area.grid) if self._reads[area] > _OFTEN else area.grid()

    def once(self, operation: Hashable, arguments: Sequence[Any], compute: Callable[[], _T]) -> _T:
        """`compute` must depend on nothing but the `operation` and its `arguments`."""
        if not self._kept or not any(id(each) in self._kept for each in arguments):
            return compute()
        key: list[Any] = [operation]
        for each in arguments:
            if id(each) in self._kept:
                key.append(id(each))
            # Equal errors may have different causes.
            elif isinstance(each, list | CellError) or (isinstance(each, Cells) and not each.is_reference):
                return compute()
            else:
                key.append((type(each), each))
        return self.remembered(tuple(key), compute)

    def remembered(self, key: Hashable, compute: Callable[[], _T]) -> _T:
        if key in self._results:
            found: _T = self._results[key]
            return found
        results = self._results
        result = compute()
        self._held += len(result) * len(result[0]) if isinstance(result, list) else 1
        # If room was made meanwhile, the identities in the key may pass to other arrays.
        if self._held > _ROOM or results is not self._results:
            self._results, self._kept, self._held = {}, set(), 0
        else:
            self._results[key] = result
            if isinstance(result, list):
                self._kept.add(id(result))
        return result
