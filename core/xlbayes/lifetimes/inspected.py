import numpy as np

from xlbayes.arrays import Array, Numbers, floats, quiet
from xlbayes.lifetimes.observed import ObservedLife
from xlbayes.lifetimes.record import Lives

_AT_ONCE = 1e-200  # of the oldest age: when a unit failed, if it did so as early as it could
_MOST_ROUNDS, _MOST_WORK = 300, 2_000_000
_SETTLED = 1e-6


class InspectedLife:
    """Survival as the data have it, where failures were found at inspections: Turnbull's (1976) estimate.

    Each failure is shared out over its interval as the curve itself falls, until the two agree. Between
    inspections the data say nothing, so the curve is straight there, and an interval reaches from that of
    `ObservedLife` with each failure as early as it could be to that with each as late. At an age when all
    the units were inspected, those are the same.

    >>> life = InspectedLife(Lives([10, 20, 20], failed=[1, 2, 0], running=[0, 0, 1], since=[0, 10, 20]))
    >>> life.survival(0, [10, 15, 20]).tolist()
    [0.75, 0.5, 0.25]
    """

    @quiet
    def __init__(self, lives: Lives) -> None:
        self.lives, (starts, _, counts) = lives, lives.found
        earliest = np.maximum(np.nextafter(starts, np.inf), _AT_ONCE * lives.oldest)
        ages, failed = np.append(lives.ages, earliest), np.append(lives.timed, counts)
        self._early = ObservedLife(Lives(ages, failed, np.append(lives.running, 0 * counts)))
        self._late = ObservedLife(lives)
        self._edges, self._curve = _self_consistent(lives)

    @quiet
    def expected_failures(self, start: float, end: Numbers) -> Array:
        """The cumulative hazard. Where none survive that is infinite, and Nelson and Aalen's stands in."""
        survival = self.survival(start, end)
        return np.where(survival > 0, -np.log(survival), self._late.expected_failures(start, end))

    @quiet
    def survival(self, start: float, end: Numbers) -> Array:
        first, last = (np.interp(each, self._edges, self._curve) for each in map(floats, (start, end)))
        return floats(np.nan_to_num(last / first))

    def survival_quantile(self, start: float, end: Numbers, p: float) -> Array:
        # A failure whose interval spans the start may be inside the mission, or before it.
        starts, ends, _ = self.lives.found
        spans = (starts < start) & (start < ends)
        if p < 0.5:
            low = self._early.survival_quantile(starts[spans].min(initial=start), end, p)
            return np.minimum(low, self.survival(start, end))
        start_late = ends[spans].max(initial=start)
        high = self._late.survival_quantile(start_late, np.maximum(end, start_late), p)
        return np.maximum(high, self.survival(start, end))

    def life_quantiles(self, failed_share: float, ps: Array) -> Array:
        """Of the age by which that share has failed."""
        # The first step that gets there, since the curve may then be flat.
        step = int(np.append(self._curve[:-1] <= 1 - failed_share + 1e-12, True).argmax())
        around = [step, step - 1]
        estimate = np.interp(1 - failed_share, self._curve[around], self._edges[around])
        early, late = (each.life_quantiles(failed_share, ps) for each in (self._early, self._late))
        early = np.where(early > _AT_ONCE * self.lives.oldest, early, 0)
        return _around(
            estimate if self._curve[step] < self._curve[step - 1] else self.lives.oldest, early, late, ps
        )

    def mtbf_quantiles(self, ps: Array) -> Array:
        """The mean life up to the oldest age."""
        estimate = float(np.trapezoid(self._curve, self._edges))
        return _around(estimate, self._early.mtbf_quantiles(ps), self._late.mtbf_quantiles(ps), ps)


def _around(estimate: float, early: Array, late: Array, ps: Array) -> Array:
    return np.select(
        [ps < 0.5, ps > 0.5], [np.minimum(early, estimate), np.maximum(late, estimate)], estimate
    )


def _self_consistent(lives: Lives) -> tuple[Array, Array]:
    """Every age that the data name, and the survival there. A timed failure has a very short interval."""
    is_timed = lives.timed > 0
    starts = np.append(np.nextafter(lives.ages[is_timed], 0), lives.found.starts)
    ends = np.append(lives.ages[is_timed], lives.found.ends)
    counts = np.append(lives.timed[is_timed], lives.found.counts)
    edges, places = np.unique(np.concatenate([starts, ends, lives.ages, [0]]), return_inverse=True)
    first, last, seen = np.split(places[:-1], [len(starts), 2 * len(starts)])
    outlasting = np.cumsum(np.bincount(seen, lives.running)[::-1])[::-1][1:]  # each step between edges
    curve = 1 - edges / lives.oldest
    falls = np.maximum(np.diff(edges) / lives.oldest, 1e-3 / len(edges))
    # Where intervals do not overlap, one round settles it. Stopping early leaves the curve smoother.
    for _ in range(min(_MOST_ROUNDS, 5 + _MOST_WORK // len(places))):
        fallen = np.append(0, np.cumsum(falls))
        claims = counts / (fallen[last] - fallen[first])
        claimed = np.bincount(first, claims, len(edges)) - np.bincount(last, claims, len(edges))
        failed = falls * np.maximum(np.cumsum(claimed)[:-1], 0)
        at_risk = outlasting + np.cumsum(failed[::-1])[::-1]
        previous, curve = curve, np.append(1, np.cumprod(1 - np.nan_to_num(failed / at_risk)))
        falls = -np.diff(curve)
        if abs(curve - previous).max() < _SETTLED:
            break
    return edges, curve
