"""A group's rows that are not independent: running totals, and several rows of one user."""

from collections.abc import Iterator, Sequence

import numpy as np

from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.headings import FEWEST_PEOPLE, holds_ids, names_people
from xlbayes_reports.misread_totals import MOST_ROWS_OF_TOTALS
from xlbayes_reports.reducing import Totals
from xlbayes_reports.reducing.keys import Keys, has_no_key
from xlbayes_reports.reducing.numbering import has_repeats, joined, numbered
from xlbayes_reports.reducing.series import MOST_FALLS, is_last, only_grow, rows_before
from xlbayes_reports.reducing.sums import Codes, ratio, sums_by
from xlbayes_workbooks.errors import InputError

_MATTERS = 1.1  # a variance so much larger makes an interval 5% wider


def without_earlier_totals(totals: Totals, are_running: bool | None) -> Totals:
    """Each group's last row where the user says that they are running totals. Refuse what seems to be."""
    if are_running is False or (are_running is None and not isinstance(totals.roles.size, FileColumn)):
        return totals
    groups, values, sizes = totals.frame[totals.labels], totals.values * 1, totals.sizes
    listed = np.arange(len(groups))
    growing = (
        each
        for each in _series(totals)
        if any(only_grow(each, way * listed, values, sizes) for way in (1, -1))
    )
    if are_running is None:
        if next(growing, None) is not None:
            raise InputError(
                "The figures only ever grow, like running totals. If each row includes those before it, say "
                "--cumulative; if each stands for itself, say --no-cumulative."
            )
        return totals
    if sizes is None:
        raise InputError("--cumulative needs the trials or exposure so far: name that column with --size.")
    before = rows_before(next(growing, groups), sizes, values)
    if values.min() >= 0 and np.mean((before >= 0) & (values < values[before])) > MOST_FALLS:
        raise InputError("A group's figures rise and fall, so are no running totals: leave out --cumulative.")
    last = Totals(totals.frame.without(~is_last(before)), totals.labels, totals.measure, totals.total_rows)
    last.remarks.append("The figures are running totals, so only the last row of each series is used.")
    return last


def _series(totals: Totals) -> Iterator[Codes]:
    """What may each have a running total: a group, or its part in one segment, or in several at once."""
    table, groups = totals.frame.table, totals.frame[totals.labels]
    yield groups
    others = [each for each in table.columns if each is not totals.roles.group and each.kind == "text"]
    segments = [each for each in others if 1 < len(each.sample) <= len(table.first_rows) / 3]
    finest = groups
    for at, column in enumerate(segments if table.likely_rows <= MOST_ROWS_OF_TOTALS else ()):
        keys = totals.frame[Keys(column)]
        finest = joined(finest, keys)
        if at:  # for the first, that is the finest
            yield joined(groups, keys)
        yield finest


def users_in(table: Table, taken: Sequence[object]) -> list[Keys]:
    """A reader for each column that may identify users. A sample of one would miss those who come back."""
    return [Keys(each) for each in table.columns if names_people(each) and each not in taken]


def design_effect(totals: Totals, readers: Sequence[Keys]) -> tuple[float, FileColumn | None]:
    """How many times the variance of independent rows the groups' figures have, and the users' column."""
    for users in readers:
        keys = totals.frame[users]
        are_people = holds_ids(users.column) or len(np.unique(keys)) >= FEWEST_PEOPLE
        if are_people and (times := _variance_ratio(totals, keys)) > _MATTERS:
            return times, users.column
    return 1.0, None


def _variance_ratio(totals: Totals, keys: Codes) -> float:
    """The variance from the spread between users over that from the spread between rows (Kish, 1965)."""
    are_tallies = totals.roles.size_is_frequency or totals.roles.value_is_mean
    if not (are_tallies or has_repeats(keys)):
        return 1.0
    groups, count = totals.frame[totals.labels], len(totals.rows)
    codes, named = numbered(keys)
    codes = np.where(has_no_key(keys), named + np.arange(len(codes)), codes)
    pairs, pair_count = numbered(codes * count + groups)
    group_of_pair = np.zeros(pair_count, groups.dtype)
    group_of_pair[pairs] = groups
    users = sums_by(group_of_pair, count, sums_by(pairs, pair_count) > 0)
    means = ratio(sums_by(groups, count, totals.values), totals.group_sizes)
    residuals = totals.values - means[groups] * (1 if totals.sizes is None else totals.sizes)
    of_users = sums_by(pairs, pair_count, residuals)
    between_users = sums_by(group_of_pair, count, of_users, of_users) * ratio(users, users - 1)
    if are_tallies:  # of the observations that the rows stand for
        rows, between_rows = totals.group_sizes, np.zeros(count)
        between_rows[totals.rows > 0] = [group.scatter for group in totals.groups]
    else:
        rows, between_rows = totals.rows, sums_by(groups, count, residuals, residuals)
    between_rows *= ratio(rows, rows - 1)
    return float(ratio(between_users[users > 1].sum(keepdims=True), between_rows[users > 1].sum())[0])
