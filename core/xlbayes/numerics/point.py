"""Places on the number line that stay distinct where a float would round to 0, 1 or infinity.

Half of Beta(100, 0.001) lies within 1e-300 of 1, so a place keeps x, 1 - x and the logs of both.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum

import numpy as np

from xlbayes.arrays import Array, Shape, choose, every, map_arrays, shape_of, some

PARTS = ("x", "complement", "log", "log_complement")
_MIRRORED = dict(zip(PARTS, ("complement", "x", "log_complement", "log"), strict=True))


class Point:
    """x with its complement and logs. A part that is not given is derived when first read."""

    x: Array
    complement: Array
    log: Array
    log_complement: Array

    def __init__(self, x: Array, **known: Array) -> None:
        self.x = x
        self.__dict__.update(known)

    def __getattr__(self, part: str) -> Array:
        if part == "complement":
            value = 1.0 - self.x
        elif part == "log":
            value = _log_of(self.x, self.__dict__.get("complement"))
        elif part == "log_complement":
            value = _log_of(self.complement, self.x)
        else:
            raise AttributeError(part)
        self.__dict__[part] = value
        return value

    @classmethod
    def from_log(cls, log: Array) -> "Point":
        return cls(np.exp(log), log=log, complement=-np.expm1(log))

    @classmethod
    def from_logit(cls, logit: Array) -> "Point":
        short, over = np.minimum(logit, 0.0), np.minimum(-logit, 0.0)
        odds_for, odds_against = np.exp(short), np.exp(over)
        total, log_total = odds_for + odds_against, np.log1p(odds_for * odds_against)
        return cls(
            odds_for / total,
            complement=odds_against / total,
            log=short - log_total,
            log_complement=over - log_total,
        )

    @classmethod
    def joined(cls, join: Callable[..., Array], points: Sequence["Point"]) -> "Point":
        """Apply `join` to the same part of each point, as to concatenate or choose between them."""
        return cls(**{part: join(*(getattr(point, part) for point in points)) for part in PARTS})

    @property
    def shape(self) -> Shape:
        return shape_of(self.x)

    def mapped(self, change: Callable[[Array], Array]) -> "Point":
        """Index or reshape every known part alike."""
        return Point(**{part: map_arrays(value, change) for part, value in self.__dict__.items()})

    def where(self, mask: Array, other: "Point") -> "Point":
        return Point.joined(lambda mine, theirs: choose(mask, mine, theirs), (self, other))

    def rounds_to(self, end: Array) -> Array:
        """Whether too few floats lie between it and an end of a range for an integral over them."""
        return abs(self.x - end) < 1e-13 * abs(end)

    def mirrored(self) -> "Point":
        """1 - x."""
        known = {"complement": self.complement, **self.__dict__}
        return Point(**{_MIRRORED[part]: value for part, value in known.items()})

    def plus(self, shift: Array) -> "Point":
        if every(shift == 0):
            return self
        moved = Point(self.x + shift, complement=self.complement - shift)
        return self.where(shift == 0, moved) if some(shift == 0) else moved

    def times(self, other: "Point") -> "Point":
        if every(other.x == 1):
            return self
        x, log = self.x * other.x, self.log + other.log
        if not every(ordinary := (x > 0) & (x < np.inf) & (log == log)):
            # A factor that left the float range may still give a product inside it.
            x = choose(ordinary | np.isnan(log), x, np.exp(log))
            log = choose(np.isnan(log), np.log(x), log)
        product = Point(x, log=log)
        return self.where(other.x == 1, product) if some(other.x == 1) else product

    def reciprocal(self) -> "Point":
        return Point(1.0 / self.x, log=-self.log)


def _log_of(value: Array, complement: Array | None) -> Array:
    if complement is None:
        return np.log(value)
    return choose(abs(complement) < 0.5, np.log1p(-complement), np.log(value))


class Axis(IntEnum):
    """A scale that stretches a range over the whole line; a later one has the narrower range."""

    LINEAR = 0
    LOG = 1
    LOGIT = 2

    def point(self, position: Array) -> Point:
        if self is Axis.LINEAR:
            return Point(position)
        return Point.from_log(position) if self is Axis.LOG else Point.from_logit(position)

    def position(self, point: Point) -> Array:
        """Where a point lies on this axis; one outside its range goes to the nearer end."""
        if self is Axis.LINEAR:
            return point.x
        position = point.log if self is Axis.LOG else point.log - point.log_complement
        if self is Axis.LOGIT:
            position = choose(point.complement < 0, np.inf, position)
        return choose(point.x < 0, -np.inf, position)

    def log_stretch(self, point: Point) -> Array | float:
        """log dx/dt, which turns a density in x into a density along this axis."""
        if self is Axis.LINEAR:
            return 0.0
        return point.log if self is Axis.LOG else point.log + point.log_complement


def power(exponent: Array, log: Array) -> Array:
    """The log of x ** exponent from the log of x, with 0 ** 0 and inf ** 0 taken as 1."""
    return choose(exponent == 0, 0.0, exponent * log)
