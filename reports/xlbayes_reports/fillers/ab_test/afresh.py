"""Stores or subjects that are numbered afresh in each arm, so that store 1 of A is not store 1 of B.

Such a column looks like a segment, which every arm shares. But a segment that does well in one arm
does well in the others, while two stores with one number have nothing in common.
"""

import numpy as np

from xlbayes_reports.files import FileColumn
from xlbayes_reports.fillers.ab_test.hints import names_places, names_subjects
from xlbayes_reports.fillers.ab_test.matching import agree_across_arms
from xlbayes_reports.fillers.ab_test.pairing import split_varies
from xlbayes_reports.fillers.ab_test.repeats import Repeats
from xlbayes_reports.reducing.sums import Floats, ratio

_MOST_SIGMAS = 3  # that one store counts for, so that a rare event in a small one proves nothing
_MAY_VARY, _VARIES, _BY_DESIGN, _SURE = 0.15, 0.05, 0.005, 0.001  # p-values


def fewest_numbers(column: FileColumn) -> int:
    """That all arms must have. A few segments can seldom show that they agree, so they are left alone."""
    return 2 if names_places(column) or names_subjects(column) else 6


def fills_an_arm(repeats: Repeats) -> bool:
    """Whether some arm has no number of its own, as the smallest would not."""
    own = repeats.arm[(repeats.arm >= 0) & ~repeats.is_crossed]
    return len(np.unique(own)) < repeats.arm_count


def are_unrelated(column: FileColumn, repeats: Repeats, residuals: Floats) -> bool:
    """Whether the numbers' outcomes differ within each arm, and not alike: a two-way analysis of variance.

    No row counts for more than twice the mean deviation, so that heavy tails cannot mislead it.
    """
    from scipy.special import chdtrc

    rows = repeats.by_arm()
    is_shared, arms = (rows > 0).all(axis=1), rows.shape[1]
    rows, freedom = rows[is_shared], int(is_shared.sum()) - 1
    if len(rows) < fewest_numbers(column):
        return False
    # A segment is also large or small in all arms alike.
    sizes = rows.sum(axis=1)
    if chdtrc(freedom, len(sizes) * sizes.var() / sizes.mean()) < _SURE and not split_varies(rows):
        return False
    limit = 2 * np.abs(residuals).mean()
    scores = np.clip(residuals, -limit, limit)
    sums, squared = repeats.by_arm(scores)[is_shared], repeats.by_arm(scores, scores)[is_shared]
    overall = sums.sum(axis=0) / rows.sum(axis=0)
    gaps = sums / rows - overall
    variances = np.broadcast_to(squared.sum(axis=0) / rows.sum(axis=0) - overall**2, rows.shape)

    def squares(of: Floats) -> Floats:
        return np.minimum(ratio(rows * of**2, variances), _MOST_SIGMAS**2)

    if agree_across_arms(gaps, rows):
        return False
    # These are what is usually randomised, and a few cannot prove much, so for them a doubt is enough.
    if names_places(column) or names_subjects(column):
        unevenness = rows.var() / rows.mean()  # chance leaves it near 1, but a few stores' can be far lower
        is_even = unevenness < 0.1 and chdtrc(rows.size - 1, rows.size * unevenness) > 1 - _BY_DESIGN
        is_planned = rows.min() > 1 and is_even
        may_vary = chdtrc(freedom * arms, squares(gaps).sum()) < _MAY_VARY
        return bool(is_planned or may_vary or split_varies(rows))
    common = np.average(gaps, axis=1, weights=rows, keepdims=True)
    vary_in_each_arm = chdtrc(freedom, squares(gaps).sum(axis=0)).max() <= _VARIES
    return bool(vary_in_each_arm and chdtrc(freedom * (arms - 1), squares(gaps - common).sum()) <= _SURE)
