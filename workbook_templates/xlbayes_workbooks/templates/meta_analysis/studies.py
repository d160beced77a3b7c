"""The sheet of studies: whatever a paper gives, turned into an effect and its standard error."""

from collections.abc import Sequence
from operator import attrgetter

from xlbayes_workbooks.kit import Book, Column, Entry, Formula, rules, style, words
from xlbayes_workbooks.templates.meta_analysis.review import Review, Study

LEFT_OUT, FAULTY = "left out", "incomplete"
_POOLED_ROWS = ("total", "total (*", "subtotal*", "overall", "overall (*", "pooled", "* effect* model")
_ENTRIES = (
    ("estimates", "Estimate", "estimate", rules.NUMBER),
    ("errors", "Its standard error", "error", rules.POSITIVE),
    ("interval_lows", "Or its interval: low", "low", rules.NUMBER),
    ("interval_highs", "High", "high", rules.NUMBER),
    ("treated_values", "Or treated: events or mean", "treated.value", rules.NUMBER),
    ("treated_sds", "SD, with a mean", "treated.sd", rules.POSITIVE),
    ("treated_sizes", "Size", "treated.size", rules.whole(1)),
    ("control_values", "Control: events or mean", "control.value", rules.NUMBER),
    ("control_sds", "SD, with a mean", "control.sd", rules.POSITIVE),
    ("control_sizes", "Size", "control.size", rules.whole(1)),
)
ESTIMATE, ERROR, LOW, HIGH, X1, SD1, N1, X2, SD2, N2 = (f"[@{name}]" for name, *_ in _ENTRIES)


def write(book: Book, studies: Sequence[Study], rows: int) -> None:
    purpose = (
        "Give an estimate with its standard error (a ratio itself, with the error of its log; a "
        "correlation, with 1/SQRT(n-3)) or its interval, or else the results of two arms."
    )
    sheet = book.sheet("Studies", "Studies", purpose, (26, *[10.5] * 10, 11.5, 11, 11, 9))
    sheet.freeze()
    entries = (
        Entry(name, heading, list(map(attrgetter(part), studies)), style.GENERAL, rule)
        for name, heading, part, rule in _ENTRIES
    )
    sheet.table(
        rows,
        Entry("names", "Study", [study.name for study in studies], None),
        *entries,
        Column("readings", "Read as", _reading(), style.GENERAL),
        Column(
            "effects",
            Formula('IF(is_ratio,"Log of the ratio",IF(is_correlation,"Fisher z","Effect"))'),
            _effect(),
        ),
        Column("effect_errors", "Standard error", _error()),
        Column(
            "fewest_events",
            "Smallest count",
            Formula(f'IF([@readings]="counts",{_SMALLEST},"")'),
            style.WHOLE,
        ),
        heading_lines=3,
    )
    faulty = words.sentence(
        "On Studies, {name} is incomplete or impossible for a {measure}. Correct it, or the measure.",
        name=f'INDEX(study_names,MATCH("{FAULTY}",readings,0))',
    )
    book.check("Every study can be read", f'COUNTIF(readings,"{FAULTY}")=0', faulty)
    book.check("There are two studies or more", "studies>=2", "Enter at least two studies on Studies.")


_SMALLEST = f"MIN({X1},{N1}-{X1},{X2},{N2}-{X2})"


def _reading() -> Formula:
    """Which of a row's figures are used: the first complete set."""
    scalable = f"OR(NOT(is_ratio),MIN({ESTIMATE},{LOW})>0)"
    scalable += f",OR(NOT(is_correlation),MAX(MAX({ESTIMATE},{HIGH}),-MIN({ESTIMATE},{LOW}))<1)"
    whole = f"{X1}=INT({X1}),{X2}=INT({X2})"
    has_no_contrast = f"AND(is_ratio,OR({X1}+{X2}=0,{X1}+{X2}={N1}+{N2}))"
    ways = (
        (f"{ESTIMATE},{ERROR}", f"{ERROR}>0,{scalable}", '"estimate"'),
        (
            f"{ESTIMATE},{LOW},{HIGH}",
            f"{LOW}<{HIGH},MEDIAN({LOW},{ESTIMATE},{HIGH})={ESTIMATE},{scalable}",
            '"interval"',
        ),
        (f"{X1},{SD1},{N1},{X2},{SD2},{N2}", f"takes_means,MIN({SD1},{SD2})>0,MIN({N1},{N2})>=2", '"means"'),
        (
            f"{X1},{N1},{X2},{N2}",
            f"takes_counts,COUNTA({SD1},{SD2})=0,{whole},{_SMALLEST}>=0,MIN({N1},{N2})>=1",
            f'IF({has_no_contrast},"{LEFT_OUT}","counts")',
        ),
    )
    formula = f'IF(COUNTA({ESTIMATE}:{N2})=0,"","{FAULTY}")'
    for cells, is_possible, reading in reversed(ways):
        formula = (
            f'IF(COUNT({cells})={cells.count(",") + 1},IF(AND({is_possible}),{reading},"{FAULTY}"),{formula})'
        )
    return Formula(formula)


def _by_reading(**formulas: str) -> Formula:
    result = '""'
    for reading, formula in reversed(formulas.items()):
        result = f'IF([@readings]="{reading}",{formula},{result})'
    return Formula(result)


def by_measure(odds_ratio: str, risk_ratio: str, risk_difference: str) -> str:
    return f'IF(measure="odds ratio",{odds_ratio},IF(measure="risk ratio",{risk_ratio},{risk_difference}))'


def scaled(figure: str) -> str:
    return f"IF(is_ratio,LN({figure}),IF(is_correlation,ATANH({figure}),{figure}))"


# Events and non-events in each arm. Where one is 0, each gets a half (Haldane and Anscombe).
_A, _B, _C, _D = (f"({count}+([@fewest_events]=0)/2)" for count in (X1, f"{N1}-{X1}", X2, f"{N2}-{X2}"))


def _effect() -> Formula:
    pooled_sd = f"SQRT((({N1}-1)*{SD1}^2+({N2}-1)*{SD2}^2)/({N1}+{N2}-2))"
    hedges_g = f"(1-3/(4*({N1}+{N2})-9))*({X1}-{X2})/{pooled_sd}"
    return _by_reading(
        estimate=scaled(ESTIMATE),
        interval=scaled(ESTIMATE),
        means=f'IF(measure="difference",{X1}-{X2},{hedges_g})',
        counts=by_measure(
            f"LN({_A}*{_D}/{_B}/{_C})", f"LN({_A}/({_A}+{_B})/{_C}*({_C}+{_D}))", f"{X1}/{N1}-{X2}/{N2}"
        ),
    )


def error_of_counts(a: str, b: str, c: str, d: str) -> str:
    """From the events and non-events of the treated, and then of the controls."""
    variance = by_measure(
        f"1/{a}+1/{b}+1/{c}+1/{d}",
        f"1/{a}-1/({a}+{b})+1/{c}-1/({c}+{d})",
        f"{a}*{b}/({a}+{b})^3+{c}*{d}/({c}+{d})^3",
    )
    return f"SQRT({variance})"


def _error() -> Formula:
    standardised = f"1/{N1}+1/{N2}+[@effects]^2/2/({N1}+{N2})"
    return _by_reading(
        estimate=ERROR,
        interval=f"({scaled(HIGH)}-{scaled(LOW)})/2/NORMSINV((1+study_level)/2)",
        means=f'SQRT(IF(measure="difference",{SD1}^2/{N1}+{SD2}^2/{N2},{standardised}))',
        counts=error_of_counts(_A, _B, _C, _D),
    )


def check_typed_measure(book: Book, review: Review, *, is_report: bool) -> None:
    """Narrow intervals of ratios are too nearly symmetric for that to give them away."""
    if is_report and not review.is_guessed:
        return
    near_one = "COUNT(interval_lows)=studies,MIN(interval_lows)>0.5,MAX(interval_highs)<2"
    book.check(
        "The estimates are no ratios",
        f'NOT(AND(measure="difference",{near_one},ABS(SUM(estimates)/studies-1)<0.25))',
        "Every estimate is near 1, as ratios are. If they are ratios, set the measure to one"
        + ("; if not, head their column difference." if is_report else "."),
        warning=not is_report,
    )
    if not is_report:
        pooled = "+".join(f'COUNTIF(names,"{each}")' for each in _POOLED_ROWS)
        book.check("No row is already pooled", f"{pooled}=0", "On Studies, clear the row of the total.")
