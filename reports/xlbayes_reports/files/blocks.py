"""Parsing delimited text a block at a time, on several cores.

Arrow's own streaming reader uses one core, and its threaded reader holds the whole file and cannot say
which row was ragged. So the text comes cut at line ends, and a cut inside a quoted cell is undone.
"""

import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.csv

from xlbayes_reports.files.hashing import coded
from xlbayes_reports.files.lines import LONGEST_BLOCK
from xlbayes_udfs.cells.words import MISSING

# Coded is a dictionary of the distinct texts. Whole numbers and decimals are bare, or missing.
Form = Literal["text", "coded", "whole", "decimal point", "decimal comma"]

_TYPES: dict[Form, Any] = {
    "text": pa.string(),
    "coded": pa.binary(),
    "whole": pa.int64(),
    "decimal point": pa.float64(),
    "decimal comma": pa.float64(),
}
_WORKERS = min(6, os.cpu_count() or 1)
_IN_CACHE = 100_000  # bytes
SAMPLED_EVERY = 8  # blocks, of which one has the sampled columns


@dataclass(frozen=True)
class Block:
    text: bytearray
    rows: int
    columns: Mapping[int, Any]  # an Arrow array by position, of the rows that have the usual number of cells
    ragged: list[tuple[int, str]]  # the others, each with its position among all the rows
    ends_in_quotes: bool


def spellings_of(words: Iterable[str]) -> list[str]:
    """Small-letter words, in the letter cases that programs write."""
    spellings = {case(word) for word in words for case in (str.lower, str.upper, str.capitalize)}
    return [*spellings, "NaN"] if "nan" in spellings else list(spellings)


class Parser:
    """Keeps the columns that have `forms`, by their position. Most blocks go without the `sampled` ones."""

    def __init__(
        self, delimiter: str, width: int, forms: Mapping[int, Form], sampled: Collection[int] = ()
    ) -> None:
        self._delimiter, self._width, self._sampled = delimiter, width, sampled
        self._as_texts: dict[int, Form] = {at: "coded" if forms[at] == "coded" else "text" for at in forms}
        has_two_marks = {"decimal point", "decimal comma"} <= set(forms.values())
        self._forms = self._as_texts if has_two_marks else forms
        self._has_wholes = "whole" in forms.values()

    def parse(self, text: bytearray, number: int = 0) -> Block:
        left_out = self._sampled if number % SAMPLED_EVERY else ()
        if self._forms is not self._as_texts and not (self._has_wholes and _has_hex(text)):
            try:
                return self._parse(text, self._forms, left_out)
            except pa.ArrowInvalid:  # a number that is not bare, and where there is one there are more
                self._forms = self._as_texts
        return self._parse(text, self._as_texts, left_out)

    def _parse(self, text: bytearray, forms: Mapping[int, Form], left_out: Collection[int]) -> Block:
        ragged: list[tuple[int, str]] = []

        def set_aside(row: Any) -> str:
            ragged.append((row.number - 1, row.text))
            return "skip"

        # One cell too many, so this last row is set aside, unless an open quote swallows it.
        probe = self._delimiter * self._width
        has_quotes = b'"' in text
        probed = text + f"{probe}\n".encode() if has_quotes else text
        types = {str(at): _TYPES[form] for at, form in forms.items() if at not in left_out}
        names = [str(at) for at in range(self._width)]
        table = pyarrow.csv.read_csv(
            pa.BufferReader(probed),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(probed) + 1, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=self._delimiter,
                quote_char=has_quotes and '"',
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=spellings_of(MISSING),
                decimal_point="," if "decimal comma" in forms.values() else ".",
            ),
        )
        is_closed = has_quotes and ragged[-1:] == [(len(table) + len(ragged) - 1, probe)]
        del ragged[len(ragged) - is_closed :]
        columns = {int(name): table.column(name).chunk(0) for name in types} if len(table) else {}
        columns |= {at: coded(cells) for at, cells in columns.items() if forms[at] == "coded"}
        return Block(text, len(table) + len(ragged), columns, ragged, has_quotes and not is_closed)


def _has_hex(text: bytearray) -> bool:
    """Arrow would read 0x10 as 16. The search for one letter is far the quicker, so it comes first."""
    data = np.frombuffer(text, np.uint8)
    for letter in (each for each in b"xX" if each in text):
        for start in range(0, len(data), _IN_CACHE):
            part = data[start : start + _IN_CACHE + 1]
            if (is_found := (part[1:] == letter) & (part[:-1] == ord("0"))).any():
                before = data[start + np.flatnonzero(is_found) - 1]
                if ((before < ord("0")) | (before > ord("9"))).any() or (not start and is_found[0]):
                    return True  # and not the size of a banner, such as 300x250
    return False


def parse_in_order(texts: Iterable[bytearray], parser: Parser) -> Iterator[Block]:
    """Only the last block can end in quotes, where they are never closed."""
    numbered = enumerate(texts)
    with ThreadPoolExecutor(_WORKERS) as pool:
        ahead: deque[tuple[bytearray, Future[Block]]] = deque()
        unfinished: Block | None = None
        while True:
            for number, text in islice(numbered, 2 * _WORKERS - len(ahead)):
                ahead.append((text, pool.submit(parser.parse, text, number)))
            if not ahead or (unfinished and len(unfinished.text) > LONGEST_BLOCK):
                break
            text, parsed = ahead.popleft()
            block = parser.parse(unfinished.text + text) if unfinished else parsed.result()
            unfinished = block if block.ends_in_quotes else None
            if unfinished is None:
                yield block
    if unfinished:
        yield unfinished
