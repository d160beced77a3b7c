"""A group's rows that are not independent: running totals, and several rows of one user."""

from collections.abc import Sequence

import numpy as np

from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.headings import FEWEST_PEOPLE, holds_ids, names_people
from xlbayes_reports.reducing import Roles, Totals
from xlbayes_reports.reducing.keys import Keys, has_no_key
from xlbayes_reports.reducing.numbering import has_repeats, numbered
from xlbayes_reports.reducing.series import MOST_FALLS, is_last, only_grow, rows_before
from xlbayes_reports.reducing.sums import Codes, ratio, sums_by
from xlbayes_workbooks.errors import InputError

_MATTERS = 1.1  # a variance so much larger makes an interval 5% wider


def without_earlier_totals(totals: Totals, are_running: bool | None) -> Totals:
    """Each group's last row where the user says that they are running totals. Refuse what seems to be."""
    if are_running is False or (are_running is None and not isinstance(totals.roles.size, FileColumn)):
        return totals
    groups, values, sizes = totals.frame[totals.labels], totals.values * 1, totals.sizes
    if are_running is None:
        listed = np.arange(len(groups))
        if any(only_grow(groups, order, values, sizes) for order in (listed, -listed)):
            raise InputError(
                "The figures only ever grow, like running totals. If each row includes those before it, say "
                "--cumulative; if each stands for itself, say --no-cumulative."
            )
        return totals
    if sizes is None:
        raise InputError("--cumulative needs the trials or exposure so far: name that column with --size.")
    before = rows_before(groups, sizes, values)
    if values.min() >= 0 and np.mean((before >= 0) & (values < values[before])) > MOST_FALLS:
        raise InputError("A group's figures rise and fall, so are no running totals: leave out --cumulative.")
    last = Totals(totals.frame.without(~is_last(before)), totals.labels, totals.measure, totals.total_rows)
    last.remarks.append("The figures are running totals, so only each group's last row is used.")
    return last


def users_in(table: Table, roles: Roles) -> list[Keys]:
    """A reader for each column that may identify users. A sample of one would miss those who come back."""
    taken = roles.group, roles.value, roles.size, roles.sd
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
    if not has_repeats(keys):
        return 1.0
    groups, count = totals.frame[totals.labels], len(totals.rows)
    codes, named = numbered(keys)
    codes = np.where(has_no_key(keys), named + np.arange(len(codes)), codes)
    pairs, pair_count = numbered(codes * count + groups)
    group_of_pair = np.zeros(pair_count, groups.dtype)
    group_of_pair[pairs] = groups
    rows, users = sums_by(groups, count), sums_by(group_of_pair, count, sums_by(pairs, pair_count) > 0)
    means = ratio(sums_by(groups, count, totals.values), totals.group_sizes)
    residuals = totals.values - means[groups] * (1 if totals.sizes is None else totals.sizes)
    of_users = sums_by(pairs, pair_count, residuals)
    between_users = sums_by(group_of_pair, count, of_users, of_users) * ratio(users, users - 1)
    between_rows = sums_by(groups, count, residuals, residuals) * ratio(rows, rows - 1)
    return float(ratio(between_users[users > 1].sum(keepdims=True), between_rows[users > 1].sum())[0])
