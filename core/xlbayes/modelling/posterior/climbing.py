"""Newton's method from many starts at once, for targets of unknown shape in unknown units."""

from typing import NamedTuple

import numpy as np

from xlbayes.arrays import Array
from xlbayes.modelling.posterior.target import ModelTarget
from xlbayes.sampling.frame import NONE_APART

# The step for differencing gradients, in standard deviations.
PROBE = 1e-4
# The multiples of Newton's step that are tried. Long ones cross the orders of magnitude of an odd unit.
_STRIDES = np.array([1.0, 2, 8, 0.5, 0.2, 0.04, 0.004])
# How many of them are also tried in the values themselves, not their logs.
_UNLOGGED = 3
# A frame grows by at most 1 over the root of this at each step.
_LEAST_CURVATURE = 1e-4
# The longest step in a log or a logit. Much further out, a density can be all rounding error.
_LONGEST_LEAP = 4.0


class Surface(NamedTuple):
    """A target's log density, or its average at a `jitter` to either side of each point."""

    target: ModelTarget
    jitter: Array = None

    @classmethod
    def averaged(cls, target: ModelTarget, random: np.random.Generator) -> "Surface":
        """Groups one SD from their centres. At their joint mode they would fit the noise, and shrink it."""
        jitter = np.zeros(target.size)
        jitter[target.grouped] = random.choice([-1.0, 1.0], len(target.grouped))
        return cls(target, jitter)

    def log_density(self, points: Array) -> Array:
        if self.jitter is None:
            return self.target.log_density(points)
        return sum(self.target.log_density(points + side) for side in (self.jitter, -self.jitter)) / 2

    def evaluate(self, points: Array) -> tuple[Array, Array]:
        if self.jitter is None:
            return self.target.evaluate(points)
        ahead, behind = (self.target.evaluate(points + side) for side in (self.jitter, -self.jitter))
        return (ahead[0] + behind[0]) / 2, (ahead[1] + behind[1]) / 2


class Climbers(NamedTuple):
    """For each start: where it is, a root of its covariance there, its log density, and if that is a peak."""

    centres: Array
    roots: Array
    heights: Array
    settled: Array


def root_holding(sds: Array, places: Array | int) -> Array:
    """A root along which a climb leaves those coordinates where they are."""
    return np.delete(np.diag(sds), places, axis=1)


def climb(
    surface: Surface, centres: Array, roots: Array, iterations: int, apart: Array = NONE_APART
) -> Climbers:
    """Each moves only along the columns of its root. One that reaches a peak already found is dropped.

    It also moves in the coordinates `apart`, which need no columns, since they have a curvature of 1.
    """
    centres, roots, heights = centres.copy(), roots.copy(), surface.log_density(centres)
    settled, reach = np.zeros(len(centres), dtype=bool), np.ones(len(centres))
    going, target = np.flatnonzero(heights > -np.inf), surface.target
    if not roots.shape[2]:
        return Climbers(centres, roots, heights, settled)
    for _ in range(iterations):
        if not going.size:
            break
        gradients, hessians, own, roots[going] = _derivatives(surface, centres[going], roots[going], apart)
        broken = ~np.isfinite(hessians).all(axis=(1, 2))
        gradients[broken], hessians[broken] = 0, np.eye(roots.shape[2]) / PROBE**2
        curvatures, axes = np.linalg.eigh(hessians)
        # Far from a peak the surface may curve the wrong way, or hardly at all.
        stretch = axes / np.sqrt(np.clip(abs(curvatures), _LEAST_CURVATURE, PROBE**-2))[:, None]
        slopes = (gradients[:, None] @ stretch)[:, 0]
        roots[going] = roots[going] @ stretch
        steps = (roots[going] @ slopes[..., None])[..., 0]
        steps[:, apart] += own
        steps *= reach[going, None]
        leaps = abs(steps[:, target.linked]).max(axis=1, initial=0, keepdims=True) / _LONGEST_LEAP
        strides = np.minimum(_STRIDES / np.maximum(leaps, 1), 1 / leaps)
        moves = strides[..., None] * steps[:, None]
        # A ridge may be straight in a positive value where it is bent in its log.
        unlogged = target.sides * np.log1p(np.maximum(target.sides * moves[:, :_UNLOGGED], -0.98))
        moves = np.hstack([moves, np.where(target.sides, unlogged, moves[:, :_UNLOGGED])])
        trials = centres[going, None] + moves
        found = surface.log_density(trials.reshape(-1, target.size)).reshape(len(going), -1)
        best = found.argmax(axis=1)
        higher = found.max(axis=1) > heights[going]
        centres[going[higher]], heights[going[higher]] = (
            trials[higher, best[higher]],
            found.max(axis=1)[higher],
        )
        steady = (curvatures.min(axis=1) > 0.8) & (curvatures.max(axis=1) < 1.25)
        # Rounding in a huge log density keeps the last digits from settling.
        settled[going] = steady & (
            np.vecdot(slopes, slopes) + np.vecdot(own, own) < 1e-4 + 1e-13 * abs(heights[going])
        )
        reach[going] = np.where(higher, np.minimum(reach[going] * 100, 1), reach[going] * 1e-3)
        going = going[~settled[going] & (reach[going] > 1e-25) & (abs(roots[going]).max(axis=(1, 2)) < 1e100)]
        for peak in np.flatnonzero(settled)[:4] if going.size and roots.shape[1] == roots.shape[2] else ():
            near = (np.linalg.solve(roots[peak], (centres[going] - centres[peak]).T) ** 2).sum(axis=0) < 4
            heights[going[near]], going = -np.inf, going[~near]
    return Climbers(centres, roots, heights, settled)


def _derivatives(
    surface: Surface, centres: Array, roots: Array, apart: Array
) -> tuple[Array, Array, Array, Array]:
    """The gradient and the negative Hessian along the roots, the gradient in those apart, and the roots.

    The roots are first turned so that those apart follow them, which leaves a Schur complement.
    """
    probes = np.concatenate([centres[:, None], centres[:, None] + PROBE * roots.mT], axis=1)
    gradients = surface.evaluate(probes.reshape(-1, centres.shape[1]))[1].reshape(probes.shape)
    gradient, changes = gradients[:, :1], (gradients[:, :1] - gradients[:, 1:]) / PROBE
    roots[:, apart] -= np.nan_to_num(changes[..., apart].mT, posinf=0, neginf=0)
    hessians = changes @ roots
    return (gradient @ roots)[:, 0], (hessians + hessians.mT) / 2, gradient[:, 0, apart], roots
