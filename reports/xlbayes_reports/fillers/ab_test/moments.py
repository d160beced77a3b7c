"""Sums and scatter of the variables of a metric, and how those of several rows combine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from xlbayes_reports.reducing.sums import Amounts, Codes, Floats, Mask, ratio, sums_by, sums_of

VALUE, SIZE = 0, 1
Pair = tuple[int, int]
_ROUNDING = 1e-14  # of a sum of squares


@dataclass(frozen=True)
class Moments:
    """Rows that each add up some `units`, or one where that is None.

    `sums` are of the units' value, size and covariates; a size of None is 1 for each unit. `scatter` holds,
    for pairs of those, the sums of products of deviations within a row: 0 if absent, and unknown if None.
    """

    units: Amounts | None
    sums: Sequence[Amounts | None]
    scatter: Mapping[Pair, Floats] | None
    nonzero: Amounts | None = None

    @property
    def values(self) -> Amounts:
        values = self.sums[VALUE]
        assert values is not None
        return values

    @property
    def sizes(self) -> Amounts | None:
        return self.units if self.sums[SIZE] is None else self.sums[SIZE]

    def pairs(self) -> list[Pair]:
        varying = [at for at, each in enumerate(self.sums) if each is not None]
        return list(combinations_with_replacement(varying, 2))

    def of_means(self, pair: Pair) -> Floats:
        """What a sum of products would be if every unit of the row were at the row's means."""
        first, second = (np.asarray(self.sums[at], np.float64) for at in pair)
        return first * second if self.units is None else ratio(first * second, self.units)

    def with_products(self, products: Mapping[Pair, Floats]) -> "Moments":
        """From plain sums of products, as a warehouse gives them."""
        scatter = {pair: sums - self.of_means(pair) for pair, sums in products.items()}
        for pair, each in scatter.items():
            each[np.abs(each) < _ROUNDING * np.abs(products[pair])] = 0
        return Moments(self.units, self.sums, scatter, self.nonzero)

    def take(self, rows: Codes | Mask) -> "Moments":
        units, nonzero, *sums = (
            None if each is None else each[rows] for each in (self.units, self.nonzero, *self.sums)
        )
        scatter = None if self.scatter is None else {pair: each[rows] for pair, each in self.scatter.items()}
        return Moments(units, sums, scatter, nonzero)

    def merged(self, codes: Codes, count: int) -> "Moments":
        """A row for each code, whose scatter is that within its rows and that between them."""
        weights = [] if self.units is None else [self.units]
        units = sums_by(codes, count, *weights)
        sums = [None if each is None else sums_by(codes, count, each) for each in self.sums]
        nonzero = None if self.nonzero is None else sums_by(codes, count, self.nonzero)
        total = Moments(units, sums, None, nonzero)
        if self.scatter is None:
            return total
        if not weights and self.values.dtype == np.bool_ and len(self.pairs()) == 1:
            return total.with_products({(VALUE, VALUE): total.values})  # 0 and 1 are their own squares
        means = [None if each is None else ratio(each, units) for each in sums]

        def deviations(at: int, part: slice) -> Floats:
            own, mean = self.sums[at], means[at]
            assert own is not None and mean is not None
            gaps: Floats = mean.take(codes[part])  # the sign cancels in a product
            gaps -= ratio(own[part], weights[0][part]) if weights else own[part]
            return gaps

        def products(pair: Pair, part: slice) -> Floats:
            terms = deviations(pair[0], part)
            terms *= terms if pair[0] == pair[1] else deviations(pair[1], part)
            return terms * weights[0][part] if weights else terms

        scatter = {}
        for pair in self.pairs():
            between = sums_of(codes, count, partial(products, pair))
            between[np.abs(between) < _ROUNDING**2 * np.abs(total.of_means(pair))] = 0
            scatter[pair] = between + (
                sums_by(codes, count, self.scatter[pair]) if pair in self.scatter else 0
            )
        return Moments(units, sums, scatter, nonzero)

    def as_units(self, codes: Codes, rows: Floats, *, per_unit: bool) -> "Moments":
        """A unit for each code, of so many `rows`: their value and size added, covariates averaged."""
        count = len(rows)
        rows = rows if self.units is None else sums_by(codes, count, self.units)
        value, size, *covariates = (
            None if each is None else sums_by(codes, count, each) for each in self.sums
        )
        means = [None if each is None else ratio(each, rows) for each in covariates]
        return Moments(None, [value, None if per_unit else rows if size is None else size, *means], {})
