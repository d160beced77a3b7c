"""Where a scan first looks: all over the priors, and most closely where the data could show a feature."""

import numpy as np
from scipy import special

from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange
from xlbayes.modelling.graph.nodes import Node, substituted
from xlbayes.modelling.posterior.sliding import frequencies, places_behind, shifts
from xlbayes.modelling.posterior.survey import prior_guesses
from xlbayes.modelling.posterior.target import ModelTarget
from xlbayes.sampling.target import Gaussian

# The quantiles of a prior that sites are picked from.
_RUNGS = 2**13
# A period has a peak for each whole number of cycles in the data. This many sites find most of its height.
_SITES_A_CYCLE = 2.5


class Ladder:
    """Values of one coordinate, evenly spread over its prior, or far around the peak if it has none."""

    def __init__(self, target: ModelTarget, peak: Gaussian, place: int, random: np.random.Generator) -> None:
        self._target, self.place = target, place
        centres, widths = (np.resize(own[:, place], _RUNGS) for own in prior_guesses(target, random))
        known = np.isfinite(widths)
        widths = np.where(known, widths, 2 if target.linked[place] else 10 * peak.sds[place])
        scores = special.ndtri((np.arange(_RUNGS) + 0.5) / _RUNGS)
        self._rungs = np.sort(np.where(known, centres, peak.centre[place]) + widths * scores)
        self._points = np.tile(peak.centre, (_RUNGS, 1))
        self._points[:, place] = self._rungs
        self._shifts = [
            (own.value, self._along(shift)) for own, shift in shifts(target) if self._moves(shift)
        ]

    def coarse(self, count: int, random: np.random.Generator) -> Array:
        """However vague the prior, most of them put a shift within the range of its column."""
        inside = np.zeros(_RUNGS, dtype=bool)
        for column, values in self._shifts:
            inside |= (np.nanmin(column) <= values) & (values <= np.nanmax(column))
        shares = np.cumsum(1 / _RUNGS + 3 * inside / max(inside.sum(), 1))
        strata = (random.permutation(count) + random.random(count)) / count
        return np.interp(strata * shares[-1], shares, self._rungs)

    def at_rows(self, most: int) -> Array:
        """One for each value of a shifted column, since a feature may be as narrow as that."""
        passed = np.zeros(_RUNGS)
        for column, values in self._shifts:
            marks = np.unique(column[np.isfinite(column)])
            passed[1:] += np.nan_to_num(abs(np.diff(np.interp(values, marks, np.arange(len(marks))))))
        return self._evenly(passed, min(int(passed.sum()), most))

    def at_cycles(self, most: int) -> Array:
        """Enough to meet every peak of a period, down to one of two rows, or less if that is cheap."""
        passed, rows = np.zeros(_RUNGS), self._target.model.table.fitted
        for column, frequency in frequencies(self._target):
            if self._moves(frequency):
                cycles = self._along(frequency) * (np.nanmax(column) - np.nanmin(column)) / (2 * np.pi)
                reach = max(rows / 2, min(most, _RUNGS // 4) / _SITES_A_CYCLE)
                passed[1:] = np.fmax(passed[1:], abs(np.diff(cycles.clip(-reach, reach))))
        if (count := int(_SITES_A_CYCLE * passed.sum())) > 2 * most:
            raise OutOfRange(
                f"The prior of {self._target.names[self.place]} allows {passed.sum():,.0f} different numbers "
                "of cycles in the data, too many to search; narrow it."
            )
        return self._evenly(passed, count)

    def _evenly(self, lengths: Array, count: int) -> Array:
        return np.interp(
            (np.arange(count) + 0.5) * lengths.sum() / max(count, 1), lengths.cumsum(), self._rungs
        )

    def _moves(self, node: Node) -> bool:
        return self.place in places_behind(self._target, [node])

    def _along(self, node: Node) -> Array:
        program = self._target.program(substituted([node], self._target.done))
        return self._target.run(program, self._points)[0][:, 0]
