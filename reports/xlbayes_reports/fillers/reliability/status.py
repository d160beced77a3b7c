"""What a column of statuses, or of counts, says of failures."""

import math
import re
from dataclasses import dataclass

import numpy as np

from xlbayes_reports.fillers.reliability.columns import Columns
from xlbayes_reports.fillers.reliability.columns.vocabulary import (
    END_OF_RECORD,
    FAILURES,
    MODES,
    NO_FAILURE,
    STATUSES,
    SURVIVORS,
    TESTED,
)
from xlbayes_reports.headings import name_words
from xlbayes_reports.reducing.frame import Frame, Reader
from xlbayes_reports.reducing.readers import Labels
from xlbayes_reports.reducing.sums import Codes, Floats, Mask
from xlbayes_reports.request import Request
from xlbayes_reports.wording import some, spoken
from xlbayes_udfs.cells.dates import is_date
from xlbayes_udfs.cells.numbers import plain
from xlbayes_udfs.cells.spelling import Spelling, UnknownSpelling
from xlbayes_udfs.cells.words import FATE_LETTERS, FATES, MISSING
from xlbayes_workbooks.errors import InputError

# R and Minitab write 1 under these for a failure, and JMP and SAS often write 1 for a survivor.
_EITHER_WAY = {"censor", "cens", "censoring"}
_FOR_A_FAILURE = STATUSES | FAILURES | {"e", "d", "delta", "observed", "broken", "broke", "ausfall"}
_FOR_A_SURVIVOR = SURVIVORS | {"susp", "still"}
_NEGATIONS = {"not", "non"}
_CENSORING = re.compile(r"(left|interval|right|exact|[lr](?=\W))(\W?censored)?")
_IN_FULL = {"l": "left", "r": "right"}
_FEWEST_TIED = 3
_FEWEST_CODED = 10  # rows of nothing but 1 and 2, beyond which they are codes and not counts


@dataclass(frozen=True)
class Events:
    failures: Floats  # in each row, and NaN where it does not say
    are_statuses: bool  # so that the row's time is an age, at which it failed or was still running
    remark: str = ""


def read_events(frame: Frame, labels: Labels, times: Floats, columns: Columns, request: Request) -> Events:
    column, codes, texts = labels.column, frame[labels], list(map(plain, labels.names))
    present = {text for text in texts if text not in MISSING}
    heading = name_words(column)
    is_named_status = bool(heading & (STATUSES | SURVIVORS))
    is_plural = any(word.endswith("s") for word in heading - STATUSES) or bool(
        heading & {"count", "number", "n"}
    )
    if column.kind == "dates":
        is_other = np.array([text in present and not is_date(text) for text in texts])
        frame.refuse(is_other[codes], column, "where a date belongs, or nothing for a unit still running")
        remark = f"A row with no {spoken(column, 'date')} is read as still running."
        return Events(np.array([text in present for text in texts], np.float64)[codes], True, remark)
    is_worded = present & FATES.keys() or _kinds_of_censoring(labels)
    if is_worded or (present <= FATE_LETTERS.keys() | SURVIVORS and present):
        events = _coded(labels, codes, _worded_failures(frame, labels, texts))
        _refuse_telling_gaps(labels, events.failures, times, is_failure=1 in events.failures)
        return events
    values = _values(frame, labels, request, is_named_status)[codes]
    distinct = set(np.unique(values[~np.isnan(values)]).tolist())
    if request.outcome == "counts" or columns.running or (is_plural and not is_named_status):
        return Events(values, request.outcome is None and _pass_for_statuses(values, columns))
    if 0 not in distinct:
        _refuse_telling_gaps(labels, values, times, is_failure=not heading & _FOR_A_SURVIVOR)
    is_tested = columns.count is not None and bool(name_words(columns.count) & TESTED)
    if distinct <= {0, 1} and is_tested and not is_named_status:
        return Events(values, False)
    if (
        not is_named_status
        and not distinct <= {0, 1}
        and not (distinct == {1, 2} and len(values) >= _FEWEST_CODED)
    ):
        return Events(values, False)
    shown = _running_code(values, times)
    is_known = request.value or heading & (_FOR_A_FAILURE | _FOR_A_SURVIVOR)
    is_open = heading & _EITHER_WAY or not distinct <= {0, 1} or not is_known
    named = None if is_open else float(bool(heading & _FOR_A_SURVIVOR) != bool(heading & _NEGATIONS))
    running = shown if named is None else named
    if running is None or (shown is not None and shown != running) or len(distinct) > 2:
        raise _ambiguous(labels, "which could be read either way")
    failed = {name for code, name in enumerate(labels.names) if (values[codes == code][:1] != running).any()}
    return _coded(labels, codes, failed)


def _refuse_telling_gaps(labels: Labels, values: Floats, times: Floats, *, is_failure: bool) -> None:
    """Where only one fate is ever written, an empty cell is likely to be the other."""
    is_empty = np.isnan(values)
    if (is_empty & (times > 0)).sum() < 2 or is_empty.all() or np.nanmin(values) < np.nanmax(values):
        return
    if is_failure:
        raise _ambiguous(labels, "and is empty elsewhere, which may mean still running")
    raise _only_survivors(labels)


def _coded(labels: Labels, codes: Codes, failed: set[str], *, blank_is_running: bool = False) -> Events:
    names = [name for name in labels.names if plain(name) not in {*MISSING, "start"}]
    others = [name for name in names if name not in failed]
    missing = 0.0 if blank_is_running and not others else math.nan
    values = [float(name in failed) if name in names else missing for name in labels.names]
    readings = [
        f"{some(each, 3)} as {fate}"
        for each, fate in (([name for name in names if name in failed], "failed"), (others, "still running"))
        if each
    ]
    reading = " and ".join(readings).replace(" as ", " is read as ", 1)
    remark = f"In {spoken(labels.column, 'the status')}, {reading}."
    return Events(np.array(values)[codes], True, remark if readings else "")


def named_events(frame: Frame, labels: Labels, is_failure: Mask, asked: str) -> Events:
    """Where --failed says which rows are failures."""
    found = {labels.names[code] for code in np.unique(frame[labels][is_failure])}
    # A test with no failure has none to find, but a slip of the keyboard must not pass for one.
    if not found and len(set(map(plain, labels.names)) - MISSING) > 1:
        raise InputError(
            f'No row has "{asked}" for {labels.column.name}, for --failed. It has: {some(labels.names, 8)}.'
        )
    return _coded(labels, frame[labels], found, blank_is_running=True)


def _worded_failures(frame: Frame, labels: Labels, texts: list[str]) -> set[str]:
    heading = name_words(labels.column)
    fates = dict.fromkeys(("start", *SURVIVORS), 0.0) | FATES | FATE_LETTERS
    fates |= {text: float(kind != "right") for text, kind in _kinds_of_censoring(labels).items()}
    if len(events := set(texts) - MISSING - END_OF_RECORD - {"start"}) == 1 and END_OF_RECORD & set(texts):
        fates = dict.fromkeys(events, 1.0) | fates  # all that happens before the end, such as a repair
    if set(texts) - MISSING == {"f"} and heading & ({"failed", "fail", "failure"}):
        raise _ambiguous(labels, "which could mean failed or false")
    # Beside the very word Failed, another reason is more likely no failure than a kind of one.
    are_causes = heading & MODES and not any(FATES.get(text) for text in texts)
    for code, text in enumerate(texts):
        is_a_cause = are_causes and not NO_FAILURE.search(text)
        if text not in fates and text not in MISSING and not is_a_cause:
            reason = "which is not known to mean failed or still running: name the failures with --failed"
            frame.refuse(frame[labels] == code, labels.column, reason)
    return {name for name, text in zip(labels.names, texts, strict=True) if fates.get(text, 1)}


def _kinds_of_censoring(labels: Labels) -> dict[str, str]:
    """Left, interval, right or exact, for each text that says so. Left may also be a side, or have quit."""
    texts = set(map(plain, labels.names))
    found = [each for each in map(_CENSORING.fullmatch, texts) if each]
    kinds = {each[0]: _IN_FULL.get(each[1], each[1]) for each in found}
    are_sides = name_words(labels.column) & MODES or any(FATES.get(each) == 0 for each in texts - {*kinds})
    if texts & {"interval", "exact"} or ("right" in texts and not are_sides):
        return kinds
    return {each[0]: kinds[each[0]] for each in found if each[2]}


def found_late(frame: Frame, labels: Labels, events: Events, *, has_starts: bool) -> Mask | None:
    """The failures that are marked as left-censored, if any are."""
    known = _kinds_of_censoring(labels)
    if not {"left", "interval"} & {*known.values()}:
        return None
    kinds = np.array([known.get(plain(name), "") for name in labels.names])
    if (events.failures[(kinds == "right")[frame[labels]]] > 0).any():  # --failed says that they are sides
        return None
    is_left, is_interval = kinds == "left", kinds == "interval"
    if is_interval.any() and not has_starts:
        reason = "which needs the ages that it lies between, in columns headed lower and upper"
        frame.refuse(is_interval[frame[labels]], labels.column, reason)
    return is_left[frame[labels]] if is_left.any() else None


def without_starts(frame: Frame, labels: Labels, times: Reader | None) -> Frame:
    """A history may open with a row that says Start."""
    is_start = np.array([plain(name) == "start" for name in labels.names])
    if not (times and is_start.any()):
        return frame
    reason = "so the unit was watched only from that age on, which this report cannot allow for"
    frame.refuse(is_start[frame[labels]] & (frame[times] > 0), labels.column, reason)
    return frame.without(is_start[frame[labels]])


def _values(frame: Frame, labels: Labels, request: Request, is_status: bool) -> Floats:
    mark = request.decimal_mark or frame.table.decimal_mark(labels.column)
    spelling = Spelling.of_outcomes(labels.names, mark)
    values = []
    for code, name in enumerate(labels.names):
        try:
            values.append(spelling.read(name))
        except UnknownSpelling as reason:
            if name_words(labels.column) & SURVIVORS and "" in labels.names and len(labels.names) == 2:
                raise _only_survivors(labels) from None
            if is_status or labels.column.kind == "text":
                raise _ambiguous(labels, "and not all are known to mean failed or still running") from None
            frame.refuse(frame[labels] == code, labels.column, f"which {reason}")
    return np.array(values)


def _pass_for_statuses(counts: Floats, columns: Columns) -> bool:
    """Counts that are all 1, or are often 1 and never 2, belong to units that can fail only once."""
    counts = counts[~np.isnan(counts)]
    if columns.running or columns.count or not np.isin(counts, (0, 1)).all() or not counts.size:
        return False
    share = counts.mean()
    return bool(share == 1 or counts.size * (1 - math.exp(-share) * (1 + share)) > 5)


def _running_code(values: Floats, times: Floats) -> float | None:
    """A test that stops leaves its survivors tied at the greatest age, while failures come one by one."""
    known = ~np.isnan(values) & ~np.isnan(times)
    values, times = values[known], times[known]
    last = values[times == times.max(initial=0)]
    if len(last) < _FEWEST_TIED or len(set(last)) > 1 or (values == last[0]).all():
        return None
    own, others = (
        len(np.unique(each)) / len(each) for each in (times[values == last[0]], times[values != last[0]])
    )
    return float(last[0]) if others > max(0.5, 1.5 * own) else None


def _only_survivors(labels: Labels) -> InputError:
    return InputError(f"{labels.column.name} marks only survivors: write F for each failure, and S for them.")


def _ambiguous(labels: Labels, why: str) -> InputError:
    names = [name for name in labels.names if name]
    return InputError(
        f"{labels.column.name} holds {some(names, 6)}, {why}: say which means failed with --failed."
    )
