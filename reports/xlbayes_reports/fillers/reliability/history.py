"""Whether a unit's rows are its history, with ages that add up, or each a life or period of its own."""

import math
import re
from functools import cached_property

import numpy as np

from xlbayes_reports.files import FileColumn
from xlbayes_reports.fillers.reliability.columns import Columns
from xlbayes_reports.fillers.reliability.columns.vocabulary import names_a_kind, names_a_unit
from xlbayes_reports.reducing.sums import Codes, Floats, Mask
from xlbayes_reports.request import Request
from xlbayes_workbooks.errors import InputError

_SAYS_CUMULATIVE = re.compile("cum|accum|kumul|odometer|since.?new|to.?date|running.?total", re.IGNORECASE)
_SUGGESTS_CUMULATIVE = re.compile(r"(?<![a-z])age|total|meter|reading|mileage", re.IGNORECASE)
_METER = re.compile(r"(?<!kilo)meter(?!s)|reading", re.IGNORECASE)
SINCE_NEW = re.compile("since.?new", re.IGNORECASE)
# The chance that unrelated rows show a pattern, below which it is taken as a sign, and as proof.
_SIGN, _PROOF = math.log(0.05), math.log(0.001)


class History:
    """Rows with their unit, time, failures and units still running, and perhaps their date."""

    def __init__(
        self, units: Codes, times: Floats, failures: Floats, running: Floats, dates: Floats | None
    ) -> None:
        self.units, self.times, self.dates = units, times, dates
        self.failures, self.running = failures, running
        self.rows = np.bincount(units)
        self.ends = np.zeros(len(self.rows))
        np.maximum.at(self.ends, units, times)
        self.survivors = np.bincount(units, running)

    def is_cumulative(self, columns: Columns, request: Request, *, are_lives: bool) -> bool:
        if not isinstance(columns.time, FileColumn):
            return False
        if request.cumulative is not None:
            return request.cumulative
        unit, heading = columns.unit, columns.time.name
        if self.rows.max() < 2:
            return False
        if _SAYS_CUMULATIVE.search(heading) and not (are_lives and self.survivors.max() > 1):
            return not (unit and names_a_kind(unit) and are_lives) or self.ends_running()
        is_a_meter = are_lives and self.is_a_meter(heading) and self.survivors.max() <= 1
        if unit is None and are_lives and not (columns.are_numbered or is_a_meter):
            return False
        is_unit = unit is not None and (request.unit is not None or names_a_unit(unit))
        if (
            are_lives
            and self.ends_running()
            and -np.log(self.rows[self.rows > 0]).sum() < (_SIGN if is_unit else _PROOF)
        ):
            return True
        chance = self._log_chance_of_order()
        if chance > _SIGN:
            return False
        if is_unit and (
            _SUGGESTS_CUMULATIVE.search(heading) or (are_lives and (request.unit or self.dates is not None))
        ):
            return True
        if not are_lives:
            if chance < _PROOF and self.has_running_counts and (unit or self.dates is not None):
                return True
            are_periods = (
                chance > _PROOF or self.steps().max() > 0.75 * self.times.max() or self._barely_grows()
            )
            if are_periods and not _METER.search(heading):
                return False
        elif not (is_unit or is_a_meter) and (
            chance > _PROOF or self.survivors.max() > 1 or (unit and names_a_kind(unit))
        ):
            return False
        raise InputError(
            f"{heading} only rises{f' within each {unit.name}' if unit else ''}. Say --cumulative if it "
            "is the age so far of a unit that is repaired, or --no-cumulative if each row stands for itself."
        )

    def is_a_meter(self, heading: str) -> bool:
        """Whether times that rise are likely to have been read off one, and not just sorted."""
        are_dated = self.dates is not None and 2 * len(np.unique(self.dates)) >= self.rows.max()
        return bool(are_dated or _METER.search(heading))

    def steps(self, totals: Floats | None = None) -> Floats:
        """What each row adds to a running total, which is the time unless given."""
        totals = (self.times if totals is None else totals)[self._by_age]
        steps = np.empty(len(totals))
        steps[self._by_age] = np.where(self._follows(self._by_age), np.diff(totals, prepend=0), totals)
        return steps

    @property
    def has_running_counts(self) -> bool:
        return bool(self.failures.max() > 1 and self.steps(self.failures).min() >= 0)

    @cached_property
    def is_first(self) -> Mask:
        return self._marking(~self._follows(self._by_age))

    @cached_property
    def is_last(self) -> Mask:
        return self._marking(~np.roll(self._follows(self._by_age), -1))

    def _marking(self, by_age: Mask) -> Mask:
        marked = np.empty_like(by_age)
        marked[self._by_age] = by_age
        return marked

    @cached_property
    def _by_age(self) -> Codes:
        return np.lexsort((self.running, self.times, self.units))

    def _follows(self, order: Codes) -> Mask:
        """Whether each row, in this order, is of the same unit as the one before."""
        return np.equal(np.diff(self.units[order], prepend=-1), 0)

    def ends_running(self) -> bool:
        """Each unit is last seen running exactly once, at its greatest age."""
        at_the_end = np.bincount(self.units, self.running * (self.times == self.ends[self.units]))
        return bool(np.all(((self.survivors == 1) & (at_the_end == 1)) | (self.rows == 0)))

    def _log_chance_of_order(self) -> float:
        """That unrelated times would be in order in every unit, as dated or listed; 0 if they are not."""
        order = np.lexsort((self.units,) if self.dates is None else (self.times, self.dates, self.units))
        follows = self._follows(order)
        steps = np.diff(self.times[order], prepend=0)[follows]
        if steps.min() < 0 and (steps.max() > 0 or self.dates is not None):
            return 0.0
        changes = np.bincount(self.units[order][follows], steps != 0)
        return -math.fsum(math.lgamma(each + 2) for each in changes.tolist())

    def _barely_grows(self) -> bool:
        """A fleet that grows has more hours in each period, but its rises are small beside its first."""
        return bool(self.ends.sum() < 1.5 * self.times[self.is_first].sum())
