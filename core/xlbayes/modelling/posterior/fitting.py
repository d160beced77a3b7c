"""Updating a model by its data, with the samplers and checks that every fit uses."""

from functools import partial
from typing import TypeAlias

from xlbayes import cache
from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange
from xlbayes.modelling.language.laws import Family, Unknown
from xlbayes.modelling.language.model import Model
from xlbayes.modelling.posterior.scanning import scanned
from xlbayes.modelling.posterior.survey import straighten, survey
from xlbayes.modelling.posterior.target import ModelTarget, fitted_unknowns
from xlbayes.sampling.fitting import Approximation, Method, Sample, approximated, fitted_once, sampled, stream
from xlbayes.sampling.mcmc import NOT_CONVERGED
from xlbayes.sampling.peaks import Peak

Updated: TypeAlias = Sample[ModelTarget]


def known(model: Model, target: ModelTarget, rows: Array) -> dict[Unknown, Array]:
    """Rows of draws by the unknowns of this graph. The target may be of another like it."""
    pairs = zip(fitted_unknowns(model), target.blocks, strict=True)
    return {unknown: rows[:, block.place] for unknown, block in pairs}


def identity(model: Model) -> bytes:
    """A digest of all that a fit depends on. Quantities that were asked for later may have read more."""
    lines = [(line.name, line.index, line.text) for line in model.lines.values()]
    return cache.digest(lines, model.inputs)


def update(model: Model, seed: int, draws: int = 0) -> Updated:
    return fitted_once(partial(_sampled, model, seed), (identity(model), seed), draws)


def approximate(model: Model, method: Method, seed: int) -> Approximation[ModelTarget]:
    def fit(_: int) -> Approximation[ModelTarget]:
        target, peaks = _surveyed(model)
        straighten(target, peaks)
        return approximated(target, peaks, method, seed)

    return fitted_once(fit, (identity(model), method, seed))


def _surveyed(model: Model) -> tuple[ModelTarget, list[Peak]]:
    if not (target := ModelTarget(model)).size:
        raise OutOfRange(
            "The observed lines use no unknown, so there is nothing to update; give one a prior."
        )
    # The survey has its own seed, so that whether a model is sound does not depend on the user's.
    return target, survey(target, stream(0, 3))


def _sampled(model: Model, seed: int, draws: int) -> Updated:
    try:
        return _explored(*_surveyed(model), seed, draws)
    except OutOfRange as failure:
        if not (str(failure).startswith(NOT_CONVERGED) and (cause := _likely_cause(model))):
            raise
        raise OutOfRange(f"{str(failure).split(';')[0]}. {cause}") from None


def _likely_cause(model: Model) -> str:
    for seen in model.observations.values():
        if isinstance(seen.law, Family) and seen.law.kind.parameters[-1] == "p":
            low, high = seen.law.parameters[-1].bounds
            if low < 0 or high > 1:
                return f"The chance in the line {seen.line} can leave 0 to 1; put LOGISTIC around it."
    flat = list(dict.fromkeys(own.line for own in fitted_unknowns(model) if own.law.improper))
    return f"The posterior may be improper; give {', '.join(flat[:5])} a proper prior." if flat else ""


def _explored(target: ModelTarget, peaks: list[Peak], seed: int, draws: int) -> Updated:
    """With leaps if a scan shows the need for them, or if the chains fail without."""
    if not (atlas := scanned(target, peaks, stream(0, 5), needed=False)):
        straighten(target, peaks)
        try:
            return sampled(target, peaks, seed, draws)
        except OutOfRange:
            target.bends = []
            if not (atlas := scanned(target, peaks, stream(0, 5), needed=True)):
                raise
    # The other peaks are on the atlas, so the chains weigh them for themselves.
    return sampled(target, peaks[:1], seed, draws, atlas)
