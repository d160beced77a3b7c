"""The formulas in the manual's tables give the results beside them, to the digits shown."""

import csv
import re

import openpyxl
import pytest

from support.books import fill
from support.manual import PAGES, ROOT
from xlbayes.modelling.language.functions import FUNCTIONS
from xlbayes_workbooks.recalc import compute

EXAMPLE = re.compile(r"(?m)^\| (?:(?:([A-Z]\d+(?::[A-Z]\d+)?)|.*) \| )?`(=[^`]+)` \| ([^|]+) \|$")
TYPED_ROW = re.compile(r"(?m)^\| \*\*(\d+)\*\* \|(.*)\|$")


def as_shown(result, shown):
    """The first row of a result, rounded as `shown` is."""
    row = result[0] if isinstance(result, list) else [result]
    if not isinstance(row[0], float):
        return row[0]
    figures = zip(row, shown.split(", "), strict=True)
    return ", ".join(f"{value:.{len(figure.partition('.')[2])}f}" for value, figure in figures)


def sheet_of(page):
    """The workbook that a reader has after typing in what the page shows."""
    book = openpyxl.Workbook()
    for row, typed in TYPED_ROW.findall(page):
        for column, text in enumerate(map(str.strip, typed.split("|")), 1):
            book.active.cell(int(row), column, int(text) if text.lstrip("-").isdigit() else text or None)
    fill(book.active, {address: formula for address, formula, _ in EXAMPLE.findall(page) if address})
    return book


def check(page, book, spelled=str):
    computed, examples = compute(book), EXAMPLE.findall(page)
    assert len(examples) == len(re.findall(r"(?m)\| `=[^`]+` \|", page))
    found = [as_shown(computed.evaluate(at or spelled(formula)), shown) for at, formula, shown in examples]
    assert list(zip(examples, found, strict=True)) == [(example, example[2]) for example in examples]


@pytest.mark.parametrize(
    "name", [name for name, page in PAGES.items() if "| `=" in page and "J1#" not in page]
)
def test_a_page(name):
    check(PAGES[name], sheet_of(PAGES[name]))


def test_the_experiment_in_cells():
    page, book = PAGES["docs/experiments.md"], openpyxl.Workbook()
    with (ROOT / "examples" / "checkout_test.csv").open(encoding="utf-8") as file:
        for row in csv.reader(file):
            book.active.append(row)
    arms, devices, days = 2, 2, 21
    spill = f"J1:S{1 + arms * devices * days}"
    fill(book.active, {spill: re.search(r"`(=AB_TOTALS.*?)`", page)[1]})
    check(page, book, lambda formula: formula.replace("J1#", spill))


def test_the_tutorials_curves_fill_the_cells_that_it_names():
    page = PAGES["docs/tutorial.md"]
    curves = compute(sheet_of(page)).evaluate(re.search(r"`(=POSTERIOR_CURVE.*?)`", page)[1])
    assert f"E1:{'EFG'[len(curves[0]) - 1]}{len(curves)} " in page


def test_every_function_of_a_model_is_listed():
    listed = re.search(r"\| functions \| (.*), under", PAGES["docs/models.md"])[1].split(", ")
    assert set(listed) == set(FUNCTIONS) - {"DIFFERENCE", "RATIO", "UPLIFT"}
