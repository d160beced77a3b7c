"""Arms of any continuous kind, an experiment at a time, at a cost that grows in step with the arms."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from xlbayes.arrays import Array, flatten, some, take
from xlbayes.decisions.arms import FEW_ARMS, Arms
from xlbayes.distribution import Distribution
from xlbayes.numerics.landmarks import positions_of
from xlbayes.numerics.panel_tree import PanelTree
from xlbayes.numerics.point import Axis, Point

# For arms of one kind, their columns and a row of points each: their terms, and the logs of their factors.
Reading: TypeAlias = Callable[[Distribution, Array, Point], tuple[Array, Array]]

# The first edges, as places. Only a linear axis needs the last two, for tails that fall as powers.
_REACHES = np.array([1.0, 3, 8, 20, 60, 200])
# Beyond this, a place's own size would overflow in a loss.
_LARGEST_LOG = 300.0
# With more experiments than this, and few arms in each, it is quicker to integrate all at once.
_FEW_ROWS = 4


def chances_on_tree(arms: Arms) -> Array:
    """Each arm's chance of being best; NaN where the tree cannot vouch for it."""
    chances = np.full((arms.rows, sum(arms.widths)), np.nan)
    for row in _rows(arms):
        chances[row] = _chances(arms.pick(row))
    return chances


def loss_on_tree(arms: Arms, chosen: Array) -> Array:
    """The expected loss of one arm in each experiment; NaN where the tree cannot vouch for it."""
    losses = np.full(arms.rows, np.nan)
    for row in _rows(arms):
        losses[row] = _loss(arms.pick(row), chosen[row[0]])
    return losses


def _rows(arms: Arms) -> Array:
    return np.arange(arms.rows * (arms.rows <= _FEW_ROWS or sum(arms.widths) > FEW_ARMS))[:, None]


def _chances(arms: Arms) -> Array:
    """An arm's integrand is its density over its own tail, times the product of all the tails."""

    def read(members: Distribution, _: Array, point: Point) -> tuple[Array, Array]:
        beaten = members.tail(point, arms.lowest, tie_up=not arms.lowest)
        logs = np.log(np.maximum(beaten, 5e-324))
        return logs, np.where(beaten > 1e-300, members.log_density(point) - logs, -np.inf)

    chances = _integrals(arms, np.ones(sum(arms.widths), dtype=bool), read, np.exp)
    if not any(group.atoms() for group in arms.groups):
        return np.where(abs(chances.sum() - 1) < 1e-9, chances, np.nan)
    columns = np.arange(chances.size)
    for mine, members in arms.members(0 * columns, columns):
        for weight, place in members.atoms():
            beaten = arms.worse_than(Point(place + np.zeros((1, mine.sum()))))[0]
            beaten[mine, np.arange(mine.sum())] = 1
            chances[mine] += weight * beaten.prod(axis=0)
    return chances


def _loss(arms: Arms, chosen: int) -> Array:
    """The integrand is the chance that a place beats that arm, times that some other arm beats the place."""

    def read(members: Distribution, columns: Array, point: Point) -> tuple[Array, Array]:
        logs = np.log1p(-np.minimum(members.tail(point, not arms.lowest), 1 - 1e-16))
        beaten = np.full(logs.shape, -np.inf)
        if some(own := columns == chosen):
            logs[own], beaten[own] = 0, np.log(take(members, own).tail(take(point, own), arms.lowest))
        return logs, beaten

    is_chosen = np.arange(sum(arms.widths)) == chosen
    return _integrals(arms, is_chosen, read, lambda logs: abs(np.expm1(np.minimum(logs, 0))))[chosen]


class _Scale(NamedTuple):
    """Places rise toward the best: evenly among the arms, and ever faster beyond them."""

    axis: Axis
    centre: float
    width: float

    def place(self, positions: Array) -> Array:
        return np.arcsinh((positions - self.centre) / self.width)

    def point(self, places: Array) -> Point:
        return self.axis.point(self.centre + self.width * np.sinh(places))

    def log_stretch(self, places: Array, point: Point) -> Array:
        return np.log(abs(self.width) * np.cosh(places)) + self.axis.log_stretch(point)


def _integrals(arms: Arms, has_factor: Array, read: Reading, outer: Callable[[Array], Array]) -> Array:
    ends = arms.each(lambda group: group.support())[:, 0]
    axis = Axis.LINEAR if ends.min() < 0 else Axis.LOG if ends.max() > 1 else Axis.LOGIT
    marks = _landmarks(arms, axis)
    low, centre, high = np.quantile(np.append(marks[np.isfinite(marks)], 0), [0.25, 0.5, 0.75])
    scale = _Scale(axis, centre, low - high if arms.lowest else high - low)
    worst, best = np.sort(scale.place(axis.position(Point(ends))), axis=0)
    first, last = worst[has_factor].max(), best.max()
    reaches = _REACHES if axis is Axis.LINEAR else _REACHES[:-2]
    edges = np.unique(np.clip(np.append(-reaches, reaches), first, last))
    if axis is Axis.LOG:
        edges = np.unique((np.maximum if arms.lowest else np.minimum)(edges, scale.place(_LARGEST_LOG)))
    tree = PanelTree(partial(_read_all, arms, scale, read), outer, scale.place(marks), has_factor)
    found = tree.integrals(edges)
    # Where the range was cut short, an integrand must have long since faded.
    if (cuts := edges[[0, -1]][[edges[0] > first, edges[-1] < last]]).size:
        terms, factors = tree.read(np.arange(found.size), np.zeros(found.size, dtype=np.intp), cuts[None])
        if some(factors * outer(terms.sum(axis=0)) > 1e-13 * found[:, None] + 1e-280):
            return np.nan * found
    return found


def _read_all(
    arms: Arms, scale: _Scale, read: Reading, column: Array, panel: Array, places: Array
) -> tuple[Array, Array]:
    point, (terms, logs) = scale.point(places), np.empty((2, panel.size, places.shape[1]))
    for mine, members in arms.members(0 * column, column):
        terms[mine], logs[mine] = read(take(members, (..., None)), column[mine], take(point, panel[mine]))
    return terms, np.exp(logs + scale.log_stretch(places, point)[panel])


def _landmarks(arms: Arms, axis: Axis) -> Array:
    """A row for each arm, filled out with NaN."""
    blocks = [
        positions_of(take(flatten(group, (1, width)), (..., None)).landmarks(), axis, width)
        for group, width in zip(arms.groups, arms.widths, strict=True)
    ]
    most = max(block.shape[1] for block in blocks)
    return np.vstack(
        [np.pad(each, ((0, 0), (0, most - each.shape[1])), constant_values=np.nan) for each in blocks]
    )
