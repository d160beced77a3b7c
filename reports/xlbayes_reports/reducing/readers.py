"""A column as numbers, as labels, or as whether each cell has a given text."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from xlbayes_reports.files.arrays import distinct, looked_up
from xlbayes_reports.files.blocks import Form
from xlbayes_reports.files.table import FileColumn
from xlbayes_reports.reducing.frame import Reader
from xlbayes_reports.reducing.sums import Amounts, Codes, Mask, chunks, narrowest, sums_by
from xlbayes_reports.reducing.values import Values, bare_number, once_each
from xlbayes_udfs.cells.labels import label_key, label_keys, natural_order, tidy
from xlbayes_udfs.cells.numbers import plain, readings
from xlbayes_udfs.cells.spelling import Spelling
from xlbayes_udfs.cells.words import MISSING, outcome_words
from xlbayes_workbooks.errors import InputError

_SPARE_SPELLINGS = 1000  # a margin for labels that turn out to be the same, or to have no outcomes


class Numbers(Reader):
    """Floats, with NaN for what is missing, or booleans where all are 0 or 1."""

    is_label = False

    def __init__(self, column: FileColumn, spelling: Spelling) -> None:
        self.column, self.spelling = column, spelling
        self._values = Values(spelling)

    @property
    def form(self) -> Form:
        mark = self.spelling.mark
        if not self.column.holds_only(bare_number(mark) if mark else "-?[0-9]{1,15}"):
            return super().form
        return "whole" if mark is None else "decimal point" if mark == "." else "decimal comma"

    def read(self, cells: Any) -> Amounts:
        if pa.types.is_dictionary(cells.type):
            return once_each(self.read, cells)
        return _narrowed(self._values.read(cells))


def _narrowed(values: Amounts) -> Amounts:
    return values == 1 if values.max() <= 1 and np.all((values == 0) | (values == 1)) else values


class Labels(Reader):
    """Codes into `names`, which are in natural order. Spellings of one label share a code.

    `too_many` is the message for a column with far more than `most` labels.
    """

    def __init__(self, column: FileColumn, most: int | None = None, too_many: str = "") -> None:
        self.column, self._most, self.too_many = column, most, too_many
        self.spellings: dict[str, int] = {}
        self.names: list[str] = []

    @property
    def form(self) -> Form:
        return "coded"

    def read(self, cells: Any) -> Codes:
        spellings, codes = distinct(cells)
        known = [self.spellings.setdefault(each, len(self.spellings)) for each in spellings.to_pylist()]
        if self._most and len(self.spellings) > 2 * self._most + _SPARE_SPELLINGS:
            raise InputError(self.too_many)
        return looked_up(np.array(known, narrowest(len(self.spellings))), codes)

    def finish(self, array: Codes) -> Codes:
        keys = label_keys(list(self.spellings))
        uses = sums_by(array, len(keys)) if len(set(keys)) < len(keys) else np.ones(len(keys))
        written: dict[str, Counter[str]] = {key: Counter() for key in keys}
        for key, spelling, times in zip(keys, self.spellings, uses, strict=True):
            written[key][tidy(spelling)] += int(times)
        names = {key: _commonest(each) for key, each in written.items()}
        order = {key: code for code, key in enumerate(sorted(names, key=lambda k: natural_order(names[k])))}
        self.names = [names[key] for key in order]
        return recoded(array, np.array([order[key] for key in keys], array.dtype))


def recoded(codes: Codes, new_codes: Codes) -> Codes:
    if new_codes[-1] == len(new_codes) - 1 and np.array_equal(new_codes, np.arange(len(new_codes))):
        return codes
    found = np.empty(len(codes), new_codes.dtype)
    for part in chunks(len(codes)):
        found[part] = looked_up(new_codes, codes[part])
    return found


def _commonest(names: Counter[str]) -> str:
    """The commonest spelling, and of those the plainest."""
    return min(names, key=lambda name: (-names[name], len(name), name.isupper(), name))


class Matches(Reader):
    """Whether a cell is one of the `wanted`, or if negated none, as a label, a number or a yes/no word."""

    def __init__(self, column: FileColumn, wanted: Iterable[str], *, is_negated: bool = False) -> None:
        self.column, self.is_negated = column, is_negated
        self._wanted = set(map(self._meaning, wanted))

    def read(self, cells: Any) -> Amounts:
        spellings, codes = distinct(cells)
        return looked_up(np.array([self._verdict(each) for each in spellings.to_pylist()]), codes)

    def _verdict(self, text: str) -> float:
        return (self._meaning(text) in self._wanted) != self.is_negated

    def _meaning(self, text: str) -> str | float:
        return meaning(text)


class YesIf(Matches):
    """An outcome that is yes where the cell is as wanted, and missing where that is.

    In a column of ticks, which has no other way to say no, an empty cell says it.
    """

    def finish(self, array: Amounts) -> Amounts:
        return _narrowed(array if (array == 0).any() else np.nan_to_num(array))

    def _verdict(self, text: str) -> float:
        return np.nan if plain(text) in MISSING else super()._verdict(text)


@lru_cache(1 << 16)  # each block asks again
def meaning(text: str) -> str | float:
    """1, 1.0 and TRUE are one value, as they are in an outcome. A single letter may be a label."""
    words = outcome_words(set()) if len(plain(text)) > 1 else {}
    return words.get(plain(text), readings(plain(text)).get(".", label_key(text)))


def is_missing(values: Amounts) -> Mask:
    has_none = values.dtype == np.bool_ or not np.isnan(values.min(initial=0))
    return np.zeros(len(values), np.bool_) if has_none else np.isnan(values)  # zeros take no memory
