"""The numbers behind the usual Bayesian charts, laid side by side on one sheet of workings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from xlbayes_workbooks.kit import style
from xlbayes_workbooks.kit.charts import PROBABILITY, Axis, Chart, Mark, Series
from xlbayes_workbooks.kit.intervals import Intervals, interval_chart
from xlbayes_workbooks.kit.tables import Array, Column, Formula
from xlbayes_workbooks.kit.words import sentence

Curve: TypeAlias = tuple[str, str, Mark]  # its heading, colour and mark
FOUR_LOOKS: tuple[tuple[str, Mark], ...] = (
    (style.NAVY, "line"),
    (style.TEAL, "dashed"),
    (style.PLUM, "dotted"),
    (style.ORANGE, "medium"),
)
_POINTS = 200
_BINS = 25
_TAIL = 0.0005  # of a distribution, left off each end of a chart


def lower_end(distributions: str) -> str:
    return f"MIN(POSTERIOR_QUANTILE({distributions},{_TAIL}))"


def upper_end(distributions: str) -> str:
    return f"MAX(POSTERIOR_QUANTILE({distributions},{1 - _TAIL}))"


class ChartData:
    """Collects tables while the sheets that chart them are written. The book puts them on a last sheet."""

    def __init__(self) -> None:
        self.tables: list[tuple[int, Sequence[Column | Array]]] = []
        self.joins: list[tuple[str, str, str]] = []

    def table(self, rows: int, *parts: Column | Array) -> None:
        self.tables.append((rows, parts))

    def join(self, name: str, first: str, last: str) -> None:
        self.joins.append((name, first, last))

    def curves(
        self,
        name: str,
        distributions: str,
        looks: Sequence[Curve],
        ends: Sequence[str] = (),
        *,
        points: int = _POINTS,
        scale: str | None = None,
    ) -> list[Series]:
        """The density of each of a range of distributions, over <name>_x times any formula `scale`."""
        x = f"{name}_x"
        columns = [Column(f"{name}_{at}", heading) for at, (heading, _, _) in enumerate(looks, 1)]
        formula = f"POSTERIOR_CURVE({','.join([distributions, str(points), *ends])})"
        self.table(points, Array(formula, [Column(x, "Value"), *columns]))
        if scale:
            self.table(points, Array.of(x := f"{name}_shown", "As charted", f"{name}_x*{scale}"))
        return [Series(x, f"{name}_{at}", *look[1:]) for at, look in enumerate(looks, 1)]

    def prior_curve(self, name: str, prior: str, curves: Sequence[Series]) -> Series:
        """A prior beside the `curves` of that name. An improper one is drawn low and level."""
        x = f"{name}_x"
        is_proper = f"ISNUMBER(POSTERIOR_PDF({prior},MAX({x})))"
        heading = Formula(f'"Prior: "&{prior}&IF({is_proper},""," (vague, not to scale)")')
        density = f"IF({is_proper},IFERROR(POSTERIOR_PDF({prior},{x}),0),0*{x}+MAX({curves[0].y})/40)"
        self.table(_POINTS, Array.of(f"{name}_prior", heading, density))
        return Series(curves[0].x, f"{name}_prior", style.GREY, "dashed")

    def histogram(self, draws: str, heading: str, colour: str) -> Series:
        """A sampled column's histogram, as an outline on a number line so that a curve can lie over it."""
        middles, heights = f"{draws}_middles", f"{draws}_heights"
        bins = [Column(middles, "Middle of bin"), Column(heights, heading)]
        self.table(_BINS, Array(f"DRAWS_HISTOGRAM({draws},{_BINS})", bins))
        first, second = f"INDEX({middles},1)", f"INDEX({middles},2)"
        edges = [
            Formula(f"{first}+({corner // 2}-0.5)*({second}-{first})") for corner in range(2 * _BINS + 2)
        ]
        tops = [Formula(f"INDEX({heights},{corner // 2 + 1})") for corner in range(2 * _BINS)]
        self.table(
            len(edges),
            Column(f"{draws}_edges", "Edge of bin", edges),
            Column(f"{draws}_outline", heading, [0, *tops, 0]),
        )
        return Series(f"{draws}_edges", f"{draws}_outline", colour, "thin")

    def count_bins(self, name: str, distributions: str, bars: int = 12) -> "CountBins":
        """Bars that span some distributions of counts. Large counts share bars."""
        least, most, start, step, low, high, label = (
            f"{name}_{part}" for part in ("least", "most", "start", "step", "from", "to", "label")
        )
        self.table(
            1,
            Column(least, "Low end", Formula(lower_end(distributions)), style.WHOLE),
            Column(most, "High end", Formula(upper_end(distributions)), style.WHOLE),
            Column(step, "Counts to a bar", Formula(f"INT(({most}-{least})/{bars})+1"), style.WHOLE),
            Column(start, "First count", Formula(f"IF({most}<{bars}*{step},0,{least})"), style.WHOLE),
        )
        between = sentence("{low} to {high}", low=f"[@{low}]", high=f"[@{high}]")
        self.table(
            bars,
            Column(low, "From", Formula(f"{start}+([#]-1)*{step}"), style.WHOLE),
            Column(high, "To", Formula(f"[@{low}]+{step}-1"), style.WHOLE),
            Column(label, "Label", Formula(f'IF({step}=1,[@{low}]&"",{between})'), style.GENERAL),
        )
        return CountBins(self, name, bars)

    def counts(
        self, draws: str | None, distribution: str, title: str, x_title: str, colour: str, bars: int = 12
    ) -> Chart:
        """Sampled counts as bars under their exact probabilities, or those alone."""
        bins = self.count_bins(draws or distribution, distribution, bars)
        exact = bins.exact(f"{bins.name}_exact", distribution, "Exact", colour)
        series = [exact]
        if draws:
            series = [
                bins.sampled(draws, "Sampled", colour),
                replace(exact, colour=style.ORANGE, mark="diamonds"),
            ]
        return Chart(title, Axis(x_title), PROBABILITY, series)

    def intervals(
        self, name: str, title: str, x: Axis, *groups: Intervals, reference: str | None = None
    ) -> Chart:
        """Named rows from the top down, with an upright line at the formula `reference`.

        Give it about five sheet rows, and one more for each row of its own.
        """
        chart, tables = interval_chart(name, title, x, groups, reference)
        for rows, columns in tables:
            self.table(rows, *columns)
        return chart


class CountBins(NamedTuple):
    """Bars over ranges of counts, which several series can share."""

    charts: ChartData
    name: str
    bars: int

    def exact(self, name: str, distribution: str, heading: str, colour: str) -> Series:
        chances = f"POSTERIOR_PROB({distribution},{self.name}_from,{self.name}_to)"
        self.charts.table(self.bars, Array.of(name, heading, chances, style.PERCENT))
        return Series(f"{self.name}_label", name, colour, "bars")

    def sampled(self, draws: str, heading: str, colour: str) -> Series:
        low, high = (f"INDEX({self.name}_{end},[#])" for end in ("from", "to"))
        share = Formula(f'COUNTIFS({draws},">="&{low},{draws},"<="&{high})/ROWS({draws})')
        self.charts.table(self.bars, Column(f"{draws}_share", heading, share, style.PERCENT))
        return Series(f"{self.name}_label", f"{draws}_share", colour, "bars")
