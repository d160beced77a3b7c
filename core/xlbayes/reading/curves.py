"""Density curves for charts, on one grid that resolves every distribution."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from xlbayes import validate
from xlbayes.arrays import Array, floats, quiet
from xlbayes.distribution import Distribution
from xlbayes.errors import OutOfRange
from xlbayes.families import PointMass
from xlbayes.numerics.point import Point

_KNOTS = np.array([0.0005, 0.01, 0.1, 0.5, 0.9, 0.99, 0.9995])
_SCORES = special.ndtri(_KNOTS)
# A component of no more weight than this is not given points of its own.
_SLIGHT = 1e-4
_SHARE_BELOW_KNOT = np.array([0, 0.09, 0.15, 0.29, 0.5, 0.71, 0.85, 0.91, 1])


@quiet
def curves(
    distributions: Sequence[Distribution],
    points: int = 200,
    low: float | None = None,
    high: float | None = None,
) -> tuple[Array, list[Array]]:
    """Rising x, and a finite density at each x for each distribution. Point masses are not drawn."""
    for distribution in distributions:
        distribution.require_proper()
    counts = any(distribution.counts for distribution in distributions)
    parts = [(weight, part, d) for d in distributions for weight, part in d.parts() if weight > _SLIGHT]
    drawn = [(weight, part, d) for weight, part, d in parts if counts or not isinstance(part, PointMass)]
    if not drawn:
        raise OutOfRange("Point masses have no curve; read their probabilities with POSTERIOR_PDF.")
    knots = np.array(
        [row for weight, part, d in drawn for row in (_knots(part, d), *_hump_knots(weight, part))]
    )
    start, stop = floats(knots.min() if low is None else low), floats(knots.max() if high is None else high)
    if counts:
        start, stop = np.ceil(start), np.floor(stop)
    validate.ordered(start, stop + counts)
    if counts and stop - start < points:
        x = start + np.arange(int(stop - start) + 1)
    else:
        x = _grid(knots, start, stop, points)
        x = np.unique(np.rint(x)) if counts else x
    densities = [_density(distribution, x) for distribution in distributions]
    if (poles := ~np.isfinite(densities).all(axis=0)).any():
        # Half a step from a pole the curve is finite, and still shows where it is heading.
        x = x + poles * np.append(np.diff(x), x[-2] - x[-1]) / 2
        densities = [_density(distribution, x) for distribution in distributions]
    return x, [d.vouched(density, "curve") for d, density in zip(distributions, densities, strict=True)]


def _knots(part: Distribution, whole: Distribution) -> Array:
    """Quantiles that span what is worth drawing. A refusal names the `whole`, as the user wrote it."""
    knots = np.array(part.locate(_KNOTS, False).x)
    whole.vouched(floats(knots[2:5].sum()), "range")
    if part.counts or isinstance(part, PointMass):
        return knots
    ends = part.support()
    poles = np.isfinite(part.poles())
    if not any(poles) or min(part.tail_orders()) < np.inf:
        knots = _reined(knots)
    span = knots[-1] - knots[0]
    if not span > 0:
        raise OutOfRange("{d} is too concentrated to draw; use a less extreme prior.", d=whole)
    for index, end, pole in zip((0, -1), ends, poles, strict=True):
        if abs(end - knots[index]) <= 0.05 * span:
            if pole:
                knots = np.minimum(knots, end - span / 100) if index else np.maximum(knots, end + span / 100)
            knots[index] = end
    return knots


def _hump_knots(weight: Array, part: Distribution) -> list[Array]:
    """Rough knots for each component of a part that has several, as a difference of mixtures does."""
    if len(humps := part.humps(part.axis)) == 1:
        return []
    rows = [
        part.clamped(part.axis.point(centre + width * _SCORES)).x
        for share, centre, width in humps
        if weight * share > _SLIGHT
    ]
    return [_reined(row) for row in rows if np.isfinite(row).all()]


def _reined(knots: Array) -> Array:
    """A long tail would squeeze the body into a sliver."""
    reach = 5 * (knots[4] - knots[2])
    return np.fmin(np.fmax(knots, knots[2] - reach), knots[4] + reach)


def _grid(knots: Array, start: Array, stop: Array, points: int) -> Array:
    """Even steps if they are fine enough for all; otherwise each distribution gets its share of points."""
    even = np.linspace(start, stop, points)
    visible = knots[(knots[:, -1] > start) & (knots[:, 0] < stop)]
    if (visible[:, 4] - visible[:, 2] >= (stop - start) / 16).all():
        return even
    # Shoulders let a narrow curve come down to zero before the next, distant, point.
    shoulders = 3 * visible[:, [0, -1]] - 2 * visible[:, [2, -3]]
    visible = np.column_stack([shoulders[:, 0], visible, shoulders[:, 1]])
    edges = np.unique(np.clip(np.append(visible, [start, stop]), start, stop))
    progress = sum(np.interp(edges, own, _SHARE_BELOW_KNOT) for own in visible) / len(visible)
    progress = progress + 0.15 * (edges - start) / (stop - start)
    return floats(np.interp(np.linspace(progress[0], progress[-1], points), progress, edges))


def _density(distribution: Distribution, x: Array) -> Array:
    drawn = [
        pair for pair in distribution.parts() if distribution.counts or not isinstance(pair[1], PointMass)
    ]
    terms = (weight * np.exp(part.log_density(Point(x))) for weight, part in drawn if weight > 0)
    return floats(sum(terms, np.zeros_like(x)))
