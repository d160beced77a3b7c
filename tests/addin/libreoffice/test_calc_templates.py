"""Every template, edited in a real LibreOffice, against `recalc` with the same edit."""

import io

import openpyxl
import pytest
from openpyxl.utils import get_column_letter

from support.libreoffice import edits
from support.templates import example
from xlbayes_udfs.cells import CellError
from xlbayes_workbooks import save
from xlbayes_workbooks.recalc import compute
from xlbayes_workbooks.templates import catalogue, ranking
from xlbayes_workbooks.templates._groups import Tally


def by_address(rows):
    return {
        f"{get_column_letter(x)}{y}": value for y, row in enumerate(rows, 1) for x, value in enumerate(row, 1)
    }


def same(in_calc, in_recalc):
    if isinstance(in_recalc, int | float):
        return in_calc == pytest.approx(float(in_recalc), rel=1e-9, abs=1e-14)
    return in_calc == in_recalc


@pytest.mark.parametrize("name", sorted(set(catalogue()) - {"self-test"}))
def test_every_cell_equals_recalcs_after_an_edit(calc, tmp_path, name):
    book, _, before = example(name)
    path = tmp_path / f"{name}.xlsx"
    path.write_bytes(before.to_xlsx())
    edit = dict(list(edits(book).items())[:1])
    after = compute(path, edit)
    assert after.failures == []
    assert sum(after.named[key] != value for key, value in before.named.items()) > len(edit) == 1

    calc.open(path)
    for place, value in edit.items():
        calc.enter(place, value)
    differences = []
    for (sheet, rows), expected in zip(calc.read_all().items(), stored_sheets(after.to_xlsx()), strict=True):
        found = by_address(rows)
        differences += [
            (sheet, address, found.get(address, ""), expected.get(address, ""))
            for address in found | expected
            if not same(found.get(address, ""), expected.get(address, ""))
        ]
    assert differences[:10] == []


def test_a_ranking_of_amounts_equals_recalcs_after_an_edit(calc, tmp_path):
    tallies = [Tally(f"S{at}", 100, at, 4 * at) for at in range(7)]
    items = ranking.Items(tallies, "averages", "revenue", nonzero=[0, *range(7, 13)])
    save(ranking.build(items).finish(), path := tmp_path / "ranking.xlsx")
    after = compute(path, {"level": 0.8}).named
    calc.open(path)
    calc.enter("level", 0.8)
    assert after["is_skewed"] and calc.value("status") == after["status"]
    assert calc.read("highs") == [[pytest.approx(high)] for [high] in after["highs"]]


def test_the_self_test_passes(calc, tmp_path):
    (tmp_path / "self-test.xlsx").write_bytes(example("self-test")[2].to_xlsx())
    calc.open(tmp_path / "self-test.xlsx")
    assert calc.value("finding_1") == "PASS"


def stored_sheets(content):
    for sheet in openpyxl.load_workbook(io.BytesIO(content), data_only=True, read_only=True):
        cells = (cell for row in sheet.iter_rows() for cell in row if cell.value is not None)
        yield {
            cell.coordinate: CellError(cell.value) if cell.data_type == "e" else cell.value for cell in cells
        }
