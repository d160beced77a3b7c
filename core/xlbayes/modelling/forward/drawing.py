"""Draws of a model's quantities: forward from its inputs, or onward from the posterior draws of a fit."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange, Refusal
from xlbayes.modelling.chance import BLOCK, MOST_BLOCKS, Chance, Lattice
from xlbayes.modelling.graph.nodes import Node, Operation, ancestry, result_of, substituted
from xlbayes.modelling.graph.program import Program
from xlbayes.modelling.language.functions import flattened
from xlbayes.modelling.language.laws import CHANCE, Unknown
from xlbayes.modelling.language.lines import blaming
from xlbayes.modelling.language.model import Model
from xlbayes.modelling.simulated.value import FEWEST_DRAWS
from xlbayes.numerics.point import Point
from xlbayes.sampling.fitting import stream

# The standard error at which a simulation stops, in SDs: a third of the error that is promised.
PRECISION = 0.001
_CHECKED = (np.array([0.025, 0.5, 0.975]) * BLOCK).astype(int)
_FEWEST_BLOCKS = 8
# In array entries: those of one value at a time, and those that a simulation may compute in all.
_AT_ONCE, _BUDGET = 2**18, 1e9
_MOST_SUSPECTS = 100
MOST_INPUTS, MOST_OPERATIONS = 1000, 5000


class _Undefined(OutOfRange):
    """A refusal that some draws met, which does not yet name a line."""


class Drawer:
    """Runs the graph of some quantities. `known` has a row of draws for each fitted unknown."""

    def __init__(
        self, model: Model, nodes: Sequence[Node], known: Mapping[Unknown, Array] | None = None
    ) -> None:
        self.model, self.nodes, self.known = model, nodes, known or {}
        done: dict[Node, Node] = {}
        for unknown in model.needed(nodes):
            with blaming(f"the line {unknown.line}"):
                if unknown not in self.known:
                    _require_within_reach(unknown)
                    (done[unknown],) = substituted([unknown.law.draw(unknown.axis)], done)
                elif self.known[unknown].shape[1] < unknown.size:
                    (fresh,) = substituted([unknown.law.draw(unknown.axis)], done)
                    done[unknown] = result_of(_WITH_NEW_LABELS, [unknown, fresh], unknown.axis)
        outputs = substituted(nodes, done)
        self.program = Program([CHANCE, *self.known], outputs)
        self._inputs = sum(CHANCE in node.arguments for node in ancestry(outputs))
        self._step = max(_AT_ONCE // self.program.width, 1)

    def random(self, count: int, seed: int) -> list[Array]:
        """For each quantity, `count` rows with a column for each entry."""
        chance, pieces = Chance(stream(seed, 2)), []
        for start in range(0, count, self._step):
            chance.count = min(self._step, count - start)
            pieces.append(
                self._run(chance, [draws[start : start + chance.count] for draws in self.known.values()])
            )
        return list(map(np.concatenate, zip(*pieces, strict=True)))

    def blocks(self, seed: int) -> Iterator[list[Array]]:
        """The same on the lattice, a block at a time."""
        lattice = Lattice(stream(seed, 2))
        if self.program.work > MOST_OPERATIONS or self._inputs > MOST_INPUTS:
            raise OutOfRange(
                f"One draw takes {self._inputs:,} inputs and {self.program.work:,} operations, and the "
                f"limits are {MOST_INPUTS:,} and {MOST_OPERATIONS:,}; total up some of them."
            )
        affordable = int(_BUDGET / BLOCK / max(self.program.work, 1))
        for block in range(min(max(affordable, _FEWEST_BLOCKS), MOST_BLOCKS)):
            pieces = []
            for start in range(0, BLOCK, self._step):
                lattice.move_to(block, start, min(self._step, BLOCK - start))
                pieces.append(self._run(lattice, []))
            yield pieces[0] if len(pieces) == 1 else list(map(np.concatenate, zip(*pieces, strict=True)))

    def _run(self, chance: Chance, known: Sequence[Array]) -> list[Array]:
        try:
            values = self.program(chance, *known)
        except Refusal as refusal:
            cause = str(refusal).split(";")[0].rstrip(".")
            remedy = "put ROUND around it" if "whole number" in cause else _REMEDY
            raise _Undefined(f"For some draws, {cause}; {remedy}.") from None
        results = [
            np.broadcast_to(value, (chance.count, node.size))
            for value, node in zip(values, self.nodes, strict=True)
        ]
        for result in results:
            if not np.isfinite(result.sum()) and (share := np.mean(~np.isfinite(result))):
                raise _Undefined(
                    f"The formula is undefined, or too large, in {_percent(share)} of the draws; {_REMEDY}."
                )
        return results


_REMEDY = "limit its inputs with Truncated, or guard it with IF"
_WITH_NEW_LABELS = Operation(lambda old, fresh: np.hstack([old, fresh[:, old.shape[1] :]]))


def _percent(share: float) -> str:
    return "all" if share == 1 else f"{100 * share:.2g}%" if share > 1e-4 else "a few"


def _require_within_reach(unknown: Unknown) -> None:
    """An event that no draw would meet might be the one that matters."""
    fixed = unknown.law.fixed
    if fixed and unknown.law.discrete and not fixed.read_only:
        usual = Point(fixed.locate(np.float64(0.5), False).x)
        others = fixed.tail(usual, True) + fixed.tail(usual, False, tie_up=True)
        if 0 < others < FEWEST_DRAWS / (_FEWEST_BLOCKS * BLOCK):
            raise OutOfRange(
                f"This differs from {usual.x:g} with a chance of {others:.2g}, too rare to simulate; "
                "multiply by that chance instead."
            )


def drawn(
    model: Model, nodes: Sequence[Node], known: Mapping[Unknown, Array], count: int, seed: int
) -> list[Array]:
    with _blamed(model, nodes, known, count):
        return Drawer(model, nodes, known).random(count, seed)


def simulate(model: Model, nodes: Sequence[Node], seed: int) -> list[Array]:
    """Sorted draws of single values, each in as many blocks as its mean and quantiles need to settle."""
    runs = [_Run() for _ in nodes]
    with _blamed(model, nodes, {}, BLOCK):
        for block in Drawer(model, nodes).blocks(seed):
            for run, draws in zip(runs, block, strict=True):
                if not run.settled:
                    run.add(draws[:, 0])
            if all(run.settled for run in runs):
                break
    return [run.ordered() for run in runs]


class _Run:
    """The blocks of one quantity. Only the first is sorted, and the others are counted at its quantiles."""

    def __init__(self) -> None:
        self._draws, self.settled = np.empty((MOST_BLOCKS, BLOCK)), False
        self._counts: list[Array] = []

    def add(self, block: Array) -> None:
        self._draws[len(self._counts)] = block if self._counts else np.sort(block)
        first = self._draws[0]
        self._counts.append(np.array([np.count_nonzero(block <= cut) for cut in first[_CHECKED]]))
        if (blocks := len(self._counts)) % _FEWEST_BLOCKS == 0:
            quantiles = first.take(_CHECKED + self._counts[0] - np.array(self._counts), mode="clip")
            # The SD of a normal distribution with that central interval, which heavy tails leave alone.
            scale = (quantiles[:, -1] - quantiles[:, 0]).mean() / 3.92
            error = quantiles.std(axis=0, ddof=1).max() / np.sqrt(blocks)
            self.settled = error <= PRECISION * scale and (scale > 0 or blocks >= MOST_BLOCKS // 2)

    def ordered(self) -> Array:
        draws = self._draws[: len(self._counts)].ravel()
        draws.sort()
        return draws


@contextmanager
def _blamed(
    model: Model, nodes: Sequence[Node], known: Mapping[Unknown, Array], count: int
) -> Iterator[None]:
    """Where a formula is undefined, finds the first line that is, to name it."""
    try:
        yield
    except _Undefined:
        parameters = (part for unknown in model.needed(nodes) for part in (unknown, *unknown.law.parameters))
        used = set(ancestry([*nodes, *parameters]))
        suspects = (
            (key, node)
            for key, value in model.values.items()
            for node in flattened([value])
            if node in used and node.axis is not model.rows and not _is_input(node, known)
        )
        for key, node in islice(suspects, _MOST_SUSPECTS):
            with blaming(f"the line {model.lines[key].title}"):
                Drawer(model, [node], known).random(count, seed=1)
        raise


def _is_input(node: Node, known: Mapping[Unknown, Array]) -> bool:
    return isinstance(node, Unknown) and (node in known or node.law.fixed is not None)
