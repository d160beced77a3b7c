"""What draws say of a quantity, and which of its moments they cannot show."""

import math

import numpy as np

from xlbayes.arrays import Array, Numbers, quiet
from xlbayes.distribution import Pair
from xlbayes.sampling.diagnostics import tail_shape
from xlbayes.sampling.mcmc import MIN_BULK_ESS
from xlbayes.summary import Summary

# A variance that rests on 100 draws leaves the SD an error of 5%, and more if draws correlate.
_FEWEST_IN_VARIANCE = 100
# In SDs of the bulk. It is four times the error of the mean of a normal posterior at the least ESS.
_MOST_ERROR_OF_MEAN = 0.09
_WITHIN_ONE_SD = 0.68
_FEWEST_FOR_A_SHAPE = 200
# A tail of Pareto shape k has moments below order 1 / k. This in place of 1 leaves room for the error in k.
_SHAPE_WITH_NO_MEAN = 0.87


def central(ordered: Array, level: float) -> Pair:
    """The central interval of each sorted row. Its ends are draws, so those of a count are whole numbers."""
    outside = int((1 - level) / 2 * ordered.shape[-1])
    return ordered[..., outside], ordered[..., -1 - outside]


@quiet
def summarise(
    ordered: Array, level: float, effective: float = MIN_BULK_ESS, orders: Numbers | None = math.inf
) -> Summary:
    """A summary of each row of sorted draws, which are worth at least `effective` independent ones.

    A moment is NaN from the row's order up, and where a few far draws would decide it. With no `orders`
    the quantity is bounded, and has them all.
    """
    count = ordered.shape[1]
    median = ordered[:, count // 2]
    offsets = ordered - median[:, None]
    shift = offsets.mean(axis=1)
    variance = np.maximum(np.vecdot(offsets, offsets) / count - shift**2, 0)
    mean, sd = median + shift, np.sqrt(variance)
    if orders is not None:
        orders = np.full(len(ordered), orders, dtype=float)
        # Unless one draw holds that large a share, more than the fewest must share the variance.
        reach = np.maximum(offsets[:, -1], -offsets[:, 0])
        for row in np.flatnonzero(~(reach**2 * _FEWEST_IN_VARIANCE < variance * count) & (reach > 0)):
            orders[row] = min(orders[row], _order_shown(offsets[row], sd[row] / math.sqrt(effective)))
        mean[orders <= 1], sd[orders <= 2] = np.nan, np.nan
    return Summary(mean, sd, *central(ordered, level), median)


def _order_shown(offsets: Array, error_of_mean: float) -> float:
    """The order from which sorted distances from the median are too wild to give a moment."""
    if not math.isfinite(error_of_mean):
        return 0
    # Most draws of a rare loss are 0, and say nothing of its tail.
    distances = abs(offsets[offsets != 0])
    if (distances == distances[0]).all():
        return math.inf
    order = math.inf
    if len(distances) >= _FEWEST_FOR_A_SHAPE:
        order = _SHAPE_WITH_NO_MEAN / max(tail_shape(distances), 1e-9)
    # Kish's effective sample size, with each draw weighted by its part in the variance.
    squares = (distances / distances.max()) ** 2
    if squares.sum() ** 2 >= _FEWEST_IN_VARIANCE * (squares @ squares):
        return order
    low, high = central(offsets, _WITHIN_ONE_SD)
    return min(order, 1 if 0 < _MOST_ERROR_OF_MEAN * (high - low) / 2 < error_of_mean else 2)
