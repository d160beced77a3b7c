"""Long files, whose bare numbers Arrow reads, a block at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from xlbayes_reports.files import delimited, lines, open_table
from xlbayes_reports.reducing.frame import UNREAD, read_frame
from xlbayes_reports.reducing.keys import Keys
from xlbayes_reports.reducing.measures import numbers
from xlbayes_reports.reducing.readers import Matches
from xlbayes_workbooks.errors import InputError

ROWS, DEEP = 50_000, 45_000


@pytest.fixture
def table_of(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 1 << 15)
    monkeypatch.setattr(lines, "_BLOCK_BYTES", 1 << 15)

    def table(usual, odd):
        rows = [odd if at == DEEP else usual for at in range(ROWS)]
        (path := tmp_path / "data.csv").write_text("\n".join(["a;b", *rows]), encoding="utf-8")
        return open_table(path)

    return table


def columns_of(table, marks=(None, None)):
    readers = [numbers(table, column, mark) for column, mark in zip(table.columns, marks, strict=True)]
    frame = read_frame(table, readers)
    return [frame[reader] for reader in readers]


@pytest.mark.parametrize(
    ("usual", "odd", "value"),
    [
        ("2.5", "", np.nan),
        ("2.5", "NA", np.nan),
        ("2.5", "$1,200.50", 1200.5),
        ("2,5", "1.200", 1200),
        ("2,5", "98765,25", 98765.25),
        ("2", "", np.nan),
        ("2", "0,5", 0.5),
    ],
)
def test_another_spelling_deep_in_a_file_is_read(table_of, usual, odd, value):
    expected = np.full(ROWS, float(usual.replace(",", ".")))
    expected[DEEP] = value
    np.testing.assert_array_equal(columns_of(table_of(f"{usual};3", f"{odd};3"))[0], expected)


@pytest.mark.parametrize(
    ("usual", "odd", "reason"),
    [
        ("2.5", "inf", "is not a number"),
        ("2.5", "1e+200", "is not between"),
        ("2,5", "1e-200", "is not between"),
        ("2.5", "2,5", "decimal mark"),
        ("2", "1.234", "could be 1.234 or 1234"),
        ("2", "0x10", "is not a number"),
        ("2", "0X10", "is not a number"),
        ("50", "50%", "stands beside numbers such as 50"),
    ],
)
def test_a_bad_number_deep_in_a_file_is_refused(table_of, usual, odd, reason):
    with pytest.raises(InputError, match=f"row {DEEP + 2:,} has .*{reason}"):
        columns_of(table_of(f"{usual};3", f"{odd};3"))


def test_each_column_keeps_its_own_decimal_mark(table_of):
    with pytest.raises(InputError, match='"1,5" for a'):
        columns_of(table_of("2;2,5", "1,5;2,5"), ".,")


def test_stored_numbers_are_read_as_they_print(tmp_path):
    columns = {"a": pa.array([9.63] * ROWS, pa.float32()), "b": [None, *range(1, ROWS)]}
    pyarrow.parquet.write_table(pa.table(columns), path := tmp_path / "data.parquet")
    singles, wholes = columns_of(open_table(path))
    assert set(singles) == {9.63}
    np.testing.assert_array_equal(wholes, [np.nan, *range(1, ROWS)])


def test_later_columns_share_a_pass_and_keep_to_the_rows(table_of, monkeypatch):
    table = table_of("1;2", "3;4")
    first, *later = (Keys(table.columns[at]) for at in (0, 0, 1))
    frame = read_frame(table, [first], later=later).without(np.arange(ROWS) % 7 == 0)
    (position,) = np.flatnonzero(frame[later[0]] == 3)
    monkeypatch.setattr(table, "batches", None)
    assert (frame[later[1]][position], frame.row_number(position)) == (4, DEEP + 2)


def test_a_sampled_column_is_whole_for_a_reader_that_needs_it_so(tmp_path, monkeypatch):
    monkeypatch.setattr("xlbayes_reports.files.parquet._BATCH_ROWS", 100)
    pyarrow.parquet.write_table(pa.table({"a": range(1000), "b": range(1000)}), path := tmp_path / "data")
    table = open_table(path)
    alone, shared = (Keys(column, is_sampled=True) for column in table.columns)
    frame = read_frame(table, [alone, shared, whole := Keys(shared.column)])
    assert frame[alone][frame[alone] != UNREAD].tolist() == [*range(100), *range(800, 900)]
    assert frame[whole].tolist() == list(range(1000))


def test_readers_of_one_column_in_two_forms_are_both_given_text(tmp_path):
    pyarrow.parquet.write_table(pa.table({"a": range(1000)}), path := tmp_path / "data")
    table = open_table(path)
    keys, matches = Keys(table.columns[0]), Matches(table.columns[0], ["7"])
    for readers in ([keys, matches], [matches, keys]):
        frame = read_frame(table, readers)
        assert frame[keys][frame[matches]].tolist() == [7]
