"""Each group's variance, steadied by those of the others, and the error that this gives its mean."""

import numpy as np
from scipy import special

from xlbayes.arrays import Array, floats, quiet
from xlbayes.errors import OutOfRange

_RARE = 0.001  # a variance this unlikely under the typical one, and at least
_WILD = 4.0  # this many times as large (twice the SD), is the group's own
_FAR = 2.5  # standard errors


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


@quiet
def log_means(sizes: Array, means: Array, variances: Array, freedoms: Array) -> tuple[Array, Array]:
    """The log of each group's true mean and its standard error, for amounts of 0 or more with a long tail.

    The SD of such amounts grows with their mean, so it is their ratio that the groups share. A small
    sample mostly misses the tail, which leaves both its mean and that ratio too low: each is raised.
    """
    is_positive = means > 0
    # The largest scatter has no say, so that one slip of the keyboard cannot widen every interval.
    usual = np.argsort(freedoms * variances)[: -1 if np.count_nonzero(freedoms * variances) > 1 else None]
    typical = np.average(means[usual], weights=sizes[usual])
    # A squared mean is too large by its own variance, which is all of it where events are rare.
    squares = freedoms[usual] @ (means**2 - variances / sizes)[usual]
    pooled = freedoms[usual] @ variances[usual] / max(squares, freedoms[usual].sum() * typical**2)
    freedoms = np.where(is_positive, freedoms, 0)
    w = 1 + pooled  # in which a log-normal's kurtosis is a polynomial
    relative = shrunk_variances(variances / means**2, freedoms, w**4 + 2 * w**3 + 3 * w**2 - 6)
    relative *= max(1, pooled / np.average(relative, weights=freedoms))
    squared_errors = relative / sizes
    # A mean that rests on one small amount falls much further short than a normal error would take it.
    own = variances / means**2 / sizes  # 1 where a single amount makes up the mean
    is_far_below = np.log(typical / means) > _FAR * np.sqrt(squared_errors)
    squared_errors = np.where(is_far_below & (own > 0.5), np.fmax(squared_errors, own), squared_errors)
    logs = np.log(means) + np.log1p(squared_errors) / 2
    # A mean of 0 has no log. It counts as about half an event, where the usual mean makes 1 / error² of them.
    of_zeros = np.log(typical / (1 + 1 / squared_errors)) - 0.5
    return floats(np.where(is_positive, logs, of_zeros)), floats(np.sqrt(squared_errors + ~is_positive))
