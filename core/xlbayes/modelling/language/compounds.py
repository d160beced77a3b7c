"""Laws that are made from others: Truncated, Mixture and Censored."""

import math
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from xlbayes.composites.mixture import mixture
from xlbayes.distribution.hooks import Origin
from xlbayes.errors import OutOfRange, Unreadable
from xlbayes.families import Flat, PointMass
from xlbayes.modelling.graph.nodes import (
    SUBTRACT,
    Axis,
    Node,
    aligned,
    constant,
)
from xlbayes.modelling.graph.operations import (
    compare,
    exp,
    log,
    log1p,
    log_add,
    maximum,
    minimum,
    not_negative,
    softplus,
    where,
)
from xlbayes.modelling.graph.sums import added
from xlbayes.modelling.language.laws import Family, Law, Spread, uniform_draw
from xlbayes.priors.truncate import truncate


class Truncation(Law):
    """A law limited to [low, high], and scaled up by what it had there."""

    def __init__(self, base: Law, low: Node, high: Node) -> None:
        self.base, self.limits = base, (low, high)
        self.parameters = aligned([*base.parameters, low, high])[0]
        self.fixed = None
        if (
            base.fixed
            and not base.fixed.read_only
            and all(node.constant and not node.axis for node in self.limits)
        ):
            self.fixed = truncate(base.fixed, low.value, high.value)
        self._cuts = low.bounds[1] > base.low.bounds[0], high.bounds[0] < base.high.bounds[1]
        below, above = base.ends
        self.low = base.low if not self._cuts[0] else maximum(low, base.low) if below else low
        self.high = base.high if not self._cuts[1] else minimum(high, base.high) if above else high
        self.counts, self.discrete = base.counts, base.discrete
        self.improper = bool(self.fixed.improper()) if self.fixed else base.improper and not all(self.ends)
        if not self.fixed and (base.discrete > base.counts or (base.improper and not self._of_flat)):
            raise Unreadable("Only Flat or a proper distribution with no point masses can have such limits.")

    @property
    def _of_flat(self) -> bool:
        return isinstance(self.base.fixed, Flat)

    def moved(self, move: Callable[[Node], Node]) -> Law:
        return Truncation(self.base.moved(move), *map(move, self.limits))

    def origins(self) -> list[Origin]:
        return self.base.origins()

    def log_density(self, x: Node) -> Node:
        if self._of_flat:
            return constant(0.0) if self.improper else -log(self.high - self.low)
        if self.improper:
            return self.base.log_density(x)
        if self.base.improper:
            assert self.fixed
            return Law(self.fixed).log_density(x)
        return self.base.log_density(x) - self._log_mass(self._last_below())

    def log_tail(self, x: Node, upper: bool) -> Node:
        above = self._log_mass(x) - self._log_mass(self._last_below())
        return above if upper else log1p(-exp(above))

    def _last_below(self) -> Node | None:
        return self.low - float(self.counts) if self._cuts[0] else None

    def _log_mass(self, start: Node | None) -> Node:
        """Of the base, above `start` and up to the high limit."""
        if not self._cuts[1]:
            return constant(0.0) if start is None else self.base.log_tail(start, True)
        up_to = self.base.log_tail(self.high, False)
        if start is None:
            return up_to
        from_on = self.base.log_tail(start, True)
        # Whichever pair of tails cancels less.
        by_upper = from_on + log1p(-exp(self.base.log_tail(self.high, True) - from_on))
        by_lower = up_to + log1p(-exp(self.base.log_tail(start, False) - up_to))
        return where(compare("<", from_on, up_to), by_upper, by_lower)

    def spreads(self) -> list[Spread]:
        if any(self.base.ends) or self.improper or self._of_flat:
            return Law(self.fixed).spreads() if self.fixed else []
        spreads = []
        for centre, width in self.base.spreads():
            # The distance to each limit, rounded off so that it stays positive, in widths.
            gaps = [(centre - self.low) / width, (self.high - centre) / width]
            room = [1 + softplus(gap) if end else None for gap, end in zip(gaps, self.ends, strict=True)]
            lower, upper = (log(width * part) if part else constant(0.0) for part in room)
            spreads.append((lower - upper, added([1 / part for part in room if part])))
        return spreads

    def _drawn(self, axis: Axis | None) -> Node:
        u, base = uniform_draw(axis), self.base
        if not (base.fixed or isinstance(base, Family)):
            raise Unreadable("Truncate each component on its own, where its parameters are formulas.")
        if self._of_flat:
            return self.low + (self.high - self.low) * u
        start = self._last_below()
        beyond = exp(base.log_tail(self.high, True)) if self._cuts[1] else constant(0.0)
        chance = beyond + u * exp(self._log_mass(start))
        drawn = base.read(lambda own, p: own.locate(p, True).x, chance)
        return minimum(maximum(drawn, self.low), self.high)


class Blending(Law):
    """A mixture. A component is a law, or a node for a point mass."""

    def __init__(self, weights: Sequence[Node], components: Sequence[Law | Node]) -> None:
        self.weights, self.components = list(weights), list(components)
        laws = [part for part in components if isinstance(part, Law)]
        points = [part for part in components if isinstance(part, Node)]
        self.parameters = aligned([*weights, *points, *(node for law in laws for node in law.parameters)])[0]
        if any(law.improper for law in laws):
            raise OutOfRange("An improper prior has no weight in a mixture; use a proper one.")
        self.counts, self.improper = any(law.counts for law in laws), False
        if self.counts and not all(law.counts for law in laws):
            raise OutOfRange("Counts cannot be mixed with continuous distributions; use one kind only.")
        self.discrete = bool(points) or any(law.discrete for law in laws)
        self.fixed = None
        if all(node.constant and not node.axis for node in self.parameters):
            parts = [PointMass(part.value) if isinstance(part, Node) else part.fixed for part in components]
            if all(part and not part.read_only for part in parts):
                self.fixed = mixture([part for part in parts if part], [weight.value for weight in weights])
        self.low = constant(min(node.bounds[0] for node in (*points, *(law.low for law in laws))))
        self.high = constant(max(node.bounds[1] for node in (*points, *(law.high for law in laws))))

    def moved(self, move: Callable[[Node], Node]) -> Law:
        parts = [move(part) if isinstance(part, Node) else part.moved(move) for part in self.components]
        return Blending(list(map(move, self.weights)), parts)

    def origins(self) -> list[Origin]:
        return [origin for part in self.components if isinstance(part, Law) for origin in part.origins()]

    def log_density(self, x: Node) -> Node:
        """Beside continuous components, a value that lies on a point mass is taken to come from that."""
        hits = [compare("=", x, part) for part in self.components if isinstance(part, Node)]
        terms = []
        for part in self.components:
            if isinstance(part, Node):
                terms.append(log(compare("=", x, part)))
                continue
            term = part.log_density(x)
            misses = [compare("<", x, part.low), compare(">", x, part.high), *([] if self.counts else hits)]
            if possible := [miss for miss in misses if miss.bounds[1] > 0]:
                term = where(added(possible), -math.inf, term)
            terms.append(term)
        return self._weighted(terms)

    def log_tail(self, x: Node, upper: bool) -> Node:
        return self._weighted(
            [
                log(compare(">" if upper else "<=", part, x))
                if isinstance(part, Node)
                else part.log_tail(part.clamped(x), upper)
                for part in self.components
            ]
        )

    def _weighted(self, terms: list[Node]) -> Node:
        each = [_shifted(term, log(weight)) for weight, term in zip(self.weights, terms, strict=True)]
        return reduce(log_add, each) - log(added(self.weights))

    def spreads(self) -> list[Spread]:
        laws = [part for part in self.components if isinstance(part, Law)]
        alike = [
            law for law in laws if (law.low.bounds, law.high.bounds) == (self.low.bounds, self.high.bounds)
        ]
        return [spread for law in alike for spread in law.spreads()]

    def _drawn(self, axis: Axis | None) -> Node:
        left, result = uniform_draw(axis) * added(self.weights), constant(math.nan)
        for weight, part in zip(self.weights, self.components, strict=True):
            chosen = compare(">=", left, 0.0) + not_negative(weight)
            result = where(chosen, part if isinstance(part, Node) else part.draw(axis), result)
            left = left - weight
        return result


def _shifted(term: Node, shift: Node) -> Node:
    """The sum. Where the term ends in a single value the shift joins that, to save a pass over the rows."""
    if term.operation is SUBTRACT and not term.arguments[1].axis:
        return term.arguments[0] - (term.arguments[1] - shift)
    return term + shift


class Censoring(Law):
    """A lifetime that is exact where `failed` is 1, and is known only to be longer where that is 0."""

    def __init__(self, base: Law, failed: Node) -> None:
        if not failed.constant or not np.isin(failed.value[~np.isnan(failed.value)], (0, 1)).all():
            raise Unreadable("Censored needs a column with 1 for an exact value and 0 for one cut short.")
        self.base, self.failed, self.fixed = base, failed, None
        self.parameters = [*base.parameters, failed]
        self.low, self.high = base.low, base.high
        self.counts, self.discrete, self.improper = base.counts, base.discrete, base.improper
