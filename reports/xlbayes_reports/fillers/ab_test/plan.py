"""A request's options as columns of its file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from xlbayes_reports.columns import (
    Needs,
    SizeNotObvious,
    choose_columns,
    is_size,
    may_be_frequency,
    names_a_tally,
    tally_of_rows,
)
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.fillers.ab_test.hints import is_measured, names_an_id
from xlbayes_reports.reducing import Roles
from xlbayes_reports.request import Request
from xlbayes_reports.wording import some, spoken
from xlbayes_udfs.cells.labels import label_key
from xlbayes_udfs.cells.numbers import plain, readings
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates.ab_test import MOST_ARMS

NEEDS = Needs(MOST_ARMS, takes_averages=True, takes_yes_no=True)
EACH_ROW = "row"  # for --unit
NO_DATES = "none"  # for --date
_MOST_ROWS_OF_PLAIN_TOTALS = 200
# How a warehouse's totals name the further sums of a column.
_FURTHER_SUM = re.compile(r"(.+?)_(?:(squared)|(nonzero)|times_(.+))", re.IGNORECASE)


@dataclass(frozen=True)
class Asked:
    """One metric. `count` is how many units a row adds up or stands for, where that is not its size."""

    name: str
    roles: Roles
    guardrail: float | None = None
    count: FileColumn | None = None
    is_per_unit: bool = False  # a unit's rows are added up, and not divided by their number
    has_named_size: bool = False

    @property
    def value(self) -> FileColumn:
        assert isinstance(self.roles.value, FileColumn)
        return self.roles.value


@dataclass(frozen=True)
class Cap:
    limit: float
    is_quantile: bool


class Plan:
    """What the user named, and what the headings make obvious. The rest is learned from the rows."""

    def __init__(self, table: Table, request: Request) -> None:
        self.table, self.request = table, request
        self.unit = self._column_unless(request.unit, "--unit", EACH_ROW)
        if request.unit is None:
            self.unit = _id_that_divides(table, request)
        self.date = self._column_unless(request.date, "--date", NO_DATES)
        self.by = [table.column(name, "--by") for name in request.by]
        self.covariates = [table.column(name, "--covariate") for name in request.covariates]
        self.frequency = table.column(request.count, "--count") if request.count else None
        self.cap = _cap(request.cap) if request.cap else None
        self.products, self.nonzero = _further_sums(table)
        # Raised only if the rows turn out to be totals: any other row is an observation as it stands.
        self.doubt_of_size: InputError | None = None
        self._others = [
            *filter(None, (self.unit, self.date, self.frequency)),
            *(*self.by, *self.covariates, *self.products.values(), *self.nonzero.values()),
        ]
        self.metrics = self._metrics()
        assert self.metrics[0].roles.group
        self.group = self.metrics[0].roles.group
        self._refuse_two_parts()

    @property
    def used(self) -> set[FileColumn]:
        parts = [(each.value, each.roles.size, each.roles.sd, each.count) for each in self.metrics]
        return {
            *self._others,
            self.group,
            *(each for part in parts for each in part if isinstance(each, FileColumn)),
        }

    def squares_of(self, column: FileColumn) -> FileColumn | None:
        return self.products.get(frozenset([column]))

    def _column_unless(self, name: str | None, option: str, word: str) -> FileColumn | None:
        return None if name is None or label_key(name) == word else self.table.column(name, option)

    def _metrics(self) -> list[Asked]:
        first, *others = self.request.metrics or (None,)
        wanted = [*((text, None, "--value") for text in others), *map(_guardrail, self.request.guardrails)]
        named = [_parts(self.table, text, option)[0] for text, _, option in wanted]
        # The visitors may be a guardrail, and still be what the conversions are out of.
        primary, size = self._primary(first, [*self._others, *(each for each in named if not is_size(each))])
        metrics = {primary.name: primary}
        for text, limit, option in wanted:
            metric = self._secondary(text, option, primary, size)
            if metric.name in metrics and (limit is None or metrics[metric.name].guardrail is not None):
                raise InputError(f"{option} {text} is given twice: keep one.")
            metrics[metric.name] = replace(metrics.get(metric.name, metric), guardrail=limit)
        return list(metrics.values())

    def _primary(self, text: str | None, taken: Sequence[FileColumn]) -> tuple[Asked, FileColumn | float]:
        """With the size that holds for every metric."""
        value, yes, over = _parts(self.table, text, "--value") if text else (None, None, None)
        request = replace(self.request, metrics=(value.name,) if value else ())
        if self._is_per_unit or (request.size is None and (self.frequency or over or yes is not None)):
            request = replace(request, size="1")
        if over or yes is not None:
            request = replace(request, outcome="counts" if over else "yes/no")  # whatever its name suggests
        try:
            roles = choose_columns(self.table, request, NEEDS, taken)
            if request.size is None and _may_be_coincidence(self.table, roles):
                raise SizeNotObvious(
                    f"If these rows are totals, say of what with --size. {self.table.listing()}"
                )
        except SizeNotObvious as doubt:
            self.doubt_of_size = doubt
            roles = choose_columns(self.table, replace(request, size="1"), NEEDS, taken)
        is_open = not (self.request.size or self.frequency or self.unit or over or roles.size_is_frequency)
        if is_open and (count := tally_of_rows(self.table, roles)) and count not in taken:
            if yes is not None and names_a_tally(count):  # texts cannot be successes out of it
                self.frequency = count
                self._others.append(count)
            elif roles.size == 1 or (isinstance(roles.value, FileColumn) and len(roles.value.sample) > 2):
                raise may_be_frequency(count, roles.value)
        return self._asked(replace(roles, yes=yes), over), roles.size

    def _secondary(self, text: str, option: str, primary: Asked, size: FileColumn | float) -> Asked:
        value, yes, over = _parts(self.table, text, option)
        if primary.roles.sd and value is not primary.value:
            raise InputError(
                f"--sd describes one metric. For {value.name} as well, give sums and sums of squares: "
                "see Totals from a warehouse, in the manual."
            )
        if primary.roles.size_is_rest:
            raise InputError(
                f"For {value.name} as well, the file needs a column of all the trials: name that with --size."
            )
        roles = replace(primary.roles, value=value, size=1.0 if value is size else size, yes=yes)
        return self._asked(roles, over)

    def _asked(self, roles: Roles, over: FileColumn | float | None) -> Asked:
        _refuse_texts(roles)
        name = spoken(roles.value, "the outcome") + (f" = {roles.yes}" if roles.yes is not None else "")
        count = self.frequency
        if isinstance(roles.size, FileColumn) and (roles.size_is_frequency or roles.yes is not None):
            count, roles = roles.size, replace(roles, size=1.0, size_is_frequency=False)
        if isinstance(over, FileColumn):
            name = f"{name}/{spoken(over, 'size')}"
            count = roles.size if isinstance(roles.size, FileColumn) else count
        if over is not None:
            roles = replace(roles, size=1.0 if over is self.unit else over)
        is_per_unit = self._is_per_unit if over is None else over is self.unit
        return Asked(name, roles, None, count, is_per_unit, over is not None or self.request.size is not None)

    @property
    def _is_per_unit(self) -> bool:
        return bool(self.unit) and self.table.named(self.request.size or "") is self.unit

    def _refuse_two_parts(self) -> None:
        parts = {
            "--group": [self.group],
            "--value": list({each.value for each in self.metrics}),
            "--by": self.by,
            "--covariate": self.covariates,
        }
        seen: dict[FileColumn, str] = {}
        for option, columns in parts.items():
            for column in columns:
                if column in seen:
                    raise InputError(f"{column.name} is named for {seen[column]} and for {option}: keep one.")
                seen[column] = option
        for option, other in (("--unit", self.unit), ("--date", self.date)):
            if other and seen.get(other) in ("--group", "--value"):
                raise InputError(f"{other.name} is named for {seen[other]} and for {option}: keep one.")


def _refuse_texts(roles: Roles) -> None:
    column = roles.value if roles.yes is None else None
    if isinstance(column, FileColumn) and column.kind == "text" and column.holds_only(r"\D+"):
        raise InputError(
            f"{column.name} holds {some(sorted(column.sample), 4)}: say which means yes, with "
            f'--value "{column.name}=VALUE".'
        )


def _may_be_coincidence(table: Table, roles: Roles) -> bool:
    """In a long file, minutes beside views are more likely two things recorded of each user than a ratio."""
    value, is_long = roles.value, len(table.first_rows) > _MOST_ROWS_OF_PLAIN_TOTALS
    return (
        is_long and roles.size != 1 and not roles.sd and isinstance(value, FileColumn) and is_measured(value)
    )


def _id_that_divides(table: Table, request: Request) -> FileColumn | None:
    """Nobody divides by an ID: revenue/user_id is revenue for each user."""
    texts = [*request.metrics, *(each.rpartition(":")[0] for each in request.guardrails)]
    names = [request.size or "", *(text.rpartition("/")[2] for text in texts if "/" in text)]
    return next((column for name in names if (column := table.named(name)) and names_an_id(column)), None)


def _parts(table: Table, text: str, option: str) -> tuple[FileColumn, str | None, FileColumn | float | None]:
    """COL, then =VALUE or /SIZE or both, as the column, the value that means yes, and what it is over."""
    if table.named(text) is None:
        for mark in re.finditer("[=/]", text):
            name, rest = text[: mark.start()], text[mark.end() :].strip()
            if table.named(name) and mark[0] == "=":
                yes, _, size = rest.rpartition("/")
                over = table.named(size) if yes else None
                return table.column(name, option), yes.strip() if over else rest, over
            if table.named(name):
                return table.column(name, option), None, 1.0 if rest == "1" else table.column(rest, option)
    return table.column(text, option), None, None


def _number(text: str) -> float | None:
    values = readings(plain(text))
    return values.get(".", values.get(","))


def _guardrail(text: str) -> tuple[str, float, str]:
    name, _, limit = text.rpartition(":")
    change = _number(limit) if re.fullmatch(r"[-+].*%", plain(limit)) else None
    if not name or not change or change <= -1:
        raise InputError(
            f'--guardrail "{text}" needs a limit with its sign, such as stayed:-3% for what must not fall by '
            "more than 3% of itself, or errors:+5% for what must not rise by more than 5%."
        )
    return name, change, "--guardrail"


def _cap(text: str) -> Cap:
    limit, is_quantile = _number(text), text.strip().endswith("%")
    if limit is None or limit <= 0 or (is_quantile and not 0.5 <= limit <= 1):
        raise InputError(f'--cap "{text}" must be an amount above 0, or a percentile from 50% to 100%.')
    return Cap(limit, is_quantile)


def _further_sums(
    table: Table,
) -> tuple[dict[frozenset[FileColumn], FileColumn], dict[FileColumn, FileColumn]]:
    """The columns of summed products, by what they multiply, and those that count values other than 0."""
    products, nonzero = {}, {}
    for column in table.columns:
        if (found := _FURTHER_SUM.fullmatch(column.name)) and (first := table.named(found[1])):
            if found[3]:
                nonzero[first] = column
            elif second := (first if found[2] else table.named(found[4])):
                products[frozenset((first, second))] = column
    return products, nonzero
