"""Stores or subjects that are numbered afresh in each arm, so that store 1 of A is not store 1 of B.

Such a column looks like a segment, which every arm shares. But a segment that does well in one arm
does well in the others, while two stores with one number have nothing in common.
"""

import re

import numpy as np

from xlbayes_reports.files import FileColumn
from xlbayes_reports.fillers.ab_test.hints import names_places
from xlbayes_reports.fillers.ab_test.pairing import split_varies
from xlbayes_reports.fillers.ab_test.repeats import Repeats
from xlbayes_reports.headings import name_words
from xlbayes_reports.reducing.sums import Floats, Mask, ratio, sums_by

_NUMBERED = re.compile(r"\D*(\d{1,6})")
_MOST_SIGMAS = 3  # that one store counts for, so that a rare event in a small one proves nothing
_VARIES, _SURE, _AGREES = 0.05, 0.001, 0.01  # p-values


def counts_from_one(column: FileColumn) -> bool:
    """Whether it holds 1, 2, 3 or Store 1, Store 2, under a heading that is not a number of things."""
    found = [_NUMBERED.fullmatch(text.strip()) for text in column.sample]
    numbers = [int(each[1]) for each in found if each]
    if not numbers or len(numbers) < len(found) or column.kind == "dates":
        return False
    is_plural = any(re.search("[^su]s$", word) for word in name_words(column))
    return not is_plural and min(numbers) <= max(1, max(numbers) / 20)


def fewest_numbers(column: FileColumn) -> int:
    """That all arms must have. A few segments can seldom show that they agree, so only places may be few."""
    return 3 if names_places(column) else 6


def fills_an_arm(repeats: Repeats) -> bool:
    """Whether some arm has no number of its own, as the smallest would not."""
    own = repeats.arm[(repeats.arm >= 0) & ~repeats.is_crossed]
    return len(np.unique(own)) < repeats.arm_count


def are_unrelated(column: FileColumn, repeats: Repeats, is_high: Mask) -> bool:
    """Whether the numbers' outcomes differ within each arm, and not alike: a two-way analysis of variance.

    It takes only whether each row is above its arm's figure, so that heavy tails cannot mislead it.
    """
    from scipy.special import chdtrc, fdtrc

    arms = int(repeats.arms.max()) + 1
    cells = repeats.codes.astype(np.int64) * arms + repeats.arms
    rows, highs = (sums_by(each, repeats.count * arms).reshape(-1, arms) for each in (cells, cells[is_high]))
    is_shared = (rows > 0).all(axis=1)
    rows, highs, freedom = rows[is_shared], highs[is_shared], int(is_shared.sum()) - 1
    if len(rows) < fewest_numbers(column):
        return False
    # A segment is also large or small in all arms alike.
    sizes = rows.sum(axis=1)
    if chdtrc(freedom, len(sizes) * sizes.var() / sizes.mean()) < _SURE and not split_varies(rows):
        return False
    overall = highs.sum(axis=0) / rows.sum(axis=0)
    gaps, variances = highs / rows - overall, np.broadcast_to(overall * (1 - overall), rows.shape)

    def squares(of: Floats) -> Floats:
        return np.minimum(ratio(rows * of**2, variances), _MOST_SIGMAS**2)

    common = np.average(gaps, axis=1, weights=rows, keepdims=True)
    if chdtrc(freedom, squares(gaps).sum(axis=0)).max() > _VARIES:
        return False
    if chdtrc(freedom * (arms - 1), squares(gaps - common).sum()) > _SURE:
        return False
    precisions = 1 / (1 / rows).sum(axis=1)
    alike, unlike = precisions @ gaps.mean(axis=1) ** 2 * arms, precisions @ gaps.var(axis=1, ddof=1)
    return bool(fdtrc(freedom, freedom * (arms - 1), alike / unlike) > _AGREES)
