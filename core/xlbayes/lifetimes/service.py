import numpy as np
from numpy.polynomial import legendre

from xlbayes.arrays import Array, floats, quiet
from xlbayes.lifetimes.likelihood import LifeLikelihood
from xlbayes.lifetimes.record import Lives


class Service:
    """The time that units spent in service, where some stopped at an unknown age between two inspections.

    Each of those counts for its mean age at failure, under the likeliest Weibull curve of the given shape.
    With a shape of 1, failures over `exposure` is then the likeliest constant rate. A failure in an interval
    with a cumulative hazard of h tells (h/2 / sinh(h/2))^2 as much about that rate as a timed one, and
    `information` is the average of that over all the failures.

    >>> service = Service(Lives([10, 10], failed=[1, 0], running=[0, 1], since=0))
    >>> print(f"{10 / service.exposure:.4f}")  # half fail in 10 hours, so the rate is log(2) / 10
    0.6931
    """

    @quiet
    def __init__(self, lives: Lives, shape: float = 1.0) -> None:
        ages, units = lives.reached()
        self.exposure, self.information = float(ages @ units), 1.0
        starts, ends, counts = lives.found
        if counts.size:
            levels = LifeLikelihood(lives).given(np.array([shape]))
            self._shape, self._log_oldest = shape, np.log(lives.oldest)
            self._log_hazard = levels.peaks[0] - levels.log_totals[0]
            self.exposure += float(counts @ (self.mean_ages(starts, ends) - starts))
            halves = np.clip((self._hazards(ends) - self._hazards(starts)) / 2, 1e-9, 700)
            self.information -= float(counts @ (1 - (halves / np.sinh(halves)) ** 2)) / lives.failures

    @quiet
    def mean_ages(self, starts: Array, ends: Array, multiples: Array | float = 1) -> Array:
        """Of units that failed in these intervals, with hazards that are multiples of the curve's."""
        nodes, weights = legendre.leggauss(12)
        before, after = multiples * self._hazards(starts), multiples * self._hazards(ends)
        chances, total = -np.expm1(before - after), np.zeros(len(ends))
        for node, weight in zip(nodes, weights, strict=True):
            hazards = (before - np.log1p(-(node + 1) / 2 * chances)) / multiples
            total += (
                weight / 2 * np.exp((np.log(hazards) - self._log_hazard) / self._shape + self._log_oldest)
            )
        return floats(np.clip(total, starts, ends))

    def _hazards(self, ages: Array) -> Array:
        return np.exp(np.minimum(self._log_hazard + self._shape * (np.log(ages) - self._log_oldest), 700))
