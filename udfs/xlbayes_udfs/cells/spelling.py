"""Reading one column of a file by the conventions that its first rows show."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from xlbayes_udfs.cells.meanings import counts_noes
from xlbayes_udfs.cells.numbers import currencies_in, largest_beside_percentages, plain, readings
from xlbayes_udfs.cells.words import MISSING, counting_noes, outcome_words

# Beyond these a square, or its rounding error, would leave the range of a float.
LARGEST, SMALLEST = 1e100, 1e-100


class UnknownSpelling(ValueError):
    """Its text completes the sentence that starts with the value."""


@dataclass
class Spelling:
    """One column's conventions. With no `mark`, a number that the two marks read differently is refused."""

    mark: str | None
    words: dict[str, float] = field(default_factory=dict)
    has_words: bool = False
    _largest: dict[bool, float] = field(default_factory=dict)  # by whether it had a % sign
    _currencies: set[str] = field(default_factory=set)

    @classmethod
    def of_outcomes(cls, sample: Iterable[str], mark: str | None, heading: str = "") -> "Spelling":
        words = outcome_words(set(map(plain, sample)))
        return cls(mark, counting_noes(words) if counts_noes(heading) else words)

    def read(self, text: str) -> float:
        """The value, or NaN where it is missing."""
        text = plain(text)
        if text in MISSING:
            return math.nan
        if text in self.words:
            self.has_words = True
            return self.words[text]
        if self.words and text == "t":
            raise UnknownSpelling("could mean true or tails: write TRUE and FALSE, or heads and tails")
        value = self._number(readings(text))
        if value and not SMALLEST <= abs(value) <= LARGEST:
            raise UnknownSpelling(f"is not between {SMALLEST:g} and {LARGEST:g} in size: use another unit")
        self._currencies |= currencies_in(text)
        if len(self._currencies) > 1:
            raise UnknownSpelling("is in another currency than earlier rows: convert them to one")
        self._note_size(abs(value), is_percentage=text.endswith("%"))
        return value

    def _note_size(self, size: float, *, is_percentage: bool) -> None:
        """Refuse 50% and 50 in one column."""
        largest = self._largest
        largest[is_percentage] = max(size, largest.get(is_percentage, 0))
        if len(largest) == 2 and largest[False] > largest_beside_percentages(largest[True]):
            others = f"numbers such as {largest[False]:g}" if is_percentage else "percentages"
            raise UnknownSpelling(f"stands beside {others}: write them all with % or all without")

    def _number(self, values: dict[str, float]) -> float:
        if not values:
            wanted = "a number or a yes/no word" if self.words else "a number"
            raise UnknownSpelling(f"is not {wanted}: correct it, or empty the cell to leave the row out")
        if self.mark in values:
            return values[self.mark]
        if self.mark is not None:
            raise UnknownSpelling(
                f'does not have "{self.mark}" for its decimal mark: write all numbers one way, '
                "or give the mark with --decimal"
            )
        if len(set(values.values())) > 1:
            raise UnknownSpelling(
                f"could be {values['.']:.15g} or {values[',']:.15g}: say which with --decimal point or comma"
            )
        return next(iter(values.values()))
