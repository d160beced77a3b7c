"""Charts of estimates with their intervals, one to a named row: a forest plot, a scorecard, a tornado."""

from collections.abc import Sequence
from dataclasses import dataclass

from xlbayes_workbooks.kit import style
from xlbayes_workbooks.kit.charts import Axis, Chart, Mark, Series
from xlbayes_workbooks.kit.tables import Column, Formula

_GAP = "\N{NO-BREAK SPACE}" * 2  # after a label, where plain spaces would be dropped


@dataclass(frozen=True)
class Intervals:
    """Rows that look alike. The first four name columns of `rows` rows, or single cells.

    A row is drawn where its three figures are numbers, and the others leave no gap.
    """

    labels: str
    estimates: str
    lows: str
    highs: str
    rows: int = 1
    colour: str = style.NAVY
    mark: Mark = "points"  # or "diamonds" for a pooled row, or "blocks" for a tornado's bars
    scale: str = "1"  # a formula that every figure is multiplied by, such as 100 for percentages
    beside: str | None = None  # a column with another figure to mark on some rows, such as a guardrail


def interval_chart(
    name: str, title: str, x: Axis, groups: Sequence[Intervals], reference: str | None
) -> tuple[Chart, list[tuple[int, list[Column]]]]:
    """The chart, and the tables that it is drawn from."""
    tables = [(group.rows, _columns(name, at, group, groups[:at])) for at, group in enumerate(groups)]
    names = [f"{name}_{at}" for at in range(len(groups))]
    lows = [f"{each}_low" for each in names] + ([reference] if reference else [])
    others = [f"MIN({group.beside})*{group.scale}" for group in groups if group.beside]
    totals = [
        Column(
            f"{name}_drawn", "Rows drawn", Formula(f"COUNT({','.join(lows[: len(groups)])})"), style.WHOLE
        ),
        Column(f"{name}_least", "Left end", Formula(f"MIN({','.join(lows + others)})")),
    ]
    tables.append((1, totals))
    series = []
    if reference:
        line = [
            Column(f"{name}_reference", "Reference", Formula(reference)),
            Column(f"{name}_upright", "Height", [0, 1]),
        ]
        tables.append((2, line))
        series.append(Series(f"{name}_reference", f"{name}_upright", style.GREY, "thin"))
    for each, group in zip(names, groups, strict=True):
        is_block = group.mark == "blocks"
        stroke: Mark = "blocks" if is_block else "medium"
        series += [
            Series(f"{each}_from", f"{each}_y", group.colour, stroke, row_by_row=2),
            Series(f"{each}_edge", f"{each}_y", mark="unseen", row_by_row=1, labels=f"{each}_label"),
        ]
        if not is_block:
            series.append(Series(f"{each}_x", f"{each}_y", group.colour, group.mark))
        if group.beside:
            series.append(Series(f"{each}_beside", f"{each}_beside_y", style.ORANGE, "diamonds"))
    return Chart(title, x, Axis("", None, 0, 1), series, rows=True), tables


def _columns(chart: str, position: int, group: Intervals, earlier: Sequence[Intervals]) -> list[Column]:
    name = f"{chart}_{position}"
    label, estimate, low, high = (
        f"INDEX({each},[#])" for each in (group.labels, group.estimates, group.lows, group.highs)
    )
    so_far = [f"{chart}_{at}_low" for at in range(len(earlier))] + [f"INDEX({name}_low,1):[@{name}_low]"]

    times, other = f"*{group.scale}" * (group.scale != "1"), f"INDEX({group.beside},[#])"

    def drawn(formula: str, otherwise: str = "NA()") -> Formula:
        return Formula(f"IF(ISNUMBER([@{name}_low]),{formula},{otherwise})")

    def across(formula: str) -> Formula:
        """Only a row's height hides it: given no x at all, Calc would put its points at 1 and 2."""
        return drawn(formula, f"{chart}_least")

    columns = [
        Column(f"{name}_low", "Low end", Formula(f'IF(COUNT({estimate},{low},{high})=3,{low}{times},"")')),
        Column(f"{name}_label", "Row", drawn(f'LEFT({label},40)&"{_GAP}"', '""'), None),
        Column(f"{name}_x", "Estimate", across(estimate + times)),
        Column(f"{name}_y", "Height", drawn(f"1-(COUNT({','.join(so_far)})-0.5)/{chart}_drawn")),
        Column(None, "Height again", Formula(f"[@{name}_y]")),
        Column(f"{name}_from", "From", across(low + times)),
        Column(None, "To", across(high + times)),
        Column(f"{name}_edge", "Label's place", Formula(f"{chart}_least")),
    ]
    if group.beside:
        is_marked = f"IF(ISNUMBER({other}),{{}},{{}})".format
        columns += [
            Column(f"{name}_beside", "Beside", Formula(is_marked(other + times, f"{chart}_least"))),
            Column(f"{name}_beside_y", "Its height", Formula(is_marked(f"[@{name}_y]", "NA()"))),
        ]
    return columns
