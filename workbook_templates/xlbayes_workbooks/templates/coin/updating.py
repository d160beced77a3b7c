"""Learning one toss at a time: the steps, and the whole way."""

from dataclasses import replace
from itertools import pairwise

from xlbayes_workbooks.kit import Array, Book, Column, Field, Formula, Sheet, rules, style, words
from xlbayes_workbooks.kit.charts import DENSITY, Axis, Chart, Series
from xlbayes_workbooks.kit.figures import FOUR_LOOKS, ChartData, Curve
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS, INTERVAL_TITLE, interval_columns, short
from xlbayes_workbooks.templates.coin.axes import PROPORTION, WHOLE_RANGE
from xlbayes_workbooks.templates.coin.stream import heads_after

_MILESTONES = (1, 2, 5, 10, 20, 50, 100, 200, 500)
_SNAPSHOTS = (2, 10, 50, 500)
_STEPS_DRAWN = 6
_BAND_STEPS = 100
_THIRDS = ("A:C", "D:G", "H:K")


def write(book: Book) -> None:
    sheet = book.sheet(
        "Updating",
        "Learning one toss at a time",
        "Each posterior is the prior for the next toss: a head adds 1 to alpha, and a tail adds 1 to beta.",
        (12, 12, 28, *[13] * 8),
    )
    spread = "Totals have no order, so this sheet spreads the {outcome_name} evenly. Every order ends alike."
    sheet.says(f'IF(has_totals,{words.sentence(spread)},"These are the rows of Tosses, in their order.")')
    _steps(sheet)
    sheet.heading("The whole way")
    sheet.row += 1
    sheet.chart(_band(book.charts), "A:K", 15)
    sheet.below_charts()
    sheet.chart(_snapshots(book.charts), "G:K", 16, top=sheet.row + 1)
    _milestones(sheet)


def _posteriors(name: str, seen: str) -> list[Column | Array]:
    """For a table whose rows are after `seen` tosses: their heads and posteriors."""
    return [
        Column(f"{name}_tosses", "Tosses seen", Formula(seen), style.WHOLE),
        Column(f"{name}_heads", "Heads", Formula(heads_after(f"[@{name}_tosses]")), style.WHOLE),
        Array.of(
            f"{name}_posteriors",
            "Posterior",
            f"BETA_POSTERIOR(prior_alpha,prior_beta,{name}_heads,{name}_tosses)",
            None,
        ),
    ]


def _label(heads: str, tosses: str) -> Formula:
    return short("Beta", f"prior_alpha+{heads}", f"prior_beta+{tosses}-{heads}")


def _summary(name: str) -> list[Array]:
    return [
        Array.of(f"{name}_mean", "Mean", f"POSTERIOR_MEAN({name}_posteriors)", PROPORTION),
        interval_columns(f"{name}_low", f"{name}_high", f"{name}_posteriors", PROPORTION),
    ]


def _steps(sheet: Sheet) -> None:
    sheet.heading("Step by step: before each toss (dashed) and after it (solid)")
    sheet.fields("Start at toss", Field("first_step", 1, style.WHOLE, rules.whole(1)))
    is_new = "INDEX(step_tosses,MAX(1,[#]-1))<[@step_tosses]"
    is_head = "INDEX(step_heads,MAX(1,[#]-1))<[@step_heads]"
    title = words.sentence(
        "{count}. {side}, giving {posterior}",
        count=words.whole("[@step_tosses]"),
        side=f"INDEX(side,IF({is_head},1,2))",
        posterior=_label("[@step_heads]", "[@step_tosses]"),
    )
    sheet.book.charts.table(
        _STEPS_DRAWN + 1,
        *_posteriors("step", "MIN(first_step+[#]-2,tosses_given)"),
        Column("step_titles", "Title", Formula(f'IF({is_new},{title},"No more data")'), None),
    )
    looks: list[Curve] = [(f"Step {at}", style.NAVY, "line") for at in range(_STEPS_DRAWN + 1)]
    curves = sheet.book.charts.curves("step_curve", "step_posteriors", looks, ("0", "1"))
    for at, (before, after) in enumerate(pairwise(curves)):
        if at % 3 == 0:
            sheet.below_charts()
            sheet.row += 1
        series = [replace(before, colour=style.GREY, mark="dashed", in_legend=False), after]
        sheet.chart(
            Chart(Formula(f"INDEX(step_titles,{at + 2})"), WHOLE_RANGE, DENSITY, series), _THIRDS[at % 3], 11
        )
    sheet.below_charts()


def _band(charts: ChartData) -> Chart:
    is_a_toss = f"OR(tosses_used>=10,MOD(([#]-1)*tosses_used,{_BAND_STEPS})=0)"
    label = f'IF(AND(MOD([#],10)=1,{is_a_toss}),{words.whole("[@band_tosses]")}," ")'
    charts.table(
        _BAND_STEPS + 1,
        *_posteriors("band", f"ROUND(([#]-1)*tosses_used/{_BAND_STEPS},0)"),
        Column("band_labels", "Label", Formula(label), style.GENERAL),
        *_summary("band"),
        Column("band_width", INTERVAL_TITLE, Formula("[@band_high]-[@band_low]"), PROPORTION),
        Column("band_fair", "Fair", Formula("fair"), PROPORTION),
    )
    series = [
        Series("band_labels", "band_low", mark="floor", in_legend=False),
        Series("band_labels", "band_width", style.PALE_TEAL, "band"),
        Series("band_labels", "band_mean"),
        Series("band_labels", "band_fair", style.GREY, "dashed"),
    ]
    seen = Axis(words.capitalised(words.sentence("{trials_name} seen")), every=10, sparse=True)
    return Chart(
        "The estimate and its interval, as the data come in", seen, WHOLE_RANGE, series, categories=True
    )


def _snapshots(charts: ChartData) -> Chart:
    charts.table(len(_SNAPSHOTS), *_posteriors("snapshot", "MIN(INDEX(snapshots,[#]),tosses_given)"))
    looks = [
        (words.sentence("After {count}", count=words.whole(f"INDEX(snapshot_tosses,{at})")), *look)
        for at, look in enumerate(reversed(FOUR_LOOKS), 1)
    ]
    curves = charts.curves("snapshot_curve", "snapshot_posteriors", looks, ("0", "1"))
    return Chart("The posterior narrows", WHOLE_RANGE, DENSITY, curves)


def _milestones(sheet: Sheet) -> None:
    sheet.heading("Along the way", 6)
    sheet.book.charts.table(
        len(_MILESTONES),
        *_posteriors("reached", "MIN(INDEX(milestone_tosses,[#]),tosses_given)"),
        *_summary("reached"),
    )
    if_reached = 'IF([@milestone_tosses]<=tosses_given,{},"")'.format
    sheet.table(
        len(_MILESTONES),
        Column("milestone_tosses", words.capitalised("trials_name"), _MILESTONES, style.WHOLE),
        Column(
            "milestone_heads",
            words.capitalised("outcome_name"),
            Formula(if_reached("INDEX(reached_heads,[#])")),
            style.WHOLE,
        ),
        Column(
            "milestone_posteriors",
            "Posterior",
            Formula(if_reached(_label("[@milestone_heads]", "[@milestone_tosses]"))),
            style.GENERAL,
        ),
        *(
            Column(
                f"milestone_{part}", heading, Formula(if_reached(f"INDEX(reached_{part},[#])")), PROPORTION
            )
            for part, heading in zip(("mean", "low", "high"), ("Mean", *INTERVAL_HEADINGS), strict=True)
        ),
    )
    sheet.row += 1
    for at, count in enumerate(_SNAPSHOTS, 1):
        label = "Chart the posterior after" if at == 1 else "and after"
        sheet.fields(label, Field(f"snapshot_{at}", count, style.WHOLE, rules.whole(1)), column=3)
    sheet.book.join("snapshots", "snapshot_1", f"snapshot_{len(_SNAPSHOTS)}")
