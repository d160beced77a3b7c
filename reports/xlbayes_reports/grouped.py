"""A file as a few totals for each group, with a record of what was read."""

from collections.abc import Sequence

from xlbayes_reports.columns import Needs, choose_columns
from xlbayes_reports.dependence import design_effect, users_in, without_earlier_totals
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.filling import Filled
from xlbayes_reports.misread_totals import refuse_overlaps
from xlbayes_reports.narrowing import table_for
from xlbayes_reports.reducing import Roles, Totals, reduce_table
from xlbayes_reports.reducing.keys import Keys
from xlbayes_reports.request import Request
from xlbayes_reports.wording import not_used, some, spoken
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.kit import Book, Field, style

MOST_LEFT_OUT = 0.1  # of the rows used
IF_EMPTY_MEANS_NO = "If an empty cell means 0 or no, write that."
_LINE = 160  # characters across the first page
_NOT_COVERED = ("Left out", "Not used", "Only rows", "No row")
_MORE = "More on Source."


def read_groups(
    request: Request, needs: Needs, table: Table | None = None, roles: Roles | None = None
) -> tuple[Totals, float]:
    """With how many times the variance of independent rows the totals have, for users with several rows."""
    table = table or table_for(request)
    roles = roles or choose_columns(table, request, needs)
    readers = users_in(table, used := [roles.group, roles.value, roles.size, roles.sd])
    totals = reduce_table(table, roles, needs.most_groups, readers)
    check_enough(totals, needs)
    refuse_overlaps(totals)
    totals = without_earlier_totals(totals, request.cumulative)
    return totals, allowing_for_users(totals, readers, used)


def allowing_for_users(totals: Totals, readers: Sequence[Keys], used: Sequence[object]) -> float:
    """How many times the variance is, with remarks on that and on the columns that played no part."""
    times, users = design_effect(totals, readers)
    if users:
        totals.remarks.append(
            f"Rows with the same {users.name} are alike, so the variance is {times:,.1f} times as large."
        )
    totals.remarks += not_used(totals.frame.table, [*used, users])
    return times


def with_source(
    book: Book, totals: Totals, roles: Roles, remarks: Sequence[str] = (), cautions: Sequence[str] = ()
) -> Filled:
    """Add the Source sheet, and a warning if many rows were left out."""
    filled = recorded(book, totals, roles, remarks, cautions)
    book.check(
        "Nearly every row has an outcome",
        f"rows_left_out<=rows_used*{MOST_LEFT_OUT}",
        f"Many rows have no outcome and are left out. {IF_EMPTY_MEANS_NO}",
        warning=True,
    )
    return filled


def recorded(
    book: Book, totals: Totals, roles: Roles, remarks: Sequence[str] = (), cautions: Sequence[str] = ()
) -> Filled:
    """Add the Source sheet. `remarks` are choices made for the user."""
    sentences = _source(roles, totals, remarks)
    _record(book, roles, totals, cautions, sentences)
    return Filled(book, " ".join(sentences), _brief(sentences))


def check_enough(totals: Totals, needs: Needs) -> None:
    table, roles = totals.frame.table, totals.roles
    if not totals.used:
        raise InputError(f"{table.name} has no row with an outcome: all are empty or NA.")
    names = [name for name, size in zip(totals.labels.names, totals.group_sizes, strict=True) if size]
    if not names:
        raise InputError(f"{table.name} has no row with a size above 0.")
    if roles.group and len(names) < needs.fewest_groups:
        raise InputError(
            f"{table.name} has outcomes for only one group in {roles.group.name}, {names[0]}, "
            f"so there is nothing to compare. {table.listing()}"
        )


def _rows(count: int) -> str:
    return f"{count:,} row" + "s" * (count != 1)


def _source(roles: Roles, totals: Totals, remarks: Sequence[str]) -> list[str]:
    parts = [f"From {_rows(totals.used)}"]
    if isinstance(roles.value, FileColumn):
        parts.append(f"of {spoken(roles.value, 'outcomes')}")
    if roles.size_is_rest:
        parts.append(f"and {spoken(roles.size, 'failures')}, which together are the trials,")
    elif isinstance(roles.size, FileColumn):
        parts.append(f"in {spoken(roles.size, 'sizes')}")
    elif roles.size != 1:
        parts.append(f"in {roles.size:g} each")
    if roles.group:
        parts.append(f"by {spoken(roles.group, 'group')}")
    left_out = [f"Left out: {_rows(totals.left_out)} with no outcome."] if totals.left_out else []
    return [" ".join(parts).removesuffix(",") + ".", *left_out, *remarks, *totals.remarks]


def _brief(sentences: Sequence[str]) -> str:
    """One line, which keeps what the figures do not cover before how they were read."""
    if len(whole := " ".join(sentences)) <= _LINE:
        return whole
    kept = {sentences[0], *(each for each in sentences if each.startswith(_NOT_COVERED))}
    for sentence in sentences:
        if len(" ".join([*kept, sentence, _MORE])) <= _LINE:
            kept.add(sentence)
    return " ".join([*(each for each in sentences if each in kept), _MORE])


def _record(
    book: Book, roles: Roles, totals: Totals, cautions: Sequence[str], sentences: Sequence[str]
) -> None:
    sheet = book.sheet("Source", "What was read", "The file's rows were reduced to totals.", (44, 30, 40))
    for sentence in sentences:
        sheet.note(sentence, look=style.PLAIN)
    sheet.row += 1
    size = spoken(roles.size, "unnamed") if isinstance(roles.size, FileColumn) else roles.size
    outcome = spoken(roles.value, "one for each row")
    for name, label, value in (
        ("group_column", "Groups", spoken(roles.group, "unnamed") if roles.group else "none"),
        ("outcome_column", "Outcome", outcome),
        ("size_column", "Trials or exposure", f"{outcome} and {size}" if roles.size_is_rest else size),
        ("rows_used", "Rows used", totals.used),
        ("rows_left_out", "Rows left out, with an empty or NA outcome", totals.left_out),
        ("total_rows_skipped", "Rows skipped as the total of the others", totals.total_rows),
    ):
        sheet.fields(label, Field(name, value, style.WHOLE if isinstance(value, int) else style.GENERAL))
    if totals.lost:
        cautions = [*cautions, f"Left out, with no outcome in any row: {some(totals.lost, 3)}."]
    for caution in cautions:
        book.check("The file raises no doubt", "FALSE", caution, warning=True)
