"""A pooled effect, from a row for each study."""

import math
import re
from collections.abc import Mapping, Sequence

from xlbayes_reports.columns import refuse_rows_of_several_kinds
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.fillers.meta_analysis.columns import (
    Layout,
    choose_layout,
    choose_names,
    level_of_intervals,
)
from xlbayes_reports.fillers.meta_analysis.printed import Part, Printed, whole_of
from xlbayes_reports.filling import Filled, Filler, listing
from xlbayes_reports.headings import word_set
from xlbayes_reports.narrowing import table_for
from xlbayes_reports.reducing.frame import read_frame
from xlbayes_reports.reducing.measures import numbers
from xlbayes_reports.reducing.readers import Labels
from xlbayes_reports.request import Request
from xlbayes_reports.wording import not_used, some
from xlbayes_udfs.cells.numbers import plain
from xlbayes_udfs.cells.words import MISSING
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates import meta_analysis
from xlbayes_workbooks.templates.meta_analysis import MOST_STUDIES, Arm, Review, Study

# A review's table ends in its own pooled result, which must not count as one more study.
_POOLED = word_set(
    "total subtotal overall pooled summary combined all random fixed common re fe prediction heterogeneity "
    "meta"
)
_OF_POOLED = _POOLED | word_set(
    "grand sub studies effect effects estimate estimates result results model models events es interval "
    "i v iv d l dl m h mh peto reml or rr hr md smd for of analysis"
)
_OTHER_SCALES = 'If the studies use different scales, add --set measure="standardised difference".'
_LARGEST_LOG = 700  # a cell holds numbers up to about exp(709)


def _fill(request: Request) -> Filled:
    table = table_for(request)
    layout = choose_layout(table, request)
    used = [*map(whole_of, layout.figures.values())]
    naming = choose_names(table, request, used)
    if layout.measure.endswith("ratio"):  # a difference may well be pooled over several scales
        refuse_rows_of_several_kinds(table, [*used, *naming], "The average", are_totals=True)
    studies, pooled, incomplete = [], [], []
    rows = _rows(table, layout, naming, request)
    sums = {role: math.fsum(each[role] for _, each in rows if each[role] >= 0) for role in layout.figures}
    for name, figures in rows:
        adds_up = len(rows) > 3 and all(2 * figures[role] == sums[role] for role in sums)
        if _is_pooled(name) or (adds_up and "treated events" in figures):
            pooled.append(name)
        elif any(map(math.isnan, figures.values())):
            incomplete.append(name)
        else:
            studies.append(_study(name, figures, layout.is_log))
    if not 2 <= len(studies) <= MOST_STUDIES:
        raise InputError(
            f"{table.name} has {len(studies):,} complete studies, but a meta-analysis takes from 2 to "
            f"{MOST_STUDIES}. {_read_as(layout)}"
        )
    review = Review(studies, layout.measure, layout.outcome, level_of_intervals(layout), layout.is_guessed)
    book = meta_analysis.build(review)
    left_out = [f"Left out for a missing figure: {some([*dict.fromkeys(incomplete)], 3)}."] * bool(incomplete)
    for caution in left_out:
        book.check("Every row is complete", "FALSE", caution, warning=True)
    remarks = [
        f"From {len(studies):,} rows. {_read_as(layout)}",
        *left_out,
        *[_OTHER_SCALES] * ("treated mean" in layout.figures),
        *[f"Skipped as already pooled: {some(pooled, 3)}."] * bool(pooled),
        *table.remarks,
        *not_used(table, [*used, *naming]),
    ]
    return Filled(book, " ".join(remarks))


def _is_pooled(name: str) -> bool:
    """By all its words up to any remark, so that a trial called Total Care is still one."""
    words = set(re.findall(r"\w+", re.split("[:(,]", name)[0].lower()))
    return bool(words & _POOLED) and words <= _OF_POOLED


def _rows(
    table: Table, layout: Layout, naming: Sequence[FileColumn], request: Request
) -> list[tuple[str, dict[str, float]]]:
    """Each row's name and figures, less the rows that have neither."""
    readers = {
        role: Printed(table, column, role, request.decimal_mark)
        if column is layout.printed or isinstance(column, Part)
        else numbers(table, column, request.decimal_mark)
        for role, column in layout.figures.items()
    }
    too_many = f"{table.name} has far more than the {MOST_STUDIES} studies that a meta-analysis takes."
    labels = [Labels(column, MOST_STUDIES, too_many) for column in naming]
    frame = read_frame(table, [*readers.values(), *labels])
    if len(frame) > 10 * MOST_STUDIES:
        raise InputError(f"{too_many} Give one row for each study.")
    for role, reader in readers.items():
        if role in ("error", "variance"):
            frame.refuse(frame[reader] <= 0, reader.column, "which must be above 0")
        elif role == "correlation":
            frame.refuse(abs(frame[reader] * 1.0) >= 1, reader.column, "which must be between -1 and 1")
        elif role == "sample size":
            frame.refuse(frame[reader] <= 3, reader.column, "which must be above 3")
        elif layout.is_log:
            is_too_large = abs(frame[reader] * 1.0) > _LARGEST_LOG
            frame.refuse(is_too_large, reader.column, "which is too large for a log")
    if "low" in readers:
        low, estimate, high = (frame[readers[role]] for role in ("low", "estimate", "high"))
        reason = "which is outside its own interval: give all three on one scale"
        frame.refuse((estimate < low) | (estimate > high), readers["estimate"].column, reason)
    rows, unnamed = [], []
    for at in range(len(frame)):
        first, *years = [each.names[frame[each][at]] for each in labels] or [""]
        years = [each for each in years if plain(each) not in MISSING]
        name = first if re.search("[0-9]{4}", first) else " ".join([first, *years]).strip()
        figures = {role: float(frame[reader][at]) for role, reader in readers.items()}
        if name or not all(map(math.isnan, figures.values())):
            rows.append((name or f"Row {frame.row_number(at)}", figures))
            unnamed += [] if name else [rows[-1]]
    if len(rows) > 2 and unnamed == rows[-1:]:
        raise InputError(
            f"{rows[-1][0]} is the last, and alone has no name: name it, or if it is the pooled result, "
            "call it Total."
        )
    return rows


def _study(name: str, figures: Mapping[str, float], is_log: bool) -> Study:
    if "correlation" in figures:
        return Study(name, figures["correlation"], 1 / math.sqrt(figures["sample size"] - 3))
    if "estimate" not in figures:
        return Study(name, treated=_arm(figures, "treated"), control=_arm(figures, "control"))
    estimate, low, high = (
        math.exp(figures[role]) if is_log and role in figures else figures.get(role)
        for role in ("estimate", "low", "high")
    )
    error = math.sqrt(figures["variance"]) if "variance" in figures else figures.get("error")
    return Study(name, estimate, error, low, high)


def _arm(figures: Mapping[str, float], arm: str) -> Arm:
    own = {role.removeprefix(f"{arm} "): figure for role, figure in figures.items()}
    if "mean" in own:
        return Arm(own["mean"], own["size"], own["sd"])
    return Arm(own["events"], own["size"] if "size" in own else own["events"] + own["non-events"])


def _read_as(layout: Layout) -> str:
    roles = {column: role for role, column in layout.figures.items()}
    if printed := layout.printed:
        roles[printed] = "estimate and its interval" if layout.figures["estimate"] is printed else "interval"
    parts = (f"{column.name} as the {role}" for column, role in roles.items())
    return f"Read: {', '.join(parts)}."


_STUDIES = listing(
    name="study_names",
    estimate="own_median",
    low="own_low",
    high="own_high",
    weight="weights",
    shrunk="shrunk_median",
    shrunk_low="shrunk_low",
    shrunk_high="shrunk_high",
)
FILLER = Filler(_fill, {"studies": _STUDIES}, frozenset({"group", "metrics", "sd", "where"}))
