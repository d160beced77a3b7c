"""The figures of a model's quantities, as rows of a table or as one distribution."""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from xlbayes import cache
from xlbayes.arrays import Array
from xlbayes.distribution import Distribution
from xlbayes.distribution.dependence import fingerprint
from xlbayes.errors import OutOfRange
from xlbayes.modelling.forward.drawing import drawn, simulate
from xlbayes.modelling.forward.tails import moment_orders
from xlbayes.modelling.graph.nodes import Node, ancestry
from xlbayes.modelling.graph.sums import entry
from xlbayes.modelling.language.laws import Family, Law, Unknown, names_of
from xlbayes.modelling.language.lines import blaming
from xlbayes.modelling.language.model import Model
from xlbayes.modelling.posterior.fitting import Updated, known
from xlbayes.modelling.posterior.tails import fitted_order
from xlbayes.modelling.posterior.target import ModelTarget
from xlbayes.modelling.simulated.condensing import condensed
from xlbayes.modelling.simulated.value import FEWEST_DRAWS, Simulated
from xlbayes.sampling.diagnostics import Diagnostics, diagnose
from xlbayes.sampling.fitting import PLENTY, Approximation, Sample
from xlbayes.sampling.mcmc import MIN_BULK_ESS
from xlbayes.sampling.summaries import summarise
from xlbayes.summary import Summary

# How many quantities are simulated together, which bounds the memory used.
_TOGETHER = 8
# In all the draws of an approximation.
_MOST_VALUES = 10_000_000


class ModelSummary(NamedTuple):
    """The figures of each name. A check is None where the method has none, and NaN for a constant."""

    names: list[str]
    figures: Summary
    diagnostics: Diagnostics | None = None
    pareto_k: float | None = None


def forward_summary(model: Model, named: Mapping[str, Node], level: float, seed: int) -> ModelSummary:
    """An input's own figures are exact."""
    names, nodes = _entries(named)
    figures: dict[Node, Array] = {}
    for node, law in zip(nodes, (law for whole in named.values() for law in _laws_of(whole)), strict=True):
        if law and law.fixed and not law.improper:
            figures[node] = _exact(law.fixed, level)
        elif node.constant and np.isfinite(node.value):
            figures[node] = node.value, 0.0, node.value, node.value, node.value
    others = [node for node in dict.fromkeys(nodes) if node not in figures]
    for start in range(0, len(others), _TOGETHER):
        some = others[start : start + _TOGETHER]
        for node, ordered in zip(some, simulate(model, some, seed), strict=True):
            if (1 - level) / 2 * len(ordered) < FEWEST_DRAWS:
                raise OutOfRange(f"level is {level}, further out than the draws reach; lower it.")
            figures[node] = np.ravel(_summarised(model, [node], ordered[None], level))
    return ModelSummary(names, Summary(*np.transpose([figures[node] for node in nodes])))


def _laws_of(node: Node) -> Sequence[Law | None]:
    """For each entry, its own law if it is an input."""
    if not isinstance(node, Unknown):
        return [None] * node.size
    with blaming(f"the line {node.line}"):
        each = node.law.for_each_label(node.axis) if isinstance(node.law, Family) else []
    return each or [node.law] * node.size


def forward_distribution(model: Model, node: Node, seed: int) -> Simulated:
    (ordered,) = simulate(model, [node], seed)
    sources = [
        own for unknown in model.needed([node]) for own in model.distributions.sources.get(unknown, [])
    ]
    mean, sd, *_ = np.ravel(_summarised(model, [node], ordered[None]))
    return condensed(ordered, (mean, sd), node.bounds, sources, len(ordered))


def posterior_summary(
    model: Model,
    named: Mapping[str, Node],
    fit: Updated | Approximation[ModelTarget],
    level: float,
    seed: int,
) -> ModelSummary:
    """Where the fit has a mode, that stands in place of the mean."""
    (names, nodes), whole, target = _entries(named), list(named.values()), fit.posterior
    rows = fit.rows if isinstance(fit, Sample) else fit.draws(min(PLENTY, _MOST_VALUES // target.size))
    given = known(model, target, rows)
    draws = np.vstack([values.T for values in drawn(model, whole, given, len(rows), seed)])
    figures = _summarised(
        model, whole, np.sort(draws), level, given, fit if isinstance(fit, Sample) else None
    )
    if isinstance(fit, Sample):
        return ModelSummary(names, figures, _diagnostics(fit, names, draws))
    if fit.at_mode:
        fitted = known(model, target, target.values(fit.normal.centre[None]))
        modes = np.hstack(drawn(model, whole, fitted, 1, seed))[0]
        # What is drawn afterwards has no mode in the fit.
        settled = [fitted.keys() >= set(model.needed([node])) for node in nodes]
        figures = figures._replace(mean=np.where(settled, modes, figures.median))
    return ModelSummary(names, figures, pareto_k=fit.pareto_k())


def posterior_distribution(model: Model, node: Node, fit: Updated, seed: int) -> Simulated:
    """Whatever was fitted to the same data has a common source."""
    given = known(model, fit.posterior, fit.rows)
    ordered = np.sort(drawn(model, [node], given, len(fit.rows), seed)[0][:, 0])
    mean, sd, *_ = np.ravel(_summarised(model, [node], ordered[None], given=given, fit=fit))
    sources = [source for unknown in model.unknowns for source, _ in unknown.law.origins()]
    sources.append(fingerprint(cache.digest(model.inputs).hex()))
    effective = min(fit.diagnostics.bulk_ess.min(), len(ordered))
    return condensed(ordered, (mean, sd), node.bounds, sources, effective)


def _entries(named: Mapping[str, Node]) -> tuple[list[str], list[Node]]:
    names = [own for name, node in named.items() for own in names_of(name, node)]
    return names, [entry(node, place) for node in named.values() for place in range(node.size)]


def _summarised(
    model: Model,
    nodes: Sequence[Node],
    ordered: Array,
    level: float = 0.5,
    given: Mapping[Unknown, Array] | None = None,
    fit: Updated | None = None,
) -> Summary:
    """From a row of sorted draws for each entry of the nodes. `given` has those of any fitted unknowns."""

    @functools.cache
    def fitted(unknown: Unknown, at_zero: bool) -> float:
        return fitted_order(model, fit, unknown, at_zero) if fit else np.inf

    orders = np.concatenate([moment_orders(model, node, given or {}, fitted) for node in nodes])
    by_events = np.repeat(list(map(_turns_on_events, nodes)), [node.size for node in nodes])
    for row in np.flatnonzero(by_events):
        if np.count_nonzero(ordered[row] != ordered[row, ordered.shape[1] // 2]) < FEWEST_DRAWS:
            orders[row] = 0
    return summarise(ordered, level, MIN_BULK_ESS if given else ordered.shape[1], orders)


def _exact(distribution: Distribution, level: float) -> tuple[Array, ...]:
    found = []
    for moment in (distribution.mean, distribution.sd):
        try:
            found.append(moment())
        except OutOfRange:
            found.append(np.nan)
    return (*found, *distribution.interval(level), distribution.median())


def _turns_on_events(node: Node) -> bool:
    """Whether its mean may rest on an event that too few draws have met."""
    return node.bounds[0] < node.bounds[1] and any(
        part.law.discrete if isinstance(part, Unknown) else part.operation and not part.operation.smooth
        for part in ancestry([node])
    )


def _diagnostics(fit: Updated, names: Sequence[str], draws: Array) -> Diagnostics:
    """Those of the fit, and the same for the formulas."""
    own = {name: place for place, name in enumerate(fit.names) if fit.names.count(name) == 1}
    checked = fit.diagnostics.r_hat, fit.diagnostics.bulk_ess, fit.diagnostics.tail_ess
    figures = np.array(checked)[:, [own.get(name, 0) for name in names]]
    others = [
        place
        for place, name in enumerate(names)
        if name not in own or not np.array_equal(draws[place], fit.rows[:, own[name]])
    ]
    if others:
        more = diagnose(draws[others].reshape(len(others), *fit.chains.shape[:2]))
        figures[:, others] = more.r_hat, more.bulk_ess, more.tail_ess
    return Diagnostics(*figures)
