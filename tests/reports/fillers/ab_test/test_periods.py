"""The day of each row, whatever its time."""

import pyarrow as pa

from xlbayes_reports.files import FileColumn
from xlbayes_reports.fillers.ab_test.periods import Days


def test_a_time_is_dropped_without_touching_the_date_or_the_next_cell():
    texts = [
        "13/3/2026 9:05:59.25",
        "to do:",
        "13/3/2026 23:59",
        "at 9:5",
        "14/3/2026 9:05",
        "Mar 2 1:15 2026",
    ]
    days = Days(FileColumn(0, "when", frozenset(texts[::2])))
    codes = days.read(pa.array(["a batch may be a slice", *texts])[1:])
    found = [[*days.spellings][code] for code in codes]
    assert found[::2] == ["13/3/2026 0:00", "13/3/2026 0:00", "14/3/2026 0:00"]
    assert found[-1] == "Mar 2 0:00 2026"
