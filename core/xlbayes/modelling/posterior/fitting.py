"""Updating a model by its data, with the samplers and checks that every fit uses."""

from dataclasses import dataclass
from functools import partial

from xlbayes import cache
from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange
from xlbayes.modelling.language.laws import Unknown
from xlbayes.modelling.language.model import Model
from xlbayes.modelling.posterior.survey import survey
from xlbayes.modelling.posterior.target import ModelTarget, fitted_unknowns
from xlbayes.sampling.diagnostics import Diagnostics
from xlbayes.sampling.fitting import Method, approximation_k, stream
from xlbayes.sampling.frame import Frame
from xlbayes.sampling.laplace import laplace
from xlbayes.sampling.mcmc import sample
from xlbayes.sampling.peaks import Peak, unvisited
from xlbayes.sampling.target import Gaussian
from xlbayes.sampling.variational import variational

_MOST_VALUES = 10_000_000


@dataclass(frozen=True)
class Updated:
    """Posterior draws of the fitted unknowns in rows, and how they were checked."""

    target: ModelTarget
    rows: Array
    # From MCMC: the checked points, shaped (chains, iterations, size), whose values come first in `rows`.
    chains: Array = None
    diagnostics: Diagnostics | None = None
    # From an approximation.
    pareto_k: float | None = None
    mode: Array = None

    def thinned(self, count: int) -> Array:
        """Draws from all along the chains, which are more nearly independent than the first few."""
        return self.rows[:: len(self.rows) // count][:count]


def known(model: Model, fit: Updated, rows: Array = None) -> dict[Unknown, Array]:
    """Those rows of draws, or all, by the unknowns of this graph. The fit may be of another like it."""
    pairs = zip(fitted_unknowns(model), fit.target.blocks, strict=True)
    return {unknown: (fit.rows if rows is None else rows)[:, block.place] for unknown, block in pairs}


def identity(model: Model) -> bytes:
    """A digest of all that a fit depends on. Quantities that were asked for later may have read more."""
    lines = [(line.name, line.index, line.text) for line in model.lines.values()]
    return cache.digest(lines, model.inputs)


def update(model: Model, method: Method = "mcmc", seed: int = 1, draws: int = 0) -> Updated:
    """Asking for more draws than a fit has makes it again, with the same draws first."""

    def made(at_least: int) -> Updated:
        key = cache.digest(identity(model), method, seed, at_least)
        return cache.remembered(
            key, partial(_fit, model, method, seed, at_least), lambda fit: 2 * fit.rows.nbytes
        )

    return fit if len((fit := made(0)).rows) >= draws else made(draws)


def _fit(model: Model, method: Method, seed: int, draws: int) -> Updated:
    target, random = ModelTarget(model), stream(seed, 0)
    if not target.size:
        raise OutOfRange(
            "The observed lines use no unknown, so there is nothing to update; give one a prior."
        )
    # The survey has its own seed, so that whether a model is sound does not depend on the user's.
    peaks = survey(target, stream(0, 3))
    if method != "mcmc":
        _require_shared(target, peaks, target.values(peaks[0].normal.points(_standard(target, seed, 4000))))
        return _approximated(model, target, peaks[0].normal, method, seed, draws)
    frame = Frame.of(peaks[0].normal, target.apart)
    try:
        run = sample(target, frame, target.values, target.names, random, draws, jumps=target.jumps)
    except OutOfRange as failure:
        _require_shared(target, peaks, target.values(peaks[0].normal.centre[None]))
        if not target.improper.any():
            raise
        flat = list(
            dict.fromkeys(block.unknown.line for block in target.blocks if block.unknown.law.improper)
        )
        raise OutOfRange(
            f"{str(failure).split(';')[0]}. The posterior may be improper; "
            f"give {', '.join(flat[:5])} a proper prior."
        ) from None
    _require_shared(target, peaks, run.rows)
    return Updated(target, run.rows, run.points, run.diagnostics)


def _standard(target: ModelTarget, seed: int, count: int) -> Array:
    return stream(seed, 1).standard_normal((count, target.size))


def _approximated(
    model: Model, target: ModelTarget, peak: Gaussian, method: Method, seed: int, draws: int
) -> Updated:
    mode = None
    if method == "vi":
        normal = variational(target, peak, stream(seed, 0))
    else:
        unstretched = ModelTarget(model, at_mode=True)
        for own, tuned in zip(unstretched.rescalings, target.rescalings, strict=True):
            own.copy(tuned)
        unstretched.bends = target.bends
        try:
            normal = laplace(unstretched, peak)
        except OutOfRange:
            raise OutOfRange(
                'The mode lies at the edge of a prior, or on a kink, where method "laplace" has no peak to '
                'work from; use "mcmc".'
            ) from None
        mode = target.values(normal.centre[None])
    count = max(draws, min(40_000, _MOST_VALUES // target.size))
    rows = target.values(normal.points(_standard(target, seed, count)))
    return Updated(target, rows, pareto_k=approximation_k(target, normal, seed), mode=mode)


def _require_shared(target: ModelTarget, peaks: list[Peak], draws: Array) -> None:
    if missed := unvisited(target.values, peaks, draws):
        place, main, other = missed
        raise OutOfRange(
            f"The posterior of {target.names[place]} has separate peaks at {main:.3g} and {other:.3g}, and "
            "the chains cannot cross between them. If a prior is at odds with the data, check its units; if "
            "signs or components can swap, order them, as in Truncated(Normal(0, 10), low=m1)."
        ) from None
