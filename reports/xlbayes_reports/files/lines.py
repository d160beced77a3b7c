"""Cutting a stream of text into blocks of whole rows, each read straight into the memory that is parsed."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from xlbayes_workbooks.errors import InputError

LONGEST_BLOCK = 1 << 26
TAIL_BYTES = 1 << 14  # of the stream, which the last block is sure to hold
_BLOCK_BYTES = 1 << 22


def whole_lines(
    stream: Any, trim_the_last: Callable[[bytearray], None], spare: list[bytearray]
) -> Iterator[bytearray]:
    """Blocks that are put back in `spare` are used again, since fresh memory costs more than reading does."""
    rest = bytearray()
    while True:
        size = max(_BLOCK_BYTES, 2 * len(rest))
        block = spare.pop() if spare else bytearray(size)
        block += bytes(max(0, size - len(block)))
        block[: len(rest)] = rest
        filled = len(rest)
        while filled < len(block) and (count := stream.readinto(memoryview(block)[filled:])):
            filled += count
        if filled < len(block):
            break
        end = _last_line_end(block, max(0, filled - TAIL_BYTES))
        if len(rest := block[end:]) > LONGEST_BLOCK:
            raise InputError(f"The file has a line of over {LONGEST_BLOCK >> 20} MB, so it is not a table.")
        if end:
            del block[end:]
            yield block
    del block[filled:]
    trim_the_last(block)
    if block:
        yield block if block.endswith(b"\n") else block + b"\n"


def _last_line_end(text: bytearray, before: int) -> int:
    """Where quotes are used as they should be, an even number of them comes before the end of a row."""
    last = text.rfind(b"\n", 0, before) + 1 or text.rfind(b"\r", 0, max(0, before - 1)) + 1
    end, quotes = last, _quotes_in(text, last) if b'"' in text else 0
    for _ in range(1000):
        if quotes % 2 == 0:
            return end or last
        start = text.rfind(b"\n", 0, max(0, end - 1)) + 1
        quotes -= text.count(b'"', start, end)
        end = start
    return last


def _quotes_in(text: bytearray, end: int) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8, end) == ord('"')))  # ten times bytes.count
