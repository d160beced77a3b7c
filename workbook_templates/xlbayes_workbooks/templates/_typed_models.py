"""What `forecast` and `model` share: reading the tables of the BAYES_MODEL functions."""

from collections.abc import Sequence

from xlbayes_workbooks.kit import Array, Column, Sheet, copied, style

SUMMARY_PARTS = ("name", "mean", "sd", "low", "high", "rhat", "size", "median")


def results(sheet: Sheet, prefix: str, call: str, parts: Sequence[str], rows: int) -> None:
    """A function's table, with columns named <prefix>_<part>. Its length varies, so spare rows hold #N/A."""
    columns = [
        Column(f"{prefix}_{part}", part, shown=None if part == "name" else style.NUMBER) for part in parts
    ]
    # Calc 7.4 cannot look up text within a function's table, so lookups use this copy.
    again = copied(f"{prefix}_names", "name, to look up", f"{prefix}_name", None)
    # A mean that does not exist is left empty. A check gives the reason when there is no table at all.
    sheet.table(rows, Array(f'IFERROR({call},"")', columns, headed=True), again)


def why_error(call: str) -> str:
    """The reason for a call's error, in words."""
    function, _, arguments = call.partition("(")
    return f'BAYES_WHY_ERROR("{function}",{arguments}'
