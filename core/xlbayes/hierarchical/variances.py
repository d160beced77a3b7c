"""Each group's variance, steadied by those of the others."""

import numpy as np
from scipy import special

from xlbayes.arrays import Array, floats, quiet
from xlbayes.errors import OutOfRange

_RARE = 0.001  # a variance this unlikely under the typical one, and at least
_WILD = 4.0  # this many times as large (twice the SD), is the group's own


@quiet
def shrunk_variances(variances: Array, freedoms: Array, kurtosis: float = 0.0) -> Array:
    """The best linear estimate of each true variance (credibility, after Bühlmann and Straub, 1970).

    How far the groups' variances truly differ is learned from how far they scatter beyond chance. A group
    with no degrees of freedom gets the average. A wild one keeps its own, and cannot inflate the others'.
    `kurtosis` is the observations' excess over a normal's, which makes variances scatter more by chance.
    """
    varies = (freedoms > 0) & (variances > 0)
    if not varies.any():
        raise OutOfRange("No group has an SD above 0 from 2 observations or more; give at least one.")
    variances, degrees = np.where(freedoms > 0, variances, 0), np.maximum(freedoms, 1)
    typical = np.median((variances * degrees / special.chdtri(degrees, 0.5))[varies])
    # By chance a variance has the relative variance 2 / freedom + kurtosis / n, as a chi-squared with these.
    worth = 1 / (1 / degrees + kurtosis / (2 * degrees + 2))
    limits = typical * np.maximum(_WILD, special.chdtri(degrees, _RARE) / degrees) * (1 + kurtosis / 2)
    capped = np.minimum(variances, _WILD * limits)
    average = freedoms @ capped / freedoms.sum()
    # A ratio to the average has the variance c + (1 + c) 2 / worth, where c is that of the true ratios.
    worth, chance = np.where(freedoms > 0, worth, 0), 2 * np.count_nonzero(freedoms)
    spread = max(0.0, (worth @ (capped / average - 1) ** 2 - chance) / (worth.sum() + chance))
    trust = spread * worth / (spread * worth + 2 * (1 + spread))
    # The variance of Student's t, which a group alone would have.
    alone = variances * np.maximum(degrees, 3) / np.maximum(degrees - 2, 1)
    return floats(np.where(variances > limits, alone, average + trust * (variances - average)))
