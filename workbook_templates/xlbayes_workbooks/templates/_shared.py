"""Rows and formulas that several templates have in common."""

from collections.abc import Mapping, Sequence

from xlbayes_udfs.cells.words import outcome_words
from xlbayes_workbooks.kit import Array, Book, Column, Entry, Field, Formula, Sheet, rules, style, words
from xlbayes_workbooks.kit.tables import columns_of

DRAWS = 1000
SHIFT_THAT_MATTERS = 0.5  # in SDs: it moves a chance of 50% to 69%
# A misfit that sound data show once in RARE times warns. With several tests to a workbook, one in 20
# would cast doubt on too many sound files. At once in VERY_RARE times the findings are withheld.
RARE, VERY_RARE = 100, 1000
_SPREAD_TAIL = 0.025  # of sound data, the share whose intervals are widened needlessly
_LARGEST_LOG = 700  # a cell holds numbers up to about exp(709)


def interval(distribution: str) -> tuple[Formula, Formula]:
    low, high = (Formula(f"INDEX(CREDIBLE_INTERVAL({distribution},level),1,{end})") for end in (1, 2))
    return low, high


INTERVAL_HEADINGS = tuple(words.sentence(f"{{level}} {end}") for end in ("low", "high"))
INTERVAL_TITLE = words.sentence("{level} interval")
SAMPLED_HEADINGS = ("", "", "Mean", "Variance", *INTERVAL_HEADINGS)


def interval_columns(lows: str, highs: str, distributions: str, shown: str = style.NUMBER) -> Array:
    ends = zip((lows, highs), INTERVAL_HEADINGS, strict=True)
    return Array(f"CREDIBLE_INTERVAL({distributions},level)", [Column(*end, shown=shown) for end in ends])


def level_input(sheet: Sheet) -> None:
    sheet.input("level", "Interval level", 0.95, rules.LEVEL, style.PERCENT)


def seed_input(sheet: Sheet) -> None:
    sheet.input("seed", "Seed", 1, rules.SEED, note="Another seed gives other draws.")


def quantiles(formula: str) -> dict[str, str]:
    """A formula for the median and for each end of the interval, from one with @ for the chance."""
    chances = {"median": "0.5", "low": "(1-level)/2", "high": "(1+level)/2"}
    return {part: formula.replace("@", chance) for part, chance in chances.items()}


def short(family: str, *parameters: str) -> Formula:
    """A distribution as a textbook writes it, Gamma(219, 112), where a cell's own text names each part."""
    figures = (f"ROUND({each},MAX(1,2-INT(LOG10({each}))))" for each in parameters)
    return Formula(f'"{family}("&' + '&", "&'.join(figures) + '&")"')


def from_log(log: str) -> Formula:
    """A Bayes factor or odds: the number, or a power of ten as text where no cell could hold it."""
    return Formula(f"IF(ABS({log})<{_LARGEST_LOG},EXP({log}),{words.factor(log)})")


def evidence_label(log: str, first: str, second: str) -> str:
    bounded = f"EXP(MAX(-{_LARGEST_LOG},MIN({_LARGEST_LOG},{log})))"
    return f"EVIDENCE_LABEL({bounded},{words.quoted(first)},{words.quoted(second)})"


def exact_beside_sampled(
    sheet: Sheet, name: str, label: str, distribution: str, draws: str, ends: str = style.NUMBER
) -> None:
    """Two rows under SAMPLED_HEADINGS, named as <name>_exact_mean. `ends` formats the interval."""
    exact = (f"POSTERIOR_MEAN({distribution})", f"POSTERIOR_VAR({distribution})", *interval(distribution))
    sampled = (
        f"AVERAGE({draws})",
        f"VAR({draws})",
        *(f"PERCENTILE({draws},(1{sign}level)/2)" for sign in "-+"),
    )
    formats = {"mean": style.NUMBER, "variance": style.NUMBER, "low": ends, "high": ends}
    for way, formulas in (("exact", exact), ("sampled", sampled)):
        figures = (
            Field(f"{name}_{way}_{part}", Formula(formula), shown)
            for (part, shown), formula in zip(formats.items(), formulas, strict=True)
        )
        sheet.fields(label if way == "exact" else "", Field(None, way), *figures)


def predictive_checks(sheet: Sheet, calls: Mapping[str, tuple[str, str, str]], column: int) -> None:
    """A row for each (label, PREDICTIVE_CHECK, number format), named <name>_observed, _expected and _p."""
    sheet.headings("Statistic", "Observed", "Model expects", "Chance of more", column=column)
    for name, (label, formula, shown) in calls.items():
        figures = (("observed", shown), ("expected", shown), ("p", style.PERCENT))
        sheet.fields(label, *(Field(f"{name}_{part}", None, each) for part, each in figures), column=column)
        sheet.array(sheet.book.places[f"{name}_observed"].through(sheet.book.places[f"{name}_p"]), formula)


def unsurprising(p: str, one_in: int = RARE) -> str:
    """Whether a predictive check's chance is in neither tail, where sound data land one time in so many."""
    return f"MIN({p},1-{p})>={0.5 / one_in}"


def extra_spread(pearson: str) -> str:
    """How many times a model's variance the data show, or 1 unless that is clearly more. Needs `freedom`."""
    return f"IF({pearson}>CHIINV({_SPREAD_TAIL},freedom),{pearson}/freedom,1)"


def data_sheet(book: Book, advice: str, capacity: int, columns: Sequence[Entry]) -> None:
    """A sheet for the user's rows. Their names go in the first yellow row, so a whole table can be pasted."""
    purpose = (
        f"The example is made up. Paste up to {capacity:,} rows of your own under their names, which go in "
        f"the first yellow row. {advice}"
    )
    sheet = book.sheet("Data", "The data", purpose, [170 / len(columns)] * len(columns))
    sheet.prints_whole = False
    sheet.row += 1
    sheet.freeze()
    names_row = sheet.row + 1
    sheet.table(capacity + 1, *columns)
    sheet.restyle(sheet.place(names_row, 1, 1, len(columns)), style.INPUT._replace(bold=True))


def settled(rhats: str, sizes: str) -> str:
    return words.sentence(
        "The largest R-hat is {rhat}, where 1 is ideal, and the least effective sample size is {size}.",
        rhat=f"FIXED(MAX({rhats}),3)",
        size=words.whole(f"MIN({sizes})"),
    )


def is_yes(column: str) -> str:
    """For an array formula: 1 beside each word that the functions read as a yes, and otherwise 0."""
    yeses = ",".join(words.quoted(word) for word, value in outcome_words(set()).items() if value)
    return f'ISNUMBER(MATCH(TRIM({column}),{{{yeses}}},0))+(TRIM({column})="t")*(COUNTIF({column},"f")>0)'


def draws_sheet(book: Book, *parts: Column | Array) -> None:
    widths = [8, *[21] * len(columns_of(parts))]
    sheet = book.workings("Draws", "the sampled columns behind the histograms.", widths)
    sheet.freeze()
    sheet.table(
        DRAWS, Column("draw_number", "Draw", range(1, DRAWS + 1), style.WHOLE), *parts, heading_lines=3
    )


def model_sheet(book: Book, widths: Sequence[float]) -> Sheet:
    return book.workings(
        "Model", "each distribution is a cell's text, and can be the prior for the next data.", widths
    )


def check_computed(book: Book, figures: str) -> None:
    remedy = "A result is an error. BAYES_WHY_ERROR, or xlbayes recalc, gives the reason."
    book.check("The results could be computed", f"ISNUMBER(SUM({figures}))", remedy)
