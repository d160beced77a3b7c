"""Any formula of distributions, and the comparisons that need one because a side was simulated."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, islice

import numpy as np

from xlbayes.arrays import Array, Numbers, flatten, quiet, shape_of, take
from xlbayes.decisions.compare import prob_greater
from xlbayes.distribution import Distribution
from xlbayes.distribution.dependence import fingerprint, require_independent
from xlbayes.errors import OutOfRange, Uneven
from xlbayes.families import PointMass
from xlbayes.families.dirichlet import rival_shares
from xlbayes.modelling.forward.drawing import Drawer
from xlbayes.modelling.language.functions import single
from xlbayes.modelling.language.lines import Definition, Definitions
from xlbayes.modelling.language.model import Model
from xlbayes.modelling.results import BayesModel
from xlbayes.modelling.simulated.value import FEWEST_DRAWS, Simulated


def posterior_of(formula: str, inputs: Definitions = (), /, **named: Definition) -> Simulated:
    """The distribution of a formula of independent quantities. One name is one quantity.

    >>> print(f"{posterior_of('a*b', a='Beta(99, 3)', b='Beta(49, 2)').quantile(0.05):.3f}")
    0.875
    """
    pairs = inputs.items() if isinstance(inputs, Mapping) else inputs
    return BayesModel([*pairs, *named.items()]).posterior(formula)


def is_simulated(*distributions: Distribution) -> bool:
    return any(isinstance(distribution, Simulated) for distribution in distributions)


def combined(formula: str, a: Distribution, b: Distribution) -> Simulated:
    """A formula that compares a with b."""
    a, b = _one_row(a, b)
    _require_rivals([a, b])
    return posterior_of(formula, a=a, b=b)


def simulated_greater(a: Distribution, b: Distribution, margin: Numbers = 0) -> Array:
    if isinstance(a, PointMass) or isinstance(b, PointMass):
        return prob_greater(a, b, margin)
    return combined("a - b", a, b).sf(margin)


def simulated_best(arms: Sequence[Distribution], lowest: bool = False) -> Array:
    """Each arm's chance of being best, or NaN where too few draws show it."""
    wins, _, count = _contest(arms, lowest)
    return np.where((np.minimum(wins, count - wins) >= FEWEST_DRAWS) | (len(arms) == 1), wins / count, np.nan)


def simulated_loss(arms: Sequence[Distribution], lowest: bool = False) -> Array:
    """Each arm's expected loss, or NaN where too few draws show it."""
    for arm in arms:
        arm.mean()
    wins, losses, count = _contest(arms, lowest)
    return np.where((count - wins >= FEWEST_DRAWS) | (len(arms) == 1), losses / count, np.nan)


def _one_row(*distributions: Distribution) -> tuple[Distribution, ...]:
    shape = shape_of(*distributions)
    if (size := math.prod(shape)) > 1:
        raise Uneven(
            "Simulated values are compared one at a time.", (np.arange(size) < size / 2).reshape(shape)
        )
    return take(flatten(distributions, shape), 0)


def _require_rivals(arms: Sequence[Distribution]) -> None:
    for arm in arms:
        arm.require_proper()
    for a, b in combinations(arms, 2):
        if not rival_shares(a, b):
            require_independent(a, b)
        if isinstance(a, Simulated) and repr(a) == repr(b):
            raise OutOfRange("A simulated quantity is compared with itself; compare two different ones.")
        for result, other in ((a, b), (b, a)):
            if isinstance(result, Simulated) and any(
                own.source == fingerprint(repr(other)) for own in result.origins()
            ):
                raise OutOfRange(
                    "{other} is an input of the simulated value, so they are not independent; write the "
                    "comparison as one formula, with POSTERIOR_OF or BAYES_MODEL_POSTERIOR.",
                    other=other,
                )


@quiet
def _contest(arms: Sequence[Distribution], lowest: bool) -> tuple[Array, Array, int]:
    """How often each arm is best, its total shortfall, and the number of draws."""
    _require_rivals(arms)
    model = Model({f"arm {place}": arm for place, arm in enumerate(arms, 1)})
    wins, losses, count = np.zeros(len(arms)), np.zeros(len(arms)), 0
    for block in islice(Drawer(model, [single(model.values[key]) for key in model.lines]).blocks(seed=1), 8):
        draws = np.array(block)[..., 0] * (-1 if lowest else 1)
        shortfalls = draws.max(axis=0) - draws
        wins, losses = wins + (shortfalls == 0).sum(axis=1), losses + shortfalls.sum(axis=1)
        count += draws.shape[1]
    if wins.sum() > count + FEWEST_DRAWS:
        raise OutOfRange("These can tie, so no arm need be best; use PROB_GREATER.")
    return wins, losses, count
