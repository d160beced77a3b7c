"""What an export's columns show its rows to be: units, parts of units, or totals."""

import math

import numpy as np

from xlbayes_reports.files import FileColumn
from xlbayes_reports.files.blocks import SAMPLED_EVERY
from xlbayes_reports.fillers.ab_test import afresh, matching, units
from xlbayes_reports.fillers.ab_test.hints import counts_from_one, noun_for
from xlbayes_reports.fillers.ab_test.loading import Loaded
from xlbayes_reports.fillers.ab_test.pairing import Pairing, find_pairing, split_varies
from xlbayes_reports.fillers.ab_test.periods import Periods, runs_of
from xlbayes_reports.fillers.ab_test.plan import Plan
from xlbayes_reports.fillers.ab_test.repeats import Repeats
from xlbayes_reports.headings import names_people
from xlbayes_reports.misread_totals import refuse_overlaps
from xlbayes_reports.reducing.frame import UNREAD
from xlbayes_reports.reducing.keys import Keys
from xlbayes_reports.reducing.numbering import joined
from xlbayes_reports.reducing.readers import Labels, is_missing, recoded
from xlbayes_reports.reducing.sums import Codes, Floats, first_of, narrowest, ratio, sums_by
from xlbayes_workbooks.errors import InputError

_MOST_IN_TWO_ARMS = 0.01  # of the units, as GrowthBook allows
_MOST_OF_THEIR_ROWS = 0.05
_MOST_DUE_TO_DATES = 0.2  # of the variance of a yes or no; a rate that jumps from 10% to 50% gives 0.19
_FEWEST_OBSERVATIONS = 10  # in an arm; fewer rows may be totals even if nothing pairs them


class Export(Loaded):
    """Rows are parts of units if there are `repeats`, totals if there is a `pairing`, and otherwise units."""

    def __init__(self, plan: Plan, pairs_by: FileColumn | None = None) -> None:
        super().__init__(plan, pairs_by)
        self.unit = self._unit()
        if subjects := None if pairs_by else self._subjects():
            self.unit, self.periods = None, subjects
        self.subjects = len(subjects.names) if subjects else 0
        self.afresh = None if subjects else self._unit_numbered_afresh()
        self.unit = self.afresh or self.unit
        self.all_units = self.crossed_units = self.crossed_rows = 0
        self.keeps_to_arms = True
        if self.unit and self.repeats:
            self._settle_units_in_two_arms(self.unit)
        self.pairing = None if self.unit or plan.metrics[0].count else self._pairing()
        if plan.request.date is None and not (self.periods or self.pairing or self.repeats):
            self._refuse_unnamed_phases()
        if plan.request.date is None and self.periods and not (self.pairing or self.repeats or subjects):
            self._drop_dates_that_follow_the_outcome(self.periods)
        are_few = len(self.frame) < _FEWEST_OBSERVATIONS * len(self.arm_names)
        if plan.doubt_of_size and (self.pairing or are_few):
            raise plan.doubt_of_size
        if self.pairing or are_few:
            refuse_overlaps(self.primary)

    @property
    def repeats(self) -> Repeats | None:
        return self.unit.repeats if self.unit and self.unit.repeats.has_repeats else None

    @property
    def unused(self) -> list[FileColumn]:
        used = self.plan.used | {each.column for each in (self.unit, self.periods) if each}
        return [each for each in self.plan.table.columns if each not in used and each.kind != "empty"]

    def describe(self, origin: int) -> str:
        """The unit with this code, or where units do not repeat, the row at this position."""
        if not self.unit or not self.repeats:
            return f"row {self.frame.row_number(origin):,}"
        position = first_of(self.repeats.codes, origin)
        key, noun = self.frame[self.keys[self.unit.column]][position], noun_for(self.unit.column)
        return (
            f"{noun if noun != 'unit' else self.unit.column.name} {key}"
            if key >= 0 and not self.afresh
            else f"the {noun} of row {self.frame.row_number(position):,}"
        )

    def _subjects(self) -> Periods | None:
        """Those of a paired design, within which the arms are then compared as they would be within days."""
        plan = self.plan
        are_observations = not (self.may_be_totals or plan.frequency or plan.request.cumulative)
        if plan.date or not are_observations or len(self.frame) > matching.MOST_ROWS:
            return None
        if any(metric.is_per_unit for metric in plan.metrics):
            return None
        if self.periods and split_varies(Repeats(self.periods.codes, self.arms).by_arm()):
            return None  # then it is the days that must be allowed for
        taken = {*plan.used, self.periods and self.periods.column}
        free = [each for each in plan.table.columns if each not in taken and each.kind != "dates"]
        columns = [] if plan.request.unit else units.labels_among(free)
        if self.unit and self.repeats:
            columns = [self.unit.column]
        for column in sorted(columns, key=lambda each: -len(each.sample)):
            keys = self.frame[self.keys.get(column) or self.other_keys[column]]
            repeats = Repeats(keys, self.arms)
            if matching.are_matched(column, repeats, self._residuals):
                if (plan.covariates or plan.cap) and repeats.by_arm().max() == 1:
                    return None  # such pairs are read as totals, which can take neither
                codes = self.frame[labels := Labels(column)]
                return Periods(column, codes, [*labels.names], np.arange(len(labels.names)), is_timed=False)
        return None

    def _unit(self) -> units.Found | None:
        keys = {column: self.frame[reader] for column, reader in self.keys.items()}
        if named := self.plan.unit:
            return units.Found(named, Repeats(keys[named], self.arms))
        return units.find_unit(keys, self.arms, self._residuals)

    def _unit_numbered_afresh(self) -> units.Found | None:
        """A column whose numbers mean one thing in one arm and another in the next, as a unit in each."""
        readers = self.keys | self.sampled
        columns = [self.unit.column] if self.unit and self.repeats else readers
        others = [*self.plan.by, self.periods and self.periods.column]
        for column in (each for each in columns if each not in others and counts_from_one(each)):
            keys, is_named = self.frame[readers[column]], column is self.plan.unit
            some: Codes | slice = slice(None) if is_named else units.spread_rows(len(keys))
            if column in self.sampled:
                step = units.spread_rows(len(keys) // SAMPLED_EVERY).step
                some = step * np.flatnonzero(keys[::step] != UNREAD)
            repeats = Repeats(keys[some], self.arms[some])
            if not repeats.has_repeats or not repeats.is_crossed.any() or repeats.blank:
                continue
            is_said = is_named and not names_people(column) and afresh.fills_an_arm(repeats)
            if not is_said and not afresh.are_unrelated(column, repeats, self._residuals(some)):
                continue
            if not is_named and repeats.distinct < matching.MANY_VALUES:
                raise InputError(
                    f"The arms share the numbers of {column.name}, but not its results. If each arm numbers "
                    f'its own, say --unit "{column.name}"; if the rows were randomised, say --unit row.'
                )
            keys = self.frame[self.keys.setdefault(column, Keys(column))]
            return units.Found(column, Repeats(joined(keys, self.arms), self.arms))
        return None

    def _residuals(self, rows: Codes | slice = slice(None)) -> Floats:
        measure, arms, count = self.measures[0], self.arms[rows], len(self.arm_names)
        assert measure.value
        is_given = ~is_missing(self.frame[measure.value][rows])
        sizes = np.where(is_given, self.frame[measure.size][rows] if measure.size else 1.0, 0.0)
        values = np.where(is_given, self.frame[measure.value][rows], 0.0)
        values = values * sizes if measure.roles.value_is_mean else values
        return values - ratio(sums_by(arms, count, values), sums_by(arms, count, sizes))[arms] * sizes

    def _settle_units_in_two_arms(self, unit: units.Found) -> None:
        """A few are left out, since they belong to neither arm. Many are a fault of the test."""
        repeats = unit.repeats
        self.all_units, self.crossed_units = repeats.distinct, int(np.count_nonzero(repeats.is_crossed))
        if not self.crossed_units:
            return
        self.crossed_rows = int(np.count_nonzero(is_crossed := repeats.is_crossed[repeats.codes]))
        self.keeps_to_arms = (
            self.crossed_units <= _MOST_IN_TWO_ARMS * repeats.distinct
            and self.crossed_rows <= _MOST_OF_THEIR_ROWS * len(self.frame)
        )
        if self.keeps_to_arms:
            self.leave_out(is_crossed)
            # With no code unused, the units' totals need not be copied to close the gaps.
            ranks = np.cumsum((repeats.arm >= 0) & ~repeats.is_crossed, dtype=np.int32)
            keys = recoded(repeats.codes[~is_crossed], np.subtract(ranks, 1, out=ranks))
        else:
            keys = joined(repeats.codes, self.arms)  # its rows in each arm count as a unit
        self.unit = units.Found(unit.column, Repeats(keys, self.arms))

    def _pairing(self) -> Pairing | None:
        columns = {self.periods.column: self.periods.codes} if self.periods else {}
        columns |= {each.column: self.frame[each] for each in self.segments}
        others = sorted(self.keys, key=lambda each: (each.kind == "values", len(each.sample)))
        keys = {each: self.frame[self.keys[each]] for each in others if self.may_be_totals}
        columns |= {column: each for column, each in keys.items() if column not in columns}
        if self.primary.first.keys() <= {"zero"} and self.primary.written.max() <= 1:
            self._refuse_frequencies(columns)
            if self.measures[0].roles.size == 1 and not self.may_be_totals:
                return None
        found = find_pairing(columns, self.arms)
        if not found and self.periods and self.periods.column in keys:
            return find_pairing(columns | keys, self.arms)  # a date's keys tell its hours apart
        return found

    def _refuse_frequencies(self, columns: dict[FileColumn, Codes]) -> None:
        """One row of yes and one of no, for each arm and day, is what GROUP BY ..., converted gives."""
        measure, value = self.measures[0], self.plan.metrics[0].value
        counts = [measure.size.column] if measure.size else [c for c in self.unused if c.kind == "values"]
        cells = len(self.arm_names) * math.prod(int(each.max()) + 1 for each in columns.values())
        if not counts or not measure.value or not (self.may_be_totals or len(self.frame) <= 2 * cells):
            return
        found = find_pairing(columns | {value: (self.frame[measure.value] == 1).astype(np.int8)}, self.arms)
        if found and value in found.columns:
            raise self.plan.doubt_of_size or InputError(
                f"{counts[0].name} may be how often each 1 and 0 occurs. If so, name it with --count; if "
                "each row is successes out of trials, add the rows together."
            )

    def _drop_dates_that_follow_the_outcome(self, periods: Periods) -> None:
        """A date that tells who converted was set afterwards, and comparing within it is biased."""
        outcome, days, count = self.primary, len(periods.names), len(self.arm_names)
        if outcome.sizes is not None or outcome.others or len(self.frame) <= 2 * days or periods.names_entry:
            return
        is_yes = self.frame[self.measures[0].readers[0]] == 1
        rows = sums_by(
            periods.codes.astype(narrowest(days * count)) * count + self.arms, days * count
        ).reshape(days, count)
        yeses, sizes = sums_by(periods.codes, days, is_yes), rows.sum(axis=1)
        within = (yeses * (1 - ratio(yeses, sizes))).sum() / (len(is_yes) - days)
        if within >= (1 - _MOST_DUE_TO_DATES) * is_yes.mean() * (1 - is_yes.mean()):
            return
        if split_varies(rows):
            name = periods.column.name
            raise InputError(
                f"The outcome and the split between arms change with {name}. If it is when a row entered "
                f'the test, say --date "{name}"; if the test can change it, say --date none.'
            )
        self.periods = None

    def _refuse_unnamed_phases(self) -> None:
        """Only the user knows whether what the rows are sorted by is time, or an effect of the arm."""
        count = len(self.arm_names)
        for column, reader in self.keys.items():
            if column in self.plan.by or (phases := runs_of(self.frame[reader])) is None:
                continue
            rows = sums_by(phases * count + self.arms, (int(phases[-1]) + 1) * count).reshape(-1, count)
            if (rows > 0).all(axis=1).mean() > 0.5 and split_varies(rows):
                raise InputError(
                    f"The rows are in order of {column.name}, and the split between arms changes with it. "
                    f'If it is a period of the test, say --date "{column.name}"; if not, say --date none.'
                )


def read_export(plan: Plan) -> Export:
    export = Export(plan)
    if export.periods or not export.pairing or plan.request.date is not None:
        return export
    others = [column for column in export.pairing.columns if column not in plan.by]
    # Its labels were read only as keys, and a table of totals is quickly read again.
    return Export(plan, max(others, key=lambda each: len(each.sample))) if others else export
