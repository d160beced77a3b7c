"""Coordinates for a test in which few units failed.

Such data fix the share that fails by the end of the test, and leave the spread of lives open. A typical life
then lies some number of spreads beyond that end, which is a curved funnel that chains cannot follow. So they
move in that number instead.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from xlbayes.arrays import Array
from xlbayes.sampling.posterior import Model, PosteriorTarget
from xlbayes.sampling.target import Gaussian


class Funnel(NamedTuple):
    """The coordinate `life` is about `end`, give or take k^`power`, where k is the other parameter.

    A Gamma's rate also grows with 1 + k, and its width with the root of that.
    """

    life: int
    end: float
    power: int
    is_gamma: bool = False

    def centre_and_log_width(self, log_k: Array) -> tuple[Array, Array]:
        growth = self.is_gamma * np.logaddexp(0, log_k)
        return self.end + growth, self.power * log_k + growth / 2


class Unfunnelled(PosteriorTarget):
    """For two parameters whose priors are wide and unbounded."""

    def __init__(self, model: Model, funnel: Funnel) -> None:
        super().__init__(model)
        self._funnel, self._life, self._other = funnel, funnel.life, 1 - funnel.life

    def values(self, points: Array) -> Array:
        return super().values(self._plain(points)[0])

    def evaluate(self, points: Array) -> tuple[Array, Array]:
        plain, log_width = self._plain(points)
        density, gradient = super().evaluate(plain)
        growing = self._funnel.is_gamma * special.expit(points[:, self._other])
        by_life, widening = gradient[:, self._life].copy(), self._funnel.power + growing / 2
        gradient[:, self._life] *= np.exp(log_width)
        gradient[:, self._other] += (
            by_life * growing + widening * (gradient * points)[:, self._life] + widening
        )
        return density + log_width, gradient

    def guess(self) -> Gaussian:
        plain = super().guess()
        point = plain.centre.copy()
        centre, log_width = self._funnel.centre_and_log_width(point[self._other])
        point[self._life] = (point[self._life] - centre) / np.exp(log_width)
        return Gaussian(point, plain.sds[self._other] * np.eye(2))

    def _plain(self, points: Array) -> tuple[Array, Array]:
        centre, log_width = self._funnel.centre_and_log_width(points[..., self._other])
        plain = points.copy()
        plain[..., self._life] = centre + np.exp(log_width) * points[..., self._life]
        return plain, log_width
