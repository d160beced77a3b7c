"""The one unit or day, if any, that sways a comparison by itself."""

import numpy as np

from xlbayes.arrays import Array, quiet
from xlbayes.experiments.arms import daily_squares
from xlbayes.experiments.totals import SIZE, VALUE, Totals

# Of a comparison's variance, so that it moves the estimate by half a standard error.
_LEAST_SHARE = 0.25
# In SDs, beyond where normal data goes. That is the harder test where units or days are few.
_FAR_UNIT, _FAR_DAY = 4, 5
_FEWEST_DAYS = 7


@quiet
def deciding_unit(arms: Totals, places: Array, sums: Array) -> int | None:
    """Which of some units, given by their arms' places and their sums, sways a comparison."""
    rates = arms.values / arms.sizes
    contrasts = np.column_stack([np.ones_like(rates), -rates])
    squares = np.einsum("ai,aij,aj->a", contrasts, arms.scatter[:, :2, :2], contrasts)
    variances = squares / arms.sizes**2
    shifts = (sums[:, VALUE] - rates[places] * sums[:, SIZE]) / arms.sizes[places]
    others = (variances.sum() - variances[places]) / (len(rates) - 1)
    shares = np.nan_to_num(shifts**2 / (variances[places] + others))
    shares *= shares >= np.maximum(_LEAST_SHARE, _FAR_UNIT**2 / (2 * arms.units[places]))
    return int(shares.argmax()) if shares.any() else None


@quiet
def deciding_day(cells: Totals) -> tuple[int, int] | None:
    """Among arms by days, the arm that is furthest out on the day that sways the comparison, and that day."""
    days = np.flatnonzero((cells.sizes > 0).all(axis=0))
    if len(days) < _FEWEST_DAYS:
        return None
    rates = (shared := cells[:, days]).values / shared.sizes
    squares = daily_squares(shared, rates @ shared.day_weights)
    day = int(squares.argmax())
    if not squares[day] / squares.sum() >= max(_LEAST_SHARE, _FAR_DAY**2 / (_FAR_DAY**2 + len(days) - 2)):
        return None
    return int(abs(rates[:, day] - np.median(rates, axis=1)).argmax()), int(days[day])
