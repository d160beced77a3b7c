"""A date or a covariate that all but tells the outcome was not known before the test.

Comparing the arms within it would take out the very effect that is sought, and leave nothing to vary.
"""

from collections.abc import Sequence

import numpy as np

from xlbayes_reports.files import FileColumn
from xlbayes_reports.fillers.ab_test.moments import SIZE, VALUE
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates.ab_test.experiment import Metric

_ROUNDING = 1e-9  # of the outcome's variance


def refuse_leaks(metric: Metric, covariates: Sequence[FileColumn], date: FileColumn | None) -> None:
    totals = [total for total in metric.totals if total.scatter]
    if sum(total.units - 1 for total in totals) <= 2 * len(covariates) + len(totals):
        return  # so few units in each cell can be fitted exactly by chance
    within = np.array([total.scatter for total in totals]).sum(axis=0)
    if not within[VALUE, VALUE]:
        figures = {(total.arm, total.segments, total.sums[VALUE] / total.units) for total in totals}
        if date and len(figures) > len({each[:2] for each in figures}):
            raise InputError(
                f"{metric.name} is the same in all rows with one {date.name}, which must have been set "
                "afterwards: say --date none, or name the date on which each row entered the test."
            )
        return
    of_covariates = slice(SIZE + 1, None)
    shared = within[VALUE, of_covariates]
    explained = shared @ np.linalg.pinv(within[of_covariates, of_covariates]) @ shared if shared.size else 0
    if explained > (1 - _ROUNDING) * within[VALUE, VALUE]:
        raise InputError(
            f"{metric.name} can be worked out from {' and '.join(each.name for each in covariates)}: "
            "a --covariate must have been measured before the test."
        )
