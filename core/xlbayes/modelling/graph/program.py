"""Running a graph: a flat list of numpy calls, each made once for all draws or chains."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from xlbayes.arrays import Array
from xlbayes.modelling.graph.nodes import Node, ancestry
from xlbayes.modelling.graph.sums import identity, places_of

# The entries of one value for all the points taken at once: what stays in the processor's cache.
_AT_ONCE = 2**14


class Program:
    """Computes `outputs` from values for the `leaves`. A slot is used again once its value is not needed."""

    def __init__(self, leaves: Sequence[Node], outputs: Sequence[Node]) -> None:
        self._start: list[Any] = [None] * len(leaves)
        slots = {leaf: slot for slot, leaf in enumerate(leaves)}
        first: dict[object, Node] = {}
        same: dict[Node, Node] = {}
        steps = []
        for node in ancestry(outputs):
            same[node] = first.setdefault(identity(node, [same[part] for part in node.arguments]), node)
            if same[node] is node and node.operation:
                steps.append(node)
            elif same[node] is node and node not in slots:
                assert node.constant
                slots[node] = len(self._start)
                self._start.append(node.value)
        last_use = {same[part]: node for node in steps for part in node.arguments}
        kept = {same[output] for output in outputs}
        free: list[int] = []
        self._steps: list[tuple[Callable[..., Any], int, list[int]]] = []
        for node in steps:
            assert node.operation
            arguments = [same[part] for part in node.arguments]
            spent = [part for part in dict.fromkeys(arguments) if last_use[part] is node and part not in kept]
            free += [slots[part] for part in spent if part.operation]
            if not free:
                free.append(len(self._start))
                self._start.append(None)
            slots[node] = free.pop()
            self._steps.append((node.operation.compute, slots[node], [slots[part] for part in arguments]))
        self._outputs = [slots[same[output]] for output in outputs]
        self._places = places_of(outputs)
        # The entries of the longest value, and of all values, for one draw.
        self.width = max((node.size for node in steps), default=1)
        self.work = sum(node.size for node in steps)

    def __call__(self, *given: Any) -> list[Array]:
        values = self._start.copy()
        values[: len(given)] = given
        for compute, slot, arguments in self._steps:
            # Unpacking a list would take as long as most of the calls themselves.
            if len(arguments) == 2:
                values[slot] = compute(values[arguments[0]], values[arguments[1]])
            elif len(arguments) == 1:
                values[slot] = compute(values[arguments[0]])
            else:
                values[slot] = compute(*[values[argument] for argument in arguments])
        return [values[slot] for slot in self._outputs]

    def table(self, points: Array, leaves_at: Callable[[Array], Iterable[Any]]) -> Array:
        """The outputs side by side, in a row for each point. `leaves_at` takes a few points at a time."""
        results = np.empty((len(points), self._places[-1].stop))
        pieces = max(round(len(points) * self.width / _AT_ONCE), 1)
        step = max(math.ceil(len(points) / pieces), 2)
        for start in range(0, len(points), step):
            for place, value in zip(
                self._places, self(*leaves_at(points[start : start + step])), strict=True
            ):
                results[start : start + step, place] = value
        return results
