"""Where the data comes from: totals, the user's rows, or a report's sums; and whether it is Poisson."""

from dataclasses import dataclass

from xlbayes_workbooks.kit import Book, Entry, Field, Formula, Sheet, rules, style
from xlbayes_workbooks.templates._shared import extra_spread, predictive_checks, unsurprising

CAPACITY = 2000
BOTH = (1, 2)
SUITED = (0.1, 8)  # the rates that Gamma(2, 1) finds plausible: 99% of it lies between


@dataclass(frozen=True)
class Group:
    """`rows` and `squares`, the sum over rows of count² / exposure, allow a check of the spread."""

    name: str
    events: float
    exposure: float
    rows: int | None = None
    squares: float | None = None


def prior_scale(groups: tuple[Group, Group]) -> float:
    """The exposure that the priors imagine: 1 near a rate of 2, and otherwise what centres them on the data.

    A prior that is off to one side pulls the smaller group further, and so makes or hides a difference.
    """
    exposure = sum(each.exposure for each in groups)
    rate = max(1, sum(each.events for each in groups)) / exposure if exposure else 1
    return 1 if 1.5 <= rate <= 2.5 else float(f"{2 / rate:.2g}")


def _on_rows(group: int, call: str) -> str:
    """A call on a group's rows, given their exposures only where the user gave any."""
    return f"IF(COUNTA(row_exposures_{group})=0,{call}),{call},row_exposures_{group}))"


def rows_sheet(book: Book) -> None:
    sheet = book.sheet(
        "Your rows",
        "Your own rows",
        f"Optional. Paste a count per row, up to {CAPACITY:,} a group, and they replace that group's "
        "totals on Summary. Leave exposure empty where each row is one unit.",
        (18, 18, 18, 18, 4, 42, 16, 16, 16),
    )
    sheet.prints_whole = False
    sheet.row += 1
    top = sheet.row
    entries = [
        Entry(
            f"row_{name}_{group}",
            Formula(f'name_{group}&": {heading}"'),
            (),
            style.GENERAL,
            rule,
            any_length=True,
        )
        for group in BOTH
        for name, heading, rule in (
            ("counts", "count", rules.COUNT),
            ("exposures", "exposure", rules.POSITIVE),
        )
    ]
    sheet.table(CAPACITY, *entries, heading_lines=3)
    sheet.row = top
    calls = {
        f"{statistic}_{group}": (
            Formula(f'name_{group}&": {label}"'),
            f"IF(rows_{group}>1,"
            + _on_rows(group, f'PREDICTIVE_CHECK("Flat","poisson",row_counts_{group},"{statistic}",seed')
            + ',{"","",""})',
            shown,
        )
        for statistic, label, shown in (("dispersion", "spread", "0.00"), ("zeros", "zeros", style.WHOLE))
        for group in BOTH
    }
    predictive_checks(sheet, calls, column=6)
    sheet.note(
        "Do the rows look like Poisson counts? Each statistic is set against data simulated from the fitted "
        "model. A chance near 0% or 100% is a misfit. Extra spread is allowed for in every figure.",
        column=6,
    )
    for group in BOTH:
        book.check(
            f"Group {group}'s rows can be read",
            f"IF(has_rows_{group},ISTEXT(given_{group}),COUNTA(row_exposures_{group})=0)",
            Formula(
                f'IF(has_rows_{group},"Your rows: "&'
                + _on_rows(group, f'BAYES_WHY_ERROR("SUFFICIENT_STATS","poisson",row_counts_{group}')
                + ',"Your rows has exposures with no counts beside them.")'
            ),
        )
    book.check(
        "Both groups have rows, or neither",
        "has_rows_1=has_rows_2",
        "Only one group has rows. The other still uses its totals on Summary: make sure that they are yours.",
        warning=True,
    )


def pair(name: str, formula: str, shown: str = style.NUMBER) -> list[Field]:
    """A cell for each group, where # in the name and the formula is the group's number."""
    return [
        Field(name.replace("#", str(each)), Formula(formula.replace("#", str(each))), shown) for each in BOTH
    ]


def reduce(sheet: Sheet, groups: tuple[Group, Group] | None) -> None:
    """Name each group's data value and, where there are rows, how far their spread exceeds a Poisson's."""
    totals = "POISSON_DATA(events_#,exposure_#)"
    if groups is None:
        sheet.fields("Rows were given", *pair("has_rows_#", "COUNTA(row_counts_#)>0", style.YES_OR_NO))
        from_rows = _on_rows(1, 'SUFFICIENT_STATS("poisson",row_counts_1').replace("_1", "_#")
        sheet.fields("Data", *pair("given_#", f"IF(has_rows_#,{from_rows},{totals})", style.GENERAL))
        sheet.fields(
            "Rows", *pair("rows_#", 'SUMPRODUCT((row_counts_#<>"")*ISNUMBER(row_counts_#*1))', style.WHOLE)
        )
        spread = "IF(rows_#>1,dispersion_#_observed*(rows_#-1),0)"
    else:
        sheet.fields("Data", *pair("given_#", totals, style.GENERAL))
        known = [(each.rows or 0, each.squares) if each.squares else (0, 0) for each in groups]
        sheet.fields(
            "Rows", *(Field(f"rows_{at}", rows, style.WHOLE) for at, (rows, _) in enumerate(known, 1))
        )
        sheet.fields(
            "Sum of count² / exposure",
            *(Field(f"squares_{at}", squares, style.NUMBER) for at, (_, squares) in enumerate(known, 1)),
        )
        spread = "IF(rows_#>1,MAX(0,squares_#*exposure_#/events_#-events_#),0)"
    # A flat prior adds one to the events and nothing to the exposure, so its posterior gives the totals back.
    totals_back = 'INDEX(POSTERIOR_PARAMS(POSTERIOR("Flat",given_#)),1,{})'.format
    sheet.fields("Events", *pair("events_used_#", totals_back(1) + "-1", style.WHOLE))
    sheet.fields("Exposure", *pair("exposure_used_#", totals_back(2)))
    sheet.fields("Pearson's chi-squared", *pair("pearson_#", spread))
    sheet.output("freedom", "Degrees of freedom", "MAX(0,rows_1-1)+MAX(0,rows_2-1)", style.WHOLE)
    sheet.output(
        "extra_spread",
        "Variance over a Poisson's",
        f"IF(freedom=0,1,{extra_spread('(pearson_1+pearson_2)')})",
        note="1 unless the rows show clearly more. Events and exposure are divided by it.",
    )
    # A quasi-likelihood: the Poisson's, to the power of 1 / extra_spread.
    sheet.fields("Events, discounted", *pair("worth_#", "events_used_#/extra_spread"))
    sheet.fields("Exposure, discounted", *pair("span_#", "exposure_used_#/extra_spread"))
    whole = "POISSON_DATA(ROUND(worth_#,0),span_#*IF(worth_#<0.5,1,ROUND(worth_#,0)/worth_#))"
    sheet.fields("In whole events, for the evidence", *pair("data_#", whole, style.GENERAL))


def assumptions(book: Book, takes_rows: bool) -> None:
    needs_rows = "This needs each member's count, and not only the totals."
    # Spread beyond a Poisson's is allowed for, so it is never a failure.
    spread = Formula('IF(extra_spread=1,"Poisson spread","extra spread, which is allowed for")')
    book.assumption(spread, "TRUE", "", tested="freedom>0", if_untested=needs_rows)
    if takes_rows:
        fits = ",".join(f"IF(rows_{group}>1,{unsurprising(f'zeros_{group}_p')},TRUE)" for group in BOTH)
        book.assumption(
            "the number of zeros",
            f"AND({fits})",
            "The zeros are not as in Poisson counts (see Your rows), so trust the predictions less.",
            warning=True,
            tested="AND(freedom>0,extra_spread=1)",
            if_untested="This needs rows that spread as Poisson counts do.",
        )
    book.untested("independent members", "Counts from one family, site or day may move together.")
