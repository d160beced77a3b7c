"""--where: a table less some rows, which the rest of a report cannot tell from a file without them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from xlbayes_reports.files import FileColumn, Table, open_table
from xlbayes_reports.files.arrays import as_arrow, as_texts
from xlbayes_reports.files.heading import Row
from xlbayes_reports.files.table import SAMPLE_ROWS, Batch, ColumnRequest, sample_at
from xlbayes_reports.headings import name_words, word_set
from xlbayes_reports.reducing.readers import Matches, meaning
from xlbayes_reports.reducing.sums import Mask
from xlbayes_reports.request import Request
from xlbayes_udfs.cells.dates import without_time
from xlbayes_udfs.cells.labels import label_key
from xlbayes_udfs.cells.meanings import fate_named
from xlbayes_udfs.cells.numbers import number_in, plain
from xlbayes_udfs.cells.words import FATE_LETTERS, FATES
from xlbayes_workbooks.errors import InputError

_SHORTEST_WORD = 5  # letters, below which a label may be another's letters in a new order
_STILL_TELLING = word_set("status event censor quantity qty count frequency n")


def table_for(request: Request) -> Table:
    # --value 1 and --sd 2 name no column, and a row of data that has that number is no heading.
    names = filter(None, (request.group, request.value, request.sd))
    wanted = [name for name in names if number_in(name) is None]
    table = open_table(request.path, wanted, request.reading)
    return Narrowed(table, request.where) if request.where else table


class _Condition(Matches):
    """A day matches all of its times, and a version such as 1.1 does not match 1.10."""

    def __init__(self, column: FileColumn, wanted: Sequence[str], *, is_negated: bool) -> None:
        self._are_days = column.kind == "dates" and all(without_time(each) == each for each in wanted)
        spelled = {label_key(text) for text in column.sample if re.fullmatch(r"\d+\.\d*[1-9]\d*", text)}
        self._is_literal = all(label_key(each) in spelled for each in wanted)
        super().__init__(column, wanted, is_negated=is_negated)
        self.unseen = {self._meaning(each): each for each in wanted if each.strip()}
        # A status or a quantity means as much where every row has the same.
        is_status = fate_named(column.name) is not None or plain(wanted[0]) in FATES.keys() | FATE_LETTERS
        has_a_part = is_status or (column.kind == "values" and name_words(column) & _STILL_TELLING)
        self.makes_idle = len(self._wanted) == 1 and not is_negated and not has_a_part

    def _meaning(self, text: str) -> str | float:
        return (
            label_key(text) if self._is_literal else meaning(without_time(text) if self._are_days else text)
        )

    def _verdict(self, text: str) -> float:
        self.unseen.pop(self._meaning(text), None)
        return super()._verdict(text)

    def keeps(self, row: Row) -> bool:
        return bool(self._verdict(self.column.cell_in(row)))

    def likely_meant(self, value: str) -> str | None:
        """How the column writes a value that no row has, if it seems to be a slip and not just absent."""
        texts = sorted(self.column.sample)
        if self.column.kind == "dates":
            shapes = {re.sub(r"\d+", "0", without_time(text)) for text in texts}
            return None if re.sub(r"\d+", "0", without_time(value)) in shapes else without_time(texts[0])
        # Only swapped letters and lists are sure slips: "invalid" is near to "valid", and may be absent.
        letters = sorted(label_key(re.split("[,;|]", value)[0]))
        is_code = (len(letters) < _SHORTEST_WORD and not re.search("[,;|]", value)) or re.search(r"\d", value)
        return None if is_code else next((text for text in texts if sorted(label_key(text)) == letters), None)


def _conditions(table: Table, texts: Sequence[str]) -> list[_Condition]:
    """Values for the same column are alternatives."""
    wanted: dict[tuple[FileColumn, bool], list[str]] = {}
    for text in texts:
        if (found := re.fullmatch(r"(.+?)(!=|<>|==?)(.*)", text)) is None or found[1][-1] in "<>":
            raise InputError(f'--where "{text}" must be COL=VALUE or COL!=VALUE.')
        wanted.setdefault((table.column(found[1], "--where"), found[2][0] != "="), []).append(found[3])
    return [_Condition(column, values, is_negated=negated) for (column, negated), values in wanted.items()]


class Narrowed(Table):
    """A column that is left with one value is no longer listed, but can still be named."""

    def __init__(self, whole: Table, where: Sequence[str]) -> None:
        self._whole, self._conditions = whole, _conditions(whole, where)
        self._originals = {column.position: column for column in whole.columns}
        self.name, self.first_row, self.remarks = whole.name, whole.first_row, whole.remarks
        self.remarks.append(f"Only rows where {' and '.join(where)}.")
        self.first_rows = list(islice(self._rows(), SAMPLE_ROWS))
        if not self.first_rows:
            self._account_for_unseen()
            raise InputError(f"{self.name} has no rows that meet --where.")
        self.likely_rows = len(self.first_rows) if len(self.first_rows) < SAMPLE_ROWS else whole.likely_rows
        self._all = [
            replace(each, sample=sample_at(each.position, self.first_rows)) for each in whole.columns
        ]
        fixed = {each.column.position for each in self._conditions if each.makes_idle}
        self.columns = [each for each in self._all if each.position not in fixed]
        listed = {each.column.position for each in self._conditions if not each.is_negated}
        self.hand_picked = [each for each in self._all if each.position in listed]

    @property
    def is_long(self) -> bool:
        return False  # the kept rows may all be in the blocks that a sample passes over

    def usual_mark(self) -> str | None:
        return self._whole.usual_mark()

    def _all_named(self, name: str) -> list[FileColumn]:
        return [column for column in self._all if label_key(column.name) == label_key(name)]

    def _rows(self) -> Iterator[Row]:
        whole = self._whole
        if whole.likely_rows < SAMPLE_ROWS:
            yield from (row for row in whole.first_rows if min(each.keeps(row) for each in self._conditions))
            return
        for batch in self.batches([ColumnRequest(each, "text", is_label=True) for each in whole.columns]):
            texts = {
                each.position: as_texts(cells[:SAMPLE_ROWS]).to_pylist()
                for each, cells in batch.cells.items()
            }
            blanks = [""] * min(len(batch), SAMPLE_ROWS)
            yield from map(list, zip(*(texts.get(at, blanks) for at in range(max(texts) + 1)), strict=True))

    def batches(self, requests: Sequence[ColumnRequest]) -> Iterator[Batch]:
        asked = {
            each.column.position: ColumnRequest(each.column, each.form, True) for each in self._conditions
        }
        for request in requests:
            at = request.column.position
            # A dictionary would still hold the texts of the rows that are taken out.
            form = "text" if request.form == "coded" or at in asked else request.form
            asked[at] = ColumnRequest(self._originals[at], form, request.is_label)
        for batch in self._whole.batches(list(asked.values())):
            kept = np.logical_and.reduce([each.read(batch.cells[each.column]) for each in self._conditions])
            if kept.any():
                yield self._only(batch, kept, [each.column for each in requests])
        self._account_for_unseen()

    def _only(self, batch: Batch, kept: Mask, columns: Sequence[FileColumn]) -> Batch:
        row_numbers, mask = batch.row_numbers, as_arrow(kept)
        cells = {each: batch.cells[self._originals[each.position]].filter(mask) for each in columns}
        return Batch(cells, lambda: row_numbers()[kept])

    def _account_for_unseen(self) -> None:
        """A value that is only absent today must not stop a scheduled job."""
        for condition in self._conditions:
            for value in condition.unseen.values():
                absence = f'No row has "{value}" for {condition.column.name}'
                if meant := condition.likely_meant(value):
                    raise InputError(
                        f'{absence}: give each value a --where of its own, spelled like "{meant}".'
                    )
                self.remarks.append(f"{absence}.")
            condition.unseen.clear()
