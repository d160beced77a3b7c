"""A model's likelihood and priors, joined into one target over unbounded coordinates."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np

from xlbayes.arrays import Array
from xlbayes.distribution import Distribution
from xlbayes.families import LogNormal, Normal
from xlbayes.numerics.point import Point
from xlbayes.sampling.frame import NONE_APART
from xlbayes.sampling.links import Link, LogLink
from xlbayes.sampling.priors import Parameter
from xlbayes.sampling.target import Gaussian


class Model(Protocol):
    """What a model states for itself; fitting, checking and summarising follow from it."""

    @property
    def parameters(self) -> Sequence[Parameter]: ...

    @property
    def cost(self) -> int:
        """Roughly how many data rows one evaluation visits."""

    @property
    def guess(self) -> Gaussian:
        """Roughly where the parameters lie, and how they vary together."""

    def log_likelihood(self, values: Array) -> tuple[Array, Array]:
        """For parameter values in rows, the log likelihoods and their gradients."""


@dataclass(frozen=True, slots=True)
class _PriorTerm:
    """A prior's log density along one coordinate. Differencing it serves every kind of distribution."""

    column: int
    log_density: Callable[[Array], Array]
    probes: Array

    def evaluate(self, positions: Array) -> tuple[Array, Array]:
        here, above, below = self.log_density(positions[:, self.column] + self.probes[:, None])
        return here, (above - below) / (2 * self.probes[1])


class PosteriorTarget:
    """The target for a model: log likelihood + log priors + the log slopes of the links.

    A bounded parameter is reached through its link, starting with the one most hemmed in. Each later
    parameter is measured from where those lead us to expect it: otherwise a positive slope on an
    uncentred predictor would bend its ridge with the intercept into a curve that no method can follow.
    """

    apart, jumps = NONE_APART, False

    def __init__(self, model: Model, log_concave: bool = False) -> None:
        self.model, self.cost, self.log_concave = model, model.cost, log_concave
        centre, sds = model.guess.centre, model.guess.sds
        self.names = [parameter.name for parameter in model.parameters]
        self.links = list(map(Parameter.link, model.parameters, centre, sds))
        room = [
            min(at - link.low, link.high - at) / sd
            for link, at, sd in zip(self.links, centre, sds, strict=True)
        ]
        self._bounded = [int(column) for column in np.argsort(room) if self.links[column].bounded]
        self._shear = _shear(model.guess, self._bounded)
        self.sheared = np.count_nonzero(self._shear, axis=0) > 0
        self._leading = set(np.flatnonzero(self._shear.any(axis=1)))
        self._set_priors(for_mode=False)

    def for_mode(self) -> "PosteriorTarget":
        posterior = copy.copy(self)
        posterior._set_priors(for_mode=True)
        return posterior

    def without_priors(self) -> "PosteriorTarget":
        """The same, but each stated prior is flat over its range."""
        posterior = copy.copy(self)
        stated = [parameter.stated and parameter.prior is not None for parameter in self.model.parameters]
        posterior._precisions = np.where(stated, 0.0, self._precisions)
        posterior._terms = [
            replace(term, log_density=self.links[term.column].log_slope) if stated[term.column] else term
            for term in self._terms
        ]
        return posterior

    def positions(self, points: Array) -> Array:
        """The parameters before their links."""
        return self._positions_and_values(points)[0]

    def values(self, points: Array) -> Array:
        return self._positions_and_values(points)[1]

    def evaluate(self, points: Array) -> tuple[Array, Array]:
        positions, values = self._positions_and_values(points)
        density, by_value = self.model.log_likelihood(values)
        if not (self._bounded or self._terms or self._any_normal):
            return density, by_value
        offsets = positions - self._centres
        by_position = -offsets * self._precisions
        density += np.vecdot(offsets, by_position) / 2
        for term in self._terms:
            prior, pull = term.evaluate(positions)
            density += prior
            by_position[:, term.column] += pull
        gradient = by_value + by_position
        for column in reversed(self._bounded):
            pull = by_value[:, column] + (gradient @ self._shear[column] if column in self._leading else 0)
            slope = np.exp(self.links[column].log_slope(positions[:, column]))
            gradient[:, column] = pull * slope + by_position[:, column]
        return density, gradient

    def guess(self) -> Gaussian:
        """The model's guess in these coordinates, moved inside the range of each prior."""
        centre, root = self.model.guess.centre, self.model.guess.root
        positions, root = centre.copy(), root - self._shear.T @ root
        points = centre - centre @ self._shear
        for column in self._bounded:
            link, prior, value = self.links[column], self.model.parameters[column].prior, positions[column]
            if prior is not None and not link.low < value < link.high:
                edge, p = (link.low, 0.1) if value <= link.low else (link.high, 0.9)
                value = edge + np.clip(prior.quantile(p) - edge, -link.width, link.width)
            position = link.position(value)
            points[column] += position - positions[column]
            positions += (value - centre[column]) * self._shear[column]
            root[column] /= max(np.exp(link.log_slope(position)), np.linalg.norm(root[column]) / link.width)
        return Gaussian(points, root)

    def _positions_and_values(self, points: Array) -> tuple[Array, Array]:
        positions, linked = points, []
        for column in self._bounded:
            linked.append(self.links[column].value(positions[..., column]))
            if column in self._leading:
                positions = positions + linked[-1][..., None] * self._shear[column]
        values = positions.copy()
        for column, value in zip(self._bounded, linked, strict=True):
            values[..., column] = value
        return positions, values

    def _set_priors(self, for_mode: bool) -> None:
        self._centres, self._precisions = np.zeros((2, len(self.links)))
        self._terms = []
        for column, parameter in enumerate(self.model.parameters):
            prior, link = parameter.prior, self.links[column]
            stretched = not (for_mode and parameter.stated)
            # The usual priors are normal in their own coordinate, and are taken all at once.
            if isinstance(prior, Normal):
                self._centres[column], self._precisions[column] = prior.mean(), 1 / prior.variance()
            elif isinstance(prior, LogNormal) and isinstance(link, LogLink) and stretched:
                self._centres[column], self._precisions[column] = prior.meanlog, prior.sdlog**-2.0
            elif prior is not None:
                low, high = link.position(prior.quantile(np.array([0.25, 0.75])))
                step = 1e-5 * (np.fmin(high - low, link.width) if link.bounded else high - low)
                log_density = partial(_log_prior, prior, link, stretched)
                self._terms.append(_PriorTerm(column, log_density, np.array([0.0, step, -step])))
        self._any_normal = bool(self._precisions.any())


def _log_prior(prior: Distribution, link: Link, stretched: bool, position: Array) -> Array:
    if not link.bounded:
        return prior.log_density(Point(position))
    log_density = prior.log_density(Point(link.value(position)))
    return log_density + link.log_slope(position) if stretched else log_density


def _shear(guess: Gaussian, bounded: list[int]) -> Array:
    """How far the guess expects each column's parameter to move with each row's, if that comes before it."""
    sds = guess.sds
    directions, shear = guess.root / sds[:, None], np.zeros((guess.size, guess.size))
    for column in range(guess.size if bounded else 0):
        earlier = bounded[: bounded.index(column)] if column in bounded else bounded
        shear[earlier, column] = np.linalg.lstsq(directions[earlier].T, directions[column])[0]
    return np.where(abs(shear) > 1e-9, shear * sds / sds[:, None], 0.0)
