import numpy as np
from scipy import special

from xlbayes.arrays import Array, Numbers, floats, quiet
from xlbayes.lifetimes.record import Lives

_AGES_AT_ONCE = 1000


class ObservedLife:
    """Survival as the data have it, with no curve assumed: the estimate of Kaplan and Meier (1958).

        S(t) = the product, over ages up to t, of (1 - failed / at risk)

    For repaired units each factor is exp(-failed / at risk), after Nelson and Aalen. An interval is the
    Jeffreys posterior of as many trials as would have Greenwood's variance, so with no unit still running it
    is that of the plain count. Nothing is known beyond the oldest age, where every figure stops.

    >>> print(ObservedLife(Lives([1, 2, 3, 4], failed=[1, 0, 1, 0], running=[0, 1, 0, 1])).survival(0, 3))
    0.375
    """

    @quiet
    def __init__(self, lives: Lives) -> None:
        self.lives = lives
        share = lives.failed / lives.at_risk
        if lives.repaired:
            log_steps, variances = -share, share / lives.at_risk
        else:
            log_steps, variances = np.log1p(-share), share / (lives.at_risk - lives.failed)
        self._hazard, self._log_survival, self._variance = (
            np.append(0, np.cumsum(each)) for each in (share, log_steps, variances)
        )

    def expected_failures(self, start: float, end: Numbers) -> Array:
        """Of one unit that is repaired whenever it fails: the cumulative hazard."""
        return self._between(self._hazard, start, end)

    @quiet
    def survival(self, start: float, end: Numbers) -> Array:
        return np.exp(np.nan_to_num(self._between(self._log_survival, start, end), nan=-np.inf))

    @quiet
    def survival_quantile(self, start: float, end: Numbers, p: float) -> Array:
        survival, at_risk = self.survival(start, end), self.lives.at_risk
        trials = (1 / survival - 1) / self._between(self._variance, start, end)
        # Where none or all have failed, the trials are those that reached the end or met the last failure.
        reached = at_risk[np.minimum(np.searchsorted(self.lives.ages, end), len(at_risk) - 1)]
        last = np.clip(at_risk[-1] / self.survival(start, np.nextafter(self.lives.oldest, 0)), 1, at_risk[0])
        trials = np.where(survival == 1, reached, np.where(survival == 0, last, trials))
        quantile = special.betaincinv(trials * survival + 0.5, trials * (1 - survival) + 0.5, p)
        return floats(np.maximum(quantile, survival) if p > 0.5 else np.minimum(quantile, survival))

    def life_quantiles(self, failed_share: float, ps: Array) -> Array:
        """Of the age by which that share has failed. The median is the estimate's own."""
        ages, stride = self.lives.ages, 1 + len(self.lives.ages) // _AGES_AT_ONCE

        def first_reached(among: Array, p: float) -> int:
            curve = self.survival(0, among) if p == 0.5 else self.survival_quantile(0, among, p)
            return int(np.append(curve[:-1] <= 1 - failed_share + 1e-12, True).argmax())

        # Of very many ages, the last of each stretch shows which stretch to search.
        ends = np.append(ages[stride - 1 : -1 : stride], ages[-1])
        stretches = (ages[stride * first_reached(ends, p) :][:stride] for p in ps)
        return floats([own[first_reached(own, p)] for own, p in zip(stretches, ps, strict=True)])

    @quiet
    def mtbf_quantiles(self, ps: Array) -> Array:
        """The mean life up to the oldest age (the restricted mean), or for repaired units the average gap."""
        lives = self.lives
        if lives.repaired:
            return floats(lives.leaving @ lives.ages / special.gammainccinv(lives.failures + 0.5, ps))
        areas = np.exp(self._log_survival[:-1]) * np.diff(lives.ages, prepend=0)
        variance = (areas.sum() - np.cumsum(areas))[:-1] ** 2 @ np.diff(self._variance)[:-1]
        spread = np.sqrt(variance) / areas.sum()
        return floats(np.minimum(areas.sum() * np.exp(spread * special.ndtri(ps)), lives.oldest))

    def _between(self, running_total: Array, start: float, end: Numbers) -> Array:
        first, last = (np.searchsorted(self.lives.ages, each, "right") for each in (start, end))
        return floats(running_total[last] - running_total[first])
