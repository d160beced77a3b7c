"""How the values of a column repeat among the arms."""

import math
from functools import cached_property

import numpy as np

from xlbayes_reports.reducing.keys import has_no_key
from xlbayes_reports.reducing.numbering import numbered, only_rise
from xlbayes_reports.reducing.sums import Codes, Floats, Mask, chunks, ratio, sums_by

_SURPRISE = math.log(10_000)  # a pattern that chance makes in one file of 10,000


class Repeats:
    """`codes` number the values, below `count`. Each row without a value is a value of its own."""

    def __init__(self, keys: Codes, arms: Codes) -> None:
        self.keys, self.arms = keys, arms
        self._is_listed = only_rise(keys) and keys[0] >= 0  # so that nothing need be numbered to count them
        is_blank = np.zeros(0, np.bool_) if self._is_listed else has_no_key(keys)
        self.blank, self._is_blank = int(np.count_nonzero(is_blank)), is_blank

    @cached_property
    def _numbered(self) -> tuple[Codes, int]:
        return numbered(self.keys)

    @property
    def named(self) -> int:
        """The codes of real values are below this."""
        return self._numbered[1]

    @property
    def count(self) -> int:
        return self.named + self.blank

    @cached_property
    def codes(self) -> Codes:
        codes = self._numbered[0]
        if self.blank:
            codes = codes.copy()
            codes[self._is_blank] = np.arange(self.named, self.count)
        return codes

    @cached_property
    def arm(self) -> Codes:
        """One of each value's arms, or -1 for a code that no row has."""
        arm = np.full(self.count, -1, np.int8)
        for part in chunks(len(self.arms)):
            arm[self.codes[part].astype(np.intp)] = self.arms[part]
        return arm

    @cached_property
    def distinct(self) -> int:
        return len(self.keys) if self._is_listed else int(np.count_nonzero(self.arm >= 0))

    @property
    def has_repeats(self) -> bool:
        return self.distinct < len(self.keys)

    @cached_property
    def rows(self) -> Floats:
        return sums_by(self.codes, self.count)

    @cached_property
    def is_crossed(self) -> Mask:
        """Whether each value occurs in more than one arm."""
        is_crossed = np.zeros(self.count, np.bool_)
        for part in chunks(len(self.codes)):
            codes = self.codes[part]
            is_crossed[codes[self.arms[part] != self.arm.take(codes)]] = True
        return is_crossed

    def by_arm(self, *weights: Floats) -> Floats:
        """For each value and arm, its number of rows, or the sum of the products of their weights."""
        arms = int(self.arms.max()) + 1
        cells = self.codes.astype(np.int64) * arms + self.arms
        return sums_by(cells, self.count * arms, *weights).reshape(-1, arms)

    @cached_property
    def _is_own(self) -> Mask:
        """Whether each real value belongs to one arm."""
        return ((self.arm >= 0) & ~self.is_crossed)[: self.named]

    @cached_property
    def _shares(self) -> Floats:
        return sums_by(self.arms, int(self.arms.max()) + 1) / len(self.arms)

    @property
    def arm_count(self) -> int:
        return int(np.count_nonzero(self._shares))

    @cached_property
    def _kept_apart(self) -> tuple[int, float, float]:
        """How many values repeat, the share of those that keep to one arm, and that share by chance."""
        times, values = np.unique_counts(self.rows[self.rows > 1])
        if not (repeated := int(values.sum())):
            return 0, 0.0, 1.0
        by_chance = float(values @ (self._shares ** times[:, None]).sum(axis=1)) / repeated
        return repeated, 1 - np.count_nonzero(self.is_crossed) / repeated, min(by_chance, 1.0)

    @property
    def agreement(self) -> float:
        """Cohen's kappa: 1 where every value keeps to its arm, and 0 where no more do than by chance."""
        _, kept, by_chance = self._kept_apart
        return (kept - by_chance) / (1 - by_chance) if by_chance < 1 else 1.0

    def is_nested(self, least_agreement: float) -> bool:
        """Whether values keep to their arms beyond chance, by Chernoff's bound, and each arm has several."""
        repeated, kept, by_chance = self._kept_apart
        own = np.bincount(self.arm[: self.named][self._is_own], minlength=len(self._shares))
        if self.agreement < least_agreement or by_chance >= 1 or own[self._shares > 0].min() < 2:
            return False
        outcomes = ((kept, max(by_chance, 1e-300)), (1 - kept, 1 - by_chance))
        return repeated * sum(seen * math.log(seen / due) for seen, due in outcomes if seen) > _SURPRISE

    @property
    def follows_the_arm(self) -> bool:
        """Whether neighbouring numbers tend to share an arm, as a measurement that the arm changes does."""
        if self.keys.max() < 0:
            return False
        keys = np.zeros(self.count, self.keys.dtype)
        keys[self.codes] = self.keys
        arms = self.arm[: self.named][self._is_own][np.argsort(keys[: self.named][self._is_own])]
        changes_by_chance = 1 - np.sum((np.bincount(arms) / len(arms)) ** 2)
        return bool(np.mean(np.diff(arms) != 0) < 0.7 * changes_by_chance)

    def chance_of_differing_so(self, residuals: Floats) -> float:
        """The p-value of a one-way analysis of variance, between the values of each arm."""
        from scipy.special import fdtrc

        between = float(ratio(sums_by(self.codes, self.count, residuals) ** 2, self.rows).sum())
        if (within := float(residuals @ residuals) - between) <= 0:
            return float(between <= 0)
        upper, lower = self.distinct - self.arm_count, len(residuals) - self.distinct
        return float(fdtrc(upper, lower, between / upper / (within / lower)))
