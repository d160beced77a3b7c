"""What the templates with a row for each arm, unit or item have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from xlbayes_workbooks.kit import (
    Array,
    Book,
    Column,
    Entry,
    Field,
    Formula,
    Intervals,
    Sheet,
    rules,
    style,
    words,
)
from xlbayes_workbooks.kit.charts import Axis

Outcome = Literal["yes/no", "counts", "averages"]
Best = Literal["highest", "lowest"]

IS_YES_NO = 'outcome="yes/no"'
RATE_SCALE = f"IF({IS_YES_NO},100,1)"
_LONGEST_NAME = 255  # all that a cell of an array formula holds in Excel
_WIDEST = 60
_LEAGUE = 10  # rows in a table of the first few


@dataclass(frozen=True)
class Tally:
    """A group's row. `value` is its successes, its count or its mean, as the outcome has it."""

    name: str
    size: float
    value: float
    sd: float | None = None


def by_outcome(yes_no: str, counts: str, averages: str) -> Formula:
    return Formula(f'IF({IS_YES_NO},{yes_no},IF(outcome="counts",{counts},{averages}))')


FAMILY = by_outcome('"Beta"', '"Gamma"', '"Normal"')
SIZE_HEADING = by_outcome('"Trials"', '"Users or exposure"', '"Sample size"')
VALUE_HEADING = by_outcome('"Successes"', '"Total count"', '"Mean"')


def outcome_inputs(
    measure: str | None, outcome: Outcome, best: Best, ending: str = ""
) -> list[tuple[str, Field]]:
    """What a metric is, as labels and their cells. A further metric's names have an `ending`."""
    text = rules.optional(rules.TEXT) if ending else rules.TEXT
    return [
        ("What is measured", Field(f"measure{ending}", measure, rule=text)),
        ("Kind of outcome", Field(f"outcome{ending}", outcome, rule=rules.choice(*get_args(Outcome)))),
        ("Which is best", Field(f"best{ending}", best, rule=rules.choice(*get_args(Best)))),
    ]


def widened(widths: Sequence[float], names: Iterable[str | None], column: int = 0) -> list[float]:
    """Column widths, with room in one for the longest name behind its rank."""
    longest = min(_WIDEST, max((len(name or "") for name in names), default=0) + 6)
    return [max(width, longest) if at == column else width for at, width in enumerate(widths)]


def in_words(value: str, spread: str) -> str:
    """A rate or an average, to the precision of its `spread`."""
    percent = words.figure(f"100*{value}", f"(100*{spread})")
    return f'IF({IS_YES_NO},{percent}&"%",{words.figure(value, f"({spread})")})'


def show_as_percent(sheet: Sheet, names: Sequence[str]) -> None:
    sheet.show_when(names, f"AND({IS_YES_NO},is_rare)", "0.0000%")
    sheet.show_when(names, IS_YES_NO, "0.00%")


def rate_axis(title: str) -> Axis:
    """An axis's format cannot follow a cell, so a share is drawn times RATE_SCALE, under a title with %."""
    return Axis(Formula(f'{words.expression(title)}&IF({IS_YES_NO},", %","")'))


def check_prior(book: Book, claim: str, prior: str, data: str, posteriors: str) -> None:
    why = f'"{claim}: "&BAYES_WHY_ERROR("POSTERIOR",{prior},{data})'
    book.check(f"{claim} suits the data", f"SUMPRODUCT(--ISERROR({posteriors}))=0", Formula(why))


def entries(
    tallies: Sequence[Tally], name: str, size: str, value: str, value_rule: rules.Rule
) -> list[Entry]:
    """The columns `names`, `sizes` and `totals`, under the headings given."""
    sizes, values = [each.size for each in tallies], [each.value for each in tallies]
    return [
        Entry("names", name, [_shortened(each.name) for each in tallies], None),
        Entry("sizes", size, sizes, _format_for(sizes), rules.NOT_NEGATIVE),
        Entry("totals", value, values, _format_for(values), value_rule),
    ]


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _format_for(values: Sequence[float]) -> str:
    # A whole-number format would hide the decimals of what is typed over small numbers later.
    if all(value == int(value) for value in values):
        return style.WHOLE if max(values) >= 1000 else style.GENERAL
    return style.NUMBER


def _last_row_where(condition: str, column: str) -> str:
    return f"SUMPRODUCT(MAX(({condition})*ROW({column})))"


def _check_rows(book: Book, claim: str, unless: str, fault: str, column: str, need: str) -> None:
    """Name a row of `column` with a `fault`. They are not searched where the quick test `unless` is TRUE."""
    advice = words.sentence(
        f"{book.places[column].tab}, row {{row}}, needs {need}.", row=_last_row_where(fault, column)
    )
    book.check(claim, f"IF({unless},TRUE,SUMPRODUCT(--({fault}))=0)", advice)


def check_complete(book: Book, claim: str, unless: str, sizes: str = "sizes", totals: str = "totals") -> None:
    is_begun = f'((names<>"")+({sizes}<>"")+({totals}<>"")>0)'
    fault = f'{is_begun}*(1-(names<>"")*ISNUMBER({sizes})*ISNUMBER({totals}))>0'
    _check_rows(book, claim, unless, fault, sizes, "a name and two numbers, and numbers must not be text")


def check_entries(book: Book, noun: str, data_call: str) -> None:
    """`data_call` is the arguments of BAYES_WHY_ERROR that explain a bad row, with @ for its position."""
    complete = 'SUMPRODUCT(ISNUMBER(sizes)*ISNUMBER(totals)*(names<>""))*3=COUNTA(names,sizes,totals)'
    check_complete(book, f"Each {noun} has a name and two numbers", complete)
    is_half = 'sizes,">"&0.499*SUM(sizes),sizes,"<"&0.501*SUM(sizes)'
    totals = "+".join(
        f'COUNTIFS(names,"{each}",{is_half})' for each in ("total", "totals", "grand total", "sum", "overall")
    )
    remedy = f"On {book.places['names'].tab}, clear the row that adds up the others."
    book.check("No row is the total of the others", f"{totals}=0", remedy)
    no_chance = '(sizes<=0)*(totals<>"")*((totals<>0)+(sizes<0))>0'
    claim = "Every outcome had a chance to happen"
    _check_rows(book, claim, 'COUNTIF(sizes,"<=0")=0', no_chance, "sizes", "a size above 0")
    bad_row = _last_row_where("ISERROR(data)", "names") + f"-{book.places['names'].top - 1}"
    book.check(
        f"Each {noun}'s numbers fit together",
        "SUMPRODUCT(--ISERROR(data))=0",
        Formula(f'INDEX(names,{bad_row})&": "&' + data_call.replace("@", bad_row)),
    )


POOLED = 'IF(can_pool,HIERARCHICAL_SUMMARY(data,,level),"")'


def pooling(sheet: Sheet, rows: int, column: int, formula: str = POOLED) -> None:
    """Names pooled_means and on, and new_mean and on."""
    parts, top = ("mean", "sd", "low", "high"), sheet.row
    columns = [Column(None, "Pooled", shown=style.GENERAL), *(Column(None, "") for _ in parts)]
    sheet.row -= 1  # the result brings its own headings, and its rows are to lie beside those of the data
    sheet.table(rows + 2, Array(formula, columns), column=column)
    last = top + rows + 1
    for at, part in enumerate(parts, column + 1):
        sheet.book.name(f"pooled_{part}s", sheet.place(top + 1, at, rows))
        sheet.book.name(f"new_{part}", sheet.place(last, at))


# The population that the groups come from, as a prior. A new rate's SD is mostly its far tail, and a
# chance's quantiles can round to 0 or 1, so the one goes by its interval and the other by its moments.
NEW_RATE = 'PRIOR_FROM_QUANTILES("Gamma",MAX(new_low,new_high/1E12),new_high,(1-level)/2,(1+level)/2)'


def discounted_counts(events: str, exposure: str, by: str = "dispersion") -> str:
    """A data value with the same rate, and the information that is left after dividing `by` a cell."""
    fewer = f"IF({events}<{by},SIGN({events}),ROUND({events}/{by},0))"
    share = f"IF({events}=0,1/{by},{fewer}/{events})"
    return f"IF({by}=1,POISSON_DATA({events},{exposure}),POISSON_DATA({fewer},{exposure}*{share}))"


def dispersion_input(sheet: Sheet, found: float | None) -> None:
    at_least_one = rules.number("1 or more", "@>=1")
    sheet.input("dispersion", "Variance, over that of chance alone", found or 1, at_least_one, "0.00")


def independence(book: Book, phrase: str, dispersion: float | None) -> None:
    """A dispersion of 1 passed its test. A larger one is allowed for, and so no longer assumed."""
    if dispersion in (None, 1):
        why = "That takes several rows of totals for each group."
        book.assumption(phrase, "TRUE", "", tested=str(dispersion == 1).upper(), if_untested=why)


def league_rows(tallies: Sequence[Tally], rows: int) -> int:
    """How many leaders to list. A report, which has no spare rows, may have fewer than a full table."""
    return _LEAGUE if rows > len(tallies) else min(_LEAGUE, sum(each.size > 0 for each in tallies))


def league_chart(sheet: Sheet, columns: str, rows: int, x: Axis, average: str, scale: str = "1") -> None:
    """The columns league_names, _means, _lows, _highs and _observed, against the formula `average`."""
    names, means, lows, highs = (f"league_{each}" for each in ("names", "means", "lows", "highs"))
    leaders = Intervals(names, means, lows, highs, rows, scale=scale, beside="league_observed")
    title = "Estimate (dot), observed (diamond), and average (line)"
    chart = sheet.book.charts.intervals("league", title, x, leaders, reference=f"{average}*{scale}")
    sheet.chart(chart, columns, max(rows, 6) + 4, top=sheet.row + 1)
