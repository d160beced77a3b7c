"""The peaks of a posterior.

A heavy-tailed prior at odds with the data leaves one peak where the prior is and another where the data
are. Chains that all start on one of them agree with each other, and so pass every diagnostic.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange
from xlbayes.sampling.laplace import laplace
from xlbayes.sampling.posterior import PosteriorTarget
from xlbayes.sampling.target import Gaussian, Posterior

# A peak with less than this share of the main one's mass cannot move an interval.
NEGLIGIBLE = 2e-3
# Of two equal peaks, each has 0.34 of the draws within one SD. Under half of that is a failure to cross.
_LEAST_VISITS = 0.15
# Climbs that end closer than this, in SDs, have found the same peak.
_APART = 0.5
_DRAWS_TO_WEIGH = 200


class Peak(NamedTuple):
    """The normal distribution at a peak, and the log of the mass around it."""

    normal: Gaussian
    log_mass: float


def distinct(normals: Iterable[Gaussian]) -> list[Gaussian]:
    """The first at each peak."""
    kept: list[Gaussian] = []
    for new in normals:
        if all(((abs(new.centre - old.centre) > _APART * old.sds) & (old.sds > 0)).any() for old in kept):
            kept.append(new)
    return kept


def weighed(posterior: Posterior, normals: Iterable[Gaussian]) -> list[Peak]:
    """The peak with most mass, then any others that matter."""
    if len(normals := distinct(normals)) == 1:
        return [Peak(normals[0], 0.0)]
    # Importance weights, since the curvature at a slight bump says little of its mass.
    standard, peaks = np.random.default_rng(0).standard_normal((_DRAWS_TO_WEIGH, normals[0].size)), []
    for normal in normals:
        weights = normal.log_weights(posterior.evaluate(normal.points(standard))[0], standard)
        peaks.append(Peak(normal, np.median(np.where(np.isfinite(weights), weights, -np.inf))))
    peaks.sort(key=lambda peak: -peak.log_mass)
    return peaks[:1] + [peak for peak in peaks[1:] if peak.log_mass > peaks[0].log_mass + np.log(NEGLIGIBLE)]


def require_visited(posterior: Posterior, peaks: list[Peak], draws: Array) -> None:
    """Refuse draws that give a lesser peak far less than its share."""
    main = posterior.values(peaks[0].normal.centre)
    for normal, log_mass in peaks[1:]:
        centre = posterior.values(normal.centre)
        sds = np.linalg.norm(posterior.values(normal.centre + normal.root.T) - centre, axis=0)
        at = int(np.argmax(abs(centre - main) / sds))
        share = (abs(draws[:, at] - centre[at]) < sds[at]).mean()
        if share < _LEAST_VISITS * np.exp(log_mass - peaks[0].log_mass):
            raise OutOfRange(
                f"The posterior of {posterior.names[at]} has separate peaks at {main[at]:.3g} and "
                f"{centre[at]:.3g}, and no method can cross between them. If a prior is at odds with the "
                "data, check its units; if signs or components can swap, order them, as in "
                "Truncated(Normal(0, 10), low=m1)."
            ) from None


def find_peaks(posterior: PosteriorTarget) -> list[Peak]:
    """From the model's own guess, from the data alone, and from each narrow prior."""
    normals = [laplace(posterior, posterior.guess())]
    if any(parameter.stated and parameter.prior for parameter in posterior.model.parameters):
        # The data alone may have no peak, and a start may lead to none.
        with suppress(OutOfRange):
            normals.append(laplace(posterior, laplace(posterior.without_priors(), normals[0])))
        for start in _starts_at_priors(posterior, weighed(posterior, normals)[0].normal):
            with suppress(OutOfRange):
                normals.append(laplace(posterior, start))
    return weighed(posterior, normals)


def _starts_at_priors(posterior: PosteriorTarget, normal: Gaussian) -> Iterator[Gaussian]:
    """For each parameter that lies well away from a narrow prior, the frame moved onto that prior."""
    here = posterior.positions(normal.centre)
    slopes = (posterior.positions(normal.centre + normal.root.T) - here).T
    for parameter, link, position, slope in zip(
        posterior.model.parameters, posterior.links, here, slopes, strict=True
    ):
        if parameter.stated and parameter.prior:
            low, middle, high = link.position(parameter.prior.quantile(np.array([0.25, 0.5, 0.75])))
            sd = np.linalg.norm(slope)
            if abs(middle - position) > sd > (high - low) / 2:
                direction, narrowing = slope / sd, 1 - (high - low) / (2 * sd)
                stretch = np.eye(normal.size) - narrowing * np.outer(direction, direction)
                yield normal.moved(direction * (middle - position) / sd, stretch)
