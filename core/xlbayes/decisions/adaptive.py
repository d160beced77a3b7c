"""Adaptive quadrature for arms of any kind, an integral at a time."""

import numpy as np

from xlbayes.arrays import Array, shape_of, spread_out, take
from xlbayes.decisions.arms import FEW_ARMS, Arms
from xlbayes.distribution import INFINITY
from xlbayes.numerics.landmarks import rounded
from xlbayes.numerics.point import Point
from xlbayes.numerics.quadrature import Integrand

# Tails turn ragged as they underflow, which no quadrature can vouch for, so integrands get a smooth floor.
_LOG_FLOOR = np.log(1e-290)


def chances_by_quadrature(arms: Arms, rows: Array, columns: Array) -> Array:
    """The chance of being best for the arm in each of those rows and columns; NaN on failure."""
    marks = _landmarks(arms)

    def log_all_beaten(point: Point, row: Array, column: Array) -> Array:
        shape = shape_of(point, row)
        places = Point.joined(lambda part: spread_out(part, shape).reshape(row.size, -1), [point])
        beaten = np.log(arms.pick(row.ravel()).worse_than(places))
        beaten[np.arange(row.size), column.ravel()] = 0
        return np.logaddexp(beaten.sum(axis=1), _LOG_FLOOR).reshape(shape)

    chances = np.full(rows.size, np.nan)
    for mine, members in arms.members(rows, columns):
        chances[mine] = members.log_expectation(
            log_all_beaten, rows[mine], columns[mine], landmarks=lambda row, _: take(marks, row.ravel())
        )
    return np.exp(chances)


def loss_by_quadrature(arms: Arms, chosen: Array) -> Array:
    """The expected loss of one arm in each experiment; NaN on failure."""
    marks = _landmarks(arms, chosen)

    def log_regret(point: Point, row: Array) -> Array:
        beaten, outdone = arms.pick(row[:, 0]).log_regret(point, chosen[row[:, 0]])
        # The floor must end, though a chance that is a sum or an integral may never quite reach 1.
        fading = np.maximum(-np.expm1(beaten) - 1e-6, 0)
        return beaten + np.logaddexp(outdone, _LOG_FLOOR + 2 * np.log(fading))

    axis = min(group.axis for group in arms.groups)
    integrand = Integrand(log_regret, lambda row: take(marks, row[:, 0]), axis)
    return np.exp(integrand.log_integral(Point(-INFINITY), Point(INFINITY), np.arange(arms.rows)))


def _landmarks(arms: Arms, chosen: Array | None = None) -> tuple[Point, ...]:
    """Those of all the arms, in a row for each experiment.

    Among many arms, like ones come to share theirs. Where two arms are sure to do better, only the
    `chosen` arm's own still matter.
    """
    points: list[Point] = []
    start, few = 0, sum(arms.widths) <= FEW_ARMS
    for group, width in zip(arms.groups, arms.widths, strict=True):
        for point in take(group, (..., None)).landmarks():
            positions = group.axis.position(point) + np.zeros((arms.rows, width, 1))
            if not few:
                positions = rounded(positions)
                chances = arms.worse_than(group.axis.point(positions.reshape(arms.rows, -1)))
                idle = ((chances == 0).sum(axis=1) > 1).reshape(positions.shape)
                if chosen is not None:
                    idle[start + np.arange(width) == chosen[:, None]] = False
                positions[idle] = np.nan
            blocks = positions.swapaxes(0, 1) if few else [positions.reshape(arms.rows, -1)]
            points += map(group.axis.point, blocks)
        start += width
    return tuple(points)
