"""Paired designs, in which each subject, query or block has rows in every arm.

Taken as independent, such rows give too wide an interval where subjects differ, and too narrow a one where
each has many rows and an effect of its own. Comparing the arms within each subject gets both right.
"""

from collections.abc import Callable

import numpy as np

from xlbayes_reports.files import FileColumn
from xlbayes_reports.fillers.ab_test.hints import counts_from_one, names_subjects
from xlbayes_reports.fillers.ab_test.repeats import Repeats
from xlbayes_reports.headings import names_people
from xlbayes_reports.reducing.sums import Floats
from xlbayes_workbooks.templates.ab_test.plan import FEWEST_SUBJECTS

MOST_ROWS = 200_000  # in which to look, since each column must be read whole
MANY_VALUES = 20  # too many for a segment
_NEARLY_ALL = 0.9
_AGREES = 0.01  # a p-value


def are_matched(column: FileColumn, repeats: Repeats, residuals: Callable[[], Floats]) -> bool:
    """Whether its values are in every arm by design, and each is the same thing there."""
    if not repeats.has_repeats:
        return False
    rows = repeats.by_arm()
    is_complete = (rows > 0).all(axis=1)
    is_balanced = is_complete & (rows == rows[:, :1]).all(axis=1)
    # Random assignment leaves a user's rows uneven, so there only balance shows a design.
    is_designed = is_complete if names_subjects(column) else is_balanced
    if is_designed.sum() < FEWEST_SUBJECTS or rows[is_designed].sum() < _NEARLY_ALL * len(repeats.codes):
        return False
    is_named = names_subjects(column) or names_people(column)
    if not (is_named or rows[is_designed].max() == 1 or is_designed.sum() >= MANY_VALUES):
        return False
    means = repeats.by_arm(residuals())[is_complete] / rows[is_complete]
    # Values that are the same in every arm are copies that a join has made.
    if np.allclose(means, means[:, :1]):
        return False
    # Numbers may have been given afresh in each arm, and other columns matter only if they tell the outcome.
    is_sure = names_people(column) or (is_named and not counts_from_one(column))
    return is_sure or agree_across_arms(means, rows[is_complete])


def agree_across_arms(means: Floats, rows: Floats) -> bool:
    """Whether a value that does well in one arm does well in the others: a two-way analysis of variance."""
    from scipy.special import fdtrc

    freedom, arms = len(means) - 1, means.shape[1]
    precisions = 1 / (1 / rows).sum(axis=1)
    alike, unlike = precisions @ means.mean(axis=1) ** 2 * arms, precisions @ means.var(axis=1, ddof=1)
    return bool(alike and (not unlike or fdtrc(freedom, freedom * (arms - 1), alike / unlike) < _AGREES))
