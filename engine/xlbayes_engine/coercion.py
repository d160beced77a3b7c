"""Excel's rules for taking a cell as a number, as text, or as TRUE or FALSE."""

import math
import re
import sys
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal

from xlbayes_engine import dates
from xlbayes_engine.errors import Erred, erred, uncomputable
from xlbayes_udfs.cells import NUM, VALUE, Cell, CellError

LONGEST_TEXT = 32_767
_LONGEST_NUMERAL = 20  # characters, after which Excel writes an exponent
_SMALLEST, _LARGEST = sys.float_info.min, sys.float_info.max
_EXACT, _TYPED = Context(prec=800), Context(prec=15, rounding=ROUND_DOWN)

_DECIMAL = re.compile(r"([-+]?(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?) ?(%?)", re.A)
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in ["Sept", *dates.MONTHS])
# Digits with nothing else but separators, signs of money, a month, an exponent, or AM or PM.
_NUMERAL = re.compile(rf"(?>(?:[\d .,:/()%$€£¥₹+-]|{_MONTH}|(?<=\d)e(?=[-+\d])|(?<= )[ap]m?\b)+)", re.I)


def read_decimal(text: str) -> float | None:
    """The number that text such as 1.5e3, 1,500 or 15% spells."""
    if not (match := _DECIMAL.fullmatch(text.strip(" "))):
        return None
    value = float(match[1].replace(",", ""))
    return None if math.isinf(value) else value / 100 if match[2] else value


def read_number(text: str) -> float | None:
    """The number, date or time that text spells in every English Excel."""
    if (value := read_decimal(text)) is not None:
        # Excel reads 15 digits, so long account numbers that differ only after those are equal to COUNTIF.
        is_long = len(text) > _TYPED.prec and "%" not in text
        return float(_TYPED.create_decimal(text.replace(",", "").strip())) if is_long else value
    moment = dates.read_moment(text) if _NUMERAL.fullmatch(text) else None
    return moment and (moment.day or 0) + moment.time


def is_regional(text: str) -> bool:
    """Whether text that `read_number` refuses may be a number somewhere, as 1/2/2027 and $5 are."""
    if not _NUMERAL.fullmatch(text) or not re.search(r"\d", text) or re.search(r"^ *[-+]{2}|\d\+", text):
        return False
    if dates.read_moment(bare := text.strip(" ")):  # but for a space before it, which Excel does not allow
        return False
    if not re.fullmatch(r"\d+([-/]\d+)+", bare):
        return True
    parts = [int(part[:9]) for part in re.split("[-/]", bare)]
    if len(parts) != 3:  # a month with a day or a year
        return len(parts) == 2 and any(1 <= month <= 12 for month in parts) and max(parts) < 10_000
    a, b, c = parts
    orders = [(a, b, c), (c, b, a), (c, a, b)]
    return any(dates.exists(year + 2000 * (year < 100), month, day) for year, month, day in orders)


def not_a_number(text: str, wanted: str = "a number") -> Exception:
    if is_regional(text):
        return uncomputable(f'Regional settings decide which number or date "{text[:60]}" is.')
    return erred(VALUE, f'The text "{text[:60]}" stands where {wanted} is needed.')


def unless_error(cell: Cell) -> Cell:
    if isinstance(cell, CellError):
        raise Erred(cell)
    return cell


def number(cell: Cell) -> float:
    if type(cell) is float:
        return cell
    if isinstance(cell, CellError):
        raise Erred(cell)
    if not isinstance(cell, str):
        return float(cell or 0)
    if (value := read_number(cell)) is None:
        raise not_a_number(cell)
    return value


def whole(cell: Cell) -> int:
    return int(number(cell))


def text(cell: Cell) -> str:
    if type(cell) is str:
        return cell
    if isinstance(cell, CellError):
        raise Erred(cell)
    if not isinstance(cell, float):
        return "" if cell is None else str(cell).upper()
    if "E" not in (numeral := f"{cell + 0:.15G}"):
        return numeral
    in_full = f"{Decimal(numeral):f}"
    return in_full if len(in_full.lstrip("-")) <= _LONGEST_NUMERAL else numeral


def shown(cell: Cell) -> str:
    """As a message names it."""
    return cell.code if isinstance(cell, CellError) else f'"{cell[:60]}"' if type(cell) is str else text(cell)


def logical(cell: Cell) -> bool:
    if not isinstance(cell, str):
        return number(cell) != 0
    if cell.upper() not in ("TRUE", "FALSE"):
        raise erred(VALUE, f'The text "{cell[:60]}" stands where TRUE or FALSE is needed.')
    return cell.upper() == "TRUE"


def finite(value: float) -> float:
    """A number as a cell holds it. Excel has no infinity, and no numbers below the least normal double."""
    if _SMALLEST <= abs(value) <= _LARGEST:
        return value
    if not math.isfinite(value):
        raise erred(NUM, "The result is undefined, or too large for a cell.")
    return 0.0


def short(result: str) -> str:
    if len(result) > LONGEST_TEXT:
        raise erred(VALUE, f"The text is longer than a cell's {LONGEST_TEXT:,} characters.")
    return result


def rounded(value: float | Decimal, places: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    """Excel rounds the 15 digits that it shows, so 1.005 is a half though its double is a hair less."""
    unit = Decimal(1).scaleb(max(-400, min(400, -places)))
    return Decimal(f"{value:.15g}").quantize(unit, rounding, _EXACT)
