"""Which ages are those of inspections, and since when each failure can have happened."""

import numpy as np
import pytest

from xlbayes_reports.fillers.reliability.inspections import find_inspections


def starts(ages, failures):
    found = find_inspections(np.array(ages, float), np.array(failures, float), np.zeros(len(ages)), None)
    return found and found.starts.tolist()


@pytest.mark.parametrize(
    ("ages", "failures", "expected"),
    [
        ([168, 500, 1000], [9, 12, 20], [0, 168, 500]),
        ([750, 1000, 1250], [9, 30, 20], [0, 750, 1000]),
        ([1, 2, 3, 9], [20, 9, 5, 1], [0, 1, 2, 3]),
        (range(100, 160), [30] + [1] * 59, [0, *range(100, 159)]),
        (range(1, 61), [9] + [2] * 59, list(range(60))),
        (range(1, 61), [4] * 60, None),
        ([410, 640, 700], [1, 2, 1], None),
    ],
)
def test_a_failure_happened_since_the_inspection_before(ages, failures, expected):
    assert starts(list(ages), failures) == expected
