"""A map of a posterior along a few coordinates that gradients cannot steer, such as a change point."""

from typing import NamedTuple

import numpy as np
from scipy import special

from xlbayes.arrays import Array
from xlbayes.sampling.target import Target

_NEIGHBOURS = 3
# Around a site, points follow a t distribution whose density falls as the cube of the squared distance.
_DECAY = 3
# Some reach much further, or a chain in a gap between the sites would never leave it.
_REACHES, _SHARES = (1, 12), (0.85, 0.15)


class Charts(NamedTuple):
    """A frame for each chain, which holds the mapped coordinates still and moves the rest."""

    centres: Array
    roots: Array

    @property
    def size(self) -> int:
        return int(self.roots.shape[2])

    def points(self, standard: Array) -> Array:
        return self.centres + (self.roots @ standard[..., None])[..., 0]

    def evaluate(self, target: Target, standard: Array) -> tuple[Array, Array]:
        value, gradient = target.evaluate(self.points(standard))
        return value, (gradient[:, None] @ self.roots)[:, 0]


class Sites(NamedTuple):
    """The peak of the other coordinates at each, a root of their covariance, and the log density there.

    A root has a row for every coordinate, and a column for each of the others.
    """

    centres: Array
    roots: Array
    heights: Array


class Atlas:
    """Sites at which the coordinates `places` were held still. Distances between them are in `units`."""

    def __init__(self, places: Array, sites: Sites, units: Array) -> None:
        self.places, self.sites, self.units = places, sites, units
        centres, roots, heights = sites
        self._positions = centres[:, places] / units
        squares = self._squares(centres)
        squares[squares == 0] = squares.max()
        rank = min(_NEIGHBOURS, len(squares)) - 1
        self._widths = np.sqrt(np.partition(squares, rank)[:, rank])
        self._log_volumes = np.linalg.slogdet(np.delete(roots, places, axis=1))[1]
        # With the rest integrated out, at each site and around it.
        self.log_densities = heights + self._log_volumes
        self.log_masses = self.log_densities + len(places) * np.log(self._widths)

    @property
    def effective_sites(self) -> float:
        """How many of equal mass would be as good."""
        return float(1 / np.square(special.softmax(self.log_masses)).sum())

    def extended(self, more: Sites) -> "Atlas":
        return Atlas(self.places, Sites(*map(np.concatenate, zip(self.sites, more, strict=True))), self.units)

    def near(self, random: np.random.Generator, count: int, temperature: float) -> tuple[Array, Array]:
        """Sites picked by the mass around them, and a point near each."""
        picks = random.choice(len(self._widths), count, p=special.softmax(self.log_masses / temperature))
        steps = random.standard_normal((count, len(self.places)))
        steps /= np.sqrt(random.chisquare(2 * _DECAY - len(self.places), (count, 1)) / _DECAY)
        steps *= random.choice(_REACHES, (count, 1), p=_SHARES)
        points = self.sites.centres[picks]
        points[:, self.places] += steps * self._widths[picks, None] * self.units
        return picks, points

    def charted(self, points: Array, temperature: float) -> tuple[Charts, Array]:
        """The nearest site's frame, moved to each point, and the log density of `near` over its volume."""
        squares = self._squares(points)
        nearest = squares.argmin(axis=1)
        centres = self.sites.centres[nearest]
        centres[:, self.places] = points[:, self.places]
        chances, densities = special.softmax(self.log_masses / temperature), np.zeros(len(points))
        for reach, share in zip(_REACHES, _SHARES, strict=True):
            widths = reach * self._widths
            # The cube of this is the kernel, but for a factor that goes with the site's chance.
            near = 1 / (_DECAY * widths**2 + squares)
            densities += (near * near * near) @ (share * chances * widths ** (2 * _DECAY - len(self.places)))
        return Charts(centres, self.sites.roots[nearest]), np.log(densities) - self._log_volumes[nearest]

    def _squares(self, points: Array) -> Array:
        pairs = zip((points[:, self.places] / self.units).T, self._positions.T, strict=True)
        return sum(np.subtract.outer(own, sites) ** 2 for own, sites in pairs)
