"""Which column plays which part. A choice is made only where there is one obvious candidate."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.files.table import SAMPLE_ROWS
from xlbayes_reports.headings import (
    are_complements,
    counts_the_rest,
    headed_as_arms,
    holds_ids,
    name_words,
    names_people,
    word_set,
)
from xlbayes_reports.reducing import Roles
from xlbayes_reports.request import Request
from xlbayes_reports.wording import some, spoken
from xlbayes_udfs.cells.numbers import plain
from xlbayes_udfs.cells.words import MISSING, is_word
from xlbayes_workbooks.errors import InputError

_GROUPS = word_set(
    "variant variation version arm group treatment bucket plant unit item name product sku player"
)
_PERHAPS_GROUPS = word_set("cohort condition cell gruppe groupe grupo gruppo variante")
_OUTCOMES = word_set(
    "conversion conversions converted incident successes success clicks failures events incidents count "
    "outcome value response result heads hits wins signups purchases orders defects rating stars score mean "
    "average avg"
)
_TRIALS = word_set(
    "n size trials visitors users visits sessions impressions views attempts tosses flips sent reviews"
)
_EXPOSURES = word_set("exposure hours days months years miles km cycles demands service time")
_NOT_SIZES = word_set("downtime down repair outage cost")
_FREQUENCIES = word_set("freq frequency")
_TALLIES = _FREQUENCIES | word_set("count cnt")
_SCORES = word_set("rating ratings stars score mean avg average")
_SHARES = word_set("rate pct percent percentage share proportion ctr cvr ppm dpmo csat nps")
_AMOUNTS = word_set("num number total count people")
_QUALIFIERS = word_set("id no number test ab exp experiment")
_USER_ID = re.compile(r"(user|customer|visitor)[ _]?id|user|uuid", re.IGNORECASE)
_SPREADS = word_set("sd std stdev stddev")
_NOT_SDS = word_set("se sem err error stderr var variance")
_MEASURES = word_set("metric measure variable kpi statistic indicator")
_GOALS = _MEASURES | word_set("goal step funnel endpoint outcome")
_MOMENTS = ({"pre", "post"}, {"before", "after"}, {"pretest", "posttest"}, {"baseline", "followup"})
_NEARLY_FULL = 0.75
_BOOKKEEPING = word_set("id uid userid uuid rownames row index date day week month year period timestamp")


@dataclass(frozen=True)
class Needs:
    """What a template asks of a file."""

    most_groups: int
    fewest_groups: int = 2
    takes_averages: bool = False
    takes_yes_no: bool = False

    @property
    def lists_items(self) -> bool:
        """Whether its groups are many, each perhaps in one row, and not the few arms of a comparison."""
        return self.most_groups > 10


class SizeNotObvious(InputError):
    """Some column may be what the outcome is out of."""


def choose_columns(table: Table, request: Request, needs: Needs, taken: Collection[FileColumn] = ()) -> Roles:
    """Columns that are `taken` have another part, and are chosen only by name."""
    if not any(column.sample for column in table.columns):
        raise InputError(f"{table.name} has no rows below its headings.")
    group, value, sd = (
        table.column(name, option) if name is not None else None
        for name, option in ((request.group, "--group"), (request.value, "--value"), (request.sd, "--sd"))
    )
    size = named_size(table, request.size)
    named = [each for each in (group, value, size, sd) if isinstance(each, FileColumn)]
    if len(set(named)) < len(named):
        raise InputError(
            f"--group, --value, --size and --sd must each name a different column. {table.listing()}"
        )
    free = [column for column in table.columns if column not in (*named, *taken) and column.kind != "empty"]
    if group is None and needs.most_groups > 1:
        if not needs.lists_items:
            _refuse_arms_side_by_side(table, free, value)
        group = _group(table, free, needs)
    numbers = [
        each for each in free if each.kind == "values" and each is not group and not is_bookkeeping(each)
    ]
    if sd is None and needs.takes_averages and request.outcome != "yes/no":
        sd = only([each for each in numbers if name_words(each) & _SPREADS])
    numbers = [each for each in numbers if each is not sd]
    value = value or _value(table, numbers)
    may_be_share = needs.takes_yes_no and request.outcome in (None, "yes/no") and not sd
    if size is None:
        spare = [each for each in numbers if each is not value]
        rest = only([each for each in spare if are_complements(each, value)]) if may_be_share else None
        size = _size(table, value, [each for each in spare if each is not rest], request, needs)
        if size == 1.0 and rest and not _has_ids(table) and not (_is_two_way(value) and _is_two_way(rest)):
            if len(spare) > 1:  # as draws beside wins and losses
                raise _size_not_obvious(table)
            size = rest
        # Numbers under "student" may be IDs, or how many there were.
        people = [each for each in free if each.kind == "values" and names_people(each)]
        spare += [each for each in people if len(name_words(each)) == 1 and each not in (group, value)]
        if size == 1.0 and any(_may_be_size(table, each, value, group) for each in spare):
            raise _size_not_obvious(table)
    if sd and size == 1.0:
        if request.sd:
            raise InputError("--sd goes with rows that are totals or means: give their sizes with --size.")
        sd = None
    is_frequency = (
        needs.takes_yes_no
        and request.outcome != "counts"
        and isinstance(size, FileColumn)
        and not is_exposure(size)
        and (_has_words(value) or (_is_two_way(value) and name_words(size) <= _FREQUENCIES))
    )
    roles = Roles(
        group,
        value,
        size,
        sd,
        value_is_mean=sd is not None and request.outcome != "counts",
        decimal_mark=request.decimal_mark,
        size_is_frequency=is_frequency,
        size_is_rest=may_be_share and isinstance(size, FileColumn) and are_complements(size, value),
    )
    _refuse_misreadings(roles, request, needs)
    are_totals = size != 1 or "value" in name_words(value)
    refuse_rows_of_several_kinds(table, [group, *named, *taken], value.name, are_totals=are_totals)
    return roles


def tally_of_rows(table: Table, roles: Roles) -> FileColumn | None:
    """The count in a table with one row for nearly every combination of the rest, as GROUP BY gives."""
    if roles.sd or not isinstance(roles.value, FileColumn) or len(roles.value.sample) < 2 or _has_ids(table):
        return None
    rows = table.first_rows
    others = [each for each in table.columns if each not in (roles.group, roles.value) and each.sample]
    others = [each for each in others if not (is_bookkeeping(each) and len(each.sample) == len(rows))]
    wholes = [each for each in others if each.holds_only(r"\d+([,. ]\d{3})*") and not _is_two_way(each)]
    count = only([each for each in wholes if names_a_tally(each)] or wholes)
    others = [
        each for each in others if each.kind != "text" or 2 * table.filled_cells(each) > len(rows)
    ]  # not notes
    keys = [each for each in (roles.group, roles.value, *others) if each and each is not count]
    distinct = {tuple(row[each.position] for each in keys if each.position < len(row)) for row in rows}
    is_full = len(distinct) == len(rows) >= _NEARLY_FULL * math.prod(len(each.sample) for each in keys)
    has_repeats = len(roles.value.sample) < len(rows)  # the first rows of a long file may be of one group
    return count if count and is_full and has_repeats and not is_bookkeeping(count) else None


def names_a_tally(column: FileColumn) -> bool:
    words = name_words(column)
    return bool(words) and words <= _TALLIES | _AMOUNTS | {"n", "of", "user", "users", "visitors"}


def may_be_frequency(count: FileColumn, value: FileColumn | float) -> InputError:
    return InputError(
        f"{count.name} may be how often each value of {spoken(value, 'the outcome')} occurs. If so, name it "
        "with --count; if not, name what the outcome is out of with --size, or say --size 1."
    )


def _refuse_arms_side_by_side(table: Table, free: Sequence[FileColumn], value: FileColumn | None) -> None:
    """Unless some other column names the groups, or the two only mark each row's arm with a 1 and a 0."""
    if not (arms := headed_as_arms(table.columns)):
        return
    others = [each for each in free if each not in arms]
    if any(name_words(each) & _GROUPS or each.kind == "text" for each in others):
        return
    outcomes = [each for each in (*others, value) if each and each not in arms and not is_bookkeeping(each)]
    if not (outcomes and all(map(_is_two_way, arms))):
        raise InputError(
            f"{arms[0].name} and {arms[1].name} look like two arms side by side. Put one arm's rows below "
            "the other's, with a column that names the arm. If they are not arms, give --group."
        )


def refuse_rows_of_several_kinds(
    table: Table, used: Sequence[object], mixed: str, *, are_totals: bool
) -> None:
    """A long table can hold several metrics or experiments, or rows from before the test as well as after."""
    unused = [each for each in table.columns if each not in (*used, *table.hand_picked)]
    for column in (each for each in unused if each.kind == "text" and 1 < len(each.sample) < 100):
        labels = {re.sub(r"[\W_]", "", plain(text)) for text in column.sample}
        words = name_words(column) - {"name", "id", "key", "type"}
        names_goals = words == {"experiment"} or (
            are_totals and words and (words <= _GOALS or words & _MEASURES)
        )
        if names_goals or (any(pair <= labels for pair in _MOMENTS) and not _has_each_person_once(table)):
            kinds = sorted(column.sample)
            raise InputError(
                f"{mixed} would mix the rows of {some(kinds, 3)}: keep to one, as with "
                f'--where "{column.name}={kinds[0]}", or give --where for each that belongs.'
            )


def _has_each_person_once(table: Table) -> bool:
    is_whole = table.likely_rows < SAMPLE_ROWS
    return is_whole and any(
        names_people(each) and len(each.sample) == len(table.first_rows) for each in table.columns
    )


def _refuse_misreadings(roles: Roles, request: Request, needs: Needs) -> None:
    """Columns whose names say that they are not the totals that they would be read as."""
    value, size = roles.value, roles.size
    if not isinstance(value, FileColumn):
        return
    if roles.sd and name_words(roles.sd) & _NOT_SDS and not name_words(roles.sd) & name_words(value):
        raise InputError(
            f"{roles.sd.name} does not look like the SD of one observation: give that, which is a standard "
            "error times the square root of the size, or the square root of a variance."
        )
    if not isinstance(size, FileColumn) or roles.size_is_frequency or roles.sd:
        return
    if name_words(size) & _FREQUENCIES:
        raise InputError(
            f"{size.name} looks like how often each value occurs, which is read only beside a yes or a no: "
            "give a row for each observation, or each group's totals."
        )
    if name_words(value) & _SCORES and request.outcome is None and not _has_words(value):
        for_all = " One for all will do, such as --sd 1 for five stars or --sd 2 for ten." * needs.lists_items
        raise InputError(
            f"{value.name} looks like an average over {size.name}, which needs its SD as well: name that "
            f"with --sd, or give a row for each observation.{for_all} If it is a total, say what of with "
            "--outcome."
        )
    if _is_share(value) and request.outcome is None:
        raise InputError(
            f"{value.name} looks like a rate, where a count out of {size.name} belongs: give the counts."
        )


def only(columns: Sequence[FileColumn]) -> FileColumn | None:
    return columns[0] if len(columns) == 1 else None


def not_obvious(table: Table, what: str, remedy: str) -> InputError:
    return InputError(f"It is not obvious which column of {table.name} {what}: {remedy}. {table.listing()}")


def is_bookkeeping(column: FileColumn) -> bool:
    words = name_words(column)
    is_unnamed_first = column.name == "column 1" and column.position == 0 and len(column.sample) > 2
    is_an_id = "id" in words or ((words == {"subject"} or names_people(column)) and holds_ids(column))
    return is_an_id or (bool(words) and words <= _BOOKKEEPING) or (is_unnamed_first and _counts_up(column))


def _counts_up(column: FileColumn) -> bool:
    return any(column.sample == set(map(str, range(first, first + len(column.sample)))) for first in (0, 1))


def is_exposure(size: FileColumn | float) -> bool:
    return isinstance(size, FileColumn) and bool(name_words(size) & _EXPOSURES - {"demands"})


def is_size(column: FileColumn) -> bool:
    words = name_words(column)
    return (
        bool(words & (_TRIALS | _EXPOSURES))
        and not words & (_OUTCOMES | _NOT_SIZES)
        and not _is_two_way(column)
    )


def _is_share(column: FileColumn) -> bool:
    return bool(name_words(column) & _SHARES) or "%" in column.name


def _is_two_way(column: FileColumn | float) -> bool:
    texts = map(plain, column.sample) if isinstance(column, FileColumn) else ()
    return all(is_word(text) or text in MISSING or text in ("0", "1", "0.0", "1.0") for text in texts)


def named_size(table: Table, name: str | None) -> FileColumn | float | None:
    if name is None:
        return None
    if any(column.name == name for column in table.columns) or not re.fullmatch(r"[0-9]*\.?[0-9]+", name):
        return table.column(name, "--size")
    if not 0 < float(name) < math.inf:
        raise InputError("--size must be a column, or a number above 0.")
    return float(name)


def _group(table: Table, free: Sequence[FileColumn], needs: Needs) -> FileColumn | None:
    # Where each row is a unit or an item, its ID is its name; in an experiment an ID is a user's.
    takes_ids = needs.lists_items
    texts = [each for each in free if each.kind == "text" and (takes_ids or not is_bookkeeping(each))]
    hinted = [
        each
        for each in free
        if name_words(each) & _GROUPS and (each.kind == "text" or name_words(each) <= _GROUPS | _QUALIFIERS)
    ]
    if needs.fewest_groups == 1 and not hinted and not texts:
        return None
    if len(texts) > 1:
        hinted = hinted or [each for each in texts if name_words(each) & _PERHAPS_GROUPS and not takes_ids]
    if group := only(
        hinted or texts or [each for each in free if _has_words(each) and needs.most_groups == 2]
    ):
        return group
    raise not_obvious(table, "holds the groups", "name it with --group")


def _has_words(column: FileColumn | float) -> bool:
    return isinstance(column, FileColumn) and any(is_word(plain(text)) for text in column.sample)


def _value(table: Table, numbers: Sequence[FileColumn]) -> FileColumn:
    numbers = [each for each in numbers if not any(counts_the_rest(each, other) for other in numbers)]
    sizes = [each for each in numbers if is_size(each)]
    others = [each for each in numbers if each not in sizes]
    hinted = [each for each in others if name_words(each) & _OUTCOMES]
    counts = [each for each in hinted if not _is_share(each)] if sizes else []
    if value := only(others) or only(hinted) or only(counts):
        return value
    if not others and (value := only(sizes)):
        return value
    raise not_obvious(table, "holds the outcome", "name it with --value")


def _size(
    table: Table, value: FileColumn | float, numbers: Sequence[FileColumn], request: Request, needs: Needs
) -> FileColumn | float:
    sizes = [each for each in numbers if is_size(each)]
    if needs.takes_yes_no and _is_two_way(value):
        sizes += [each for each in numbers if name_words(each) and name_words(each) <= _TALLIES]
    # Sessions or days may be a row's size, or only something else that was recorded of each user.
    is_sure = any(name_words(each) & (_TRIALS | _TALLIES) - {"sessions", "visits"} for each in sizes)
    has_ids = _has_ids(table)
    if not sizes or (_has_words(value) and has_ids) or ((has_ids or _is_two_way(value)) and not is_sure):
        return 1.0
    size = only(sizes)
    if size and _has_words(value):  # beside a yes or a no, only a tally is surely its frequency
        size = size if name_words(size) <= _TALLIES else None
    if size and (request.value is None or (is_sure and len(numbers) == 1)):
        return size
    raise _size_not_obvious(table)


def _may_be_size(
    table: Table, column: FileColumn, value: FileColumn | float, group: FileColumn | None
) -> bool:
    """Whether a column of unfamiliar name, such as games or emails, could be what the outcome is out of."""
    if not isinstance(value, FileColumn) or _is_two_way(value) or _is_two_way(column) or _has_ids(table):
        return False
    if group and len(group.sample) >= 0.9 * len(table.first_rows):
        return True  # one row for each group, but for a few namesakes, is a table of totals
    is_a_number_of = any(word.endswith("s") or word in _AMOUNTS for word in name_words(column))
    cells = (
        [row[at].strip() for at in (value.position, column.position)]
        for row in table.first_rows
        if len(row) > max(value.position, column.position)
    )
    pairs = [
        [re.sub(r"[,. ](?=\d{3}\b)", "", cell) for cell in pair]
        for pair in cells
        if plain(pair[0]) not in MISSING
    ]
    return is_a_number_of and all(
        part.isdecimal() and whole.isdecimal() and float(part) <= float(whole) for part, whole in pairs
    )


def _has_ids(table: Table) -> bool:
    return any(_USER_ID.fullmatch(each.name) for each in table.columns)


def _size_not_obvious(table: Table) -> SizeNotObvious:
    what = "gives each row's trials or exposure, if any does"
    remedy = "name it with --size, or say --size 1 where each row is one observation"
    return SizeNotObvious(str(not_obvious(table, what, remedy)))
