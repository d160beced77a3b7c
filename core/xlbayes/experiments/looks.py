"""How sure a test must be to ship, if it is looked at every day, and how long that may take.

Every look is another chance to be lucky. A fixed bar is passed sooner or later by a variant that does
nothing, so the bar is lowest when tests usually end, and higher before and after. benchmarks/experiments has
how often such a variant then ships: about as often, over years of looks, as in one look at 95%.
"""

import numpy as np
from scipy import special

from xlbayes.arrays import Array, floats, quiet

LOWEST_BAR, _HIGHEST_BAR = 0.99, 0.9999
_USUAL_DAYS = 21
_STEEPNESS = 0.35  # in standard errors, for the squared log of the days over the usual
_GROWTHS = np.geomspace(1, 150, 250)  # of the data, in steps of 2%


@quiet
def _score_needed(days: Array, lowest: Array) -> Array:
    rise = np.where(days > 0, _STEEPNESS * np.log(days / _USUAL_DAYS) ** 2, 0)
    return floats(np.minimum(special.ndtri(lowest) + rise, special.ndtri(np.maximum(lowest, _HIGHEST_BAR))))


def bar(days: Array) -> Array:
    """After so many days, or the lowest where they are 0 for unknown."""
    return floats(np.round(special.ndtr(_score_needed(days, np.float64(LOWEST_BAR))), 4))


@quiet
def more_data(chance: Array, needed: Array, days: Array) -> Array:
    """How many times the data so far must be added for an even chance that `chance` reaches the bar.

    With k times more, the predictive median of a z-score is z * sqrt(1 + k). `needed` is the lowest bar.
    """
    score, needed, days = (
        each[..., None] for each in np.broadcast_arrays(special.ndtri(chance), needed, days)
    )
    later = _GROWTHS if days.any() else _GROWTHS[:1]
    enough = (_score_needed(days * later, needed) / score) ** 2  # the growth that would pass each later bar
    first = np.argmax(enough <= np.append(later[:-1], np.inf), axis=-1)
    enough = np.take_along_axis(enough, first[..., None], axis=-1)[..., 0]
    return floats(np.maximum(enough, later[np.maximum(first - 1, 0)]) - 1)
