"""Reverse-mode differentiation. The gradient is more of the same graph, so it is simplified like the rest."""

from collections.abc import Sequence

import numpy as np

from xlbayes.modelling.graph.nodes import Node, Operation, ancestry, apply, as_node, constant
from xlbayes.modelling.graph.sums import added, dot, terms_of

_FINITE_OR_ZERO = Operation(lambda share: np.where(np.isfinite(share), share, 0.0), lambda *_: ())


def gradient(root: Node, leaves: Sequence[Node], guarded: bool = False) -> list[Node]:
    """The derivative of a single value in each leaf.

    A finite value may have parts that are not, such as the log of a dose of 0 or the branch that IF does not
    take. Those do not move it, and if `guarded` they pass on 0 rather than 0 times infinity.
    """
    nodes, varying = ancestry([root]), set(leaves)
    for node in nodes:
        if not varying.isdisjoint(node.arguments):
            varying.add(node)
    shares: dict[Node, list[Node]] = {root: [constant(1.0)]}
    for node in reversed(nodes):
        if node.operation is None or node not in shares:
            continue
        adjoint, operation = added(shares[node]), node.operation
        if operation.slopes:
            found = operation.slopes(node, *node.arguments)
        else:
            assert operation.pull_back
            found = operation.pull_back(adjoint, *node.arguments)
        for argument, share in zip(node.arguments, map(as_node, found), strict=True):
            if argument not in varying or share.equals(0):
                continue
            if operation.slopes:
                share = apply(_FINITE_OR_ZERO, adjoint * share) if guarded else adjoint * share
                if node.axis and not argument.axis:
                    ((weights, factor, rest),) = terms_of(share, expand=False)
                    share = factor * dot(rest or constant(1.0), np.broadcast_to(weights, node.size))
            shares.setdefault(argument, []).append(share)
    return [added(shares.get(leaf, [])) for leaf in leaves]
