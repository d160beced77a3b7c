"""Experiments in which independent arms compete to be highest, or lowest."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xlbayes.arrays import Array, some, take
from xlbayes.distribution import Distribution
from xlbayes.families import Beta
from xlbayes.numerics.point import Point

# With more arms than this, it pays to share landmarks and panels.
FEW_ARMS = 6


class Arms(NamedTuple):
    """A row for each experiment. Each group holds its arms of one kind, a column each."""

    groups: tuple[Distribution, ...]
    widths: tuple[int, ...]
    rows: int
    lowest: bool

    def pick(self, rows: Array) -> "Arms":
        if rows.size == self.rows == 1:
            return self
        return self._replace(groups=take(self.groups, rows), rows=rows.size)

    def each(self, read: Callable[[Distribution], Sequence[Array]]) -> Array:
        """Several figures, each for every experiment and arm."""
        parts = []
        for group, width in zip(self.groups, self.widths, strict=True):
            figures = read(group)
            parts.append(part := np.empty((len(figures), self.rows, width)))
            for number, figure in enumerate(figures):
                part[number] = figure
        return joined(parts, axis=2)

    def at(self, point: Point, read: Callable[[Distribution, Point], Array]) -> Array:
        """A figure for each experiment, arm and place, given a row of places for each experiment."""
        places = take(point, (slice(None), None))
        return joined([read(take(group, (..., None)), places) for group in self.groups], axis=1)

    def worse_than(self, point: Point) -> Array:
        """The chance that each arm is beaten by each place."""
        return self.at(point, lambda group, places: group.tail(places, self.lowest, tie_up=not self.lowest))

    def better_than(self, point: Point) -> Array:
        return self.at(
            point, lambda group, places: group.tail(places, not self.lowest, tie_up=not self.lowest)
        )

    def gaps_to_best_mean(self) -> Array:
        """How far each arm's mean is from the best mean."""
        (means,) = self.each(lambda group: [group.mean()])
        near_one = means.min(axis=1, keepdims=True) > 0.5
        if some(near_one) and all(isinstance(group, Beta) for group in self.groups):
            # Means near 1 differ only in digits that their complements keep.
            (complements,) = self.each(lambda group: [Beta(*reversed(group.terms().values())).mean()])
            means = np.where(near_one, -complements, means)
        return abs(means - (means.min if self.lowest else means.max)(axis=1, keepdims=True))

    def log_regret(self, point: Point, chosen: Array) -> tuple[Array, Array]:
        """The log chances that a place beats the chosen arm, and that some other arm beats that place.

        Their product, integrated over all places, is the chosen arm's expected loss.
        """
        unbeaten = np.log1p(-np.minimum(self.better_than(point), 1.0))
        unbeaten[np.arange(self.rows), chosen] = 0.0
        return np.log(self.beaten(point, chosen)), np.log(-np.expm1(unbeaten.sum(axis=1)))

    def beaten(self, point: Point, chosen: Array) -> Array:
        """`worse_than`, for the chosen arm alone."""
        chances = np.empty(point.shape)
        for rows, arms in self.members(np.arange(self.rows), chosen):
            chances[rows] = take(arms, (..., None)).tail(take(point, rows), self.lowest)
        return chances

    def members(self, rows: Array, columns: Array) -> Iterator[tuple[Array, Distribution]]:
        """Some arms, kind by kind: a mask of those of that kind, and them as one flat distribution."""
        start = 0
        for group, width in zip(self.groups, self.widths, strict=True):
            if some(mine := (columns >= start) & (columns < start + width)):
                yield mine, take(group, (rows[mine], columns[mine] - start))
            start += width


def joined(parts: list[Array], axis: int) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=axis)
