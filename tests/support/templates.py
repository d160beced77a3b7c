"""Filling in a template as a user would, and computing it."""

import io
import zipfile
from functools import cache
from itertools import takewhile, zip_longest
from xml.etree import ElementTree

from openpyxl import load_workbook

from xlbayes_engine.xlsx.package import pack
from xlbayes_workbooks.kit import Formula
from xlbayes_workbooks.recalc import compute
from xlbayes_workbooks.templates import catalogue


def filled(book, **cells):
    """The finished workbook, with named cells changed. A list replaces a column, and may run past its end."""
    for name, given in cells.items():
        place = book.places[name]
        sheet = sheet_of(book, place.tab)
        values = given if isinstance(given, list) else [given]
        for offset, (value, _) in enumerate(zip_longest(values, range(place.rows))):
            is_formula = isinstance(value, str) and value.startswith("=")
            _, *looks = sheet.cells[place.top, place.left]
            sheet.put(place.top + offset, place.left, Formula(value[1:]) if is_formula else value, *looks)
    return book.finish()


def sheet_of(book, tab):
    return next(sheet for sheet in book.sheets if sheet.tab == tab)


def run(book, **cells):
    return compute(filled(book, **cells)).named


def column(grid):
    return [row[0] for row in grid]


@cache
def example(name):
    """A template's book, its file as openpyxl reads it, and its results. Tests must not change them."""
    book = catalogue()[name].build()
    parts = book.finish()
    return book, load_workbook(io.BytesIO(pack(parts))), compute(parts)


def sentences_on(computed, tab):
    """What a later sheet says, in the rows between its purpose and its first gap."""
    return list(takewhile(bool, column(computed.evaluate(f"'{tab}'!A3:A12"))))


def chart_titles(computed):
    """The titles of charts and axes that follow cells, as the saved file stores them."""
    with zipfile.ZipFile(io.BytesIO(computed.to_xlsx())) as archive:
        charts = [
            ElementTree.fromstring(archive.read(name))
            for name in archive.namelist()
            if "/charts/chart" in name
        ]
    return {value.text for chart in charts for value in chart.iterfind(".//{*}title//{*}v")}


def unmoved_charts(name, named):
    """The titles of a template's charts in which nothing differs between `named` and the example."""
    book, _, before = example(name)
    return [
        str(chart.title)
        for sheet in book.sheets
        for chart in sheet.charts.values()
        if all(named[axis] == before.named[axis] for each in chart.series for axis in (each.x, each.y))
    ]
