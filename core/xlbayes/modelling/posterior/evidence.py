"""The probability of the data under a whole model, by bridge sampling (Meng and Wong, 1996)."""

import math

import numpy as np
from scipy import special

from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange
from xlbayes.modelling.posterior.target import ModelTarget
from xlbayes.sampling.target import Gaussian, triangular_factor

# Past this standard error, a Bayes factor could be wrong by half.
MOST_ERROR = 0.2


def bridged(target: ModelTarget, chains: Array, random: np.random.Generator) -> float:
    """The log of the target's integral, from points shaped (chains, iterations, size).

    A normal distribution that was fitted to some draws would flatter them, so each half of the chains is
    bridged to the normal of the other half.
    """
    first, second = np.array_split(chains, 2)
    estimates, variances = np.transpose(
        [_bridge(target, first, second, random), _bridge(target, second, first, random)]
    )
    if not (error := math.sqrt(variances.sum()) / 2) < MOST_ERROR:
        raise OutOfRange(
            f"The log evidence cannot be estimated closer than {error:.1g}, since the posterior is large "
            "and far from normal; compare simpler models."
        )
    return float(estimates.mean())


def _bridge(
    target: ModelTarget, fitted: Array, held: Array, random: np.random.Generator
) -> tuple[float, float]:
    rows, size = fitted.reshape(-1, target.size), target.size
    centre = rows.mean(axis=0)
    normal = Gaussian(centre, triangular_factor(rows - centre).T / math.sqrt(len(rows) - 1))
    draws = held.reshape(-1, size)
    own = normal.log_weights(target.log_density(draws), np.linalg.solve(normal.root, (draws - centre).T).T)
    standard = random.standard_normal((int(np.clip(1e7 / target.cost, len(draws), 4 * len(draws))), size))
    proposed = normal.log_weights(target.log_density(normal.points(standard)), standard)
    odds, estimate = math.log(len(own) / len(proposed)), float(np.median(own))
    for _ in range(200):
        ahead, behind = special.expit(odds + proposed - estimate), special.expit(estimate - own - odds)
        step = np.log(ahead.sum() / behind.sum())
        estimate += step
        if not abs(step) > 1e-6:
            break
    # Chains are independent of each other, though their draws are not.
    by_chain = behind.reshape(len(held), -1).mean(axis=1)
    return estimate, sum(terms.var(ddof=1) / len(terms) / terms.mean() ** 2 for terms in (ahead, by_chain))
