"""What the sheets need to know of the data, whether a report wrote it or a user is to type it."""

from collections.abc import Sequence
from dataclasses import dataclass

from xlbayes_workbooks.kit import Column, Formula
from xlbayes_workbooks.templates._groups import Best, Outcome, widened
from xlbayes_workbooks.templates.ab_test.experiment import Assumption

MOST_ARMS = 10
FEWEST_SUBJECTS = 5  # in which a paired design can be seen
ARM = Column(None, "Arm", Formula('INDEX(names,[#])&""'), None)


@dataclass(frozen=True)
class Outlier:
    """A unit or day that moves a result by itself. In a report, `table_1_rest` has the totals without it."""

    description: str
    arm_row: int | str
    exists: str = "TRUE"  # in the live template, all three are formulas


@dataclass(frozen=True)
class Measure:
    """A metric, by its number from 1. Its inputs and results are named with that number: `uplifts_2`."""

    number: int
    name: str | None
    outcome: Outcome
    best: Best = "highest"
    guardrail: float | None = None
    has_parts: str = "FALSE"  # a formula, as the next is
    is_used: str = "TRUE"
    outlier: Outlier | None = None
    searched: str | None = None  # what an outlier was looked for among: "user" or "day"

    def named(self, name: str) -> str:
        """The primary metric's names have no number."""
        return name if self.number == 1 else f"{name}_{self.number}"


@dataclass(frozen=True)
class Segmenting:
    heading: str
    table: str  # the name of its totals
    rows: int


@dataclass(frozen=True)
class Plan:
    names: Sequence[str]
    control: str | None
    measures: Sequence[Measure]
    is_typed: bool = False
    unit: str = "user"
    size_name: str | None = None
    is_amount: bool = False  # the primary metric's values are known to be 0 or more
    is_large: bool = False  # and its totals to need no decimals
    period: str = "day"
    days_in_a_period: int = 1  # 0 where that is unknown, or there are no dates
    subjects: int = 0  # of a paired design
    days: int = 0  # rows on the sheet of days
    segmentings: Sequence[Segmenting] = ()
    covariates: Sequence[str] = ()
    unused: Sequence[str] = ()
    assumptions: Sequence[Assumption] = ()

    @property
    def rows(self) -> int:
        return MOST_ARMS if self.is_typed else len(self.names)

    @property
    def primary(self) -> Measure:
        return self.measures[0]

    @property
    def guardrails(self) -> list[Measure]:
        """The metrics that have one, or can be given one."""
        return [each for each in self.measures if each.guardrail or (self.is_typed and each.number > 1)]

    @property
    def units(self) -> str:
        return plural(self.unit)

    def widened(self, widths: Sequence[float]) -> list[float]:
        return widened(widths, [*self.names, *(each.name for each in self.measures)])

    def call(self, formula: str, measure: Measure | None = None) -> str:
        """`formula`, with a metric's table of totals in the place of @."""
        measure = measure or self.primary
        own = formula.replace("@", f"table_{measure.number}")
        if self.is_typed and measure.number == 1:
            return f"IF(uses_detail,{formula.replace('@', 'detail')},{own})"
        return own


def plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun if noun.endswith("s") else noun + ("es" if noun.endswith(("ch", "sh", "x")) else "s")


def only_if(condition: str, formula: str) -> str:
    """`formula`, or else empty text."""
    return formula if condition == "TRUE" else f'IF({condition},{formula},"")'
