"""A failure log's rows as failures, units still running and exposure."""

import numpy as np

from xlbayes_reports.columns import Needs
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.fillers.reliability.columns import Columns
from xlbayes_reports.fillers.reliability.columns.vocabulary import (
    END_OF_RECORD,
    STATUSES,
    SURVIVORS,
    names_a_sample,
    names_a_unit,
    names_those_at_risk,
)
from xlbayes_reports.fillers.reliability.history import SINCE_NEW, History
from xlbayes_reports.fillers.reliability.inspections import find_inspections, stated_inspections
from xlbayes_reports.fillers.reliability.intervals import end_reader, from_samples, read_ends, settle_ends
from xlbayes_reports.fillers.reliability.late_starts import late_readings, may_start_late, trend_since_first
from xlbayes_reports.fillers.reliability.status import (
    Events,
    found_late,
    named_events,
    read_events,
    without_starts,
)
from xlbayes_reports.fillers.reliability.survivors import refuse_hidden_survivors, refuse_missing_ages
from xlbayes_reports.grouped import check_enough
from xlbayes_reports.headings import name_words
from xlbayes_reports.reducing import Roles, Totals
from xlbayes_reports.reducing.frame import Frame, Reader, read_frame
from xlbayes_reports.reducing.measures import Measure, numbers
from xlbayes_reports.reducing.readers import Labels, Matches, Numbers
from xlbayes_reports.reducing.sums import Floats, Mask
from xlbayes_reports.reducing.total_rows import OneGroup, without_total_rows
from xlbayes_reports.request import Request
from xlbayes_reports.wording import noun, spoken
from xlbayes_udfs.cells.dates import read_dates
from xlbayes_udfs.cells.numbers import number_in, plain
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates.reliability import MOST_UNITS, Trend

_MOST_EVENTS = 5000  # distinct statuses or counts


class Log:
    """The rows that have an outcome, as arrays. `remarks` say how they were taken.

    Where `are_lives`, `ages` are those at which units failed or were last seen running. Where the
    log says that failures were only found then, they happened some time `since` an earlier age.
    """

    def __init__(self, table: Table, columns: Columns, request: Request) -> None:
        self.columns, self._request = columns, request
        self.remarks: list[str] = []
        self.repaired = self.are_samples = False
        self.dates: Floats | None = None
        self.trend: Trend | None = None  # where it cannot be tested from the `dates`
        self.inspections = None
        self._read(table)
        self._count_units()
        if self.since is None:
            self._follow_units()
            self._look_for_survivors(table)
            self._find_inspections()
        elif request.ages not in (None, "inspected") or (request.cumulative and not self.are_samples):
            raise InputError("The log says when its units failed: leave out --cumulative and --ages.")
        elif not self.are_lives:
            raise InputError(
                "Beside two ages, a row needs a status and its quantity, or the numbers failed and suspended."
            )
        else:
            self.inspections = stated_inspections(self.since, self.ages, self.failures)

    def _look_for_survivors(self, table: Table) -> None:
        time = self.columns.time
        if self.are_lives and isinstance(time, FileColumn) and not self.running.any():
            refuse_missing_ages(self.totals, time)
            if not (self.columns.event or self._request.value == "1"):
                refuse_hidden_survivors(table, time, self.ages, self.failures, self.totals.frame[self.labels])

    def _find_inspections(self) -> None:
        if self.are_lives and not self.repaired:
            self.inspections = find_inspections(self.ages, self.failures, self.running, self._request.ages)
        elif self._request.ages:
            raise InputError("--ages needs the ages of units that fail once: leave it out.")
        if self.inspections:
            self.remarks.append("Each failure is taken to have happened at an unknown age within its period.")

    def _read(self, table: Table) -> None:
        columns, mark = self.columns, self._request.decimal_mark
        self.roles = Roles(columns.label, columns.event or 1.0, columns.time, decimal_mark=mark)
        measure = Measure(table, self.roles)
        labels = self.labels = Labels(columns.label) if columns.label else OneGroup(table.columns[0])
        too_many = f"{table.name} has too many different values for a status or a count. {table.listing()}"
        status = columns.event and Labels(columns.event, _MOST_EVENTS, too_many)
        self._unit = labels if columns.unit is columns.label or columns.unit is None else Labels(columns.unit)
        self._date = columns.date and Labels(columns.date)
        self._count, self._running = (
            each and numbers(table, each, mark) for each in (columns.count, columns.running)
        )
        asked = self._request.failed
        is_failure = Matches(columns.event, [asked, *asked.split(",")]) if columns.event and asked else None
        of_events = status, is_failure, self._count, self._running
        ends = [
            end_reader(table, each, mark)
            for each in (columns.since, columns.time)
            if columns.since and isinstance(each, FileColumn)
        ]
        wanted = labels, self._unit, self._date, *ends, None if ends else measure.size, *of_events
        readers = dict.fromkeys(each for each in wanted if isinstance(each, Reader))
        frame = read_frame(table, readers)
        frame = without_starts(frame, status, None if ends else measure.size) if status else frame
        events = Events(np.ones(len(frame)), True, "Each row is read as one failure and the time before it.")
        if ends:
            starts, found = read_ends(frame, *ends)
            times, events = np.fmax(starts, found), Events(1.0 - np.isnan(found), True)
        else:
            times = frame[measure.size] * 1.0 if measure.size else np.full(len(frame), columns.time)
        if status and is_failure and asked:
            events = named_events(frame, status, frame[is_failure], asked)
        elif asked:
            raise InputError(f"--failed needs a column of statuses: name it with --value. {table.listing()}")
        elif status:
            events = read_events(frame, status, times, columns, self._request)
        self.are_lives = (events.are_statuses or bool(columns.running)) and measure.size is not None
        self.remarks += [events.remark] * bool(events.remark)
        self._are_statuses = events.are_statuses
        words = set(map(plain, status.names if status else ()))
        self._has_ends, self._has_starts = bool(columns.unit and END_OF_RECORD & words), "start" in words
        since = None
        if ends:
            first, last = ends
            is_running = (events.failures == 0) & events.are_statuses
            since, times = settle_ends(frame, first, last, events.failures > 0, is_running)
            self.remarks.append(
                f"Each failure happened between its {first.column.name} and {last.column.name}."
            )
        if status and (is_late := found_late(frame, status, events, has_starts=bool(ends))) is not None:
            since = np.where(is_late, 0, times if since is None else since)
            self.remarks.append("A left-censored failure happened at some time before its age.")
        self._keep(frame, measure, times, events.failures, since)

    def _keep(
        self, frame: Frame, measure: Measure, times: Floats, failures: Floats, since: Floats | None
    ) -> None:
        """The rows that have an outcome, less any of totals."""
        figures = [each for each in (times, failures, since) if each is not None]
        keys = [numbers(frame.table, frame.table.columns[0], None) for _ in figures]  # which read nothing
        derived: dict[Reader, Floats] = dict(zip(keys, figures, strict=True))
        if measure.value:
            derived[measure.value] = failures
        if measure.size:
            # A failure at 0 then came in the first period, and is not one without exposure.
            is_coarse = self._request.ages in ("rounded", "completed")
            is_new = (times == 0) & (is_coarse | ((failures == 0) & (since is not None)))
            derived[measure.size] = np.where(is_new, np.finfo(np.float64).tiny, times)
        frame, total_rows = without_total_rows(frame.including(derived), self.labels, measure)
        self.totals = Totals(frame, self.labels, measure, total_rows)
        check_enough(self.totals, Needs(MOST_UNITS, 1))
        self.ages, self.failures, *stated = (self.totals.frame[key] for key in keys)
        self.since = stated[0] if stated else None

    def _count_units(self) -> None:
        """A row that stands for several units has their exposure, and if it is a status, their failures."""
        counts = self._whole(self._count, blank=None) if self._count else np.ones(len(self.ages))
        if self._running:
            self.running = self._whole(self._running, blank=0)
            counts = self.failures + self.running
            self.remarks.append(f"The units still running are counted under {self._running.column.name}.")
        elif self._are_statuses:
            if self._has_ends and not counts[self.failures == 0].any():  # it counts the parts that failed
                counts = np.where(self.failures == 0, 1.0, counts)
            self.failures, self.running = self.failures * counts, (1 - self.failures) * counts
        elif samples := self._samples(counts):
            self.running, since = samples
            self.since = since if self.since is None else self.since
            self.are_lives = self.are_samples = True
            counts = self.failures + self.running
            self.remarks.append(
                "Each row is read as a later look at the units before it; if not, say --no-cumulative."
                if since.any()
                else "Each row is read as other units, inspected once at that age."
            )
        else:
            self.running = np.zeros(len(self.ages))
        if self._count and not self.are_samples:
            self.remarks.append(f"Each row stands for its {spoken(self._count.column, 'number')} of units.")
        self.exposures = self.ages * counts

    def _samples(self, sizes: Floats) -> tuple[Floats, Floats] | None:
        count, request = self.columns.count, self._request
        if not (count and names_a_sample(count)) or self.columns.date or request.outcome:
            return None
        groups = self.totals.frame[self.labels]
        are_same = request.cumulative
        if are_same is None and (self.since is not None or names_those_at_risk(count)):
            are_same = True
        return from_samples(self.ages, sizes, self.failures, groups, are_same=are_same)

    def _follow_units(self) -> None:
        columns = self.columns
        units = self.totals.frame[self._unit].astype(np.intp)
        self.dates = self._dates()
        history = History(units, self.ages, self.failures, self.running, self.dates)
        are_single = bool(np.all(self.exposures == self.ages))  # each row is of one unit
        are_followed = self._are_statuses and history.rows.max() > 1 and history.ends_running()
        are_single |= are_followed  # and a quantity is of the parts that failed in it
        is_history = are_followed and self._has_ends and self._request.cumulative is None
        if self.dates is None and not are_single:  # lots inspected at several ages show a trend as well
            self.dates = self.ages
        if is_history or (
            are_single and history.is_cumulative(columns, self._request, are_lives=self.are_lives)
        ):
            self._add_up(history)
        elif self._request.cumulative:
            raise InputError("--cumulative needs a column of times, and rows that each stand for one unit.")
        elif self._request.from_new is not None:
            raise InputError(
                "--from-new is for a log of each unit's age so far: add --cumulative, or leave it out."
            )
        elif self.are_lives and columns.unit and names_a_unit(columns.unit) and history.survivors.max() > 1:
            # One unit cannot be left running twice, so a yes or a no says whether it failed in a period.
            self.are_lives = not columns.event or bool(name_words(columns.event) & (STATUSES | SURVIVORS))

    def _add_up(self, history: History) -> None:
        if history.has_running_counts and not self._are_statuses:
            self.failures = history.steps(self.failures)
        self.exposures = history.steps()
        self.running = history.is_last.astype(np.float64)
        # Rows with no failure along the way are readings of a meter, which leave the ages at failure unknown.
        is_timed = self.failures > 0 if self._are_statuses else self.failures == 1
        self.are_lives = self.repaired = not np.any(~is_timed & (self.running == 0) & (self.ages > 0))
        is_unwatched = self._unwatched(history)
        if self.dates is None:
            self.dates = self.ages
        whose = f"each {noun(self.columns.unit, 'unit')}" if self.columns.unit else "one unit"
        self.remarks = [each for each in self.remarks if not each.startswith("Each row is read")]
        self.remarks.append(
            f"The times are read as the age so far of {whose}, which is repaired when it fails."
        )
        if is_unwatched.any():
            self.failures, self.exposures = self.failures * ~is_unwatched, self.exposures * ~is_unwatched
            if self.repaired:
                self.trend, self.dates = trend_since_first(history), None
            self.are_lives = self.repaired = False
            self.remarks.append("Left out: all up to the first reading of a unit that was already old.")

    def _unwatched(self, history: History) -> Mask:
        """The first rows of units that were in service before their log began."""
        time, from_new = self.columns.time, self._request.from_new
        if from_new is not None:
            return history.is_first & (not from_new)
        if not isinstance(time, FileColumn) or self._has_starts or SINCE_NEW.search(time.name):
            return np.zeros(len(self.ages), np.bool_)
        are_readings = not self.repaired and not (
            self._are_statuses and self.failures[~history.is_last].mean() > 0.5
        )
        if are_readings:
            return late_readings(self.exposures, self.failures, history.is_first, history.is_last)
        if may_start_late(history, is_a_meter=history.is_a_meter(time.name)):
            raise InputError(
                f"The first failures come far later in {time.name} than the gaps between the rest. If the "
                "log began when its units were already old, say --no-from-new, to count from each one's "
                "first row. If it has every failure since new, say --from-new."
            )
        return np.zeros(len(self.ages), np.bool_)

    def _whole(self, reader: Numbers, blank: float | None) -> Floats:
        frame = self.totals.frame
        values = frame[reader].astype(np.float64)
        values = values if blank is None else np.nan_to_num(values, nan=blank)
        is_whole = (values >= 0) & (values == np.rint(values))
        frame.refuse(~is_whole, reader.column, "where a whole number of units belongs")
        return values

    def _dates(self) -> Floats | None:
        """Days, or the numbers of periods."""
        if not self._date:
            return None
        names = self._date.names
        days = [day.toordinal() if day else None for day in read_dates(names, numbers=True)]
        known = days if any(days) else list(map(number_in, names))
        if not any(each is not None for each in known):
            raise InputError(
                f"{self._date.column.name} holds no dates: leave out --date, or name another column."
            )
        return np.array(known, np.float64).take(self.totals.frame[self._date])
