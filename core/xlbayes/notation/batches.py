"""Reading a column of texts at once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import Unreadable
from xlbayes.notation.grammar import Plan, plan_and_pieces

_WITHOUT_DIGITS = str.maketrans("", "", "0123456789.-")
_ROW = "\0"
_EXPONENT = re.compile(r"[0-9]e[-+]")
# An exponent's "e" is first swapped for byte 1, to tell it from the letters of names.
_NUMBERS_ONLY = bytes(
    code if code in b"0123456789.-+" else ord("e" if code == 1 else " ") for code in range(256)
)
# Up to here, reading each text alone is the quicker.
_FEW_TEXTS = 20
# A float holds every whole number of so many digits.
_EXACT_DIGITS = 15


class Batch(NamedTuple):
    """Rows of one skeleton: their positions among the texts, and a row of `numbers` for each slot."""

    rows: Array
    plan: Plan
    numbers: Array


def batches(texts: Sequence[str]) -> Iterator[Batch]:
    """Many texts grouped by skeleton. Those that cannot be read are left out."""
    if len(texts) <= _FEW_TEXTS:
        yield from _each_alone(range(len(texts)), texts)
        return
    joined = _ROW.join(texts)
    keys = joined.translate(_WITHOUT_DIGITS)
    if keys == _ROW.join([texts[0].translate(_WITHOUT_DIGITS)] * len(texts)):
        yield from _alike(np.arange(len(texts)), texts, joined)
        return
    groups: dict[str, list[int]] = {}
    each = keys.split(_ROW)
    for row, key in enumerate(each if len(each) == len(texts) else texts):
        groups.setdefault(key, []).append(row)
    for rows in groups.values():
        members = [texts[row] for row in rows]
        yield from _alike(np.array(rows), members, _ROW.join(members))


def _alike(rows: Array, texts: Sequence[str], joined: str) -> Iterator[Batch]:
    """Texts that differ only in digits nearly always share a skeleton; where not, each is read alone."""
    if rows.size > _FEW_TEXTS:
        with suppress(ValueError, IndexError):
            plan, pieces = plan_and_pieces(texts[0])
            yield Batch(
                rows, plan, _numbers_between(pieces[::2], joined).reshape(rows.size, len(pieces) // 2).T
            )
            return
    yield from _each_alone(rows.tolist(), texts)


def _each_alone(rows: Sequence[int], texts: Sequence[str]) -> Iterator[Batch]:
    by_plan: dict[Plan, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
    for row, text in zip(rows, texts, strict=True):
        try:
            plan, pieces = plan_and_pieces(text)
        except Unreadable:
            continue
        found, numbers = by_plan[plan]
        found.append(row)
        numbers += pieces[1::2]
    for plan, (found, numbers) in by_plan.items():
        yield Batch(np.array(found), plan, np.array(numbers, dtype=np.float64).reshape(len(found), -1).T)


def _numbers_between(skeleton: list[str], joined: str) -> Array:
    """The numbers left when the skeleton is blanked out of every row: ten times quicker than a regex.

    It raises ValueError unless every row has that skeleton, with numbers that the grammar would take.
    """
    first, *inner, last = (len(literal.encode()) for literal in skeleton)
    text = f" {joined} ".encode()
    if _EXPONENT.search(joined, 0, joined.find(_ROW) % len(joined)):
        text = text.replace(b"e-", b"\1-").replace(b"e+", b"\1+")
    text = text.translate(_NUMBERS_ONLY)
    codes = np.frombuffer(text, np.uint8)
    blank = codes == ord(" ")
    starts, stops = (np.flatnonzero(blank[1:] != blank[:-1]) + 1).reshape(-1, 2).T.copy()
    # Digits anywhere but between the skeleton's pieces would change these gaps.
    gaps = np.append(starts[1:], len(text) + first) - stops
    if starts[0] != first + 1 or (gaps.reshape(-1, len(inner) + 1) != [*inner, last + 1 + first]).any():
        raise ValueError
    digits = starts + (codes[starts] < ord("."))
    if ((codes[digits] == ord("0")) & (codes[digits + 1] - ord("0") < 10)).any():
        raise ValueError
    if (stops - starts).max() > _EXACT_DIGITS or any(mark in text for mark in b".-+e"):
        return np.loadtxt([text.decode()], ndmin=1)
    return _whole_numbers(codes, starts, stops)


def _whole_numbers(codes: Array, starts: Array, stops: Array) -> Array:
    """Counts, which most numbers are, in a fifth of the time that `loadtxt` takes."""
    values, spaces = np.zeros(starts.size), starts - 1
    for place in range((stops - starts).max(), 0, -1):
        values *= 10
        # A digit's last four bits are its value, and those of the space before a shorter number are 0.
        values += codes[np.maximum(stops - place, spaces)] & 15
    return values
