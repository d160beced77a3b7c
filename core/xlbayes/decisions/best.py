"""Which of several quantities is best, and what choosing each is expected to cost.

Five routes take the rows in turn, each leaving NaN where it cannot vouch for a result: a formula for two
conjugate arms, one shared grid for named families, a mesh of densities, a tree of panels, and adaptive
quadrature for anything.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from xlbayes.arrays import Array, Shape, every, map_arrays, quiet, some, spread_out
from xlbayes.decisions.adaptive import chances_by_quadrature, loss_by_quadrature
from xlbayes.decisions.arms import Arms
from xlbayes.decisions.on_mesh import chances_on_mesh, loss_on_mesh
from xlbayes.decisions.on_tree import chances_on_tree, loss_on_tree
from xlbayes.decisions.pairs import Reversal, compare_pair
from xlbayes.decisions.shared_grid import chances_on_grid, loss_on_grid
from xlbayes.distribution import Distribution
from xlbayes.distribution.dependence import require_independent
from xlbayes.errors import OutOfRange, refuse
from xlbayes.families import Dirichlet, Gamma
from xlbayes.families.dirichlet import Share, rival_shares

MOST_ARMS = 200
# Smaller results are too near the quadrature's floor to mean anything, and are given as 0.
_LEAST_RESULT = 1e-250


@quiet
def prob_best(*arms: Distribution, lowest: bool = False) -> Array:
    """The chance that each arm is the highest, or the lowest.

    Arms lie along the last axis, and any other axes hold separate experiments. Arms of different kinds
    come as several arguments, which are joined along that axis. They are independent, or else all shares
    of one Dirichlet, which may be given whole.
    """
    return _decide(arms, lowest, Reversal.chances, _chances, "chance of being best")


@quiet
def expected_loss(*arms: Distribution, lowest: bool = False) -> Array:
    """How far each arm is expected to fall short of the best. Arms are given as for `prob_best`."""
    return _decide(arms, lowest, Reversal.shortfalls, _losses, "expected loss")


def _require_arm(arm: Distribution) -> None:
    arm.require_usable("ranked")
    arm.require_proper()
    if arm.counts:
        raise OutOfRange("Counts can tie, so none need be best; compare their rates, or use PROB_GREATER.")


def _decide(
    arms: Sequence[Distribution],
    lowest: bool,
    of_pair: Callable[[Reversal], tuple[Array, Array]],
    of_any: Callable[[Arms], Array],
    what: str,
) -> Array:
    if len(arms) == 1 and type(arms[0]) is Dirichlet:
        arms = [arms[0].shares()]
    for arm in arms:
        _require_arm(arm)
    shapes = [arm.shape for arm in arms]
    widths = tuple([shape[-1] if shape else 1 for shape in shapes])
    if not 1 <= (count := sum(widths)) <= MOST_ARMS:
        raise OutOfRange(f"There are {count:,} arms, but there must be from 1 to {MOST_ARMS:,}.")
    if any(arm.origins() for arm in arms):
        arms = _made_independent(arms)
    outers = {shape[:-1] for shape in shapes}
    outer = np.broadcast_shapes(*outers) if len(outers) > 1 else outers.pop()
    results = np.empty((*outer, count))
    table = results.reshape(-1, count)
    if count == 2:
        first, second = [_column(arms[end], end) if shapes[end] else arms[end] for end in (0, -1)]
        higher, lower = of_pair(compare_pair(first, second))
        results[..., int(lowest)], results[..., int(not lowest)] = higher, lower
        if every((higher >= _LEAST_RESULT) & (lower >= _LEAST_RESULT)):
            return results
        (left,) = np.isnan(table[:, 0]).nonzero()
    else:
        left = np.arange(len(table))
    if left.size:
        groups = tuple([_in_rows(arm, outer, width) for arm, width in zip(arms, widths, strict=True)])
        table[left] = of_any(Arms(groups, widths, len(table), lowest).pick(left))
    if not every(is_found := np.isfinite(results)):
        refuse(
            ~is_found.all(axis=-1),
            "The {what} cannot be computed accurately for these distributions; use less extreme ones.",
            what=what,
        )
    results[results < _LEAST_RESULT] = 0
    return results


def _made_independent(arms: Sequence[Distribution]) -> Sequence[Distribution]:
    """Shares of one Dirichlet are independent Gammas over their sum, which is independent of the shares.

    So the Gammas with the same means have the same winner, and the same expected losses.
    """
    columns = [_column(arm, at) for arm in arms for at in range(arm.shape[-1] if arm.shape else 1)]
    shares = [arm for arm in arms if isinstance(arm, Share)]
    if len(shares) == len(arms) and all(rival_shares(*pair) for pair in combinations(columns, 2)):
        return [Gamma(share.alpha, share.alpha + share.beta) for share in shares]
    for pair in combinations(columns, 2):
        require_independent(*pair)
    return arms


def _column(arms: Distribution, column: int) -> Distribution:
    return map_arrays(arms, lambda array: array[..., column][()])


def _in_rows(arms: Distribution, outer: Shape, width: int) -> Distribution:
    return map_arrays(arms, lambda array: spread_out(array, (*outer, width)).reshape(-1, width))


def _chances(arms: Arms) -> Array:
    chances = chances_on_grid(arms)
    for route in (chances_on_mesh, chances_on_tree):
        if not some(failed := np.isnan(chances)):
            break
        rows = np.flatnonzero(failed.any(axis=1))
        chances[rows] = np.where(failed[rows], route(arms.pick(rows)), chances[rows])
    if some(np.isnan(chances)):
        chances[np.isnan(chances)] = chances_by_quadrature(arms, *np.nonzero(np.isnan(chances)))
        # A rival's pole can defeat one arm's integral, but a large chance is what the others leave.
        failed, rest = np.isnan(chances), 1 - np.nansum(chances, axis=1, keepdims=True)
        if not any(group.atoms() for group in arms.groups):
            chances = np.where(
                failed & (failed.sum(axis=1, keepdims=True) == 1) & (rest > 0.01), rest, chances
            )
    if some(unclaimed := abs(chances.sum(axis=1) - 1) > 2e-7):
        if any(group.atoms() for group in arms.groups):
            raise OutOfRange("Point masses at one place can tie, so no arm need be best; use PROB_GREATER.")
        chances[unclaimed] = np.nan
    # A favourite's chance is known best from what it leaves to the others.
    if not some(favourite := chances > 0.75):
        return chances
    return np.where(favourite, 1 - chances.sum(axis=1, where=~favourite, keepdims=True), chances)


def _losses(arms: Arms) -> Array:
    """Only the arm of best mean needs an integral: any other loses its mean's gap on top."""
    gaps = arms.gaps_to_best_mean()
    leaders = gaps.argmin(axis=1)
    least = loss_on_grid(arms, leaders)
    if some(np.isnan(least)):
        # Floats are too far apart to show the overlap of two arms as narrow as Normal(1, 1e-20).
        centres, widths = arms.each(lambda group: group.spread())
        is_visible = (widths < 1e-10 * abs(centres)).sum(axis=1) <= 1
        for route in (loss_on_mesh, loss_on_tree, loss_by_quadrature):
            if (rows := (np.isnan(least) & is_visible).nonzero()[0]).size:
                least[rows] = route(arms.pick(rows), leaders[rows])
    return least[:, None] + gaps
