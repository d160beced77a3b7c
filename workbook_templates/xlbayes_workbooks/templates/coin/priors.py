"""Whether the prior matters, and the shapes that a prior can take."""

from itertools import product

from xlbayes_workbooks.kit import Array, Book, Column, Formula, Intervals, Sheet, style, words
from xlbayes_workbooks.kit.charts import DENSITY, Axis, Chart, Series
from xlbayes_workbooks.kit.figures import FOUR_LOOKS, ChartData
from xlbayes_workbooks.templates._shared import interval_columns
from xlbayes_workbooks.templates.coin import axes
from xlbayes_workbooks.templates.coin.axes import PROPORTION, WHOLE_RANGE

_TRIED = tuple(product((0.5, 2, 10), repeat=2))
_GALLERY = (0.5, 1, 2, 3, 10)
_GALLERY_POINTS = 100
_COINS = 8
_WIDTHS = [13.4] * 12
_THIRDS = ("A:D", "E:H", "I:L")


def nine(book: Book) -> None:
    sheet = book.sheet(
        "Priors",
        "Priors, and whether they matter",
        "Beta(alpha, beta) carries as much weight as having already seen alpha heads and beta tails. "
        "With few tosses the nine disagree, and with many they agree.",
        _WIDTHS,
    )
    rows = Intervals("other_priors", "other_means", "other_lows", "other_highs", len(_TRIED))
    title = words.sentence("The mean and {level} interval after each prior")
    sheet.chart(book.charts.intervals("nine", title, axes.FREE, rows), "H:L", 12, top=sheet.row + 1)
    sheet.heading("The same data under nine priors", 7)
    labels = [f"Beta({alpha}, {beta})" for alpha, beta in _TRIED]
    sheet.table(
        len(_TRIED),
        Column("other_priors", "Prior", labels, None),
        Array.of("other_modes", "Peak (MAP)", "POSTERIOR_MODE(other_posteriors)", PROPORTION),
        Array.of("other_means", "Mean", "POSTERIOR_MEAN(other_posteriors)", PROPORTION),
        interval_columns("other_lows", "other_highs", "other_posteriors", PROPORTION),
        Array.of("other_log_factors", "Log Bayes\nfactor", "BAYES_FACTOR(other_priors,fair,data,TRUE)"),
        Column(
            None,
            "Which favours",
            Formula('IF(ROUND([@other_log_factors],9)>0,"bias","fairness")'),
            style.GENERAL,
        ),
    )
    sheet.below_charts()
    sheet.heading("Each prior (dashed) and its posterior (solid)")
    book.charts.table(
        len(_TRIED),
        Array.of("other_posteriors", "Posterior", "POSTERIOR(other_priors,data)", None),
    )
    priors = axes.densities(book.charts, "nine_priors", "TRANSPOSE(other_priors)", labels)
    posteriors = axes.densities(book.charts, "nine_posteriors", "TRANSPOSE(other_posteriors)", labels)
    for at, (label, prior, posterior) in enumerate(zip(labels, priors, posteriors, strict=True)):
        if at % 3 == 0:
            sheet.below_charts()
            sheet.row += 1
        series = [
            Series(axes.LABELS, prior, style.GREY, "dashed", in_legend=False),
            Series(axes.LABELS, posterior),
        ]
        sheet.chart(
            Chart(f"From {label}", axes.ZOOMED, DENSITY, series, categories=True), _THIRDS[at % 3], 12
        )


def shapes(book: Book) -> None:
    sheet = book.sheet(
        "Shapes",
        "A gallery of Beta priors, and one toss",
        "More alpha moves the weight towards heads, and more beta towards tails. Beta(1, 1) is flat.",
        _WIDTHS,
    )
    sheet.row += 1
    _gallery(sheet)
    sheet.chart(_bernoulli(book.charts), _THIRDS[-1], 15)


def _bernoulli(charts: ChartData) -> Chart:
    mass = (
        Array.of(f"mass_{outcome}", side, f'POSTERIOR_PDF(PRIOR("Bernoulli",coin_chances),{outcome})')
        for outcome, side in ((0, "Tails (0)"), (1, "Heads (1)"))
    )
    charts.table(
        _COINS,
        Column("coin_chances", "Chance of heads", Formula(f"([#]-1)/{_COINS - 1}")),
        Column("coin_labels", "Label", Formula(words.percent("[@coin_chances]", 0)), style.GENERAL),
        *mass,
    )
    bars = [
        Series("coin_labels", "mass_0", style.TEAL, "bars"),
        Series("coin_labels", "mass_1", style.NAVY, "bars"),
    ]
    return Chart(
        "Eight coins: the Bernoulli mass",
        Axis(axes.CHANCE_OF),
        Axis("Probability", "0%", 0, 1, step=0.2),
        bars,
    )


def _gallery(sheet: Sheet) -> None:
    looks = [*FOUR_LOOKS, (style.GREY, "line")]
    # Midpoints, since a density with a shape below 1 is infinite at that end.
    parts: list[Column | Array] = [
        Column("gallery_x", "Chance of heads", Formula(f"([#]-0.5)/{_GALLERY_POINTS}"))
    ]
    for at, alpha in enumerate(_GALLERY):
        columns = [Column(f"gallery_{at}_{each}", f"beta {beta}") for each, beta in enumerate(_GALLERY)]
        row = ",".join(map(str, _GALLERY))
        parts.append(Array(f'POSTERIOR_PDF(PRIOR("Beta",{alpha},{{{row}}}),gallery_x)', columns))
        series = [Series("gallery_x", f"gallery_{at}_{each}", *look) for each, look in enumerate(looks)]
        if at == 3:
            sheet.below_charts()
            sheet.row += 1
        chart = Chart(f"alpha {alpha}", WHOLE_RANGE, Axis(DENSITY.title, low=0, high=5, step=1), series)
        sheet.chart(chart, _THIRDS[at % 3], 15)
    sheet.book.charts.table(_GALLERY_POINTS, *parts)
