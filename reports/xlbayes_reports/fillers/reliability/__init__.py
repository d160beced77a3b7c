"""Failure rates and lives, from a log of failures and time in service."""

import re
from dataclasses import replace

import numpy as np

from xlbayes_reports import outcomes
from xlbayes_reports.files import FileColumn
from xlbayes_reports.fillers.reliability.columns import MOST_COMPARED, choose_columns
from xlbayes_reports.fillers.reliability.columns.vocabulary import SCALED, SURVIVORS
from xlbayes_reports.fillers.reliability.inspections import group_exposures
from xlbayes_reports.fillers.reliability.log import Log
from xlbayes_reports.fillers.reliability.trends import trend
from xlbayes_reports.filling import ESTIMATES, Filled, Filler, listing
from xlbayes_reports.grouped import with_source
from xlbayes_reports.headings import TIME_UNITS, name_words
from xlbayes_reports.narrowing import table_for
from xlbayes_reports.reducing.dispersion import dispersion
from xlbayes_reports.reducing.sums import Codes, Floats, ratio, sums_by
from xlbayes_reports.reducing.total_rows import EVERYTHING
from xlbayes_reports.request import Request
from xlbayes_reports.wording import not_used, noun, plural, spoken
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates import reliability
from xlbayes_workbooks.templates._groups import Tally
from xlbayes_workbooks.templates.reliability import Fleet, Life

_MOST_AGES = 1000  # beyond which neighbouring ages share a row
_MULTIPLE = re.compile(r",? ?\(?\b(?:in )?(thousand|million)s?\b(?: of)?\)?")
_PLURALS = {word: f"{word}s" for word in ("hour", "day", "week", "month", "cycle")}
_PLURALS |= {"h": "hours", "hr": "hours", "hrs": "hours", "s": "seconds", "min": "minutes", "d": "days"}


def _fill(request: Request) -> Filled:
    if request.outcome not in (None, "counts"):
        raise InputError("Failures are counts: leave out --outcome, or say --outcome counts.")
    table = table_for(request)
    log = Log(table, choose_columns(table, request), request)
    outcomes.require("counts", log.totals)
    fleet = _fleet(log, request)
    columns = log.columns
    roles = log.roles if fleet.units else replace(log.roles, group=None)
    used = [roles.group, columns.time, columns.since, columns.event, columns.running, columns.count]
    used += [columns.unit] * log.repaired + [columns.date] * (fleet.trend is not None)
    log.totals.remarks += not_used(table, used)
    return with_source(reliability.build(fleet), log.totals, roles, log.remarks)


def _fleet(log: Log, request: Request) -> Fleet:
    columns = log.columns
    used, codes = np.unique(log.totals.frame[log.labels], return_inverse=True)
    is_counted = columns.event and not name_words(columns.event) & {*SURVIVORS, "cens", "results", "outcomes"}
    events = plural(columns.event, "failures") if columns.event and is_counted else "failures"
    words = events, _exposure_name(columns.time, is_end=bool(columns.since)), noun(columns.label, "unit")
    # Where each row is one life, a serial number is no group.
    is_serial = len(used) == len(codes) and not (
        request.group or request.unit or log.repaired or log.are_samples
    )
    is_too_many = len(used) > reliability.MOST_UNITS
    if log.are_lives and (is_serial or is_too_many or not columns.label):
        units = []
    elif is_too_many:
        raise InputError(
            f"There are more groups in {spoken(columns.label or 1.0, 'the file')} than the "
            f"{reliability.MOST_UNITS:,} that this template takes. Is that the right column for --group?"
        )
    else:
        exposures, failures = (sums_by(codes, len(used), each) for each in (log.exposures, log.failures))
        if log.inspections:
            exposures = group_exposures(log.inspections, log.ages, log.failures, log.running, codes)
        names = [log.labels.names[code] if columns.label else EVERYTHING for code in used]
        units = [Tally(*each) for each in zip(names, exposures.tolist(), failures.tolist(), strict=True)]
    if not log.are_lives:
        rows = codes, log.failures, log.exposures
        drift = log.trend if log.dates is None else trend(*rows, log.dates)
        return Fleet(units, *words, dispersion=dispersion(*rows), trend=drift)
    is_compared = 1 < len(units) <= MOST_COMPARED and len(units) < len(codes) and not log.repaired
    return Fleet(units, *words, _lives(log, codes * is_compared), log.repaired)


def _lives(log: Log, groups: Codes) -> list[Life]:
    if not log.inspections:
        return _rows(log.ages, log.failures, log.running, groups, repaired=log.repaired)
    (places, starts, ends), has_failed = log.inspections, log.failures > 0
    keys, rows = np.unique((places * MOST_COMPARED + groups)[has_failed], return_inverse=True)
    places, owners = np.divmod(keys, MOST_COMPARED)
    found = sums_by(rows, len(keys), log.failures[has_failed])
    figures = ends[places], found, 0 * found, owners, starts[places]
    lives = [Life(*row) for row in zip(*(each.tolist() for each in figures), strict=True)]
    return sorted(lives + _rows(log.ages, 0 * log.ages, log.running, groups), key=lambda life: life.age)


def _rows(
    ages: Floats, failures: Floats, running: Floats, groups: Codes, *, repaired: bool = False
) -> list[Life]:
    """A row for each age in each group. Neighbours that share a row get their average age."""
    used = (ages > 0) & (failures + running > 0)
    ages, failures, running = (each[used] for each in (ages, failures, running))
    distinct, places = np.unique(ages, return_inverse=True)
    if len(distinct) > _MOST_AGES:
        # Half of the edges are spaced by rank and half by ratio, so that no row is long in either sense.
        by_rank = distinct[:: 2 * len(distinct) // _MOST_AGES]
        edges = np.union1d(by_rank, np.geomspace(distinct[0], distinct[-1], _MOST_AGES // 2))
        places = np.searchsorted(edges, ages, "right")
    keys, rows = np.unique(places * MOST_COMPARED + groups[used], return_inverse=True)
    leaving = running + failures * (not repaired)
    weights = np.where(sums_by(rows, len(keys), leaving)[rows] > 0, leaving, failures)
    shared = ratio(sums_by(rows, len(keys), ages, weights), sums_by(rows, len(keys), weights))
    figures = (
        shared if len(distinct) > _MOST_AGES else distinct[keys // MOST_COMPARED],
        sums_by(rows, len(keys), failures),
        sums_by(rows, len(keys), running),
        keys % MOST_COMPARED,
    )
    return [Life(*row) for row in zip(*(each.tolist() for each in figures), strict=True)]


def _exposure_name(time: FileColumn | float, *, is_end: bool) -> str:
    """What a sentence counts exposure in: hours, for a column named Time to failure (h)."""
    name = spoken(time, "exposure").replace("_", " ")
    if scale := _MULTIPLE.search(name):  # as in "miles (thousands)"
        name = f"{scale[1]} {name[: scale.start()]} {name[scale.end() :]}"
        return " ".join(name.split())
    if isinstance(time, FileColumn) and not SCALED.search(f"{name} {time.unit}"):
        words = {_PLURALS.get(word, word) for word in (*name_words(time), time.unit.lower())}
        if len(units := words & TIME_UNITS) == 1:
            return units.pop()
    name = "time" if is_end else re.sub(r"^(t|ttf|tbf|life|lifetime|age|time to .*|.* time)$", "time", name)
    return name if re.search(r"[^su]s\b", name) else f"units of {name}"


_GROUPS = ESTIMATES | listing(
    failures="totals",
    pooled_mean="shrunk_means",
    pooled_low="shrunk_lows",
    pooled_high="shrunk_highs",
    mtbf="mtbfs",
    mtbf_bound="mtbf_bounds",
    survival="survivals",
)
_OPTIONS = {
    "group",
    "metrics",
    "size",
    "unit",
    "date",
    "cumulative",
    "failed",
    "count",
    "ages",
    "outcome",
    "from_new",
    "where",
}
FILLER = Filler(_fill, {"groups": _GROUPS}, frozenset(_OPTIONS))
