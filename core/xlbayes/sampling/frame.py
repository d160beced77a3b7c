"""The coordinates in which chains move, and how they are fitted to the draws."""

from dataclasses import dataclass

import numpy as np

from xlbayes.arrays import Array
from xlbayes.sampling.target import Gaussian, Target, matrix_power, triangular_factor

NONE_APART = np.arange(0)


@dataclass(frozen=True, slots=True)
class Frame:
    """A `Gaussian` whose coordinates `apart` are independent given the rest, as many groups are.

    A point is centre + root z for the first few standard coordinates z, and each later one, times its scale,
    adds to one of those apart. So a step costs in proportion to the groups, not to their square.
    """

    centre: Array
    root: Array
    apart: Array
    scales: Array

    @classmethod
    def of(cls, normal: Gaussian, apart: Array = NONE_APART) -> "Frame":
        if not apart.size:
            return cls(normal.centre, normal.root, apart, np.ones(0))
        rest = np.delete(normal.root, apart, axis=0)
        axes = np.linalg.solve(triangular_factor(rest.T).T, rest)
        root = normal.root @ axes.T
        return cls(
            normal.centre, root, apart, np.linalg.norm(normal.root[apart] - root[apart] @ axes, axis=1)
        )

    @property
    def size(self) -> int:
        return len(self.centre)

    def points(self, standard: Array) -> Array:
        joint = self.root.shape[1]
        points: Array = self.centre + standard[..., :joint] @ self.root.T
        if self.apart.size:
            points[..., self.apart] += standard[..., joint:] * self.scales
        return points

    def evaluate(self, target: Target, standard: Array) -> tuple[Array, Array]:
        """The target's log density, and its gradient in standard coordinates."""
        value, gradient = target.evaluate(self.points(standard))
        joint = gradient @ self.root
        return value, np.hstack([joint, gradient[:, self.apart] * self.scales]) if self.apart.size else joint

    def refitted(self, positions: Array, gradients: Array | None) -> tuple["Frame", Array]:
        """The frame that fits these draws, and the same draws in its coordinates.

        It takes the geometric mean of the draws' covariance and the inverse of their gradients'. The first
        says how far a chain must travel and the second how finely it must step. For a normal target their
        mean is the true covariance, however few the draws. With no `gradients`, it takes the covariance.
        """
        joint, ridge = self.root.shape[1], 5 / len(positions)

        def covariances(rows: Array) -> tuple[Array, Array]:
            matrix = np.cov(rows[:, :joint], rowvar=False) + ridge * np.eye(joint)
            return matrix, rows[:, joint:].var(axis=0) + ridge

        spread, variances = covariances(positions)
        stretch, scales, shift = matrix_power(spread, 0.5), np.sqrt(variances), positions.mean(axis=0)
        if gradients is not None:
            steepness, slopes = covariances(gradients)
            stretch = matrix_power(stretch @ matrix_power(stretch @ steepness @ stretch, -0.5) @ stretch, 0.5)
            scales = (variances / slopes) ** 0.25
            # The noise in so many means would add up. For a normal target this takes it all out.
            shift[joint:] += scales**2 * gradients[:, joint:].mean(axis=0)
        if not (np.isfinite(stretch).all() and np.isfinite(scales + shift[joint:]).all()):
            return self, positions
        offsets = positions - shift
        moved = np.hstack([offsets[:, :joint] @ np.linalg.inv(stretch), offsets[:, joint:] / scales])
        return Frame(self.points(shift), self.root @ stretch, self.apart, self.scales * scales), moved
