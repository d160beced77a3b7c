"""One reading of numbers, words, headings, labels and dates, in cells as in files."""

import subprocess
import sys
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xlbayes_udfs as x
from xlbayes_reports.files import open_table
from xlbayes_reports.reducing import Roles, reduce_table
from xlbayes_udfs.cells.dates import is_date, read_dates
from xlbayes_udfs.cells.headings import is_heading
from xlbayes_udfs.cells.labels import label_keys
from xlbayes_workbooks.errors import InputError


def in_a_file(tmp_path, texts):
    path = tmp_path / "column.csv"
    path.write_text("".join(f'"{text}"\n' for text in texts), encoding="utf-8")
    table = open_table(path)
    (group,) = reduce_table(table, Roles(None, table.columns[0]), 1).groups
    return group.size, group.total


@pytest.mark.parametrize(
    ("texts", "successes", "trials"),
    [
        ("pass fail PASS", 2, 3),
        ("pass yes no", 1, 2),
        ("pass yes no fail", 2, 4),
        ("ja nein Oui", 2, 3),
        ("passed yes no", 1, 2),
        ("Success 1 0", 1, 2),
        ("y TRUE FALSE", 1, 2),
        ("TRUE 1 0", 2, 3),
        ("T TRUE T", 3, 3),
        ("H T T", 1, 3),
    ],
)
def test_outcomes_are_the_same_in_cells_and_files(tmp_path, texts, successes, trials):
    assert x.SUFFICIENT_STATS("coin", texts.split()) == x.BINOMIAL_DATA(successes, trials)
    assert in_a_file(tmp_path, texts.split()) == (trials, successes)


@pytest.mark.parametrize(
    ("texts", "total"),
    [
        (["$5", "$1,234.50", "($3.00)"], 1236.5),
        (["1.234,5", "1.234", "2"], 2470.5),
        (["1,234.5", "1,234", "2"], 2470.5),
        (["1 234,5 €", "1'000", "\N{MINUS SIGN}4"], 2230.5),
        (["50%", "0.25", "1e1%"], 0.85),
    ],
)
def test_numbers_are_the_same_in_cells_and_files(tmp_path, texts, total):
    assert x.MLE(x.SUFFICIENT_STATS("normal", texts)) == pytest.approx(total / 3)
    assert in_a_file(tmp_path, texts) == pytest.approx((3, total))


@pytest.mark.parametrize(
    "texts",
    [["12 kg", "1", "2"], ["1.2M", "1", "2"], ["$5", "€5", "1"], ["50%", "50", "40%"], ["<5", "7", "9"]],
    ids=str,
)
def test_refusals_are_the_same_in_cells_and_files(tmp_path, texts):
    assert x.SUFFICIENT_STATS("normal", texts) == x.CellError("#VALUE!")
    with pytest.raises(InputError):
        in_a_file(tmp_path, texts)


@pytest.mark.parametrize(
    "text", ["2024 sales", "7-day retention", "1st", "5 stars", "Q1", "Day 1", "Na", "n", "1,66,59.100 ab"]
)
def test_headings_may_hold_digits(text):
    assert is_heading(text, ["1", "2"])


@pytest.mark.parametrize("text", ["2000 hours", "3h", "5 m/s", "20 °C", "$1.2M", "USD 5", "~3", "800+"])
def test_a_quantity_is_no_heading(text):
    assert not is_heading(text, ["1", "2"])


@pytest.mark.parametrize(
    "fates", ["F S F", "F C f", "failure success failure", "failed running Fail", "T F T"]
)
def test_a_failure_is_the_event_beside_a_lifetime(fates):
    assert x.SUFFICIENT_STATS("exponential", [1, 2, 4], fates.split()) == x.EXPONENTIAL_DATA(2, 7)


@pytest.mark.parametrize(
    ("labels", "groups"),
    [
        (["control", "Control ", "CONTROL", "B", "b"], 2),
        (["Unit 1", "unit 1.", "UNIT1"], 1),
        (["New York", "new york", "New york"], 1),
        (["iPhone", "iphone", "Iphone", "iOS", "IOS", "ios"], 2),
        (["aB3x", "Ab3X"], 2),
        (["ab3x", "AB3X"], 2),
        (["aB", "Ab"], 2),
        (["abCde", "aBcde"], 2),
        (["abcd", "Abcd", "q9Zk", "m2Pw"], 4),
        (["aB3x", "aB3x ", "Ab3X", "control", "Control", "new"], 4),
    ],
    ids=str,
)
def test_case_merges_words_and_parts_codes(labels, groups):
    assert len(set(label_keys(labels))) == groups
    assert len(x.GROUP_STATS("coin", labels, [1] * len(labels))) == groups


def test_codes_are_separate_categories():
    assert (
        x.SUFFICIENT_STATS("categorical", ["aB3x", "Ab3X", "aB3x"], ["aB3x", "Ab3X"]) == "CategoryData(2, 1)"
    )


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-02", "2026/3/2", "2026-03-02T23:15:00.5+01:00", "2026-03-02 08:00:00 UTC", "02.03.2026"),
        *("2 March 2026", "March 2nd, 2026", "Mon, 02 Mar 2026 10:00:00 GMT", "02-Mar-26", "02MAR2026"),
        *("2. März 2026", "2 de marzo de 2026", "Mon Mar 2 10:00:00 2026", "2026年3月2日", "2026-W10"),
    ],
)
def test_spellings_of_a_date(text):
    assert read_dates([text]) == [date(2026, 3, 2)]


@pytest.mark.parametrize(
    "text", ["1.234.567", "2026", "1.2.3", "May", "2026.03", "31/02/2026", "Unit 1 2026", ""]
)
def test_what_is_no_date(text):
    assert not is_date(text)


def test_numbers_are_dates_only_when_asked():
    texts = ["20260302", "46083", "46083.75", "1772452800", "1772452800000"]
    assert read_dates(texts) == [None] * 5
    assert read_dates([*texts, "7"], numbers=True) == [date(2026, 3, 2)] * 5 + [None]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.dates(date(1990, 1, 1), date(2029, 1, 1)),
    st.integers(2, 40),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y %H:%M", "%d.%m.%y", "%m-%d-%Y"]),
)
def test_a_run_of_days_settles_whether_the_day_comes_first(start, count, form):
    days = [start + timedelta(step) for step in range(count)]
    assert read_dates([day.strftime(form) for day in days]) == days


def test_the_vocabulary_loads_without_numpy():
    script = (
        "import sys, xlbayes_udfs.cells.spelling, xlbayes_udfs.cells.dates; sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
