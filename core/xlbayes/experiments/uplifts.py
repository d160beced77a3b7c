"""A variant against the control: over the whole test, day by day, or segment by segment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from xlbayes.arrays import Array, quiet, take
from xlbayes.composites import Difference, Uplift
from xlbayes.decisions.compare import prob_greater
from xlbayes.distribution import Distribution
from xlbayes.errors import OutOfRange
from xlbayes.experiments.arms import analyse
from xlbayes.experiments.estimates import Outcome, default_posterior
from xlbayes.experiments.segments import shrink
from xlbayes.experiments.totals import Totals
from xlbayes.families import LogNormal, Normal, StudentT
from xlbayes.likelihood import Data

# From here on, taking Student's t as normal moves an end of a 95% interval by under 0.003 standard errors.
_NORMAL_FREEDOM = 200
_NEVER = 1e-6


class Uplifts(NamedTuple):
    """A row for each comparison, with NaN where it has too little data."""

    control: Array
    variant: Array
    uplift: Array
    low: Array
    high: Array
    chance_higher: Array
    observed: Array  # with no prior and no shrinking


@dataclass(frozen=True)
class _Pair:
    """The control and a variant, in that order."""

    levels: Array
    data: Data


@dataclass(frozen=True)
class Comparing:
    """Compares arms, which go by their position, with the control: by ratio, or else by difference."""

    outcome: Outcome
    control: int
    level: float = 0.95
    is_relative: bool = True

    def suited_to(self, cells: Totals) -> "Comparing":
        """A ratio means nothing where the control's average may be zero or below."""
        is_open: Array = cells.sizes.any(axis=1)
        estimates = analyse(cells[is_open], self.outcome).estimates
        if not estimates.are_known:
            return self
        control = take(default_posterior(estimates.data()), is_open[: self.control].sum())
        return replace(self, is_relative=bool(self._is_positive(control)))

    def variants(self, cells: Totals) -> Uplifts:
        return self._exact(self._pairs(cells))

    def each(self, tests: Sequence[Totals], variant: int) -> Uplifts:
        return self._exact([self._pairs(cells)[variant] for cells in tests])

    def days(self, cells: Totals, variant: int) -> Uplifts:
        """What the test showed at the end of each day. `observed` is that day's alone."""
        so_far = self.each([cells[:, : day + 1] for day in range(cells.units.shape[1])], variant)
        with np.errstate(all="ignore"):
            rates = cells.values / cells.sizes
        return so_far._replace(observed=self._effect(rates[self.control], rates[variant]))

    @quiet
    def segments(self, tests: Sequence[Totals], variant: int) -> tuple[Uplifts, float]:
        """Each segment's uplift, shrunk, and the chance that they really differ."""
        pairs = [self._pairs(cells)[variant] for cells in tests]
        table = self._observed(pairs)
        effects = self._roughly_normal(pairs)
        if not (known := np.isfinite(effects).all(axis=1)).any():
            return table, np.nan
        shrunk = shrink(*effects[known].T)
        for column, p in zip((table.uplift, table.low, table.high), self._shares(), strict=True):
            column[known] = np.expm1(shrunk.quantile(p)) if self.is_relative else shrunk.quantile(p)
        table.chance_higher[known] = shrunk.above(0)
        return table, shrunk.chance_they_differ if known.sum() > 1 else np.nan

    def _pairs(self, cells: Totals) -> list[_Pair | None]:
        """For each arm. All are analysed together, so that they share their days."""
        pairs: list[_Pair | None] = [None] * len(cells.units)
        arms = np.flatnonzero(cells.sizes.any(axis=1)).tolist()
        if self.control in arms:
            analysis = analyse(cells[arms], self.outcome)
            if analysis.share_used and analysis.estimates.are_known:
                data, control = analysis.estimates.data(), arms.index(self.control)
                for at, arm in enumerate(arms):
                    both = np.array([control, at])
                    pairs[arm] = _Pair(analysis.estimates.levels[both], take(data, both))
        pairs[self.control] = None
        return pairs

    def _observed(self, pairs: Sequence[_Pair | None]) -> Uplifts:
        control, variant = np.array([pair.levels if pair else [np.nan] * 2 for pair in pairs]).T
        unknown = np.full((4, len(pairs)), np.nan)
        return Uplifts(control, variant, *unknown, self._effect(control, variant))  # type: ignore[call-arg]

    def _exact(self, pairs: Sequence[_Pair | None]) -> Uplifts:
        table = self._observed(pairs)
        with_events = [pair if pair and pair.levels.any() else None for pair in pairs]
        for rows, control, variant in _posteriors(with_events):
            if self.is_relative:
                rows, control, variant = take((rows, control, variant), self._is_positive(control))
            if rows.size:
                table.uplift[rows], table.low[rows], table.high[rows] = self._quantiles(variant, control)
                table.chance_higher[rows] = prob_greater(variant, control)
        return table

    def _quantiles(self, variant: Distribution, control: Distribution) -> Array:
        shares = self._shares()[:, None]
        if not self.is_relative:
            return Difference(variant, control).quantile(shares)
        quantiles, is_hard = np.empty((len(shares), *control.shape)), np.ones(control.shape, bool)
        if isinstance(variant, StudentT) and isinstance(control, StudentT):
            is_hard = (np.minimum(variant.df, control.df) < _NORMAL_FREEDOM) | (control.cdf(0) > _NEVER)
            quantiles[:, ~is_hard] = _fieller(take(variant, ~is_hard), take(control, ~is_hard), shares) - 1
        if is_hard.any():
            quantiles[:, is_hard] = Uplift(take(variant, is_hard), take(control, is_hard)).quantile(shares)
        return quantiles

    def _roughly_normal(self, pairs: Sequence[_Pair | None]) -> Array:
        """For each pair, the log of the ratio, or the difference, and its standard error."""
        effects = np.full((len(pairs), 2), np.nan)
        for rows, *arms in _posteriors(pairs):
            centres, errors = np.swapaxes([_centres_and_errors(each, 0.975) for each in arms], 0, 1)
            if self.is_relative:
                centres, errors = np.log(centres), errors / centres
            effects[rows] = np.column_stack([centres[1] - centres[0], np.hypot(*errors)])
        return effects

    @quiet
    def _effect(self, control: Array, variant: Array) -> Array:
        return np.where(control > 0, variant / control - 1, np.nan) if self.is_relative else variant - control

    def _is_positive(self, control: Distribution) -> Array:
        if not isinstance(control, StudentT):
            return np.ones(control.shape, bool)
        return control.cdf(0) < (1 - self.level) / 2

    def _shares(self) -> Array:
        return np.array([0.5, (1 - self.level) / 2, (1 + self.level) / 2])


def _posteriors(pairs: Sequence[_Pair | None]) -> Iterator[tuple[Array, Distribution, Distribution]]:
    """For each kind of data, the rows that have it, their controls and their variants."""
    kinds: dict[type[Data], dict[int, Data]] = {}
    for row, pair in enumerate(pairs):
        if pair:
            kinds.setdefault(type(pair.data), {})[row] = pair.data
    for kind, data in kinds.items():
        both = default_posterior(kind.stacked(list(data.values()), [2] * len(data)))
        yield np.array(list(data)), take(both, slice(0, None, 2)), take(both, slice(1, None, 2))


def _fieller(a: StudentT, b: StudentT, p: Array) -> Array:
    """The quantiles of A / B for normal A and B, with B above 0 (Fieller, 1954). Integrating is slower."""
    z, (var_a, var_b) = special.ndtri(p), (each.scale**2 * each.df / (each.df - 2) for each in (a, b))
    root = np.sqrt(a.location**2 * var_b + b.location**2 * var_a - z**2 * var_a * var_b)
    return (a.location * b.location + z * root) / (b.location**2 - z**2 * var_b)


def _centres_and_errors(posteriors: Distribution, p: float) -> tuple[Array, Array]:
    """Of the normal distributions that have the same medians, and are as wide between p and 1 - p."""
    width = posteriors.quantile(p) - posteriors.quantile(1 - p)
    return posteriors.median(), width / (2 * special.ndtri(p))


@quiet
def with_uplift_prior(posteriors: Sequence[Distribution], control: int, prior: Distribution) -> LogNormal:
    """Independent stand-ins for the arms, whose ratios have had a normal prior on each uplift.

    On the log scale the posterior is jointly normal, and the arms are correlated only through the control.
    That common part goes to the control's stand-in (quasi-variances: Firth and de Menezes, 2004), which is
    exact for each uplift, and for comparisons between variants too where those are equally precise.
    """
    if not isinstance(prior, Normal) or prior.location <= -1:
        raise OutOfRange("The uplift's prior is {prior}, but must be like Normal(0, 0.05).", prior=prior)
    centres, errors = np.array([_centres_and_errors(each, 0.99) for each in posteriors]).T
    if centres.min() <= 0:
        raise OutOfRange("A prior on the uplift needs averages above 0; use a prior on each arm instead.")
    logs, variances = np.log(centres), (errors / centres) ** 2
    mean, variance = np.log1p(prior.location), (prior.scale / (1 + prior.location)) ** 2
    is_variant = np.arange(len(logs)) != control
    # What each arm says of the control's level.
    precisions = 1 / (variances + variance * is_variant)
    base = precisions @ (logs - mean * is_variant) / precisions.sum()
    trust = variance / (variance + variances)
    uplifts = mean + trust * (logs - base - mean)
    spreads = trust * variances + trust**2 / precisions.sum()
    common = min(trust[is_variant].mean() ** 2 / precisions.sum(), 0.99 * spreads[is_variant].min())
    return LogNormal(base + uplifts * is_variant, np.sqrt(np.where(is_variant, spreads - common, common)))
