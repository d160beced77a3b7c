"""Formulas as a graph of array operations, simplified as it is built.

A node's value has a row for each draw or chain, and a column for each entry of its axis: a row of the data,
or a label. A node with no axis has one column, and a constant has no rows. So numpy broadcasts them all.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import Unreadable

Bounds: TypeAlias = tuple[float, float]
Operand: TypeAlias = "Node | float"
UNBOUNDED: Bounds = (-math.inf, math.inf)
_SERIALS = itertools.count()


@dataclass(frozen=True, eq=False, slots=True)
class Axis:
    """What the columns of a value stand for. Labels also know the `rows`, and each row's label by `index`."""

    size: int
    name: str = ""
    labels: tuple[str, ...] = ()
    rows: "Axis | None" = None
    index: Array = None
    # The entries that SUM and its like take, where others are there only to be predicted.
    counted: Array = None


@dataclass(frozen=True, eq=False, slots=True)
class Operation:
    """Either entry by entry, with `slopes`, or across entries, with `pull_back`."""

    compute: Callable[..., Any]
    # From the node and its arguments, its derivative in each argument.
    slopes: Callable[..., Sequence[Operand]] | None = None
    # From the adjoint and the arguments, the adjoint of each argument.
    pull_back: Callable[..., Sequence[Operand]] | None = None
    # From the arguments, what the value lies between. None is for a function monotone in each argument.
    bounds: Callable[..., Bounds] | None = lambda *_: UNBOUNDED
    # From the arguments, a simpler node of the same value, if there is one.
    shortcut: Callable[..., "Node | None"] | None = None
    # Whether it has no kinks, and whether it has jumps.
    smooth: bool = True
    jumps: bool = False
    # The entries that a gather takes.
    index: Array = None


class Node:
    """A constant (with a `value`), a leaf that is given when the graph is run, or an operation's result."""

    __slots__ = ("arguments", "axis", "bounds", "columns", "operation", "serial", "value")

    def __init__(self, axis: Axis | None = None, bounds: Bounds = UNBOUNDED) -> None:
        self.axis, self.bounds = axis, bounds
        self.operation: Operation | None = None
        self.arguments: tuple[Node, ...] = ()
        self.value: Array = None
        # The headings of the data that it reads row by row.
        self.columns: frozenset[str] = frozenset()
        # Arguments come before their results, so serials sort a graph with no recursion.
        self.serial = next(_SERIALS)

    @property
    def constant(self) -> bool:
        return self.value is not None

    @property
    def size(self) -> int:
        return self.axis.size if self.axis else 1

    def equals(self, number: float) -> bool:
        return self.constant and self.axis is None and bool(self.value == number)

    def __add__(self, other: Operand) -> "Node":
        return apply(ADD, self, other)

    def __radd__(self, other: float) -> "Node":
        return apply(ADD, other, self)

    def __sub__(self, other: Operand) -> "Node":
        return apply(SUBTRACT, self, other)

    def __rsub__(self, other: float) -> "Node":
        return apply(SUBTRACT, other, self)

    def __mul__(self, other: Operand) -> "Node":
        return apply(MULTIPLY, self, other)

    def __rmul__(self, other: float) -> "Node":
        return apply(MULTIPLY, other, self)

    def __truediv__(self, other: Operand) -> "Node":
        return apply(DIVIDE, self, other)

    def __rtruediv__(self, other: float) -> "Node":
        return apply(DIVIDE, other, self)

    def __neg__(self) -> "Node":
        return apply(MULTIPLY, -1.0, self)


def constant(value: Array, axis: Axis | None = None, columns: frozenset[str] = frozenset()) -> Node:
    if axis is None:
        value = np.float64(np.ravel(value)[0] if isinstance(value, np.ndarray) else value)
        node = Node(None, UNBOUNDED if math.isnan(value) else (float(value), float(value)))
    else:
        value = np.broadcast_to(np.asarray(value, np.float64), axis.size)
        known = value[~np.isnan(value)]
        node = Node(axis, (float(known.min()), float(known.max())) if known.size else UNBOUNDED)
    node.value, node.columns = value, columns
    return node


def as_node(operand: Operand) -> Node:
    return operand if isinstance(operand, Node) else constant(operand)


def apply(operation: Operation, *operands: Operand) -> Node:
    """An operation entry by entry. Values by different columns of labels meet on the rows of the data."""
    arguments, axis = aligned(map(as_node, operands))
    if operation.shortcut and not all(argument.constant for argument in arguments):
        simpler = operation.shortcut(*arguments)
        if simpler is not None:
            return simpler
    return result_of(operation, arguments, axis)


def result_of(operation: Operation, arguments: Sequence[Node], axis: Axis | None) -> Node:
    columns = frozenset[str]().union(*(argument.columns for argument in arguments if axis))
    if all(argument.constant for argument in arguments):
        return constant(operation.compute(*(argument.value for argument in arguments)), axis, columns)
    node = Node(axis, operation.bounds(*arguments) if operation.bounds else at_corners(operation, arguments))
    node.operation, node.arguments, node.columns = operation, tuple(arguments), columns
    return node


def aligned(nodes: Iterable[Node]) -> tuple[list[Node], Axis | None]:
    nodes = list(nodes)
    if len({node.axis for node in nodes} - {None}) > 1:
        nodes = list(map(by_row, nodes))
    return nodes, next((node.axis for node in nodes if node.axis), None)


def by_row(node: Node) -> Node:
    """A value for each label, repeated on the rows that have that label."""
    axis = node.axis
    if axis is None or not axis.labels:
        return node
    if axis.rows is None:
        raise Unreadable(f"The data has no column {axis.name}; say in square brackets which column to go by.")
    return gather(node, axis.index, axis.rows, axis.name)


def gather(node: Node, index: Array, axis: Axis | None, column: str | None = None) -> Node:
    """The entries of a node at `index`, as a value along another axis."""
    source = node.axis
    if source is None:
        return node
    if node.operation and node.operation.index is not None:
        picked = gather(node.arguments[0], node.operation.index[index], axis)
    else:

        def scatter(adjoint: Node, _: Node) -> list[Node]:
            return [result_of(Operation(_Scatter(index, node.size)), [spread(adjoint, axis)], source)]

        operation = Operation(
            lambda values: values.take(index, axis=-1), None, scatter, lambda _: node.bounds, index=index
        )
        picked = result_of(operation, [node], axis)
    picked.columns = (node.columns | {column} if column else node.columns) if axis else frozenset()
    return picked


class _Scatter:
    """Adds up the entries that a gather took from each place."""

    def __init__(self, index: Array, size: int) -> None:
        self.size, self.order = size, np.argsort(index, kind="stable")
        self.places, self.starts = np.unique(index[self.order], return_index=True)
        self.in_order = bool((np.diff(index) >= 0).all())

    def __call__(self, values: Array) -> Array:
        sums = np.add.reduceat(values if self.in_order else values.take(self.order, axis=-1), self.starts, -1)
        if len(self.places) == self.size:
            return sums
        whole = np.zeros((*values.shape[:-1], self.size))
        whole[..., self.places] = sums
        return whole


def spread(node: Node, axis: Axis | None) -> Node:
    """The node with a column for each entry of the axis, even if they are all the same."""
    return node if node.axis or not axis else node * constant(1.0, axis)


def ancestry(roots: Iterable[Node]) -> list[Node]:
    """The roots and all that they are computed from, arguments first."""
    found = set(roots)
    waiting = list(found)
    while waiting:
        for argument in waiting.pop().arguments:
            if argument not in found:
                found.add(argument)
                waiting.append(argument)
    return sorted(found, key=lambda node: node.serial)


def rebuilt(node: Node, arguments: Sequence[Node]) -> Node:
    """The node's operation on other arguments."""
    if node.operation is None or tuple(arguments) == node.arguments:
        return node
    if node.operation.slopes:
        return apply(node.operation, *arguments)
    widened = [spread(new, old.axis) for new, old in zip(arguments, node.arguments, strict=True)]
    return result_of(node.operation, widened, node.axis)


def substituted(roots: Sequence[Node], done: dict[Node, Node]) -> list[Node]:
    """The roots, with each key of `done` replaced by its value. What is rebuilt on the way is added to it."""
    for node in ancestry(roots):
        if node not in done:
            done[node] = rebuilt(node, [done[argument] for argument in node.arguments])
    return [done[root] for root in roots]


def restricted(node: Node, index: Array, axis: Axis | None, done: dict[Node, Node] | None = None) -> Node:
    """A gather that never computes the other entries, which may be undefined.

    `done` has the parts that are cut already, and those that are cut on the way are added to it.
    """
    done = {} if done is None else done
    for part in ancestry([node]):
        if part.axis is node.axis and part not in done:
            by_entry = part.operation and part.operation.slopes
            arguments = [done.get(own, own) for own in part.arguments]
            done[part] = rebuilt(part, arguments) if by_entry else gather(part, index, axis)
    return done[node]


def at_corners(operation: Operation, arguments: Sequence[Node]) -> Bounds:
    """Interval arithmetic, for a function that is monotone in each argument."""
    corners = [operation.compute(*ends) for ends in itertools.product(*(node.bounds for node in arguments))]
    # Infinity times 0 is the only NaN with an answer, and other corners then reach as far.
    known = [float(corner) for corner in corners if not math.isnan(corner)]
    return (min(known), max(known)) if len(known) > 1 else UNBOUNDED


def _sum_shortcut(a: Node, b: Node) -> Node | None:
    return b if a.equals(0) else a if b.equals(0) else None


def _difference_shortcut(a: Node, b: Node) -> Node | None:
    """A group less its centre is its offset, with all the digits that the sum has lost."""
    if a.operation is ADD and a.arguments[0] is b:
        return spread(a.arguments[1], a.axis)
    return a if b.equals(0) else None


def _product_shortcut(a: Node, b: Node) -> Node | None:
    """Factors are kept in order of cost (numbers, single values, columns), and cheap ones multiply first."""
    if _cost(a) > _cost(b):
        return b * a
    if a.equals(1):
        return b
    if b.operation is MULTIPLY and not a.axis and not (inner := b.arguments[0]).axis:
        rest = b.arguments[1]
        if rest.axis or (a.constant and inner.constant):
            return (a * inner) * rest
    return None


def _cost(node: Node) -> int:
    return 2 * bool(node.axis) + (not node.constant)


def _product_bounds(a: Node, b: Node) -> Bounds:
    low, high = at_corners(MULTIPLY, [a, b])
    return max(low, 0.0) if a is b else low, high


def _quotient_bounds(a: Node, b: Node) -> Bounds:
    low, high = b.bounds
    if low < 0 < high:
        return UNBOUNDED
    # A divisor that only touches 0 keeps its sign.
    ends = (low + 0.0, high) if high > 0 else (low, -abs(high))
    return at_corners(DIVIDE, [a, Node(bounds=ends)])


ADD = Operation(np.add, lambda *_: (1.0, 1.0), bounds=None, shortcut=_sum_shortcut)
SUBTRACT = Operation(np.subtract, lambda *_: (1.0, -1.0), bounds=None, shortcut=_difference_shortcut)
MULTIPLY = Operation(np.multiply, lambda _, a, b: (b, a), bounds=_product_bounds, shortcut=_product_shortcut)
DIVIDE = Operation(
    np.divide,
    lambda quotient, _, b: (1 / b, -quotient / b),
    bounds=_quotient_bounds,
    shortcut=lambda a, b: a if b.equals(1) else None,
)
