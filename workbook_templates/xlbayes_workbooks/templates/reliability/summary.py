"""The first sheet: the fleet's rate or life, what follows from it, and the units that fail most."""

from collections.abc import Sequence

from xlbayes_workbooks.kit import Column, Field, Formula, Sheet, rules, style, words
from xlbayes_workbooks.kit.charts import DENSITY, Axis, Chart
from xlbayes_workbooks.kit.figures import ChartData, Curve, upper_end
from xlbayes_workbooks.templates import _groups
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS, interval, level_input
from xlbayes_workbooks.templates.reliability import life
from xlbayes_workbooks.templates.reliability.findings import PER, findings
from xlbayes_workbooks.templates.reliability.fleet import Fleet, round_down

WIDTHS = (33, 19, 13, 13, 14, *[10.5] * 7)
_RATE = Axis(words.sentence("{events} per {per}", events=words.capitalised("events_are"), per=PER))
WORST_CASE = words.sentence("{level} worst case")


def write(sheet: Sheet, fleet: Fleet, rows: int) -> None:
    sheet.findings(*findings(fleet))
    chart = life.chart(sheet.book.charts, fleet) if fleet.lives else _rate_chart(sheet.book.charts)
    sheet.chart(chart, "F:L", 20 if fleet.lives else 16, top=sheet.row + 1)
    _estimates(sheet, fleet)
    _assumptions(sheet, fleet)
    sheet.below_charts()
    leaders = _groups.league_rows(fleet.units, rows)
    if fleet.compares_lives:
        life.groups(sheet, fleet)
    elif fleet.units and leaders > 1:
        _league(sheet, leaders)


def _rate_chart(charts: ChartData) -> Chart:
    looks: list[Curve] = [
        ("Posterior", style.NAVY, "line"),
        (Formula('"With the prior "&other_prior'), style.TEAL, "medium"),
    ]
    curves = charts.curves(
        "curve", "fleet_posteriors", looks, ("chart_low", upper_end("fleet_posteriors")), scale="per"
    )
    series = [charts.prior_curve("curve", "rate_prior", curves), *curves]
    return Chart("The fleet's rate", _RATE, DENSITY, series)


def _assumptions(sheet: Sheet, fleet: Fleet) -> None:
    sheet.heading("Inputs", 5)
    mission = round_down(min(fleet.rough_mtbf / 10, fleet.oldest / 2))
    sheet.input("mission", "Length of a mission", mission, rules.POSITIVE, style.TYPED, note="Set your own.")
    if fleet.lives:
        start = fleet.oldest if fleet.repaired else 0
        sheet.input("mission_start", "Age at its start", start, rules.NOT_NEGATIVE, style.TYPED)
        note = "Automatic goes by a test of the rate."
        sheet.input("life_model", "Curve", life.MODELS[0], rules.choice(*life.MODELS), note=note)
    sheet.input(
        "next_exposure",
        "Fleet's exposure next period",
        fleet.next_exposure or round_down(fleet.total_exposure, 2),
        rules.POSITIVE,
        style.TYPED,
        note="Shared among the units.",
    )
    sheet.input("events_are", "What is counted", fleet.events, rules.TEXT)
    sheet.input("exposure_is", "Exposure is in", fleet.exposure, rules.TEXT)
    sheet.input("unit_is", "A unit is called", fleet.unit_is, rules.TEXT)
    sheet.input(
        "rate_prior", "Prior for a rate", "Jeffreys", rules.TEXT, note="Or a generic one: see Method."
    )
    sheet.input("other_prior", "Alternative prior", "Flat", rules.TEXT)
    level_input(sheet)


def _estimates(sheet: Sheet, fleet: Fleet) -> None:
    def row(
        label: str, name: str, formulas: Sequence[str], shown: Sequence[str] = (style.NUMBER,) * 4
    ) -> None:
        parts = zip(("", "_low", "_high", "_bound"), formulas, shown, strict=False)
        sheet.fields(label, *(Field(name + part, Formula(formula), each) for part, formula, each in parts))

    def lives(name: str, times_the_mean: str) -> list[str]:
        constant = (f"{times_the_mean}/{rate}" for rate in ("rate", "rate_high", "rate_low", "rate_bound"))
        return [
            life.either(fleet, *pair) for pair in zip(life.figures("life_table", name), constant, strict=True)
        ]

    sheet.heading("The fleet", 5)
    sheet.headings("", "Estimate", *INTERVAL_HEADINGS, WORST_CASE)
    if fleet.lives:
        row("Weibull shape", "shape", life.figures("weibull_fit", "shape")[:3])
        if fleet.compares_lives:
            row("Average shape within groups", "within_shape", life.within_shape())
        pairs = zip(life.figures("weibull_fit", "b10_life"), lives("b10_life", "-LN(0.9)"), strict=True)
        row(
            "B10 life: 10% have failed",
            "b10_life",
            [f"IF(doubts_constant,{fit},{own})" for fit, own in pairs],
        )
    mean = "Mean time between failures (MTBF)"
    if (
        fleet.lives and not fleet.repaired
    ):  # a constant rate so far says little of how long the rest will last
        by_curve = 'IF(life_in_use="observed","Mean life, up to the oldest age","Mean life (MTBF)")'
        mean = Formula(life.either(fleet, by_curve, words.quoted(mean)))
    row(mean, "mtbf", lives("mtbf", "1"))
    rate = ("POSTERIOR_MEAN(fleet)", *interval("fleet"), "POSTERIOR_QUANTILE(fleet,level)")
    row(words.sentence("Failures per {exposure_unit}" + ", so far" * bool(fleet.lives)), "rate", rate)
    show_as_rates(sheet, "rate", "rate_low", "rate_high", "rate_bound")
    failures = ("POSTERIOR_MEAN(next_count)", *interval("next_count"), "POSTERIOR_QUANTILE(next_count,level)")
    row("Failures next period", "next_failures", failures, ["#,##0.0", *[style.WHOLE] * 3])
    chances = [f"INDEX(mission_figures,1,{at})" for at in (1, 2, 3)]
    for at, pick in ((1, "MIN"), (2, "MAX")) if fleet.lives else ():
        both = f"{pick}({chances[at]},INDEX(weibull_fit_mission,1,{at + 1}))"
        chances[at] = f"IF(doubts_constant,{both},{chances[at]})"
    row("Chance of surviving a mission", "survival", chances, [style.CHANCE] * 3)


def show_as_rates(sheet: Sheet, *names: str) -> None:
    """Small rates are all shown with exponents, or a column would mix two notations."""
    sheet.show_when(names, "rate<0.01", f"{style.SCIENTIFIC};;0")


def _league(sheet: Sheet, rows: int) -> None:
    sheet.heading(words.sentence("The highest rates per {per}, allowing for luck", per=PER))
    _groups.league_chart(sheet, "F:L", rows, _RATE, "rate*per")
    sheet.row += 1
    low, high = INTERVAL_HEADINGS

    def column(name: str, heading: str, formula: str, shown: str | None = style.NUMBER) -> Column:
        return Column(name, heading, Formula(f'IF(LEN(INDEX(ranked_names,[#]))=0,"",{formula})'), shown)

    sheet.table(
        rows,
        column("league_names", words.capitalised("unit_is"), '[#]&". "&INDEX(ranked_names,[#])', None),
        column("league_observed", "Observed", "INDEX(ranked_observed,[#])*per"),
        column("league_means", "Estimate", "INDEX(ranked_rates,[#])*per"),
        column("league_lows", low, "INDEX(ranked_lows,[#])*per"),
        column("league_highs", high, "INDEX(ranked_highs,[#])*per"),
    )
