"""Native charts. A series is a named table column, and takes its legend entry from that column's heading."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from xlbayes_workbooks.kit import style
from xlbayes_workbooks.kit.places import Place
from xlbayes_workbooks.kit.tables import Formula

# On categories, a "band" is shaded from the height of the "floor" before it, and is that much thick.
Mark = Literal[
    "unseen",
    "floor",
    "band",
    "line",
    "medium",
    "thin",
    "dashed",
    "dotted",
    "points",
    "diamonds",
    "specks",
    "ticks",
    "bars",
    "blocks",
]


@dataclass(frozen=True)
class Series:
    """`x` and `y` name columns. `whiskers` names two more: the distances below and above each point.

    With `row_by_row`, each row is a line of its own, of that many points: the cells from `x` and `y` to
    the right. `labels` then names a column of text, to stand at the left of each.
    """

    x: str
    y: str
    colour: str = style.NAVY
    mark: Mark = "line"
    whiskers: tuple[str, str] | None = None
    in_legend: bool = True
    row_by_row: int = 0
    labels: str | None = None


@dataclass(frozen=True)
class Axis:
    """A `shown` of None hides the numbers, as suits a density. A title may be a Formula."""

    title: str
    shown: str | None = style.GENERAL
    low: float | None = None
    high: float | None = None
    log: bool = False
    step: float | None = None  # between labels on a number line
    every: int | None = None  # how many categories there are to a label
    sparse: bool = False  # most categories are blank, so Calc must not thin out their labels


DENSITY = Axis("Probability density", None, low=0)
PROBABILITY = Axis("Probability", "0%", low=0)


@dataclass(frozen=True)
class Chart:
    """x is a number line, unless `categories` is set or a series is bars. NA() leaves a gap."""

    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    categories: bool = False
    rows: bool = False  # labels take the place of the y axis and the legend

    def title_cells(self, over: Place) -> list[tuple[str, Place | None]]:
        """The chart's title and its axes', each with the cell that it follows if it is a Formula.

        They lie unseen behind the chart, under its first cell, where the Calc extension looks for them.
        """
        titles = enumerate((self.title, self.x.title, self.y.title), 1)
        return [(text, over.row(at) if isinstance(text, Formula) else None) for at, text in titles]
