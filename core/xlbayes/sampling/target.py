"""The one interface that MCMC, variational inference and Laplace's method all work from."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from xlbayes.arrays import Array
from xlbayes.numerics.stirling import LOG_ROOT_TWO_PI


class Target(Protocol):
    """An unnormalised log density over all of d-dimensional space, with its gradient."""

    @property
    def cost(self) -> int:
        """Roughly how many data rows one point has to visit."""

    def evaluate(self, points: Array) -> tuple[Array, Array]:
        """For m points in rows, the m log densities and the m gradients. NaN counts as no density."""


class Posterior(Target, Protocol):
    """A target whose points stand for named parameters."""

    names: list[str]
    # Which parameters depend on more than their own coordinate, and what a `Frame` keeps apart.
    sheared: Array
    apart: Array
    # Whether it has no funnels, and whether it has jumps, as at a change point.
    log_concave: bool
    jumps: bool

    def values(self, points: Array) -> Array:
        """The parameters as reported."""

    def for_mode(self) -> Target:
        """The same, but links do not stretch stated priors, so its peak is the mode as reported."""


@dataclass(frozen=True, slots=True)
class Gaussian:
    """A normal distribution, which is also a frame: standard coordinates z mean centre + root z.

    Every method works in such a frame, so none of them sees the units or origins of the data.
    """

    centre: Array
    root: Array

    @property
    def size(self) -> int:
        return len(self.centre)

    @property
    def sds(self) -> Array:
        return np.asarray(np.linalg.norm(self.root, axis=1))

    def points(self, standard: Array) -> Array:
        points: Array = self.centre + standard @ self.root.T
        return points

    def evaluate(self, target: Target, standard: Array) -> tuple[Array, Array]:
        """The target's log density, and its gradient in standard coordinates."""
        value, gradient = target.evaluate(self.points(standard))
        return value, gradient @ self.root

    def log_weights(self, log_densities: Array, standard: Array) -> Array:
        """The logs of importance weights, from a target's log densities at these standard coordinates."""
        log_volume = np.linalg.slogdet(self.root)[1] + self.size * LOG_ROOT_TWO_PI
        return log_densities + np.vecdot(standard, standard) / 2 + log_volume

    def moved(self, shift: Array, stretch: Array) -> "Gaussian":
        """The frame whose centre and root, in this one's coordinates, are `shift` and `stretch`."""
        return Gaussian(self.points(shift), self.root @ stretch)


def matrix_power(matrix: Array, power: float) -> Array:
    """A real power of a symmetric, positive definite matrix."""
    values, vectors = np.linalg.eigh(matrix)
    result: Array = (vectors * values**power) @ vectors.T
    return result


def triangular_factor(matrix: Array) -> Array:
    """The R of a QR decomposition: a few rows with the same sums of squares and products."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))
