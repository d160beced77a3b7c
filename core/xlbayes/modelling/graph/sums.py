"""Sums over rows, arranged so that as little as possible is computed for each row.

A linear predictor becomes one product of matrices, and its sum of squares shrinks to that of a triangular
matrix with a row for each coefficient. So a normal likelihood costs the same for any number of rows, and any
other is computed once for each distinct row.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from xlbayes.arrays import Array
from xlbayes.modelling.graph.nodes import (
    ADD,
    DIVIDE,
    MULTIPLY,
    SUBTRACT,
    Axis,
    Node,
    Operation,
    ancestry,
    constant,
    gather,
    rebuilt,
    restricted,
    result_of,
    spread,
)
from xlbayes.modelling.graph.operations import SQUARE
from xlbayes.sampling.target import triangular_factor

# Lines that each use the last one twice would expand without end.
_MOST_TERMS = 500
# Past this many coefficients, the triangular matrix costs more than the rows that it replaces.
_MOST_COEFFICIENTS = 400
_MOST_DESIGN_CELLS = 20_000_000
# Rows that repeat are computed once, unless more than this share of them are distinct.
_MOST_DISTINCT = 0.8


class Term(NamedTuple):
    """Constant weights, times a single value, times a value for each entry (1 if it is None)."""

    weights: Array
    factor: Node
    varying: Node | None


def added(nodes: Sequence[Node]) -> Node:
    """Their sum, with the numbers among them added first."""
    ordered = sorted(nodes, key=lambda node: (bool(node.axis), not node.constant))
    return reduce(Node.__add__, ordered, constant(0.0))


def terms_of(node: Node, expand: bool = True) -> list[Term]:
    """The node as a sum of terms. Without `expand` there is one, with its cheap factors taken out."""
    terms, waiting = [], [Term(np.float64(1), constant(1.0), node)]
    while waiting:
        weights, factor, part = waiting.pop()
        assert part
        first, last = (part.arguments[0], part.arguments[-1]) if part.arguments else (part, part)
        if part.constant:
            terms.append(Term(weights * part.value, factor, None))
        elif not part.axis:
            terms.append(Term(weights, factor * part, None))
        elif expand and part.operation in (ADD, SUBTRACT) and len(terms) + len(waiting) < _MOST_TERMS:
            waiting.append(Term(weights if part.operation is ADD else -weights, factor, last))
            waiting.append(Term(weights, factor, first))
        elif part.operation is MULTIPLY and first.constant:
            waiting.append(Term(weights * first.value, factor, last))
        elif part.operation is MULTIPLY and not first.axis:
            waiting.append(Term(weights, factor * first, last))
        elif part.operation is DIVIDE and last.constant:
            waiting.append(Term(weights / last.value, factor, first))
        elif part.operation is DIVIDE and not last.axis:
            waiting.append(Term(weights, factor / last, first))
        else:
            terms.append(Term(weights, factor, part))
    return terms


def total(node: Node, axis: Axis | None, entries: Array = None) -> Node:
    """The sum along the axis, or over those of its entries."""
    if axis is None:
        return node
    if entries is not None and len(entries) < axis.size:
        if not len(entries):
            return constant(0.0)
        axis = Axis(len(entries))
        node = restricted(node, entries, axis)
    merged: dict[tuple[Node | None, Node | None], Term] = {}
    for term in terms_of(node):
        key = (None if term.factor.equals(1) else term.factor, term.varying)
        merged[key] = term._replace(weights=term.weights + merged[key].weights) if key in merged else term
    dear = [part for _, part in merged if part and not (part.operation and part.operation.index is not None)]
    alike = _alike_entries(dear, axis)
    fewer, done, sums = Axis(len(alike[0])) if alike else axis, dict[Node, Node](), []
    for weights, factor, varying in merged.values():
        weights = np.broadcast_to(weights, axis.size)
        if alike and varying and varying in dear:
            firsts, kinds = alike
            varying, weights = restricted(varying, firsts, fewer, done), np.bincount(kinds, weights)
        sums.append(factor * _weighted(varying, weights))
    return added(sums)


def _alike_entries(nodes: Sequence[Node], axis: Axis) -> tuple[Array, Array] | None:
    """If many entries read the same data and labels: the first of each kind, and each entry's kind."""
    kinds, firsts = np.zeros(axis.size, dtype=np.intp), None
    for part in ancestry(nodes):
        if part.axis is axis and not (part.operation and part.operation.slopes):
            column = part.operation.index if part.operation else part.value
            if column is None:
                return None
            codes = np.unique(column, return_inverse=True)[1]
            _, firsts, kinds = np.unique(kinds * axis.size + codes, return_index=True, return_inverse=True)
            if len(firsts) > _MOST_DISTINCT * axis.size:
                return None
    return None if firsts is None else (firsts, kinds)


def _weighted(node: Node | None, weights: Array) -> Node:
    if node is None or not weights.any():
        return constant(weights.sum())
    if node.operation and node.operation.index is not None:
        source = node.arguments[0]
        return _weighted(source, np.bincount(node.operation.index, weights, source.size))
    if node.axis and node.operation is SQUARE and (weights * weights[0] > 0).all():
        shrunk = _triangular(node.arguments[0], np.sqrt(abs(weights)), node.axis)
        if shrunk is not None:
            return float(np.sign(weights[0])) * _inner(shrunk, shrunk)
    if not weights.all() and node.bounds[0] == -np.inf:
        # A count of 0 times the log of a rate of 0 is 0.
        kept = np.flatnonzero(weights)
        return dot(restricted(node, kept, Axis(len(kept))), weights[kept])
    return dot(node, weights)


def dot(node: Node, weights: Array) -> Node:
    """The sum of a node's entries times constant weights."""
    axis = node.axis
    if axis is None:
        return node * float(np.sum(weights))
    alike = bool((weights == weights[0]).all())
    if alike and node.operation in (SQUARE, MULTIPLY) and all(_varies(part) for part in node.arguments):
        return float(weights[0]) * _inner(node.arguments[0], node.arguments[-1])
    column = np.array(weights)[:, None]
    row = constant(weights[0]) if alike else constant(weights, axis)

    def bounds(argument: Node) -> tuple[float, float]:
        ends = np.nan_to_num(column * argument.bounds, nan=0.0, posinf=np.inf, neginf=-np.inf)
        return float(ends.min(axis=1).sum()), float(ends.max(axis=1).sum())

    operation = Operation(lambda values: values @ column, None, lambda adjoint, _: [adjoint * row], bounds)
    return result_of(operation, [node], None)


def _varies(node: Node) -> bool:
    return bool(node.axis) and not node.constant


def _inner_adjoints(adjoint: Node, a: Node, b: Node) -> list[Node | float]:
    return [2 * adjoint * a, 0.0] if a is b else [adjoint * b, adjoint * a]


_INNER = Operation(lambda a, b: np.vecdot(a, b)[..., None], pull_back=_inner_adjoints)


def _inner(a: Node, b: Node) -> Node:
    return result_of(_INNER, [a, b], None)


def _triangular(residual: Node, scales: Array, axis: Axis) -> Node | None:
    """A short vector with the same sum of squares, if the residual is linear in few enough values."""
    offset, pieces = np.zeros(axis.size), []
    columns: list[tuple[Array, Array | int]] = []
    for weights, factor, varying in terms_of(residual):
        if varying is None and factor.constant:
            offset = offset + weights * factor.value
        elif varying is None:
            pieces.append(factor)
            columns.append((weights, 0))
        elif varying.operation and varying.operation.index is not None:
            pieces.append(factor * varying.arguments[0])
            columns.append((weights, varying.operation.index))
        else:
            return None
    starts = np.cumsum([0, *(piece.size for piece in pieces)])
    width = starts[-1] + 1
    if not pieces or width > min(axis.size, _MOST_COEFFICIENTS) or width * axis.size > _MOST_DESIGN_CELLS:
        return None
    design = np.zeros((axis.size, width))
    for start, (weights, index) in zip(starts, columns, strict=False):
        design[np.arange(axis.size), start + index] = weights
    design[:, -1] = offset
    triangle = triangular_factor(design * scales[:, None])
    short = Axis(width)
    return _product(pieces, triangle[:, :-1].T, short) + constant(triangle[:, -1], short)


def places_of(nodes: Sequence[Node]) -> list[slice]:
    """Where the entries of each lie, when all are side by side."""
    return [slice(*ends) for ends in pairwise(accumulate((node.size for node in nodes), initial=0))]


def side_by_side(pieces: Sequence[Node], axis: Axis | None = None) -> Node:
    """The entries of several nodes as those of one."""
    places = places_of(pieces)
    whole = axis or Axis(places[-1].stop)

    def join(*values: Array) -> Array:
        joined = np.empty((*max(np.shape(value)[:-1] for value in values), whole.size))
        for place, value in zip(places, values, strict=True):
            joined[..., place] = value
        return joined

    def split(adjoint: Node, *arguments: Node) -> list[Node]:
        return [entries(spread(adjoint, whole), *pair) for pair in zip(places, arguments, strict=True)]

    def entries(adjoint: Node, place: slice, like: Node) -> Node:
        return result_of(Operation(lambda values: values[..., place]), [adjoint], like.axis)

    def bounds(*arguments: Node) -> tuple[float, float]:
        return min(node.bounds[0] for node in arguments), max(node.bounds[1] for node in arguments)

    return result_of(Operation(join, None, split, bounds), pieces, whole)


def _product(pieces: Sequence[Node], matrix: Array, axis: Axis) -> Node:
    joined, matrix = side_by_side(pieces), np.ascontiguousarray(matrix)
    backwards = Operation(lambda adjoint: adjoint @ matrix.T)

    def pull_back(adjoint: Node, _: Node) -> list[Node]:
        return [result_of(backwards, [spread(adjoint, axis)], joined.axis)]

    return result_of(Operation(lambda values: values @ matrix, pull_back=pull_back), [joined], axis)


def fused(root: Node) -> Node:
    """The same value, with each linear predictor as one product of matrices and nothing computed twice."""
    nodes = ancestry([root])
    inner = {root} | {
        part for node in nodes if node.operation not in (ADD, SUBTRACT) for part in node.arguments
    }
    done: dict[Node, Node] = {}
    seen: dict[object, Node] = {}
    for node in nodes:
        new = rebuilt(node, [done[argument] for argument in node.arguments])
        key = identity(new, new.arguments)
        if key not in seen:
            is_predictor = node in inner and new.axis and new.operation in (ADD, SUBTRACT)
            seen[key] = _as_product(new) if is_predictor else new
        done[node] = seen[key]
    return done[root]


def identity(node: Node, arguments: Sequence[object]) -> object:
    """Equal for nodes that have the same value, given what identifies their arguments."""
    if node.operation:
        return node.operation, *arguments
    return float(node.value) if node.constant and not node.axis else node


def _as_product(node: Node) -> Node:
    axis, terms = node.axis, terms_of(node)
    assert axis
    linear = [term for term in terms if term.varying is None]
    if sum(np.ndim(term.weights) and not term.factor.constant for term in linear) < 1 or len(linear) < 2:
        return node
    matrix = np.array([np.broadcast_to(term.weights, axis.size) for term in linear])
    if not np.isfinite(matrix).all():
        return node
    others = [
        factor * constant(weights, axis if np.ndim(weights) else None) * varying
        for weights, factor, varying in terms
        if varying
    ]
    return added([_product([term.factor for term in linear], matrix, axis), *others])


def entry(node: Node, position: int) -> Node:
    return gather(node, np.array([position]), None)
