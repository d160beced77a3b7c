"""What mixtures share with the differences and ratios of mixtures."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeAlias, cast

import numpy as np

from xlbayes.arrays import Array, Shape, choose, every, floats, shape_of, some
from xlbayes.distribution import ONE, ZERO, Distribution, Pair
from xlbayes.distribution.measure import Hump, no_landmarks, spread_on
from xlbayes.errors import OutOfRange, refuse
from xlbayes.families import PointMass
from xlbayes.numerics.point import Axis, Point

Parts: TypeAlias = list[tuple[Array, Distribution]]
# A share of a sum that leaves no trace in a float.
_UNSEEN = 1e-17


class Blend(Distribution, abstract=True):
    """Whatever is a weighted sum of its `parts`. A part whose weight is 0 plays no role in that row."""

    is_family = False

    def __init__(self, parts: Sequence[tuple[Array, Distribution]]) -> None:
        self._parts = tuple(parts)
        numbers = [part.value for _, part in self.parts() if isinstance(part, PointMass)]
        others = [part for _, part in self.parts() if not isinstance(part, PointMass)]
        self.counts = any(part.counts for part in others)
        if self.counts and not all(part.counts for part in others):
            raise OutOfRange("Counts cannot be mixed with continuous distributions; use one kind only.")
        axes = [part.axis for part in others] or [Axis.LINEAR]
        for x in numbers:
            refuse(self.counts & (x % 1 != 0), "{x} is not a whole number, so it cannot join counts.", x=x)
            axes.append(Axis.LINEAR if some(x < 0) else Axis.LOG if some(x > 1) else Axis.LOGIT)
        self.axis = min(axes)
        self.nesting = max((part.nesting for part in others), default=0)

    def parts(self) -> list[tuple[Array, Distribution]]:
        return list(self._parts)

    def _sum(self, term: Callable[[Distribution], Array]) -> Array:
        return floats(sum(choose(weight > 0, weight * term(part), 0.0) for weight, part in self.parts()))

    def _least(self, term: Callable[[Distribution], Array]) -> Array:
        terms = (choose(weight > 0, term(part), np.inf) for weight, part in self.parts())
        return reduce(np.minimum, terms)

    def support(self) -> Pair:
        return self._least(lambda part: part.support()[0]), -self._least(lambda part: -part.support()[1])

    def spread(self) -> Pair:
        centre = width = heaviest = ZERO
        for weight, part in self.parts():
            own_centre, own_width = spread_on(self.axis, part)
            heavier = (weight > heaviest) & (own_width > 0) & (own_width < np.inf)
            centre, width = choose(heavier, own_centre, centre), choose(heavier, own_width, width)
            heaviest = choose(heavier, weight, heaviest)
        return centre, choose(width > 0, width, 1.0)

    def landmarks(self) -> list[Point]:
        return [point for _, part in self.parts() for point in part.landmarks()]

    def humps(self, axis: Axis) -> list[Hump]:
        return [
            Hump(weight * share, *spread)
            for weight, part in self.parts()
            for share, *spread in part.humps(axis)
        ]

    def single_peak(self) -> Array | bool:
        return only.single_peak() if (only := self._only_part()) else False

    def locate(self, p: Array, upper: bool) -> Point:
        return only.locate(p, upper) if (only := self._only_part()) else super().locate(p, upper)

    def _mode(self) -> Array:
        return only._mode() if (only := self._only_part()) else super()._mode()

    def _hdi(self, outside: Array) -> Pair:
        return only._hdi(outside) if (only := self._only_part()) else super()._hdi(outside)

    def _only_part(self) -> Distribution | None:
        (_, first), *others = self.parts()
        return None if others else first

    def atoms(self) -> list[Pair]:
        if self.counts:
            return []
        return [(weight, part.value) for weight, part in self.parts() if isinstance(part, PointMass)]

    def without_atoms(self) -> Distribution:
        weights, parts = zip(
            *(pair for pair in self.parts() if not isinstance(pair[1], PointMass)), strict=True
        )
        if len(parts) == 1:
            return cast(Distribution, parts[0])
        return Blend([(weight / sum(weights), part) for weight, part in zip(weights, parts, strict=True)])

    def tail_orders(self) -> Pair:
        return self._least(lambda part: part.tail_orders()[0]), self._least(
            lambda part: part.tail_orders()[1]
        )

    def zero_order(self) -> Array:
        return self._least(lambda part: part.zero_order())

    def log_density(self, point: Point) -> Array:
        """Beside a continuous part, a point mass has infinite density; among counts, its probability."""
        spikes = 0 < len(self.atoms()) < len(self.parts())
        terms = []
        for weight, part in self.parts():
            term = np.log(weight) + part.log_density(point)
            if spikes and isinstance(part, PointMass):
                term = choose(term > -np.inf, np.inf, term)
            terms.append(choose(weight > 0, term, -np.inf))
        return _log_sum(terms)

    def tail(self, point: Point, upper: bool, tie_up: bool = False) -> Array:
        return self.tail_beside(ZERO, point, upper, tie_up)

    def tail_beside(self, floor: Array, point: Point, upper: bool, tie_up: bool = False) -> Array:
        """The heaviest parts go first, so that the far tails of the others need less care, or none."""
        total = ZERO
        for weight, part in sorted(self.parts(), key=lambda pair: -pair[0].sum()):
            if not every(weight <= _UNSEEN * (floor + total)):
                beside = (floor + total) / weight / len(self._parts)
                total = total + choose(
                    weight > 0, weight * part.tail_beside(beside, point, upper, tie_up), 0.0
                )
        return np.minimum(total + np.zeros(shape_of(point))[()], 1)

    def between(self, low: Point, high: Point) -> Array:
        return np.minimum(self._sum(lambda part: part.between(low, high)), 1)

    def log_expectation(
        self,
        log_f: Callable[..., Array] | None,
        *context: object,
        landmarks: Callable[..., Sequence[Point]] = no_landmarks,
        axis: Axis = Axis.LINEAR,
        within: Sequence[Point] | None = None,
    ) -> Array:
        terms = []
        for weight, part in self.parts():
            term = part.log_expectation(log_f, *context, landmarks=landmarks, axis=axis, within=within)
            terms.append(choose(weight > 0, np.log(weight) + term, -np.inf))
        return _log_sum(terms)

    def _mean(self) -> Array:
        # The weights sum to 1 only in the text's digits, which would show far from zero.
        return self._sum(lambda part: part._mean()) / self._sum(lambda _: ONE)

    def _variance(self) -> Array:
        mean = self._mean()
        return self._sum(lambda part: part._variance() + (part._mean() - mean) ** 2)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Array:
        left = rng.random(shape)
        draws = np.empty(shape)
        for number, (weight, part) in enumerate(self.parts()):
            chosen = (left >= 0) & (weight > 0) if number else np.ones(shape, dtype=bool)
            draws[chosen] = part._draw(rng, shape)[chosen]
            left -= weight
        return draws


def _log_sum(terms: list[Array]) -> Array:
    """Several times quicker than `np.logaddexp`, term by term."""
    if len(terms) == 1:
        return terms[0]
    top = np.minimum(np.maximum(reduce(np.maximum, terms), -1e308), 1e308)
    return top + np.log(sum(np.exp(term - top) for term in terms))
