"""The first sheet: the average effect, what a new study would find, and the forest plot."""

from dataclasses import dataclass, replace
from typing import get_args

from xlbayes_workbooks.kit import Field, Formula, Intervals, Sheet, rules, style, words
from xlbayes_workbooks.kit.charts import Axis
from xlbayes_workbooks.kit.figures import ChartData
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS, level_input
from xlbayes_workbooks.templates.meta_analysis.review import Measure, Review
from xlbayes_workbooks.templates.meta_analysis.studies import LEFT_OUT

WIDTHS = (33, 22, 10.5, 10.5, 11, *[12.5] * 6)
_MOST_PLOTTED = 100
_FEWEST_CHART_ROWS = 19
_EFFECT = words.sentence("{measure} {of} {outcome}", of='IF(OR(is_ratio,is_correlation),"for","in")')
EFFECT_TITLE = words.capitalised(f'IF(is_ratio,"log ",IF(is_correlation,"Fisher z of the ",""))&{_EFFECT}')
ABOVE_HEADING = words.sentence("Chance above\N{NO-BREAK SPACE}{mark}", mark=words.amount("compared_with"))


def as_reported(effect: str) -> str:
    """Effects are pooled as logs where the measure is a ratio, and correlations as Fisher's z."""
    return f"IF(is_ratio,EXP({effect}),IF(is_correlation,TANH({effect}),{effect}))"


@dataclass(frozen=True)
class Plot:
    """Draws forest plots, from effects on the scale on which they are pooled."""

    charts: ChartData
    rows: int
    log_axis: bool

    def forest(self, sheet: Sheet, name: str, title: str, estimates: str, columns: str, top: int) -> None:
        """`estimates` is "own" or "shrunk"."""
        plotted, scale = min(self.rows, _MOST_PLOTTED), "" if self.log_axis else "_effect"

        def group(labels: str, prefix: str) -> Intervals:
            return Intervals(
                labels, f"{prefix}_median{scale}", f"{prefix}_low{scale}", f"{prefix}_high{scale}"
            )

        axis = Axis(EFFECT_TITLE)
        if self.log_axis:
            axis = Axis(words.capitalised(_EFFECT), log=True)
        chart = self.charts.intervals(
            name,
            title + f", the first {plotted}" * (plotted < self.rows),
            axis,
            replace(group("short_names", estimates), rows=plotted),
            replace(group("average_label", "average"), colour=style.PLUM, mark="diamonds"),
            replace(group("new_label", "new"), colour=style.TEAL, mark="diamonds"),
            reference="1" if self.log_axis else "0",
        )
        # A line of labels takes two thirds of a row, and the title and the axis take five rows.
        sheet.chart(chart, columns, max(_FEWEST_CHART_ROWS, 5 + 2 * (plotted + 2) // 3), top=top)


def write(sheet: Sheet, plot: Plot, review: Review) -> None:
    sheet.findings(*_findings())
    plot.forest(sheet, "forest", "Forest plot: each study on its own", "own", "F:K", sheet.row + 1)
    _results(sheet)
    sheet.heading("Assumptions", 5)
    measures = [each for each in get_args(Measure) if each.endswith("ratio") or not plot.log_axis]
    sheet.input("measure", "Measure of the effect", review.measure, rules.choice(*measures))
    sheet.input("outcome", "Outcome, with its unit", review.outcome, rules.TEXT)
    sheet.input(
        "threshold",
        "An effect to compare with",
        None,
        rules.optional(
            rules.number(
                "a number that the measure can be", "IF(is_ratio,@>0,OR(ABS(@)<1,NOT(is_correlation)))"
            )
        ),
        note="Empty for no effect.",
    )
    sheet.input(
        "spread_prior",
        "Prior for the SD between studies",
        None,
        rules.optional(rules.TEXT),
        note=words.sentence("Empty for {default_prior}."),
    )
    sheet.input(
        "study_level", "Level of the studies' own intervals", review.level, rules.LEVEL, style.PERCENT
    )
    level_input(sheet)


def _results(sheet: Sheet) -> None:
    sheet.heading("Results", 5)
    sheet.headings("", "Estimate", *INTERVAL_HEADINGS, ABOVE_HEADING, lines=2)
    for name, label in (("average", "Average effect"), ("new", "A new study's true effect")):
        figures = (
            Field(f"{name}_{part}", Formula(as_reported(f"{name}_{part}_effect")), style.NUMBER)
            for part in ("median", "low", "high")
        )
        chance = Formula(f"PROB_GREATER({name}_posterior,compared_effect)")
        sheet.fields(
            Field(f"{name}_label", label, None), *figures, Field(f"{name}_above", chance, style.CHANCE)
        )
    spreads = (
        Field(f"spread_{part}", Formula(f"spread_{part}_effect"), style.NUMBER)
        for part in ("median", "low", "high")
    )
    sheet.fields(
        Formula('"SD between studies"&IF(is_ratio,", of the log",IF(is_correlation,", of z",""))'),
        *spreads,
        None,
    )
    shares = (
        Field(f"i_squared_{part}", Formula(f"spread_{part}^2/(spread_{part}^2+typical_variance)"), "0%")
        for part in ("median", "low", "high")
    )
    sheet.fields("Share of the scatter that is real, I²", *shares, None)
    sheet.fields("Studies used", Field("studies", Formula("COUNT(effects)"), style.WHOLE), None, None, None)


def in_words(figure: str, interval: str = "average") -> str:
    """To the second digit of the spread of its interval. That of a ratio can be vast."""
    spread = f"({interval}_high-{interval}_low)/4"
    return words.figure(figure, f"IF(is_ratio,MIN({figure},{spread}),{spread})")


def on_its_side(above: str) -> str:
    """The chance of the side on which the average effect more probably lies."""
    return f"IF(average_above>0.5,{above},1-{above})"


def _findings() -> list[str]:
    side = words.sentence(
        "{side} {mark}", side='IF(average_above>0.5,"above","below")', mark=words.amount("compared_with")
    )
    average = words.sentence(
        "Across {count}, the average {effect} is {median} ({level} interval {low} to {high}).",
        effect=_EFFECT,
        count=words.counted("studies", "study", "studies"),
        **{part: in_words(f"average_{part}") for part in ("median", "low", "high")},
    )
    least = words.sentence(
        ". Under other priors for how much studies differ, it is at least {least}.",
        least=words.percent("ROUNDDOWN(least_chance,3)"),
    )
    chance = words.sentence(
        "The chance that it is {side} is {chance}{others}",
        side=side,
        chance=words.chance(on_its_side("average_above")),
        others=f'IF(least_chance>0.999,", and other priors for how much studies differ agree.",{least})',
    )
    new = words.sentence(
        "Allowing for how studies differ, a new one's true effect would be between {low} and {high}, and "
        "{side} with a chance of {chance}.",
        side=side,
        chance=words.chance(on_its_side("new_above")),
        **{part: in_words(f"new_{part}", "new") for part in ("low", "high")},
    )
    unused = f'COUNTIF(readings,"{LEFT_OUT}")'
    more = words.sentence(" Left out: {count} more, where nobody or everybody had the event.", count=unused)
    return [f'{average}&IF({unused}>0,{more},"")', chance, new]
