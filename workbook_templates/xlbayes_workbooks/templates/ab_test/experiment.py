"""What a report hands to the template: an experiment's totals, and what is known of its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from xlbayes_workbooks.templates._groups import Best, Outcome


@dataclass(frozen=True)
class Total:
    """The units of one arm that entered on one day and share their segments.

    `sums` adds up each unit's value, its size, and then each covariate. `scatter` holds the sums of
    products of their deviations from their means, or is None where only the totals are known.
    """

    arm: str
    day: date | str | None
    segments: tuple[str, ...]
    units: float
    sums: Sequence[float]
    scatter: Sequence[Sequence[float]] | None
    nonzero: float | None = None  # units whose value is not 0


@dataclass(frozen=True)
class Extreme:
    """A unit that may decide the result alone. It is also counted in the metric's totals."""

    where: str  # such as "row 2"
    total: Total


@dataclass(frozen=True)
class Metric:
    name: str
    outcome: Outcome
    totals: Sequence[Total]
    best: Best = "highest"
    guardrail: float | None = None  # the change that it must not pass, such as -0.03
    size_name: str | None = None  # what the value is divided by, if not the number of units
    extremes: Sequence[Extreme] = ()


@dataclass(frozen=True)
class Assumption:
    """Something that was tested on the rows. If it fails, nothing ships; if fatal, there is no verdict."""

    claim: str
    holds: bool
    remedy: str
    is_fatal: bool = False


@dataclass(frozen=True)
class Experiment:
    metrics: Sequence[Metric]  # the primary one first
    arms: Sequence[str]
    control: str
    unit: str = "user"
    by: Sequence[str] = ()  # a heading for each of a Total's segments
    covariates: Sequence[str] = ()
    unused: Sequence[str] = ()  # the file's other columns
    assumptions: Sequence[Assumption] = ()
    period: str = "day"  # what a Total's day is: a day, a week, or a label that only pairs the arms
    is_timed: bool = True
    subjects: int = 0  # how many a paired design has, each in every arm
