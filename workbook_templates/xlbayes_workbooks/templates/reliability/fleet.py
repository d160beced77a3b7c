"""The record that a reliability workbook is built on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xlbayes_workbooks.templates._groups import Tally


class Life(NamedTuple):
    """The units that failed at an age, and those last seen running at it."""

    age: float
    failed: float
    running: float
    group: int = 0  # a position among the fleet's units, where their lives are compared
    since: float | None = None  # where the failures were only found: the age when last seen running


class Trend(NamedTuple):
    """What a test over the periods of a record found."""

    p_value: float
    ratio: float  # of the rate in the later half to that in the earlier


@dataclass(frozen=True)
class Fleet:
    """Failures and exposure for each unit, or `lives` with the age at each failure, or both."""

    units: Sequence[Tally]
    events: str
    exposure: str
    unit_is: str = "unit"
    lives: Sequence[Life] = ()
    repaired: bool = False
    dispersion: float | None = None  # the variance of counts over a Poisson's, where rows could show it
    trend: Trend | None = None
    next_exposure: float | None = None  # by default about the same as the record

    @property
    def total_exposure(self) -> float:
        if self.units:
            return math.fsum(unit.size for unit in self.units)
        return math.fsum(life.age * (life.running + life.failed * (not self.repaired)) for life in self.lives)

    @property
    def rough_mtbf(self) -> float:
        """Only for the inputs to start from, in whatever unit the exposure has."""
        failures = sum(unit.value for unit in self.units) or sum(life.failed for life in self.lives)
        return self.total_exposure / (failures + 1)

    @property
    def oldest(self) -> float:
        return max((life.age for life in self.lives), default=math.inf)

    @property
    def may_be_inspected(self) -> bool:
        return bool(self.lives) and not self.repaired

    @property
    def compares_lives(self) -> bool:
        return any(life.group for life in self.lives)


def round_down(number: float, digits: int = 1) -> float:
    mantissa, exponent = f"{number:.12e}".split("e")
    return float(f"{mantissa[: digits + 1]}e{exponent}")
