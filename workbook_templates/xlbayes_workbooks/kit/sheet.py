"""A worksheet that is written from the top down."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from xlbayes_engine.book import column_letters
from xlbayes_workbooks.kit import checks, style, words
from xlbayes_workbooks.kit.charts import Chart
from xlbayes_workbooks.kit.places import Place
from xlbayes_workbooks.kit.register import Register
from xlbayes_workbooks.kit.rules import Rule
from xlbayes_workbooks.kit.tables import Array, Column, Entry, Field, Formula, Value, columns_of

# A label column and ten for numbers: about 1,200 pixels, which a laptop shows without scrolling.
PAGE = (36.0, *[12.5] * 10)


def _lines_in(text: str, width: float) -> int:
    return sum(len(textwrap.wrap(each, int(width))) if len(each) > width else 1 for each in text.split("\n"))


class Cell(NamedTuple):
    value: Value
    look: style.Look
    shown: str | None  # its number format. With none it is aligned as text


class Conditional(NamedTuple):
    """A colour or a number format for some cells, while a formula is TRUE."""

    places: Sequence[Place]
    condition: str
    colour: str | None = None
    shown: str | None = None


class Sheet:
    """Each method writes at `row` and moves it down. Set `row` back to put something alongside."""

    def __init__(self, book: Register, tab: str, widths: Sequence[float]) -> None:
        self.book = book
        self.tab = tab
        self.widths = widths
        self.row = 1
        self.is_workings = False
        self.prints = True
        self.prints_whole = True  # or only a page, for thousands of rows that nobody reads
        self.last_printed: int | None = None
        self.frozen_row: int | None = None
        self.cells: dict[tuple[int, int], Cell] = {}
        self.heights: dict[int, float] = {}
        self.arrays: dict[Place, str] = {}
        self.charts: dict[Place, Chart] = {}
        self.rules: dict[Place, Rule] = {}
        self.conditionals: list[Conditional] = []
        self.of_any_size: list[Place] = []  # the cells that are shown as style.NUMBER

    def place(self, row: int, column: int, rows: int = 1, columns: int = 1) -> Place:
        return Place(self.tab, row, column, rows, columns)

    def put(
        self, row: int, column: int, value: Value, look: style.Look = style.PLAIN, shown: str | None = None
    ) -> None:
        """Write one cell, anywhere."""
        self.cells[row, column] = Cell(value, look, shown)

    def restyle(self, place: Place, look: style.Look) -> None:
        """Change the look of the cells in a row."""
        for column in range(place.left, place.right + 1):
            self.cells[place.top, column] = self.cells[place.top, column]._replace(look=look)

    def line(
        self,
        text: str,
        look: style.Look = style.PLAIN,
        *,
        name: str | None = None,
        span: int | None = None,
        points: float | None = None,
    ) -> None:
        """One line, which runs over the empty cells to its right: about 150 characters fit on a PAGE."""
        self.put(self.row, 1, text, look)
        if look.fill or look.border:
            for column in range(2, (span or len(self.widths)) + 1):
                self.put(self.row, column, None, look)
        if points:
            self.heights[self.row] = points
        self.book.name(name, self.place(self.row, 1))
        self.row += 1

    def heading(self, text: str, span: int | None = None) -> None:
        """A blank row, then a heading ruled over `span` columns."""
        self.row += 1
        self.line(text, style.HEADING, span=span)

    def note(
        self, text: str, span: int | None = None, look: style.Look = style.NOTE, column: int = 1
    ) -> None:
        """Fixed prose, broken into lines that fit from `column` up to column number `span`."""
        characters = sum(self.widths[column - 1 : span]) * 12 / look.size
        for line in textwrap.wrap(text, int(characters)):
            self.put(self.row, column, line, look)
            self.row += 1

    def says(self, *sentences: str, headline: bool = False) -> None:
        """Sentences built by formula (see `words`), which fall silent while a check fails."""
        for position, expression in enumerate(sentences):
            first = headline and position == 0
            silence = '"No finding: a check fails."' if position == 0 else '""'
            self.line(
                Formula(f"IF(checks_pass,{expression},{silence})"),
                style.HEADLINE if first else style.FINDING,
                name=self.book.next_finding() if headline else None,
                points=26 if first else 19,
            )

    def findings(self, *sentences: str) -> None:
        """The answer, once, on the first sheet: named finding_1 and on, with two lines of status below."""
        self.says(*sentences, headline=True)
        self.status()
        self.line(Formula("checks_untested"), style.NOTE, name="status_untested")

    def status(self) -> None:
        name = None if "status" in self.book.places else "status"
        place = self.place(self.row, 1)
        self.line("", style.STATUS, name=name, points=20)
        self.array(place, checks.STATUS)
        self.colour_status(place, f"AND(checks_pass,{checks.ADD_IN.condition})", "checks_warnings=0")

    def colour_status(self, place: Place, passes: str, is_clean: str) -> None:
        # Green would vouch for data that nothing has tested.
        is_tested = f"{place.corner}<>{words.quoted(checks.NONE_TESTED)}"
        for condition, colour in ((passes, style.BAD), (is_clean, style.WARNING), (is_tested, style.GREY)):
            self.colour_when(place, f"NOT({condition})", colour)

    def colour_when(self, place: Place, condition: str, colour: str) -> None:
        """Bold and coloured while a formula, written for the first cell, is TRUE. The first such wins."""
        self.conditionals.append(Conditional([place], condition, colour=colour))

    def show_when(self, names: Sequence[str], condition: str, shown: str) -> None:
        """A number format that follows the data as the user changes it. The first that applies wins."""
        places = [self.book.places[name] for name in names]
        self.conditionals.append(Conditional(places, condition, shown=shown))

    def headings(self, *texts: str, column: int = 1, left: Sequence[int] = (0,), lines: int = 1) -> None:
        """A row of column headings, right-aligned but for those at the positions in `left`."""
        for position, text in enumerate(texts):
            if not isinstance(text, Formula):
                lines = max(lines, _lines_in(text, self.widths[column + position - 1]))
        for position, text in enumerate(texts):
            look = style.NAME_HEADING if isinstance(text, Formula) and lines == 1 else style.COLUMN_HEADING
            self.put(self.row, column + position, text, look, None if position in left else style.GENERAL)
        if lines > 1:
            self.heights[self.row] = 14 * lines + 3
        self.row += 1

    def fields(self, label: str | Field, *fields: Field | None, note: str = "", column: int = 1) -> None:
        """A label and some single cells beside it."""
        for offset, field in enumerate(
            [Field(None, label, None) if isinstance(label, str) else label, *fields]
        ):
            place = self.place(self.row, column + offset)
            if field is None:
                self.put(self.row, column + offset, None, style.ROW)
                continue
            plain = style.NAME if offset == 0 and isinstance(label, Formula) else style.ROW
            self._fill(place, [field.value], style.INPUT if field.rule else plain, field.shown)
            self.book.name(field.name, place)
            if field.rule and field.name:
                self.rules[place] = field.rule
                self.book.add_input(field.name, field.value, field.rule)
        if note:
            self.put(self.row, column + len(fields) + 1, note, style.NOTE)
        self.row += 1

    def input(
        self, name: str, label: str, value: Value, rule: Rule, shown: str = style.GENERAL, note: str = ""
    ) -> None:
        self.fields(label, Field(name, value, shown, rule), note=note)

    def output(
        self, name: str, label: str, formula: str, shown: str | None = style.NUMBER, note: str = ""
    ) -> None:
        """A named result. With a `shown` of None, long text runs on to the right."""
        self.fields(label, Field(name, Formula(formula), shown), note=note)

    def table(self, rows: int, *parts: Column | Array, column: int = 1, heading_lines: int = 1) -> None:
        """A heading row and `rows` rows. Each column's name covers its rows, for formulas and charts."""
        columns = columns_of(parts)
        left = [position for position, each in enumerate(columns) if each.shown is None]
        self.headings(*(each.heading for each in columns), column=column, left=left, lines=heading_lines)
        lettered = {each.name: column_letters(column + position) for position, each in enumerate(columns)}
        # `save` carries the format of an array's first two rows down it, as it stores the results.
        unwritten = columns_of([part for part in parts if isinstance(part, Array) and not part.headed])
        for position, each in enumerate(columns):
            written = min(rows, 2) if any(each is other for other in unwritten) else rows
            self._column(self.place(self.row, column + position, rows), each, lettered, written)
        if entries := [each for each in columns if isinstance(each, Entry)]:
            self.book.add_entries(
                entries, is_open_to_the_right=entries[-1] is columns[-1] and entries[-1].is_last
            )
        for part in parts:
            if isinstance(part, Array):
                place = self.place(self.row, column, rows, len(part.columns))
                self.book.name(part.name, place)
                self.array(
                    self.place(self.row - 1, column, rows + 1, len(part.columns)) if part.headed else place,
                    part.formula,
                )
            column += len(part.columns) if isinstance(part, Array) else 1
        self.row += rows

    def prose(self, sections: Mapping[str, str]) -> None:
        """Paragraphs under their headings."""
        for heading, paragraph in sections.items():
            self.heading(heading)
            self.note(paragraph, look=style.PLAIN)

    def array(self, place: Place, formula: str) -> None:
        self.cells.setdefault((place.top, place.left), Cell(None, style.PLAIN, style.GENERAL))
        self.arrays[place] = formula

    def chart(self, chart: Chart, columns: str, rows: int = 17, *, top: int | None = None) -> None:
        """Put a chart over `columns` ("F:K"), from `top` or the current row, which does not move."""
        first, last = (ord(letter) - ord("A") + 1 for letter in columns.split(":"))
        place = self.place(top or self.row, first, rows, last - first + 1)
        self.charts[place] = chart
        for title, cell in chart.title_cells(place):
            if cell:
                self.put(cell.top, cell.left, title, shown=style.UNSEEN)

    def below_charts(self) -> None:
        self.row = max([self.row, *(place.bottom + 1 for place in self.charts)])

    def freeze(self) -> None:
        """Keep everything down to the current row, which is to hold a table's headings, in view."""
        self.frozen_row = self.row

    def set_aside(self) -> None:
        """Mark it as workings, which readers can skip and which do not print."""
        self.is_workings, self.prints = True, False

    def end_printing(self) -> None:
        """Print nothing from here down."""
        self.last_printed = self.row - 1

    def _column(self, place: Place, column: Column, lettered: dict[str | None, str], written: int) -> None:
        if isinstance(formula := column.content, Formula):
            across = re.sub(r"\[@(\w+)\]", lambda found: f"${lettered[found[1]]}[row]", formula)
            values: Sequence[Value] = [
                Formula(across.replace("[row]", str(row)).replace("[#]", str(count)))
                for count, row in enumerate(range(place.top, place.bottom + 1), 1)
            ]
        else:
            values = column.content
        if len(values) > place.rows:
            raise ValueError(f"{column.heading} has room for {place.rows:,} rows, not {len(values):,}.")
        is_entry = isinstance(column, Entry)
        self._fill(place, values, style.INPUT if is_entry else style.ROW, column.shown, written)
        self.book.name(column.name, place)
        if isinstance(column, Entry) and column.rule:
            self.rules[place] = column.rule

    def _fill(
        self, place: Place, values: Sequence[Value], look: style.Look, shown: str | None, written: int = 1
    ) -> None:
        for offset in range(written):
            self.put(
                place.top + offset, place.left, values[offset] if offset < len(values) else None, look, shown
            )
        if shown == style.NUMBER:
            self.of_any_size.append(place)
