"""What kind of outcome a file holds, and its totals as that kind's template takes them."""

import math

import numpy as np

from xlbayes_reports.columns import is_exposure
from xlbayes_reports.files import FileColumn
from xlbayes_reports.headings import name_words
from xlbayes_reports.reducing import Group, Roles, Totals
from xlbayes_reports.reducing.dispersion import dispersion
from xlbayes_reports.reducing.measures import Trait
from xlbayes_udfs.cells.numbers import currencies_in, plain
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates._groups import Outcome, Tally

_LONGEST_NAME = 255  # all that a cell of an array formula holds in Excel
_NEGATIVE = "which cannot be negative"
_MONEY = frozenset({"revenue", "spend", "amount", "profit", "income", "cost", "gmv"})
_RULES: dict[Outcome, dict[Trait, str]] = {
    "yes/no": {
        "negative": _NEGATIVE,
        "fraction": "where a whole number of successes belongs, not a rate",
        "fractional_size": "where a whole number of trials belongs",
        "above_size": "which is more successes than the row has trials",
    },
    "counts": {"negative": _NEGATIVE, "fraction": "where a whole count belongs, not a rate"},
    "averages": {},
}


def require(outcome: Outcome, totals: Totals, remedy: str = "") -> None:
    """Refuse the first row that this kind of outcome cannot have."""
    for trait, reason in _RULES[outcome].items():
        if trait in totals.first:
            raise InputError(f"{totals.first[trait]}, {reason}{remedy}.")


def refuse_frequencies(totals: Totals, roles: Roles) -> None:
    """A row of 1 and a row of 0 for each group is what GROUP BY variant, converted gives."""
    if not isinstance(roles.size, FileColumn) or roles.size_is_frequency or not (totals.rows == 2).any():
        return
    pairs = sum(group.rows == 2 and group.total == 1 and group.size > 2 for group in totals.groups)
    if 2 * pairs > len(totals.groups):
        raise InputError(
            f"{roles.size.name} may be how often each 1 and 0 occurs. If so, name that column frequency; "
            "if each row is successes out of trials, add each group's rows together."
        )


def settle_outcome(totals: Totals, roles: Roles, asked: Outcome | None) -> Outcome:
    has_sizes = roles.size != 1
    if roles.value_is_mean:
        if isinstance(roles.value, FileColumn) and name_words(roles.value) & {"sum", "total"}:
            raise InputError(
                f"Beside an SD the outcome is read as a mean, but {roles.value.name} looks like a total: "
                "give the means, or say --outcome counts."
            )
        if asked == "yes/no":
            raise InputError("Yes/no outcomes have no use for an SD: leave out --sd.")
        return "averages"
    refuse_frequencies(totals, roles)
    outcome = asked or _likely_outcome(totals, roles)
    if outcome == "averages" and has_sizes:
        raise InputError("Averages of several observations need their SD as well: name its column with --sd.")
    if asked is None and has_sizes and not roles.size_is_rest and "negative" not in totals.first:
        other = "--sd for averages" if "fraction" in totals.first else "--outcome counts"
        require(outcome, totals, f": correct it, or give {other}")
    require(outcome, totals)
    return outcome


def _likely_outcome(totals: Totals, roles: Roles) -> Outcome:
    traits = totals.first.keys() - {"zero", "two"}
    if totals.has_words or roles.size_is_rest:
        return "yes/no"
    if roles.size != 1:
        # One slip must not turn successes into counts.
        exceed = all(group.total > group.size for group in totals.groups if group.size)
        is_rate = exceed or _is_money(roles.value) or "fractional_size" in traits or is_exposure(roles.size)
        return "counts" if is_rate else "yes/no"
    if not traits:
        return "yes/no"
    # Counts that reach far would pass through 2; a handful of such values is a code for missing, or a slip.
    if "zero" in totals.first and "two" not in totals.first and 0 < 10 * totals.others <= totals.ones:
        raise InputError(
            f"{totals.first[min(traits)]}, where nearly all other rows have 0 or 1: "
            "correct or empty it, or say what the outcome is with --outcome."
        )
    if traits & {"negative", "fraction"}:
        return "averages"
    # Scores and ratings are whole numbers too, but keep away from 0 or vary less than counts can.
    is_score = "zero" not in totals.first or variance_over_poisson(totals, roles) < 1
    return "averages" if is_score and pooled_sd(totals, roles) else "counts"


def _is_money(value: FileColumn | float) -> bool:
    return isinstance(value, FileColumn) and bool(
        name_words(value) & _MONEY or any(currencies_in(plain(text)) for text in (value.name, *value.sample))
    )


def freedom(group: Group, roles: Roles) -> float:
    """The degrees of freedom in a group's scatter."""
    return max(0.0, (group.size if roles.sd else group.rows) - 1)


def tally(group: Group, roles: Roles, outcome: Outcome) -> Tally:
    """A group's row, with the SD of one observation where its rows or the file give that."""
    degrees = freedom(group, roles)
    sd = math.sqrt(group.scatter / degrees) if degrees and outcome != "yes/no" else None
    is_mean = outcome == "averages" and group.size > 0
    name = group.name if len(group.name) <= _LONGEST_NAME else group.name[: _LONGEST_NAME - 1] + "…"
    return Tally(name, group.size, group.total / group.size if is_mean else group.total, sd)


def pooled_sd(totals: Totals, roles: Roles) -> float | None:
    degrees = math.fsum(freedom(group, roles) for group in totals.groups)
    return math.sqrt(math.fsum(group.scatter for group in totals.groups) / degrees) if degrees else None


def dispersion_of_totals(totals: Totals, outcome: Outcome) -> float | None:
    """How many times the variance of chance a group's rows of totals have, where they can show that."""
    if totals.sizes is None or totals.roles.size_is_frequency:
        return None
    rows = totals.frame[totals.labels], totals.values.astype(np.float64), totals.sizes
    return dispersion(*rows, are_trials=outcome == "yes/no")


def variance_over_poisson(totals: Totals, roles: Roles) -> float:
    """How many times a Poisson's variance the rows of a group have, or 1 unless that is clearly otherwise."""
    groups = [group for group in totals.groups if group.total > 0 and freedom(group, roles)]
    degrees = math.fsum(freedom(group, roles) for group in groups)
    if not degrees:
        return 1.0
    ratio = math.fsum(group.scatter * group.size / group.total for group in groups) / degrees
    return ratio if abs(ratio - 1) > max(0.25, 4 * math.sqrt(2 / degrees)) else 1.0
