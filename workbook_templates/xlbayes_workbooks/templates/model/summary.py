"""The first sheet: the answer, the model to type over, its estimates, and its fit to the data."""

from xlbayes_workbooks.kit import Book, Column, Field, Formula, copied, rules, style, words
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS
from xlbayes_workbooks.templates.model import data, rows

WIDTHS = (22, 58, 2, 30, *[16] * 3)
_SHOWN_FIRST = 6


def write(book: Book) -> None:
    sheet = book.sheet(
        "Summary",
        "Your own model",
        "Example: made-up sales that level off as spending grows. Type over the yellow cells, and paste your "
        "rows on Data. A line named like a column there is observed.",
        WIDTHS,
    )
    sheet.findings(*_findings())
    sheet.row += 1
    sheet.chart(rows.against_data(book.charts, "after", "the model"), "C:G", data.LINES + 3)
    data.model_table(sheet, "model", data.MODEL)
    sheet.heading("Settings", 2)
    top = sheet.row
    sheet.fields("Quantity to report", Field("focus", None, None, rules.optional(rules.TEXT)))
    sheet.note("A name, or a formula of names. If empty, the last line.", 2, column=2)
    sheet.fields("Column to chart along", Field("along", None, None, rules.optional(rules.TEXT)))
    sheet.note("If empty, the first that holds numbers and is not the outcome.", 2, column=2)
    sheet.fields("Interval level", Field("level", 0.95, style.PERCENT, rules.LEVEL))
    sheet.fields("Seed", Field("seed", 1, rule=rules.SEED))
    sheet.row = top + 1
    sheet.table(_SHOWN_FIRST, *estimates(), column=4)
    more = words.sentence(
        "The Estimates sheet has the other {count}.", count=f"(estimate_count-{_SHOWN_FIRST})"
    )
    sheet.put(sheet.row, 4, Formula(f'IF(estimate_count>{_SHOWN_FIRST},{more},"")'), style.NOTE)


def estimates(prefix: str | None = None) -> list[Column]:
    """Each quantity's name, median and interval, in columns that are named if there is a `prefix`."""
    headings = zip(("name", "median", "low", "high"), ("Quantity", "Median", *INTERVAL_HEADINGS), strict=True)
    return [
        copied(
            prefix and f"{prefix}_{part}s", heading, f"fit_{part}", None if part == "name" else style.NUMBER
        )
        for part, heading in headings
    ]


def comparison() -> str:
    is_ahead = "log_bayes_factor>=0"
    compared = words.sentence(
        "The data favour {winner} by a Bayes factor of {factor}. From even odds, that gives it a chance of "
        "{chance}.",
        winner=f'IF({is_ahead},"the model on Summary over its rival","the rival on Compare")',
        factor=words.factor("ABS(log_bayes_factor)"),
        chance=words.chance("MAX(prob_model,1-prob_model)"),
    )
    return f'IF(ISNUMBER(log_bayes_factor),{compared},"No other model is compared: Compare says why.")'


def _findings() -> list[str]:
    headline = words.sentence(
        "{quantity} is about {median} ({level} interval {low} to {high}).",
        **{part: words.figure(part, "(high-low)/4") for part in ("median", "low", "high")},
    )
    covered = words.sentence(
        "{inside} of the {all} values of {outcome_name} lie inside the {level} intervals that the model "
        "gives them.",
        inside=words.whole("observations-outside_after"),
        all=words.whole("observations"),
    )
    censored = words.sentence(
        "It rests on {all} values of {outcome_name}, some cut short.", all=words.whole("observations")
    )
    return [headline, f"IF(is_whole,{covered},{censored})", comparison()]
