"""Studies, as papers report them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Measure: TypeAlias = Literal[
    "difference",
    "standardised difference",
    "risk difference",
    "risk ratio",
    "odds ratio",
    "hazard ratio",
    "ratio",
    "correlation",
]


@dataclass(frozen=True)
class Arm:
    """Events out of a size, or a mean with its SD."""

    value: float | None = None
    size: float | None = None
    sd: float | None = None


@dataclass(frozen=True)
class Study:
    """An estimate with its standard error (on the scale of pooling) or its interval, or else two arms."""

    name: str
    estimate: float | None = None
    error: float | None = None
    low: float | None = None
    high: float | None = None
    treated: Arm = field(default_factory=Arm)
    control: Arm = field(default_factory=Arm)


@dataclass(frozen=True)
class Review:
    studies: Sequence[Study]
    measure: Measure
    outcome: str
    level: float = 0.95  # of the studies' own intervals
    is_guessed: bool = False  # whether the measure is
