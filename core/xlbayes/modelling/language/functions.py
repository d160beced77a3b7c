"""Excel's operators and functions, on values that may have several parts."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import Unreadable
from xlbayes.modelling.graph import operations as op
from xlbayes.modelling.graph.nodes import (
    Axis,
    Node,
    Operation,
    apply,
    constant,
    gather,
    restricted,
    result_of,
)
from xlbayes.modelling.graph.sums import added, total


@dataclass(frozen=True)
class Parts:
    """An array in braces, or the quantities of a joint distribution. One of them may stand for the whole."""

    nodes: Sequence[Node]
    named: Mapping[str, Node] = field(default_factory=dict)
    main: Node | None = None


Value: TypeAlias = Node | Parts
# For a value along an axis, the entries that count: those of the fitted data in which nothing is blank.
Counted: TypeAlias = Callable[[Node], Array]


def single(value: Value) -> Node:
    if isinstance(value, Node):
        return value
    if value.main or len(value.nodes) == 1:
        return value.main or value.nodes[0]
    raise Unreadable(f"This has {len(value.nodes)} parts where one number is needed; pick one, as in a[1].")


def flattened(values: Sequence[Value]) -> list[Node]:
    return [node for value in values for node in _nodes(value)]


def _nodes(value: Value) -> Sequence[Node]:
    return value.nodes if isinstance(value, Parts) and not value.main else [single(value)]


def part_by_part(function: Callable[..., Node], *values: Value) -> Value:
    lists = list(map(_nodes, values))
    lengths = sorted({len(nodes) for nodes in lists} - {1})
    if not lengths:
        return function(*(nodes[0] for nodes in lists))
    if len(lengths) > 1:
        raise Unreadable(f"Arrays of {lengths[0]} and {lengths[1]} parts meet; make them match.")
    return Parts([function(*(nodes[at % len(nodes)] for nodes in lists)) for at in range(lengths[0])])


def _rounded(to_whole: Callable[[Array], Array]) -> Callable[..., Node]:
    """Excel rounds the size and keeps the sign, and takes 2.675 as it is written."""

    def compute(x: Array, digits: Array) -> Array:
        scale = 10.0 ** np.trunc(digits)
        return np.copysign(to_whole(abs(x) * scale), x) / scale + 0.0

    operation = op.stepwise(compute)
    return lambda x, digits=0.0: apply(operation, x, digits)


def _truth(x: Node) -> Node:
    return op.compare("<>", x, 0.0)


def _normal_cdf(z: Node, cumulative: Node | None = None) -> Node:
    density = op.exp(-0.5 * op.square(z)) / math.sqrt(math.tau)
    return op.where(cumulative or 1.0, op.exp(op.log_normal_cdf(z)), density)


_NOISE = 4e-16
_FLOOR = op.stepwise(np.floor)
OPERATORS: dict[str, Callable[..., Node]] = {
    "+": Node.__add__,
    "-": Node.__sub__,
    "*": Node.__mul__,
    "/": Node.__truediv__,
    "^": op.power,
    **{sign: partial(op.compare, sign) for sign in op.COMPARISONS},
}
_BY_ENTRY: dict[str, Callable[..., Node]] = {
    "ABS": lambda x: apply(op.ABS, x),
    "ATAN": lambda x: apply(op.ATAN, x),
    "COS": lambda x: apply(op.COS, x),
    "EXP": lambda x: op.exp(x),
    "FALSE": lambda: constant(0.0),
    "GAMMALN": lambda x: op.log_gamma(x),
    "IF": lambda test, if_true, if_false=0.0: op.where(test, if_true, if_false),
    "INT": lambda x: apply(_FLOOR, x),
    "LN": lambda x: op.log(x),
    "LOG": lambda x, base=10.0: op.log(x) / op.log(base),
    "LOG10": lambda x: op.log(x) / math.log(10),
    "LOGISTIC": lambda x: op.logistic(x),
    "LOGIT": lambda p: op.log(p) - op.log(1 - p),
    "MOD": lambda x, divisor: x - divisor * apply(_FLOOR, x / divisor),
    "NORM.S.DIST": _normal_cdf,
    "NOT": lambda x: op.compare("=", x, 0.0),
    "PI": lambda: constant(math.pi),
    "POWER": lambda x, exponent: op.power(x, exponent),
    "ROUND": _rounded(lambda size: np.floor(size * (1 + _NOISE) + 0.5)),
    "ROUNDDOWN": _rounded(lambda size: np.floor(size * (1 + _NOISE))),
    "ROUNDUP": _rounded(lambda size: np.ceil(size * (1 - _NOISE))),
    "SIGN": lambda x: apply(op.SIGN, x),
    "SIN": lambda x: apply(op.SIN, x),
    "SQRT": lambda x: op.sqrt(x),
    "TANH": lambda x: 2 * op.logistic(2 * x) - 1,
    "TRUE": lambda: constant(1.0),
    # As the notation writes them.
    "DIFFERENCE": lambda a, b: a - b,
    "RATIO": lambda a, b: a / b,
    "UPLIFT": lambda a, b: (a - b) / apply(op.ABS, b),
}


class _Entries:
    """What SUM and its like go over: several arguments, row by row, or else the entries of a lone one."""

    def __init__(self, values: Sequence[Value], counted: Counted) -> None:
        self.nodes = flattened(values)
        self.axis = self.nodes[0].axis if len(self.nodes) == 1 else None
        self.kept = counted(self.nodes[0]) if self.axis else np.arange(len(self.nodes))
        self.count = len(self.kept)
        if not self.count:
            raise Unreadable("There are no values to go over; fill in that column.")

    def sum(self, term: Callable[[Node], Node] = lambda node: node) -> Node:
        terms = list(map(term, self.nodes))
        return total(terms[0], self.axis, self.kept) if self.axis else added(terms)

    def mean(self) -> Node:
        return self.sum() / self.count

    def sd(self) -> Node:
        mean = self.mean()
        return op.sqrt(self.sum(lambda node: op.square(node - mean)) / (self.count - 1.0))

    def extreme(self, highest: bool) -> Node:
        if not self.axis:
            return reduce(op.maximum if highest else op.minimum, self.nodes)
        node = restricted(self.nodes[0], self.kept, Axis(self.count))
        pick = np.max if highest else np.min

        def pull_back(adjoint: Node, values: Node) -> list[Node]:
            tied = op.compare("=", values, result_of(operation, [values], None))
            return [adjoint / total(tied, values.axis) * tied]

        operation = Operation(
            lambda values: pick(values, axis=-1, keepdims=True),
            None,
            pull_back,
            lambda own: own.bounds,
            smooth=False,
        )
        return result_of(operation, [node], None)

    def product(self) -> Node:
        each = [gather(self.nodes[0], np.array([at]), None) for at in self.kept] if self.axis else self.nodes
        return reduce(Node.__mul__, each)

    def discounted(self, rate: Node) -> Node:
        """As in Excel, the first value comes a period from now."""
        if not self.axis:
            return reduce(
                lambda later, node: (later + node) / (1 + rate), reversed(self.nodes), constant(0.0)
            )
        periods = np.zeros(self.axis.size)
        periods[self.kept] = np.arange(1, self.count + 1)
        return self.sum(lambda node: node / op.power(1 + rate, constant(periods, self.axis)))


_OVER_ENTRIES: dict[str, Callable[[_Entries], Node]] = {
    "AND": lambda entries: op.compare("=", entries.sum(_truth), float(entries.count)),
    "AVERAGE": _Entries.mean,
    "COUNT": lambda entries: constant(entries.count),
    "MAX": lambda entries: entries.extreme(highest=True),
    "MIN": lambda entries: entries.extreme(highest=False),
    "OR": lambda entries: _truth(entries.sum(_truth)),
    "PRODUCT": _Entries.product,
    "STDEV": _Entries.sd,
    "STDEV.S": _Entries.sd,
    "SUM": _Entries.sum,
    "SUMSQ": lambda entries: entries.sum(op.square),
}
# Those that a repeated value does not change.
SAME_FOR_REPEATS = ("AND", "MAX", "MIN", "OR")
FUNCTIONS = sorted([*_BY_ENTRY, *_OVER_ENTRIES, "NPV", "SUMPRODUCT"])


def between(signs: Sequence[str], values: Sequence[Value]) -> Value:
    """8 < a < 12 as it is said. Taken from the left, it would compare 12 with a TRUE."""
    if len({sign.removesuffix("=") for sign in signs}) > 1 or signs[0] in ("=", "<>"):
        raise Unreadable("The comparisons run together; join them with AND, as in AND(a > 8, a < 12).")
    tests = [part_by_part(OPERATORS[sign], *pair) for sign, pair in zip(signs, pairwise(values), strict=True)]
    return reduce(partial(part_by_part, Node.__mul__), tests)


def called(name: str, values: Sequence[Value], counted: Counted) -> Value:
    """The result of one of `FUNCTIONS`."""
    if name in _BY_ENTRY:
        signature = inspect.signature(_BY_ENTRY[name])
        try:
            signature.bind(*values)
        except TypeError:
            raise Unreadable(f"{name} takes {', '.join(signature.parameters) or 'no arguments'}.") from None
        return part_by_part(_BY_ENTRY[name], *values)
    if len(values) < 1 + (name == "NPV"):
        raise Unreadable(f"{name} needs {'a rate and ' * (name == 'NPV')}at least one value.")
    if name == "NPV":
        return _Entries(values[1:], counted).discounted(single(values[0]))
    if name == "SUMPRODUCT":
        return _Entries([reduce(partial(part_by_part, Node.__mul__), values)], counted).sum()
    return _OVER_ENTRIES[name](_Entries(values, counted))
