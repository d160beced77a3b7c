"""Where the uncertainty comes from: the figures behind the tornado."""

from xlbayes_workbooks.kit import Book, copied, style, words
from xlbayes_workbooks.templates.forecast.lines import LINES


def write(book: Book) -> None:
    sheet = book.sheet(
        "Drivers",
        "Where the uncertainty comes from",
        "An input's share is how much of the result's variance would go, on average, if that input were "
        "known.",
        (26, *[22] * 4),
    )
    together = words.sentence(
        "Taken one at a time, the inputs explain {alone} of the variance. The rest comes from their acting "
        "together.",
        alone=words.percent("SUM(driver_shares)", 0),
    )
    alone = '"Taken one at a time, the inputs explain all the variance."'
    sheet.says(f'IF(INDEX(drivers,1)="",why_no_drivers,IF(SUM(driver_shares)<0.995,{together},{alone}))')
    sheet.row += 1
    average = "Average {{result}} with it at its {}th percentile".format
    sheet.table(
        LINES,
        copied("drivers", "Input", "sensitivity_name", None),
        copied("driver_shares", "Share of the variance", "sensitivity_share", style.PERCENT),
        copied("driver_lows", words.sentence(average(10)), "sensitivity_low"),
        copied("driver_highs", words.sentence(average(90)), "sensitivity_high"),
        heading_lines=2,
    )
