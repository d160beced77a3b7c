"""A metric's rows on their way to being independent units, or totals of them."""

from dataclasses import dataclass, replace

import numpy as np

from xlbayes_reports.fillers.ab_test.cells import Cells
from xlbayes_reports.fillers.ab_test.moments import Moments
from xlbayes_reports.fillers.ab_test.plan import Cap
from xlbayes_reports.fillers.ab_test.repeats import Repeats
from xlbayes_reports.reducing.sums import Codes, Floats, chunks, ratio, sums_by
from xlbayes_workbooks.errors import InputError


@dataclass(frozen=True)
class Sample:
    """`moments`, `cells` and `origins` have a row for each row of the file, or later for each unit."""

    moments: Moments
    cells: Codes
    origins: Codes | None = None  # each one's position in the export, or its unit's code; None for 0, 1, 2...
    remarks: tuple[str, ...] = ()

    @property
    def are_units(self) -> bool:
        return self.moments.units is None and self.moments.scatter is not None

    def own(self, of_export: Codes) -> Codes:
        return of_export if self.origins is None else of_export[self.origins]

    def remarking(self, remark: str) -> "Sample":
        return replace(self, remarks=(*self.remarks, remark))


def by_unit(rows: Sample, repeats: Repeats, cells: Cells, *, per_unit: bool) -> Sample:
    """Each unit's rows added up, in the cell where it entered."""
    codes, count = rows.own(repeats.codes), repeats.count
    counted: Floats = repeats.rows if rows.origins is None else sums_by(codes, count)
    moments = rows.moments.as_units(codes, counted, per_unit=per_unit)
    if counted.all():
        return Sample(moments, cells.of_units(repeats), None, rows.remarks)
    units = np.flatnonzero(counted)
    return Sample(moments.take(units), cells.of_units(repeats)[units], units, rows.remarks)


def repeats_one_figure(rows: Sample, repeats: Repeats) -> bool:
    """Whether a figure of each unit was copied onto its rows, as a join or a doubled export leaves it."""
    codes, moments = rows.own(repeats.codes), rows.moments
    for part in (slice(200_000), slice(None)):  # the first rows nearly always settle it
        for column in (each[part] for each in (moments.values, moments.sizes) if each is not None):
            of_unit = np.zeros(repeats.count, column.dtype)
            of_unit[codes[part]] = column
            if np.any(of_unit[codes[part]] != column):
                return False
    return bool(np.any(moments.values[repeats.rows[codes] > 1]))


def counted_once(rows: Sample, repeats: Repeats) -> Sample:
    """One row of each unit."""
    kept = np.unique(rows.own(repeats.codes), return_index=True)[1]
    origins = kept if rows.origins is None else rows.origins[kept]
    return Sample(rows.moments.take(kept), rows.cells[kept], origins, rows.remarks)


def capped(units: Sample, cap: Cap, name: str) -> Sample:
    if not units.are_units:
        raise InputError("--cap limits each unit's amount, but these rows are totals: cap before adding up.")
    values = units.moments.values * 1.0
    limit = float(np.quantile(values, cap.limit, method="inverted_cdf")) if cap.is_quantile else cap.limit
    if limit <= values.min():
        raise InputError(f"--cap would make every {name} {limit:,g}: give a higher one.")
    moments = replace(units.moments, sums=[np.minimum(values, limit), *units.moments.sums[1:]])
    lowered = np.count_nonzero(values > limit)
    return replace(units, moments=moments).remarking(
        f"The cap of {limit:,.10g} lowers {lowered:,} values of {name}."
    )


def extremes(units: Sample, arms: Codes, count: int) -> list[int]:
    """The units that pull each arm's figure furthest up, and down."""
    values, sizes = units.moments.values, units.moments.sizes
    figures = (
        np.zeros(count) if sizes is None else ratio(*(sums_by(arms, count, each) for each in (values, sizes)))
    )
    furthest, positions = np.full((count, 2), -np.inf), np.zeros((count, 2), np.intp)
    for part in chunks(len(values)):
        pulls = values[part] * 1.0 if sizes is None else values[part] - figures.take(arms[part]) * sizes[part]
        for arm, way in np.argwhere(furthest < [pulls.max(), -pulls.min()]):
            own = np.where(arms[part] == arm, -pulls if way else pulls, -np.inf)
            if own.max() > furthest[arm, way]:
                furthest[arm, way], positions[arm, way] = own.max(), part.start + own.argmax()
    return list(dict.fromkeys(positions.ravel().tolist()))
