"""An experiment's sufficient statistics."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any, Self

import numpy as np

from xlbayes.arrays import Array, quiet

VALUE, SIZE, COVARIATES = 0, 1, slice(2, None)


@dataclass(frozen=True)
class Totals:
    """Sets of units (users, stores), each reduced to a count, sums, and sums of products of deviations.

    A unit has a value, a size and perhaps covariates. The figure of interest is sum(value) / sum(size):
    a mean where each size is 1, and otherwise a ratio such as clicks over sessions. The leading axes are
    rows as they were given, or arms by days.
    """

    units: Array
    sums: Array  # one more axis, for the variables
    scatter: Array  # two more
    has_spread: bool  # or else the scatter is unknown, as for a day's orders and visitors

    @property
    def values(self) -> Array:
        return self.sums[..., VALUE]

    @property
    def sizes(self) -> Array:
        return self.sums[..., SIZE]

    @property
    def means(self) -> Array:
        return self.sums / np.where(self.units != 0, self.units, 1)[..., None]

    @property
    def has_sizes(self) -> bool:
        return bool((self.sizes != self.units).any() or self.scatter[..., SIZE, SIZE].any())

    def __getitem__(self, index: Any) -> Self:
        return replace(self, units=self.units[index], sums=self.sums[index], scatter=self.scatter[index])

    def on_days(self, chosen: Array) -> Self:
        """Of arms by days. Indexing would store them day by day, which makes every sum slower."""
        if chosen.all():
            return self
        units, sums, scatter = (part.compress(chosen, 1) for part in (self.units, self.sums, self.scatter))
        return replace(self, units=units, sums=sums, scatter=scatter)

    @cached_property
    def day_weights(self) -> Array:
        """Those of Mantel and Haenszel, which make the arms' summed variance least."""
        weights = 1 / (1 / self.sizes).sum(axis=0)
        return weights / weights.sum()

    def merged(self, places: Array, shape: tuple[int, ...]) -> Self:
        """The sets added up, each into its flat place in `shape` (Chan, Golub and LeVeque, 1983)."""
        count, width = math.prod(shape), self.sums.shape[-1]
        places = np.broadcast_to(places, self.units.shape).ravel()

        def added(parts: Array) -> Array:
            return np.bincount(places, parts.ravel(), count).reshape(shape)

        sums = np.stack([added(self.sums[..., at]) for at in range(width)], axis=-1)
        whole = replace(self, units=added(self.units), sums=sums, scatter=np.empty((*shape, width, width)))
        gaps = self.means - whole.means.reshape(count, width)[places].reshape(self.sums.shape)
        gaps = np.moveaxis(gaps, -1, 0).copy()
        for a, b in combinations_with_replacement(range(width), 2):
            products = added(self.scatter[..., a, b] + self.units * gaps[a] * gaps[b])
            whole.scatter[..., a, b] = whole.scatter[..., b, a] = products
        return whole

    def over_all_days(self) -> Self:
        """Arms by days, as if there had been one day."""
        every_day = np.ones((1, self.units.shape[1]))
        units, sums = self.units.sum(axis=1, keepdims=True), every_day @ self.sums
        gaps = self.means - sums / np.where(units != 0, units, 1)[..., None]
        within = every_day @ self.scatter.reshape(*self.units.shape, -1)
        between = ((self.units[..., None] * gaps).mT @ gaps)[:, None]
        return replace(self, units=units, sums=sums, scatter=within.reshape(between.shape) + between)

    def as_trials(self) -> Self:
        """With nothing known but the totals, so that each unit of size stands alone."""
        return replace(self, units=self.sizes, scatter=0 * self.scatter, has_spread=False)

    def as_units(self) -> Self:
        """With each set taken as one unit."""
        return replace(self, units=1.0 * (self.sizes > 0), scatter=0 * self.scatter, has_spread=True)

    @quiet
    def parts(self, nonzero: Array) -> tuple["Totals", "Totals"]:
        """A mean, such as revenue per visitor, as the share of units above 0 times the mean among those."""
        units, values, none = self.units, self.values, 0 * self.units
        others = np.nan_to_num(1 - nonzero / units)
        flags, both = nonzero * others, values * others

        def of(sums: list[Array], scatter: list[list[Array]]) -> Totals:
            matrices: Array = np.moveaxis(np.array(scatter), (0, 1), (-2, -1))
            return replace(self, sums=np.stack(sums, axis=-1), scatter=matrices)

        return (
            of([nonzero, units], [[flags, none], [none, none]]),
            of([values, nonzero], [[self.scatter[..., VALUE, VALUE], both], [both, flags]]),
        )


def by_arm_and_day(rows: Totals, arms: Array, days: Array, shape: tuple[int, int]) -> Totals:
    """Rows gathered into arms by days, given each one's arm and day as a position."""
    cells = rows.merged(arms * shape[1] + days, shape)
    is_open = cells.sizes[cells.sizes.any(axis=1)] > 0
    is_shared = is_open.all(axis=0)
    if cells.units.max() <= 1 and 2 * is_shared.sum() >= is_open.any(axis=0).sum():
        return cells.as_trials()  # a row for each arm and day is that day's total
    if not cells.has_spread and not is_shared.any() and overlap(cells):
        return cells.as_units()  # the arms took turns, so the days were what was assigned
    return cells


def overlap(cells: Totals) -> bool:
    """Whether every arm had started before any had ended."""
    is_open = cells.sizes[cells.sizes.any(axis=1)] > 0
    return bool(is_open.argmax(axis=1).max() + is_open[:, ::-1].argmax(axis=1).max() < is_open.shape[1])
