"""From the landmarks of an integrand's factors to the edges of its first panels."""

from collections.abc import Sequence

import numpy as np

from xlbayes.arrays import Array
from xlbayes.numerics.point import Axis, Point

# In SDs from the centre: the bulk, the shoulders, and where a normal density nearly underflows.
LADDER = np.array([-30.0, -8, -3, 0, 3, 8, 30])


def positions_of(points: Sequence[Point], axis: Axis, size: int) -> Array:
    """Rows of points, side by side, as positions on `axis`."""
    blocks = [np.atleast_2d(axis.position(point)) for point in points]
    return np.hstack([block if len(block) == size else block.repeat(size, axis=0) for block in blocks])


def thinned(points: Sequence[Point], axis: Axis, size: int) -> Array:
    """`positions_of`, less the rungs of wider ladders where the narrowest one already resolves the range."""
    ladders = [point for point in points if point.shape[-1:] == LADDER.shape]
    if len(ladders) < 2:
        return positions_of(points, axis, size)
    rungs = positions_of(ladders, axis, size).reshape(size, -1, LADDER.size)
    widths = abs(rungs[..., 4] - rungs[..., 2])
    narrowest = np.where(widths > 0, widths, np.inf).argmin(axis=1)
    own = rungs[np.arange(size), narrowest]
    resolved = (rungs - own[:, None, 1:2]) * (rungs - own[:, None, 5:6]) <= 0
    rungs[resolved & np.isfinite(own[:, 1] - own[:, 5])[:, None, None]] = np.nan
    rungs[np.arange(size), narrowest] = own
    others = [point for point in points if point.shape[-1:] != LADDER.shape]
    return np.hstack([rungs.reshape(size, -1), *([positions_of(others, axis, size)] if others else [])])


def merged(points: Sequence[Point], axis: Axis, size: int) -> Array:
    """`positions_of`, less each rung that is within a third of its own step of an earlier mark."""
    ladders = [point for point in points if point.shape[-1:] == LADDER.shape]
    others = [point for point in points if point.shape[-1:] != LADDER.shape]
    kept = positions_of(others, axis, size) if others else np.empty((size, 0))
    for ladder in ladders:
        rungs = positions_of([ladder], axis, size)
        steps = abs(np.diff(rungs, prepend=np.nan, append=np.nan))
        near = np.nan_to_num(np.fmin(steps[:, :-1], steps[:, 1:]), posinf=0) / 3
        spare = (abs(kept[:, None] - rungs[..., None]) < near[..., None]).any(axis=2)
        kept = np.hstack([kept, np.where(spare, np.nan, rungs)[:, ~spare.all(axis=0)]])
    return kept


def sorted_edges(marks: Array, start: Array, stop: Array) -> Array:
    """The finite ones among each row's marks and ends, in order; the others become duplicates."""
    edges = np.hstack([np.minimum(np.maximum(marks, start), stop), start, stop])
    usable = abs(edges) < 1e300
    filler = np.where(usable, edges, -np.inf).max(axis=1, keepdims=True)
    return np.sort(np.where(usable, edges, np.where(filler > -np.inf, filler, 0.0)), axis=1)


def distinct(edges: Array) -> Array:
    """Sorted edges with each row's duplicates moved to its end, and no more columns than some row needs."""
    fresh = np.diff(edges, prepend=np.nan) != 0
    return np.sort(np.where(fresh, edges, edges[:, -1:]), axis=1)[:, : fresh.sum(axis=1).max(initial=2)]


def mass_bounds(edges: Array, logs: Array, depth: float) -> tuple[Array, Array]:
    """From the log integrand at distinct edges: bounds on the log mass of each panel, and beyond both ends.

    A bound is NaN unless it shows under exp(-depth) of the greatest mass. Between landmarks, a peak can
    hide only beside an edge that is higher than both its neighbours.
    """
    widths = np.diff(edges)
    heights = np.full((len(edges), edges.shape[1] + 2), -np.inf)
    heights[:, 1], heights[:, 2:-1] = logs[:, 0], np.where(widths > 0, logs[:, 1:], -np.inf)
    own = heights[:, 1:-1]
    falling = np.where(np.isfinite(own) & (own < np.maximum(heights[:, :-2], heights[:, 2:])), own, np.nan)
    log_widths = np.log(widths)
    masses = np.maximum(own[:, :-1], own[:, 1:]) + log_widths
    limit = masses.max(axis=1, keepdims=True, where=masses < np.inf, initial=-np.inf) - depth
    between = np.maximum(falling[:, :-1], falling[:, 1:]) + log_widths
    # A power law beyond the last edge can hold far more than the range so far does at that height.
    outermost = np.column_stack([falling[:, 0], falling[np.arange(len(edges)), (widths > 0).sum(axis=1)]])
    beyond = outermost + np.log(1e6 * (edges[:, -1:] - edges[:, :1]))
    return np.where(between < limit, between, np.nan), np.where(beyond < limit, beyond, np.nan)


def rounded(positions: Array) -> Array:
    """Each to a multiple of a power of two, by a small part of the way to its neighbours."""
    if positions.shape[-1] == 1:
        return positions
    unit = np.exp2(np.floor(np.log2(abs(np.gradient(positions, axis=-1)) / 2)))
    nearest = np.rint(positions / unit) * unit
    return np.where(np.isnan(nearest), positions, nearest)
