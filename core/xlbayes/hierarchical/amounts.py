"""Partial pooling of amounts that have a long tail and may often be 0, such as revenue for each visit.

A group's mean is the share of its amounts that are above 0, times the mean of those. The shares are pooled
as yes/no outcomes, and the means as logs: a two-part model. benchmarks/coverage/rankings.py judges it.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from xlbayes import validate
from xlbayes.arrays import Array, floats, quiet
from xlbayes.errors import OutOfRange, refuse
from xlbayes.families import Gamma, HalfNormal
from xlbayes.hierarchical.effects import Effects
from xlbayes.hierarchical.pooling import pool
from xlbayes.hierarchical.shares import Shares
from xlbayes.hierarchical.variances import shrunk_variances
from xlbayes.limits import require_moderate
from xlbayes.models.share import ShareData
from xlbayes.numerics.point import Point
from xlbayes.numerics.roots import solve
from xlbayes.updating.update import log_relative_evidence

# A long-tailed prior on the spread of logs would leave a group with little data no mean.
_SPREAD_PRIOR = HalfNormal(1.0)
_LEAST_VARIANCE, _MOST_VARIANCE = 1e-10, 6.0  # of logs; at the most, the SD is 20 times the mean
_PRIOR_FREEDOM = 2  # what the spread of all amounts is worth, as a guess at that within a group
_DOUBT_OF_SHAPE = 0.2  # in the log of that variance, however much data there is: no amount is log-normal
_LIKELY_SPREAD = 0.5  # of the groups' means over their average; it only sets their weights
_MOST_IN_A_MEAN = 2.0  # of a log's variance, or else ignorance alone could put a group first
_LEAST_SHARE = 1e-9
_FAR = 2.5  # standard deviations
_MOST_ALIKE = 0.7  # the correlation between a group's share and its amount, given the data


class Amounts(NamedTuple):
    """For each group. A variance or a count that is not known is NaN."""

    sizes: Array
    means: Array
    variances: Array
    nonzero: Array


class Estimates(NamedTuple):
    """For each group, and last for a new one."""

    mean: Array
    sd: Array
    low: Array
    high: Array
    median: Array
    evidence: Array  # the log of how much better the population predicts its data than one figure for all
    deviance: Array  # of its data from its estimate


@quiet
def pool_amounts(groups: Amounts, level: float = 0.95, dispersion: float = 1.0) -> Estimates:
    """`dispersion` is how many times the variance of independent observations a mean has."""
    level = float(validate.open_probability("level", level))
    dispersion = float(validate.positive("dispersion", dispersion))
    sizes, means, variances, nonzero = groups
    validate.non_negative("a mean", means)
    require_moderate("The sizes and means", np.append(sizes, means))
    if len(sizes) < 2 or not means.any():
        raise OutOfRange("Pooling takes two groups or more, and a mean above 0; add data.")
    is_wrong = (
        (nonzero > sizes) | (nonzero < 0) | ((nonzero == 0) & (means > 0)) | ((nonzero > 0) & (means == 0))
    )
    is_wrong |= (nonzero > 0) & (nonzero < 1)
    refuse(is_wrong.any(), "A count in nonzero does not fit its size and mean; correct it, or give none.")
    are_counted = not np.isnan(nonzero[means > 0]).any()
    counts = np.where(means > 0, nonzero if are_counted else sizes, 0)
    # The mean square over the squared mean, of the amounts that are counted.
    unevenness = (1 + (1 - 1 / sizes) * variances / means**2) * counts / sizes
    positive = counts, means * sizes / counts, unevenness
    if are_counted and (counts < sizes).any():
        shares = _pooled_shares(counts / dispersion, sizes / dispersion, level)
        return _product(shares, *_pooled_as_logs(*positive, np.log(shares.mean), level, dispersion))
    amounts, _ = _pooled_as_logs(*positive, np.zeros(len(sizes) + 1), level, dispersion)
    if not are_counted and (not means.all() or np.nanmedian(unevenness) > 1.5):
        return _allowing_for_zeros(amounts, groups, level, dispersion)
    return amounts


def _pooled_shares(hits: Array, trials: Array, level: float) -> Estimates:
    population, data = Shares(hits, trials), ShareData(hits, trials - hits)
    shares = pool(population, level)
    apart = log_relative_evidence(population.member(shares.mean[-1], shares.sd[-1] ** 2), data)
    alike, fitted = (data.log_relative(Point(at)) for at in (hits.sum() / trials.sum(), shares.mean[:-1]))
    # Where every group always sells or never does, a quantile can round to 0, which has no log.
    figures = (np.maximum(each, _LEAST_SHARE * shares.mean) for each in shares)
    return Estimates._make([*figures, np.append(apart - alike, 0), np.append(-2 * fitted, 0)])


def _pooled_as_logs(
    counts: Array, means: Array, unevenness: Array, log_shares: Array, level: float, dispersion: float
) -> tuple[Estimates, Array]:
    """Of amounts above 0; and how far each one's log would move with the log of its true share.

    Dear goods sell less often, so the logs are pooled about a line in the log shares, whose slope has a
    standard normal prior. How much of their scatter is chance turns on the variance within the groups, which
    a few amounts tell poorly. So they are pooled under a lower and a higher one, and those are averaged.
    """
    seen = np.flatnonzero(counts)
    places = np.full(len(log_shares), -1)  # a group with no amount is like a new one
    places[seen] = np.arange(len(seen))
    counts, logs = counts[seen], np.log(means[seen])
    log_shares = np.clip(
        log_shares, log_shares[seen].min(), log_shares[seen].max()
    )  # where the line is known
    within, doubt = _log_variances(counts, logs, np.log(np.maximum(unevenness[seen], 1)))
    posteriors = []
    for factor in np.exp([-doubt, doubt]):
        estimates, noise, weights = _log_means(counts, logs, within * factor, dispersion)
        offsets = log_shares - np.average(log_shares[seen], weights=weights)
        precision = 1 + weights @ offsets[seen] ** 2
        slope = weights @ (offsets[seen] * estimates) / precision
        rest = estimates - slope * offsets[seen]
        pooled = pool(Effects(rest, np.sqrt(noise), _SPREAD_PRIOR), level)
        variance = pooled.sd[places] ** 2
        reliance = np.minimum(variance / variance[-1], 1)  # on the line, rather than on its own data
        variance += (reliance * offsets) ** 2 / precision
        posteriors.append((pooled.mean[places] + slope * offsets, variance, slope * reliance))
    centres, variances, slopes = np.swapaxes(posteriors, 0, 1)
    centre, variance = centres.mean(axis=0), variances.mean(axis=0) + centres.var(axis=0)
    # Under the higher variance, so that neither sees more than chance in a long tail.
    common, apart = np.average(estimates, weights=1 / noise), pooled.sd[-1] ** 2 + noise
    evidence = (estimates - common) ** 2 / noise - (rest - pooled.mean[-1]) ** 2 / apart
    evidence = (evidence - np.log(apart / noise) - np.log(precision) / len(seen)) / 2
    deviance = (rest - pooled.mean[:-1]) ** 2 / noise
    mean = np.exp(centre + np.minimum(variance, _MOST_IN_A_MEAN) / 2)
    reach = special.ndtri((1 + level) / 2) * np.sqrt(variance)
    figures = mean, mean * np.sqrt(np.expm1(variance)), *np.exp([centre - reach, centre + reach, centre])
    judged = (np.append(each, 0)[places] for each in (evidence, deviance))
    return Estimates(*figures, *judged), slopes.mean(axis=0)


def _log_variances(counts: Array, logs: Array, unevenness: Array) -> tuple[Array, float]:
    """The variance of log amounts within each group, and the likely error in the log of their average.

    For ample log-normal amounts it is their log `unevenness`. A small sample mostly misses the tail, so that
    falls short of it, by a factor fitted to simulations: within 10% for SDs of logs from 0.5 to 2.
    """
    freedoms = np.where(np.isnan(unevenness), 0, np.maximum(counts - 1, 0))
    unevenness, roots, freedom = np.nan_to_num(unevenness), np.sqrt(counts), freedoms.sum()

    def expected(variance: Array) -> Array:
        return variance * freedoms / counts / (1 + 1.5 * variance / roots)

    def excess(variance: Array) -> Array:
        return np.atleast_1d(roots @ (expected(variance) - unevenness) / (roots @ unevenness))

    own = float(solve(excess, 0.5, 1.0, 0.0, _MOST_VARIANCE)) if freedoms @ unevenness else 0.0
    guess = min(1.0, own + logs.var(ddof=1)) if len(logs) > 1 else 1.0
    typical = max((freedom * own + _PRIOR_FREEDOM * guess) / (freedom + _PRIOR_FREEDOM), _LEAST_VARIANCE)
    ratios = np.ones(len(counts))
    if own > _LEAST_VARIANCE:
        ratios = shrunk_variances(np.nan_to_num(unevenness / expected(np.float64(own))), freedoms, 8 * own)
        ratios /= np.average(ratios, weights=freedoms)
    # A long tail makes a variance half as uncertain again as a chi-squared's.
    doubt = np.hypot(1.5 * np.sqrt(2 / (freedom + _PRIOR_FREEDOM)), _DOUBT_OF_SHAPE)
    return np.clip(typical * ratios, _LEAST_VARIANCE, _MOST_VARIANCE), min(doubt, 1.0)


def _log_means(counts: Array, logs: Array, within: Array, dispersion: float) -> tuple[Array, Array, Array]:
    """Unbiased estimates of the logs of the true means, their variances, and their weights in the population.

    The variances run from `within`, for one amount, to the delta method's for many, as simulations have it.
    """
    relative = np.expm1(within)
    noise = dispersion * relative / counts / (1 + (relative / within - 1) / np.sqrt(counts))
    logs = logs + noise / 2
    # A few amounts, unless they are log-normal, fall far short much more often than a normal error would.
    gaps = np.average(logs, weights=1 / (noise + logs.var())) - logs
    between = max(0.0, np.average(gaps**2 - noise, weights=(noise + logs.var()) ** -2))
    beyond = np.maximum(gaps / np.sqrt(noise + between) - _FAR, 0)
    noise *= 1 + (2 * beyond) ** 2 / counts
    return logs, noise, 1 / (noise + between)


def _product(shares: Estimates, amounts: Estimates, slopes: Array) -> Estimates:
    """The logs' distances to each end add as standard errors do (Zou and Donner, 2008)."""
    variances = [np.log1p((each.sd / each.mean) ** 2) for each in (shares, amounts)]
    correlation = np.clip(slopes * np.sqrt(variances[0] / variances[1]), -_MOST_ALIKE, _MOST_ALIKE)
    covariance = correlation * np.sqrt(variances[0] * variances[1])
    mean, median = shares.mean * amounts.mean * np.exp(covariance), shares.median * amounts.median

    def reach(share: Array, amount: Array) -> Array:
        first, second = np.log(share / shares.median), np.log(amount / amounts.median)
        return floats(np.exp(np.sqrt(first**2 + second**2 + 2 * correlation * first * second)))

    ends = median / reach(shares.low, amounts.low), median * reach(shares.high, amounts.high)
    judged = shares.evidence + amounts.evidence, np.maximum(shares.deviance, amounts.deviance)
    return Estimates(mean, mean * np.sqrt(np.expm1(sum(variances) + 2 * covariance)), *ends, median, *judged)


def _allowing_for_zeros(as_logs: Estimates, groups: Amounts, level: float, dispersion: float) -> Estimates:
    """Means and SDs cannot tell groups that buy more often from those that spend more when they do.

    Logs suit the second. So the totals are also pooled as counts of a typical amount, which suits the first,
    and an interval spans both. Such counts are not Poisson, so their population is fitted by its moments.
    """
    sizes, means, variances, _ = groups
    is_known = ~np.isnan(variances)
    freedoms, variances = np.where(is_known, sizes - 1, 0), np.nan_to_num(variances)
    if not (scatter := freedoms @ variances):
        return as_logs
    worth, overall = sizes / dispersion * (freedoms @ means) / scatter, np.average(means, weights=sizes)
    weights = 1 / (overall / worth + (_LIKELY_SPREAD * overall) ** 2)
    centre = np.average(means, weights=weights)
    excesses = (means - centre) ** 2 - variances * dispersion / sizes
    shares = is_known * weights**2 / (is_known @ weights**2)
    between = shares @ excesses
    error = max(np.sqrt(shares**2 @ (excesses - between) ** 2), np.sqrt(2 / (is_known @ weights**2)))
    # Its mean, given that it is not negative; and the doubt about the centre.
    between += error * np.sqrt(2 / np.pi) / special.erfcx(-between / error / np.sqrt(2)) + 1 / weights.sum()
    found = Gamma(centre**2 / between + np.append(means * worth, 0), centre / between + np.append(worth, 0))
    low, high = found.interval(level)
    return as_logs._replace(
        mean=found.mean(), low=np.minimum(low, as_logs.low), high=np.maximum(high, as_logs.high)
    )
