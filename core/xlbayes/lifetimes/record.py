from typing import NamedTuple

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array, Numbers, floats
from xlbayes.errors import OutOfRange


class Intervals(NamedTuple):
    """So many units failed after each start, and by its end."""

    starts: Array
    ends: Array
    counts: Array


class Lives:
    """At each age, how many units failed, and how many were last seen still running (right-censored).

    A failure that was only found at its age happened some time `since` the unit was last seen running
    (interval-censored), or since 0 if this was the first look (left-censored). `failed` counts every
    failure; of those, `timed` happened at their age, and `found` lists the rest.

    A unit that is `repaired` goes on from the age at which it failed, so it is at risk until it is last
    seen running. Otherwise a failure ends its life.

    >>> Lives([300, 100, 300], failed=[1, 1, 0], running=[0, 0, 2]).at_risk.tolist()
    [4.0, 3.0]
    >>> Lives([300, 100, 300], since=[300, 0, 100]).timed.tolist()
    [0.0, 1.0]
    """

    def __init__(
        self,
        ages: Numbers,
        failed: Numbers = 1,
        running: Numbers = 0,
        since: Numbers | None = None,
        *,
        repaired: bool = False,
    ) -> None:
        times, starts, failed, running = np.broadcast_arrays(
            np.atleast_1d(validate.non_negative("an age", ages)),
            floats(ages if since is None else since),
            validate.count("a number failed", failed),
            validate.count("a number still running", running),
        )
        if failed[times == 0].any():
            raise OutOfRange("A unit failed at the age of 0; give the time that it ran, however short.")
        used = (times > 0) & (failed + running > 0)
        if not used.any():
            raise OutOfRange("There is no unit with an age above 0; give at least one.")
        is_in_order = (failed == 0) | ((starts >= 0) & (starts <= times))
        validate.require(is_in_order, "an age last seen running", starts, "from 0 to the age at failure")
        is_found = (failed > 0) & (starts < times)
        self.found = Intervals(starts[is_found], times[is_found], failed[is_found])
        if repaired and is_found.any():
            raise OutOfRange("A repaired unit needs the age at each failure; clear those last seen running.")
        self.ages, places = np.unique(times[used], return_inverse=True)
        self.failed, self.timed, self.running = (
            np.bincount(places, each[used]) for each in (failed, failed * ~is_found, running)
        )
        if not (self.timed.any() or self.running.any() or self.found.starts.any()):
            raise OutOfRange(
                "Every unit had failed by its first inspection, so no life is too short for these data; "
                "add units that were seen running."
            )
        self.repaired = repaired
        if repaired and not self.running[-1]:
            self.running[-1] = 1  # a record that ends at a failure
        self.leaving: Array = self.running if repaired else self.running + self.failed
        self.at_risk: Array = np.cumsum(self.leaving[::-1])[::-1]
        self.oldest, self.failures = float(self.ages[-1]), float(self.failed.sum())

    def reached(self) -> tuple[Array, Array]:
        """The greatest age that each unit is known to have reached, and how many units share it."""
        ages = np.append(self.ages, self.found.starts)
        units = np.append(self.leaving - self.failed + self.timed, self.found.counts)
        used = (ages > 0) & (units > 0)
        return ages[used], units[used]
