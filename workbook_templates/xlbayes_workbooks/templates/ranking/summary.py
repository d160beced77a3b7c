"""The first sheet: who leads, how sure that is, and what shrinking changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from xlbayes_workbooks.kit import Column, Formula, Sheet, copied, rules, style, words
from xlbayes_workbooks.kit.charts import Chart, Series
from xlbayes_workbooks.kit.figures import ChartData
from xlbayes_workbooks.templates import _groups
from xlbayes_workbooks.templates._groups import RATE_SCALE, Best, Outcome, Tally, in_words, rate_axis
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS, level_input

WIDTHS = (33, 14, *[11.5] * 11)
_PLOTTED = 100


@dataclass(frozen=True)
class Items:
    tallies: Sequence[Tally]
    outcome: Outcome
    measure: str
    best: Best = "highest"
    item_is: str = "item"
    scale: tuple[float, float] | None = None  # the ends that no average can pass, as 1 and 5 for stars
    dispersion: float | None = None  # the variance of counts over that of chance, where rows could show it
    has_negatives: bool = False  # among the observations
    nonzero: Sequence[float] = ()  # how many of each item's observations are above 0


def write(sheet: Sheet, items: Items, rows: int) -> None:
    sheet.findings(*_findings())
    _league(sheet, _groups.league_rows(items.tallies, rows))
    sheet.below_charts()
    sheet.chart(_shrinkage(sheet.book.charts, min(rows, _PLOTTED)), "G:M", 15, top=sheet.row + 1)
    sheet.heading("Inputs", 6)
    for label, field in _groups.outcome_inputs(items.measure, items.outcome, items.best):
        sheet.fields(label, field)
    sheet.input("item_is", "An item is called", items.item_is, rules.TEXT)
    any_number = rules.optional(rules.NUMBER)
    low, high = items.scale or (None, None)
    sheet.input(
        "scale_low", "Lowest possible rating", low, any_number, note="For averages on a scale, such as stars."
    )
    sheet.input("scale_high", "Highest possible rating", high, any_number)
    note = "For averages, in place of each item's own on Items."
    sheet.input("sd", "One SD for all items", None, rules.optional(rules.POSITIVE), style.NUMBER, note)
    level_input(sheet)
    sheet.heading("All items", 6)
    sheet.output("items", "Items with data", 'COUNTIF(sizes,">0")', style.WHOLE)
    sheet.output("average_item", "The average item", "AVERAGE(means)")
    for name, label, higher in (
        ("items_better", "Clearly better than that", 1),
        ("items_worse", "Clearly worse", 0),
    ):
        ends = ['COUNTIF(highs,"<"&average_item)', 'COUNTIF(lows,">"&average_item)']
        sheet.output(name, label, f'IF(best="highest",{ends[higher]},{ends[1 - higher]})', style.WHOLE)
    _groups.show_as_percent(sheet, ["average_item"])


def _league(sheet: Sheet, rows: int) -> None:
    axis = rate_axis(words.capitalised("measure"))
    _groups.league_chart(sheet, "G:M", rows, axis, "average_item", RATE_SCALE)
    sheet.heading("The leaders", 6)
    low, high = INTERVAL_HEADINGS
    name = 'IF(LEN(INDEX(ranks,[#]))=0,"",INDEX(ranks,[#])&". "&INDEX(ranked_names,[#]))'
    sheet.table(
        rows,
        Column("league_names", words.capitalised("item_is"), Formula(name), None),
        copied(None, _groups.SIZE_HEADING, "ranked_sizes", style.TYPED),
        copied("league_observed", "Observed", "ranked_observed"),
        copied("league_means", "Estimate", "ranked_means"),
        copied("league_lows", low, "ranked_lows"),
        copied("league_highs", high, "ranked_highs"),
        heading_lines=2,
    )
    _groups.show_as_percent(sheet, ["league_observed", "league_means", "league_lows", "league_highs"])


def _shrinkage(charts: ChartData, rows: int) -> Chart:
    """Items at even steps down the ranking, since thousands of points would be a blot."""

    def sampled(name: str, heading: str, column: str) -> Column:
        return Column(name, heading, Formula(f"INDEX({column},[@sample_rows])*{RATE_SCALE}"))

    charts.table(
        rows,
        Column("sample_rows", "Place", Formula(f"ROUND(1+([#]-1)*(items-1)/{rows - 1},0)"), style.WHOLE),
        sampled("sample_observed", "Observed", "ranked_observed"),
        sampled("sample_means", words.sentence("Each {item_is}"), "ranked_means"),
    )
    ends = [Formula(f"{end}(observed)*{RATE_SCALE}") for end in ("MIN", "MAX")]
    charts.table(
        2,
        Column("ends", "If nothing were shrunk", ends),
        Column("flat", "If all were alike", Formula(f"average_item*{RATE_SCALE}")),
    )
    series = [
        Series("ends", "ends", style.ORANGE, "dotted"),
        Series("ends", "flat", style.GREY, "dashed"),
        Series("sample_observed", "sample_means", style.NAVY, "points"),
    ]
    x, y = (rate_axis(words.sentence(f"{each} {{measure}}")) for each in ("Observed", "Estimated"))
    return Chart("The less data, the more an estimate is shrunk", x, y, series)


def _called(name: str) -> str:
    """A name that is only a number would read as a figure, so it becomes "Store 319"."""
    return f'IF(ISNUMBER(-{name}),{words.capitalised("item_is")}&" ","")&{name}'


def _findings() -> list[str]:
    spread = "(INDEX(ranked_highs,1)-INDEX(ranked_lows,1))/4"
    figures = {
        "mean": in_words("INDEX(ranked_means,1)", spread),
        "low": in_words("INDEX(ranked_lows,1)", spread),
        "high": in_words("INDEX(ranked_highs,1)", spread),
        "average": in_words("average_item", spread),
        "items": words.whole("items"),
        "leader": _called("leader"),
    }
    differ = words.sentence(
        "{leader} ranks first of {items} for {measure}, at an estimated {mean}{scale}.",
        scale='IF(is_bounded," out of "&scale_high,"")',
        **figures,
    )
    alike = words.sentence(
        "There is no clear evidence that the {items} items differ in {measure}, so their order means little.",
        **figures,
    )
    unknown = words.sentence(
        "There is too little data to tell whether the {items} items differ in {measure}.", **figures
    )
    leader = words.sentence(
        "{leader} has an estimate of {mean} ({level} interval {low} to {high}), against {average} for "
        "the average {item_is}.",
        **figures,
    )
    clear = words.sentence(
        "{better} clearly better than average, and {worse} clearly worse. The leader's interval overlaps "
        "{rivals}.",
        better=f'IF(items_better=0,"None is",{words.counted("items_better", "is", "are")})',
        worse=f'IF(items_worse=0,"none",{words.whole("items_worse")})',
        rivals=f'IF(overlapping=0,"no other",{words.counted("overlapping", "other", "others")})',
    )
    lucky = words.sentence(
        "On raw figures {raw_leader} would lead, with {observed} from a sample of {size}; allowing for luck, "
        "it ranks {rank}.",
        raw_leader=_called("raw_leader"),
        observed=in_words("raw_best", spread),
        size=words.amount("INDEX(ranked_sizes,raw_row)"),
        rank=words.whole("INDEX(ranks,raw_row)"),
    )
    same = words.sentence(
        "{leader} leads on raw figures too, with {observed}.",
        observed=in_words("raw_best", spread),
        **figures,
    )
    return [
        f"IF(items_differ,{differ},IF(can_pool,{alike},{unknown}))",
        leader,
        clear,
        f"IF(INDEX(ranks,raw_row)=1,{same},{lucky})",
    ]
