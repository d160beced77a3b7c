"""A model and the questions that can be put to it."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from xlbayes import cache, validate
from xlbayes.arrays import Array, quiet
from xlbayes.errors import OutOfRange, Unreadable
from xlbayes.modelling.forward.drawing import Drawer, drawn
from xlbayes.modelling.forward.sensitivity import Sensitivity, first_order
from xlbayes.modelling.graph.nodes import Node, ancestry
from xlbayes.modelling.graph.sums import total
from xlbayes.modelling.language.functions import Parts, single
from xlbayes.modelling.language.laws import names_of
from xlbayes.modelling.language.lines import Definitions, blaming
from xlbayes.modelling.language.model import Model
from xlbayes.modelling.language.table import Table
from xlbayes.modelling.posterior.evidence import bridged
from xlbayes.modelling.posterior.fitting import Updated, approximate, identity, known, update
from xlbayes.modelling.posterior.target import fitted_unknowns, row_terms
from xlbayes.modelling.prediction import predicted, usable_rows
from xlbayes.modelling.simulated.value import Simulated
from xlbayes.modelling.summaries import (
    ModelSummary,
    forward_distribution,
    forward_summary,
    posterior_distribution,
    posterior_summary,
)
from xlbayes.sampling.fitting import Method, stream
from xlbayes.summary import Summary

Columns = Mapping[str, Sequence[Any]]
Named = list[tuple[str, Array]]
TRACED_CHAINS = 4
# New observations are drawn for at most this many rows in turn.
_MOST_ROWS = 500


class BayesModel:
    """Names and their definitions. With no data it is simulated forward; with data it is updated.

    >>> coin = BayesModel({"p": "Beta(2, 2)", "heads": "Binomial(100, p)"}, {"heads": [70]})
    >>> print(f"{coin.posterior('p').mean():.2f} {coin.log_evidence():.1f}")
    0.69 -4.4
    """

    def __init__(self, definitions: Definitions, data: Columns | Table | None = None, seed: int = 1) -> None:
        self._definitions = list(definitions.items() if isinstance(definitions, Mapping) else definitions)
        self._model, self.seed = Model(self._definitions, _table(data)), seed

    @quiet
    def summary(self, level: float = 0.95, method: Method = "mcmc") -> ModelSummary:
        """Each unknown, and each formula that has one value. By "laplace", modes stand in place of means."""
        validate.open_probability("level", level)
        model, named = self._model, self._reported()
        if model.observations:
            fit = update(model, self.seed) if method == "mcmc" else approximate(model, method, self.seed)
            return posterior_summary(model, named, fit, level, self.seed)
        return forward_summary(model, named, level, self.seed)

    @quiet
    def posterior(self, quantity: str) -> Simulated:
        """A name, or any formula of names, as a distribution."""
        node, model = self._single(quantity), self._model
        if fit := self._fit():
            return posterior_distribution(model, node, fit, self.seed)
        key = cache.digest(identity(model), sorted(model.table.read.items()), quantity, self.seed)
        return cache.remembered(key, partial(forward_distribution, model, node, self.seed), lambda _: 0)

    @quiet
    def log_evidence(self) -> float:
        """The log of the probability of the data, with every constant."""
        model = self._model
        if not model.observations:
            raise OutOfRange("No line is named like a heading of the data; name one so, to observe it.")
        unknowns = fitted_unknowns(model)
        if improper := [unknown.line for unknown in unknowns if unknown.law.improper]:
            raise OutOfRange(
                f"The prior of {improper[0]} is improper, so there is no evidence; make it proper."
            )
        if not unknowns:
            terms = (pair for seen in model.observations.values() for pair in row_terms(seen))
            exact = sum(float(total(node, model.rows, rows).value) for node, rows in terms)
            if not np.isfinite(exact):
                raise OutOfRange("The data is impossible under this model; check its parameters.")
            return exact
        fit = update(model, self.seed)
        return bridged(fit.posterior, fit.chains, stream(self.seed, 4))

    def width(self, quantities: Sequence[str] = ()) -> int:
        """How many columns their draws take."""
        return sum(1 if node.axis is self._model.rows else node.size for _, node in self._named(quantities))

    @quiet
    def draws(self, quantities: Sequence[str] = (), count: int = 1000, prior: bool = False) -> Named:
        """Names and their joint draws. An observed name gives new observations, row after row."""
        validate.count("draws", count, 1)
        model, named = self._model, self._named(quantities)
        fit = None if prior else self._fit(count)
        given = known(model, fit.posterior, fit.thinned(count)) if fit else {}
        nodes = [
            model.on_rows(node, usable_rows(model, node, most=min(count, _MOST_ROWS)))
            if node.axis is model.rows
            else node
            for _, node in named
        ]
        columns: Named = []
        for (name, node), values in zip(named, drawn(model, nodes, given, count, self.seed), strict=True):
            if node.axis is model.rows:
                columns.append((name, values[np.arange(count), np.arange(count) % values.shape[1]]))
            else:
                columns += zip(names_of(name, node), values.T, strict=True)
        return columns

    @quiet
    def traces(self, quantities: Sequence[str] = ()) -> Named:
        """Names, each with a row of successive draws from each of four chains."""
        named = self._named(quantities)
        if not self._model.observations or any(node.axis is self._model.rows for _, node in named):
            raise OutOfRange(
                "A trace is of an unknown that data has updated; give data, and name an unknown."
            )
        fit = update(self._model, self.seed)
        rows = fit.rows[: TRACED_CHAINS * fit.chains.shape[1]]
        draws = drawn(
            self._model,
            [node for _, node in named],
            known(self._model, fit.posterior, rows),
            len(rows),
            self.seed,
        )
        return [
            (own, column.reshape(TRACED_CHAINS, -1))
            for (name, node), values in zip(named, draws, strict=True)
            for own, column in zip(names_of(name, node), values.T, strict=True)
        ]

    @quiet
    def predict(
        self,
        new_data: Columns | Table | None = None,
        quantity: str | None = None,
        level: float = 0.95,
        prior: bool = False,
    ) -> Summary:
        """For each new row, or else each of the data's own: a new observation, or any formula.

        A label that the data lacks is a new group. All the figures of a row with a blank are NaN.
        """
        validate.open_probability("level", level)
        if quantity is None and not self._model.observations:
            raise Unreadable("No line is named like a heading of the data; name one so, or give a quantity.")
        fit = None if prior else self._fit()
        model, first = self._model, 0
        if new := _table(new_data):
            model, first = Model(self._definitions, model.table.followed_by(new)), model.table.size
        text = quantity or next(line.name for key, line in model.lines.items() if key in model.observations)
        return predicted(model, single(model.quantity(text, predicted=True)), fit, first, level, self.seed)

    @quiet
    def sensitivity(self, quantity: str) -> Sensitivity:
        """Each input's first-order share of the quantity's variance, largest first."""
        node, model = self._single(quantity), self._model
        if np.isnan(self.posterior(quantity).deviation):
            raise OutOfRange(
                f"{quantity[:60]} has no variance to share out; use its log, or limit its inputs."
            )
        needed = model.needed([node])
        lines = {unknown.line for unknown in needed}
        used = set(ancestry([node, *(part for own in needed for part in (own, *own.law.parameters))]))
        inputs = {
            name: own
            for name, own in model.reported().items()
            if name.partition("[")[0] in lines and own in used and not own.constant
        }
        # An unknown explains itself only if nothing else does.
        inputs = {name: own for name, own in inputs.items() if own is not node} or inputs
        if not inputs:
            raise OutOfRange(
                f"{quantity[:60]} depends on no uncertain line, so it has no variance to share out."
            )
        nodes = [node, *inputs.values()]
        if fit := self._fit():
            result, *columns = drawn(
                model, nodes, known(model, fit.posterior, fit.rows), len(fit.rows), self.seed
            )
        else:
            result, *columns = next(Drawer(model, nodes).blocks(self.seed))
        names = [own for name, part in inputs.items() for own in names_of(name, part)]
        return first_order(names, [column for values in columns for column in values.T], result[:, 0])

    def _fit(self, draws: int = 0) -> Updated | None:
        return update(self._model, self.seed, draws) if self._model.observations else None

    def _reported(self) -> dict[str, Node]:
        if not (reported := self._model.reported()):
            raise OutOfRange(
                "The model has no unknown or formula with one value; add a line such as Normal(0, 1)."
            )
        return reported

    def _named(self, quantities: Sequence[str]) -> list[tuple[str, Node]]:
        named: list[tuple[str, Node]] = []
        for text in quantities:
            value = self._model.quantity(text, predicted=self._model.is_observed(text))
            if isinstance(value, Parts) and not value.main:
                named += [(f"{text}[{place}]", node) for place, node in enumerate(value.nodes, 1)]
            else:
                node = single(value)
                named.append(
                    (re.sub(r"^(\w+)\[\w+\]$", r"\1", text) if node.axis and node.axis.labels else text, node)
                )
        return named or list(self._reported().items())

    def _single(self, quantity: str) -> Node:
        value = self._model.quantity(quantity)
        with blaming(f'"{quantity[:60]}"'):
            node = single(value)
            if node.axis:
                advice = (
                    f'pick one, as in theta["{node.axis.labels[0]}"]'
                    if node.axis.labels
                    else "use BAYES_MODEL_PREDICT"
                )
                raise Unreadable(
                    f"There is a value for each {node.axis.name or 'row'}; {advice}, or their AVERAGE."
                )
        return node


def _table(data: Columns | Table | None) -> Table | None:
    return data if data is None or isinstance(data, Table) else Table(data)
