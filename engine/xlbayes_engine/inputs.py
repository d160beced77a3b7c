"""Changing a workbook's inputs before it is computed."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from difflib import get_close_matches
from typing import TypeAlias

from xlbayes_engine.book import CHANGED, Area, Book, Name
from xlbayes_engine.coercion import LONGEST_TEXT, read_decimal
from xlbayes_engine.errors import Erred, Uncomputable, WorkbookError
from xlbayes_engine.literals import literal
from xlbayes_engine.references import area_at, sheets_named, split_sheet
from xlbayes_engine.xlsx.reading import serial_date

Input: TypeAlias = float | str | bool | date | None

_CONSTANT = re.compile(r'"(?:[^"]|"")*"|TRUE|FALSE|[-+]?[\d.]+(?:E[-+]?\d+)?%?', re.IGNORECASE)


def read_input(typed: str) -> Input:
    """The value that text on a command line means. It is never a formula."""
    bare = typed.strip()
    if len(bare) > 1 and bare[0] == '"' == bare[-1]:
        return bare[1:-1]
    if bare.upper() in ("TRUE", "FALSE"):
        return bare.upper() == "TRUE"
    if re.fullmatch(r"[-+]?[\d.]*\d,[\d,.]*\d%?", bare):
        raise WorkbookError(
            f"The comma in {bare} is ambiguous: write a number as 1234.5, or text in double quotes."
        )
    if re.fullmatch(r"\d{4}-\d\d-\d\d([T ][\d:]+)?", bare):
        try:
            return datetime.fromisoformat(bare)
        except ValueError:
            raise WorkbookError(
                f"{bare} is not a date. To set it as text, put it in double quotes."
            ) from None
    is_label = re.match(r"0\d", bare)  # such as 007
    if not is_label and (value := read_decimal(bare)) is not None:
        return value
    return typed or None


def _area(book: Book, text: str) -> Area | None:
    """The cells at an address that names its sheet, as a defined name stores it."""
    try:
        sheet_name, address = split_sheet(text)
        return area_at(sheets_named(book, sheet_name)[0], address) if sheet_name else None
    except (Erred, Uncomputable):
        return None


def set_inputs(book: Book, inputs: Mapping[str, Input]) -> list[Area]:
    """Changes the cells, or the names that are constants, and returns those cells."""
    changed = []
    for label, given in inputs.items():
        value = _cell(label, given, book)
        name = None if _area(book, label) else _name(book, label)
        if name and _CONSTANT.fullmatch(name.text) and value is not None:
            _set_constant(book, name, value)
            continue
        area = _area(book, name.text if name else label)
        if not area or not area.is_cell or not area.sheet.part:
            raise WorkbookError(f"{label} is not a single cell, so it cannot be set.")
        if any(formula.area.holds(area.top, area.left) for formula in area.sheet.formulas.values()):
            raise WorkbookError(f"{label} is computed by the formula in {area}; only an input can be set.")
        before = area.sheet.get(area.top, area.left)
        if (type(before), before) != (type(value), value):
            area.mark(CHANGED)
            book.has_changed_inputs = True
        area.sheet.put(area.top, area.left, value)
        changed.append(area)
    return changed


def _set_constant(book: Book, name: Name, value: float | str | bool) -> None:
    if (spelled := literal(value)) is None:
        raise WorkbookError(f"The text is too long for {name.spelling}, which is a name and not a cell.")
    is_same = spelled == name.text or (type(value) is float and value == read_decimal(name.text))
    book.names[name.scope, name.spelling.lower()] = name._replace(text=spelled, is_changed=not is_same)
    book.has_changed_inputs |= not is_same


def _cell(label: str, given: Input, book: Book) -> float | str | bool | None:
    if isinstance(given, date):
        return serial_date(datetime.fromisoformat(given.isoformat()), book)
    if isinstance(given, str) and len(given) > LONGEST_TEXT:
        raise WorkbookError(f"The text for {label} is longer than a cell's {LONGEST_TEXT:,} characters.")
    return given if given is None or isinstance(given, str | bool) else float(given)


def full_name(name: Name) -> str:
    return f"{name.scope.name}!{name.spelling}" if name.scope else name.spelling


def _name(book: Book, label: str) -> Name:
    wanted = label.replace("'", "").lower()
    names = [name for name in book.names.values() if not name.spelling.startswith("_xl")]
    found = [name for name in names if full_name(name).replace("'", "").lower() == wanted]
    found = found or [name for name in names if name.spelling.lower() == wanted]
    if len(found) > 1:
        raise WorkbookError(
            f"Several sheets have a name {label}: choose {' or '.join(map(full_name, found))}."
        )
    if not found:
        close = get_close_matches(label, map(full_name, names))
        hint = (
            f"Did you mean {' or '.join(close)}?" if close else "Give a defined name, or a cell as Sheet!B2."
        )
        raise WorkbookError(f"The workbook has no name {label}. {hint}")
    return found[0]
