"""An outcome, with the size and the SD that stand beside it in each row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from xlbayes_reports.files.table import FileColumn, Table
from xlbayes_reports.reducing.frame import Frame, Place, Reader
from xlbayes_reports.reducing.readers import Numbers, YesIf, is_missing
from xlbayes_reports.reducing.sums import CHUNK, Amounts, Mask
from xlbayes_udfs.cells.spelling import Spelling

Trait = Literal["zero", "two", "negative", "fraction", "above_size", "fractional_size"]
_TRAITS: dict[Trait, Callable[[Amounts, Amounts], Mask]] = {
    "zero": lambda values, _: values == 0,
    "two": lambda values, _: values == 2,
    "negative": lambda values, _: values < 0,
    "fraction": lambda values, _: values != np.rint(values),
    "above_size": lambda values, sizes: values > sizes,
    "fractional_size": lambda _, sizes: sizes != np.rint(sizes),
}


@dataclass(frozen=True)
class Roles:
    """What the columns are. A number stands for itself in every row."""

    group: FileColumn | None
    value: FileColumn | float
    size: FileColumn | float = 1.0
    sd: FileColumn | None = None
    value_is_mean: bool = False
    decimal_mark: str | None = None
    size_is_frequency: bool = False  # how many times the row's yes or no occurred
    size_is_rest: bool = False  # the trials that were not successes, to which those are added
    yes: str | None = None  # the value that means yes, where all others mean no


def numbers(table: Table, column: FileColumn, mark: str | None) -> Numbers:
    return Numbers(column, Spelling(mark or table.decimal_mark(column)))


class Measure:
    """The readers of an outcome's columns."""

    def __init__(self, table: Table, roles: Roles) -> None:
        self.roles = roles
        self.value: Reader | None = None
        if isinstance(column := roles.value, FileColumn):
            mark = roles.decimal_mark or table.decimal_mark(column)
            spelling = Spelling.of_outcomes(column.sample, mark, column.name)
            self.value = Numbers(column, spelling) if roles.yes is None else YesIf(column, [roles.yes])
        self.size, self.sd = (
            numbers(table, each, roles.decimal_mark) if isinstance(each, FileColumn) else None
            for each in (roles.size, roles.sd)
        )
        self.readers = [each for each in (self.value, self.size, self.sd) if each]

    @property
    def has_words(self) -> bool:
        return self.value.spelling.has_words if isinstance(self.value, Numbers) else self.value is not None

    def is_missing(self, frame: Frame) -> Mask:
        return is_missing(frame[self.readers[0]])


class Observations:
    """The rows that have the outcome, checked. `values` are each row's total, and `sizes` what it is of."""

    def __init__(self, frame: Frame, measure: Measure) -> None:
        self.measure, self.roles = measure, (roles := measure.roles)
        self.is_missing = measure.is_missing(frame)  # of the frame that was given
        self.frame = frame = frame.without(self.is_missing)
        self.written = frame[measure.value] if measure.value else np.ones(len(frame), np.bool_)
        self.sizes: Amounts | None = None  # where each is 1
        if isinstance(roles.size, FileColumn):
            assert measure.size
            self.sizes = sizes = frame[measure.size].astype(np.float64, copy=False)
            frame.refuse(np.isnan(sizes), roles.size, "beside an outcome: fill it in, or empty the outcome")
            frame.refuse(sizes < 0, roles.size, "which cannot be negative")
            if roles.size_is_rest:
                self.sizes = sizes = sizes + self.written
            if roles.size_is_frequency:
                frame.refuse(~np.isin(self.written, (0, 1)), roles.value, "where a yes or a no belongs")
                self.written = self.written * sizes
            frame.refuse(
                (sizes == 0) & (self.written != 0), roles.size, "so its outcome cannot have happened"
            )
        elif roles.size != 1:
            self.sizes = np.full(len(frame), roles.size)
        self.values: Amounts = self.written
        if roles.value_is_mean and self.sizes is not None:
            self.values = self.written * self.sizes
        self.inner_scatter: Amounts | None = None  # the sum of squared deviations within each row
        if measure.sd and self.sizes is not None:
            sds = np.where(self.sizes > 1, frame[measure.sd], 0.0)
            frame.refuse(~(sds >= 0), measure.sd.column, "where a standard deviation of 0 or more belongs")
            self.inner_scatter = (self.sizes - 1) * sds**2

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def first(self) -> dict[Trait, Place]:
        """Where each trait that tells one kind of outcome from another first occurs."""
        first: dict[Trait, Place] = {}
        is_two_way = self.written.dtype == np.bool_
        for start in range(0, len(self), CHUNK):
            values = self.written[start : start + CHUNK]
            sizes = np.ones(1) if self.sizes is None else self.sizes[start : start + CHUNK]
            for trait, has_it in _TRAITS.items():
                if trait not in first and (mask := has_it(values, sizes)).any():
                    column = self.roles.size if trait == "fractional_size" else self.roles.value
                    first[trait] = Place(self.frame, start + int(mask.argmax()), column)
            if is_two_way and self.sizes is None and first:
                break  # a 0 is all that it can show
        return first
