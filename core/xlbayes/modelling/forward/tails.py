"""Which moments a formula has. Draws can miss a pole or a heavy tail, so its graph is asked as well."""

import math
from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np

from xlbayes.arrays import Array, floats
from xlbayes.modelling.forward.drawing import Drawer
from xlbayes.modelling.graph.nodes import ADD, DIVIDE, MULTIPLY, SUBTRACT, Node, ancestry
from xlbayes.modelling.graph.operations import ABS, EXP, POWER, SQUARE
from xlbayes.modelling.language.laws import Family, Unknown
from xlbayes.modelling.language.model import Model
from xlbayes.modelling.simulated.value import Simulated

# A divisor this many SDs from 0 gets there less than once in 1e32 times, and is taken never to.
_OUT_OF_REACH = 12
_DRAWS_OF_A_DIVISOR = 2000
# That of an unknown's far tails, or with True that of its reciprocal.
FittedOrder = Callable[[Unknown, bool], float]


def moment_orders(
    model: Model, root: Node, known: Mapping[Unknown, Array], fitted_order: FittedOrder = lambda *_: math.inf
) -> Array:
    """For each entry, the order from which its moments are known not to exist; infinity if none is.

    `known` has draws of the fitted unknowns. Data changes their tails, so only `fitted_order` can tell those.
    """

    def near_zero(divisor: Node) -> Array:
        """The k for which P(|divisor| < x) falls like x^k, as far as it can be told."""
        low, high = divisor.bounds
        if low < 0 < high and not divisor.constant:
            (draws,) = Drawer(model, [divisor], known).random(_DRAWS_OF_A_DIVISOR, seed=1)
            lower, middle, upper = np.quantile(draws, [0.16, 0.5, 0.84], axis=0)
            continuous = len(np.unique(draws[:, 0])) > len(draws) / 2
            return np.where(continuous & (abs(middle) < _OUT_OF_REACH * (upper - lower) / 2), 1, math.inf)
        if isinstance(divisor, Unknown) and divisor in known:
            return fitted_order(divisor, True)
        if isinstance(divisor, Unknown) and not divisor.law.discrete:
            fixed = divisor.law.fixed
            return fixed.zero_order() if fixed and not isinstance(fixed, Simulated) else math.inf
        return math.inf

    orders: dict[Node, Array] = {}
    for node in ancestry([root]):
        own = [orders[argument] for argument in node.arguments]
        operation, order = node.operation, floats(math.inf)
        if isinstance(node, Unknown):
            order = fitted_order(node, False) if node in known else _of_input(node)
        elif operation in (ADD, SUBTRACT, MULTIPLY, ABS):
            order = reduce(np.minimum, own)
        elif operation and operation.index is not None:
            order = own[0][operation.index]
        elif operation and operation.pull_back:
            order = min(map(np.min, own))
        elif operation is SQUARE:
            order = own[0] / 2
        elif operation is EXP:
            order = np.where(own[0] < math.inf, 0, math.inf)
        elif operation is DIVIDE:
            # Heavy tails above and below the line may cancel.
            order = np.minimum(np.where(own[1] == math.inf, own[0], math.inf), near_zero(node.arguments[1]))
        elif operation is POWER and node.arguments[1].constant and (exponent := node.arguments[1].bounds[1]):
            order = (own[0] if exponent > 0 else near_zero(node.arguments[0])) / abs(exponent)
        bounded = math.isfinite(node.bounds[1] - node.bounds[0])
        orders[node] = np.broadcast_to(math.inf if bounded else order, node.size)
    return orders[root]


def _of_input(unknown: Unknown) -> float:
    law = unknown.law
    if isinstance(fixed := law.fixed, Simulated):
        return 1 if math.isnan(fixed.average) else 2 if math.isnan(fixed.deviation) else math.inf
    if fixed:
        return float(min(fixed.tail_orders()))
    if isinstance(law, Family) and law.kind.__name__ == "StudentT" and law.parameters[0].constant:
        return law.parameters[0].bounds[0]
    return 1 if isinstance(law, Family) and "Cauchy" in law.kind.__name__ else math.inf
