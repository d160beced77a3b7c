"""A range of life data: which column holds what, by its heading or else by its place."""

from enum import Enum

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange, Unreadable
from xlbayes.lifetimes import Lives
from xlbayes.model import Outcomes
from xlbayes_udfs.boundary.observations import Observed, heading_row, observations_in
from xlbayes_udfs.cells import Cell, Grid, in_rows, is_blank, label, number_in, transposed
from xlbayes_udfs.cells.meanings import IDLE_WORDS, words_in
from xlbayes_udfs.cells.words import FAILURE_NAMES, SURVIVOR_NAMES


class Role(Enum):
    AGE = "age"
    FAILED = "number failed"
    RUNNING = "number still running"
    SINCE = "age last seen running"
    AT_RISK = "number at risk"
    QUANTITY = "quantity"
    NAME = "name"


_IN_ORDER = (Role.AGE, Role.FAILED, Role.RUNNING, Role.SINCE)
_WORDS = {
    Role.AGE: (
        "age ages time times life lives lifetime duration seconds minutes hours hrs days weeks months years "
        "miles mileage km distance cycles upper"
    ),
    Role.FAILED: " ".join(
        [*FAILURE_NAMES, "status state event events outcome result fate censor cens censoring"]
    ),
    Role.RUNNING: " ".join([*SURVIVOR_NAMES, "still withdrawn removed censor cens"]),
    Role.SINCE: "last since lower previous",
    Role.AT_RISK: "risk",
    Role.QUANTITY: "quantity qty count frequency freq units n number",
    Role.NAME: "unit id serial sn name item specimen",
}
_HINTS = {
    Role.RUNNING: SURVIVOR_NAMES
    | {"still", "not", "service", "operating", "good", "lost", "remaining", "left"},
    Role.SINCE: {"last", "since", "lower", "previous", "start", "from"},
}
_ADVICE = 'head its columns "age", "failed", and "still running", "quantity" or "at risk"'


def lives_in(grid: Grid, repaired: bool) -> Lives:
    columns = _by_role(grid)
    ages = columns.pop(Role.AGE)
    observed = observations_in(in_rows(ages, 1), "The column of ages in lives")
    if Role.NAME in columns:
        observed = observed.without_totals([columns[Role.NAME]], "lives")

    def numbers(role: Role, blanks: list[Cell] | None = None) -> Array:
        cells = columns[role]
        if blanks:
            pairs = zip(cells, blanks, strict=True)
            cells = [cell if type(cell) is float or not is_blank(cell) else blank for cell, blank in pairs]
        return observed.beside([cells], f"The {role.value} in lives")

    zeros: list[Cell] = [0.0] * len(ages)
    since = numbers(Role.SINCE, ages) if Role.SINCE in columns else None
    if Role.AT_RISK in columns and Role.RUNNING not in columns:
        failed = numbers(Role.FAILED, zeros)
        running = _withdrawn(observed.values, numbers(Role.AT_RISK), 0 * failed if repaired else failed)
    elif {Role.FAILED, Role.RUNNING} <= columns.keys() and not _is_spare(observed, columns):
        failed, running = numbers(Role.FAILED, zeros), numbers(Role.RUNNING, zeros)
    else:
        status = _status(observed, columns.get(Role.FAILED) or columns.get(Role.RUNNING))
        quantity = numbers(Role.QUANTITY) if Role.QUANTITY in columns else 1
        failed, running = quantity * status, quantity * (1 - status)
    return Lives(observed.values, failed, running, since, repaired=repaired)


def _is_spare(observed: Observed, columns: dict[Role, list[Cell]]) -> bool:
    """An empty column beside a status does not say that no unit is still running."""
    if not all(map(is_blank, observed.among(columns[Role.RUNNING]))):
        return False
    statuses = set(observed.among(columns[Role.FAILED]))
    return not any(is_blank(cell) or number_in(cell) not in (None, 0, 1) for cell in statuses)


def _status(observed: Observed, cells: list[Cell] | None) -> Array:
    if cells is None:
        return np.ones(observed.values.size)
    failed = observed.beside([cells], "The status in lives", Outcomes.TWO_WAY)
    wanted = "1 if failed or 0 if still running, unless the number still running is beside it"
    return validate.require((failed == 0) | (failed == 1), "a status", failed, wanted)


def _withdrawn(ages: Array, at_risk: Array, lost: Array) -> Array:
    """In a life table, those who are gone by the next age without failing were last seen running at this."""
    order = np.lexsort((-at_risk, ages))
    running = np.empty_like(at_risk)
    running[order] = (at_risk - lost)[order] - np.append(at_risk[order][1:], 0)
    if (running < 0).any():
        raise OutOfRange(
            f"The number at risk in lives does not fall by the failures at {ages[running.argmin()]:g}; "
            "give it as it was just before each age."
        )
    return running


def _by_role(grid: Grid) -> dict[Role, list[Cell]]:
    """The usual order holds, unless headings contradict it."""
    columns = transposed(grid)
    headings = _headings(grid)
    known = [_roles_named(each) for each in headings]
    if not any(Role.AGE in own for own in known) and Role.NAME not in known[0]:
        known[0] = []  # "failure" may head the ages
    if len(columns) > 1 and known[1] == [Role.QUANTITY] and 0 in columns[1]:
        known[1] = []  # no row stands for no unit, so this is a count of failures
    roles: dict[int, Role] = {}
    for place, own in enumerate(known):
        if free := [role for role in own if role not in roles.values()]:
            roles[place] = free[0]
    for place, heading in ((at, each) for at, each in enumerate(headings) if at not in roles):
        role = next((each for each in _IN_ORDER if each not in roles.values()), None)
        # Past the status, a heading with no hint of its part is trusted only if none is known, as in German.
        is_doubtful = role in _HINTS and heading and any(known[1:]) and not words_in(heading) & _HINTS[role]
        is_empty = all(map(is_blank, columns[place][bool(heading) :]))
        if role and not (known[place] or is_doubtful or (is_empty and _IN_ORDER.index(role) != place)):
            roles[place] = role
        elif not is_empty:
            what = f'the column "{heading}"' if heading else f"column {place + 1}"
            raise Unreadable(f"In lives, it is not clear what {what} holds; leave it out, or {_ADVICE}.")
    if Role.AGE not in roles.values() or (
        Role.AT_RISK in roles.values() and Role.FAILED not in roles.values()
    ):
        raise Unreadable(f"lives lacks the ages or the failures; {_ADVICE}.")
    return {role: columns[place] for place, role in roles.items()}


def _roles_named(heading: str) -> list[Role]:
    """By all of its words, so that "status at end" is no age, and "unit starts" no name."""
    words = words_in(heading)
    named = {role: {*own.split()} for role, own in _WORDS.items()}
    if words & named[Role.AGE]:
        words -= {"failure", "to", "in", "operating"}
    return [role for role, own in named.items() if words & own and words <= own | IDLE_WORDS - {"status"}]


def _headings(grid: Grid) -> list[str]:
    """The first filled row, if it has no age."""
    top = next((row for row in grid if not all(map(is_blank, row))), grid[0])
    is_headed = heading_row(top[:1]) is not None and not any(isinstance(cell, float | int) for cell in top)
    return [label(cell) if is_headed and not is_blank(cell) else "" for cell in top]
