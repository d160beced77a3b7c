"""Reading files as people save them, and reducing them exactly."""

import gzip
import io
import random
import statistics
import subprocess
import sys
import zipfile
from fractions import Fraction

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from xlbayes_reports.files import Reading, delimited, lines, open_table, progress
from xlbayes_reports.reducing import Roles, reduce_table
from xlbayes_workbooks.errors import InputError

CLEAN = "arm,spend,note\nA,1234.5,x\nB,2,y\nA,0.25,z\nCafé,7,w\n"
EXPECTED = {"A": (2, 1234.75), "B": (1, 2), "Café": (1, 7)}


@pytest.fixture
def read(tmp_path):
    def totals(content, group="arm", value="spend", size=None, sd=None, reading=None, hint=False, **roles):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        table = open_table(path, [group, value] if hint else [], reading)
        group, value, size, sd = (name and table.column(name, "") for name in (group, value, size, sd))
        return reduce_table(table, Roles(group, value, size or 1.0, sd, sd is not None, **roles), 100)

    return totals


def by_name(totals):
    return {group.name: (group.size, group.total) for group in totals.groups}


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def zipped(files):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return saved.getvalue()


def parquet(**columns):
    saved = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), saved, row_group_size=3)
    return saved.getvalue()


ARMS, SPENDS = ["A", "B", "A", "Café"], [1234.5, 2, 0.25, 7]
ROWS = [["arm", "spend"], ["A", 1234.5], ["B", 2], ["A", 0.25], ["Café", 7]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "clean": CLEAN,
    "gzipped": gzip.compress(CLEAN.encode()),
    "gzipped in two parts": gzip.compress(CLEAN[:20].encode()) + gzip.compress(CLEAN[20:].encode()),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "currency": CLEAN.replace(",1234", ",$1234").replace(",2,", ",$2.00,"),
    "exponents": CLEAN.replace("1234.5", "1.2345E+03"),
    "percentages": "arm,spend\nA,123450%\nB,200%\nA,25%\nCafé,700 %\n",
    "full-width digits": CLEAN.replace("7", "\uff17"),
    "windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    "full stop": CLEAN.replace("A,0", "A.,0"),
    "a NUL": CLEAN.replace("B", "B\0"),
    "no last line end": CLEAN.rstrip(),
    "spaces": CLEAN.replace(",", " , "),
    "capitals": CLEAN.replace("arm,spend", "ARM ,Spend"),
    "title": "Spend, by arm\n\n" + CLEAN,
    "export details": "Made by,Finance\nOn,2024-01-31\n\narm,spend\nA,1234.5\nB,2\nA,0.25\nCafé,7\n",
    "prose": "# Source: a book, page 3, 1989\n  and more, of it\n\n" + CLEAN.replace(",", "\t"),
    "group headings": "Test,Results,\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "blank rows": CLEAN.replace("y\n", "y\n\n   \n,,\n") + "\n,,\n",
    "separator after each row": CLEAN.replace("\n", ",\n"),
    "separator after each data row": CLEAN.replace("\n", ",\n").replace("note,", "note"),
    "short row": CLEAN.replace(",y", ""),
    "line break in a cell": CLEAN.replace(",y", ',"one\nA,5,two"'),
    "inch mark": CLEAN.replace(",y", ',5" disk'),
    "rounded total row": CLEAN + "Total,1244,\n",
    "total row": CLEAN + "Total,1243.75,\n",
    "unlabelled total row": CLEAN + ",1243.75,All\n",
    "zipped": zipped({"data.csv": CLEAN}),
    "zipped on a Mac, with a note": zipped({"x/d.csv": CLEAN, "__MACOSX/x/._d.csv": "?", "README.txt": "Hi"}),
    "parquet": parquet(arm=ARMS, spend=SPENDS, tags=[[1], [], [2], []], id=[b"\xff", None, b"a", b"b"]),
    "parquet, with a category that no row has": parquet(
        arm=pa.DictionaryArray.from_arrays(pa.array([1, 2, 1, 3], pa.int8()), ["", "A", "B", "Café"]),
        spend=pa.array(SPENDS, pa.float32()),
    ),
    "parquet, with numbers as text": parquet(arm=ARMS, spend=["1.234,5", "2", "0,25", "7"]),
    "units": CLEAN.replace("note\n", "note\n,dollars a head,\n"),
    "units in brackets": CLEAN.replace("note\n", "note\n[-],[kWh],[-]\n"),
    "units and types": CLEAN.replace("note\n", "note\ntext,USD,text\n"),
    "a note": CLEAN + "Source: the warehouse,,\n",
    "a note with commas and a year": CLEAN + "Source: a book, by Smith, page 3, 1989\n",
    "notes set apart": CLEAN + "\nExported,2026-01-31\nBy,Finance\n\nDraft\n\n",
    "a count of rows": CLEAN + "(4 rows)\n",
    "a total and a footnote": CLEAN + "Total,1243.75,\n* Without refunds\n",
    "xlsx, with units and notes": workbook(
        [ROWS[0], [None, "EUR"], *ROWS[1:], [], ["Figures are provisional"]]
    ),
    "xlsx": workbook(ROWS),
    "xlsx, moved and titled": workbook([[], [None, "Spend"], [], *([None, *row] for row in ROWS)]),
    "xlsx, after notes": workbook([["Notes"], ["Made in May"]], ROWS),
    "xlsx, true numbers beside decimal commas": workbook([*ROWS[:3], ["A", "0,25"], ROWS[4]]),
}


@pytest.mark.parametrize("hint", [False, True])
@pytest.mark.parametrize("form", SAME)
def test_a_file_reads_the_same_however_it_was_saved(read, form, hint):
    totals = read(SAME[form], hint=hint)
    assert (by_name(totals), totals.used, totals.left_out) == (EXPECTED, 4, 0)


REFUSED = {
    "": "is empty",
    "A,1\nB,2\n": "no heading row",
    CLEAN.replace("0.25", "about 3"): 'row 4 has "about 3" for spend, which is not a number',
    "Title\n\n" + CLEAN.replace("y\n", "y\n  \n\n").replace("0.25", "x"): 'row 8 has "x"',
    CLEAN.replace("0.25", "inf"): 'row 4 has "inf"',
    CLEAN.replace("0.25", "1e200"): "row 4 .* use another unit",
    CLEAN.replace("0.25", "#DIV/0!"): 'row 4 has "#DIV/0!"',
    CLEAN.replace("0.25", '"0,25"'): "row 4 .* decimal mark",
    CLEAN.replace("0.25", "1,234"): "row 4, has 4 cells under 3 headings",
    CLEAN.replace(",2,", ",$2,").replace(",7", ",€7"): "row 5 .* another currency",
    CLEAN.replace(",y", ',"y'): "row 3, opens a quote",
    CLEAN.replace("B,", ","): "row 3 has an outcome but no arm",
    CLEAN + "Total,5,\n": "row 6 looks like a total",
    CLEAN.replace("note", "SPEND").replace("spend", "Spend"): '2 columns named "spend"',
    CLEAN.replace("spend", "cost"): "Its columns are: arm, cost, note",
    "arm;spend\nA;1.234\nB;2\n": "could be 1.234 or 1234",
    "arm,spend\nA,50%\nB,50\n": "row 3 .* stands beside percentages",
    "arm,spend\nA,0.5\nB,0.7%\n": "row 3 .* beside numbers such as 0.5",
    "arm,spend\nA,7%\n" + "".join(f"B,{at / 99}\n" for at in range(3000)): "all with % or all without",
    "A,12 kg\nB,3\n": "no heading row",
    "arm,spend\nA,T\nB,T\n": "true or tails",
    gzip.compress(CLEAN.encode() * 50)[:-30]: "damaged or cut short",
    b"PK\x03\x04nonsense": "is damaged",
    workbook([[], *ROWS, ["B", "#VALUE!"]]): 'row 7 has "#VALUE!"',
    zipped({"a.csv": CLEAN, "b.csv": CLEAN}): "holds a.csv, b.csv: choose one with --sheet",
    zipped({"a.xlsx": workbook(ROWS)}): "unzip it first",
    parquet(arm=ARMS, spend=SPENDS)[:-9]: "cannot be read as Parquet",
    parquet(arm=ARMS, spend=["1", "2", "3", "x"]): 'row 5 has "x"',
    CLEAN.replace("1234.5", "hours"): 'row 2 has "hours"',
    CLEAN.replace("note\n", "note\n,USD,\n").replace("0.25", "?"): 'row 5 has "[?]"',
    CLEAN + "\nThe big red box,oops,\n": 'row 7 has "oops"',
    workbook(ROWS, ROWS): "choose one with --sheet",
}


@pytest.mark.parametrize(("content", "message"), REFUSED.items(), ids=list(REFUSED.values()))
def test_what_cannot_be_read_safely_stops_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_options_settle_what_a_file_leaves_open(read):
    assert by_name(read("arm;spend\nA;1.234\n", decimal_mark=",")) == {"A": (1, 1234)}
    assert by_name(read(workbook(ROWS[:2], ROWS), reading=Reading(sheet="sheet1"))) == EXPECTED
    assert by_name(read("arm,spend\nЖ,1\n".encode("koi8-r"), reading=Reading(encoding="KOI8-R"))) == {
        "Ж": (1, 1)
    }


def test_a_first_row_whose_label_comes_again_is_no_row_of_units(read):
    with pytest.raises(InputError, match='row 2 has "kg"'):
        read("arm,spend\nday,kg\nday,2\nnight,3\n")


def test_a_file_in_a_zip_is_chosen_by_name(read):
    content = zipped({"x/first.csv": "arm,spend\nA,1\n", "x/second.csv": CLEAN})
    assert by_name(read(content, reading=Reading(sheet="Second"))) == EXPECTED


def test_nulls_in_parquet_are_left_out_and_its_numbers_are_never_ambiguous(read):
    totals = read(parquet(arm=["A"] * 4, spend=[1.234, None, float("nan"), 2.0], other=["1,5"] * 4))
    assert (by_name(totals), totals.left_out) == ({"A": (2, 3.234)}, 2)


@pytest.mark.parametrize("rows", [3, 3000])
def test_skipped_units_and_notes_are_told(read, rows):
    totals = read("arm,spend\n,(h)\n" + "A,1\n" * rows + "Note: 2025, final\n")
    assert totals.used == rows
    assert sorted(totals.remarks) == [
        'Notes below the table are skipped, from "Note: 2025 final".',
        "Row 2 is read as units.",
    ]


@pytest.mark.parametrize("last", ["Note 10,5,", "Source A,5,", 'A,5,"x\nNote: all of this is one cell"'])
def test_a_last_row_of_data_is_no_note(read, last):
    totals = read(f"{CLEAN}{last}\n")
    assert (totals.used, totals.remarks) == (5, [])


def test_accounts_write_negatives_and_nothing_their_own_way(read):
    assert by_name(read("arm,spend\nA,($3.00)\nA, $ (1.50)\nA, $-  \nA,$10\n")) == {"A": (4, 5.5)}


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        ("Größer", "cp1252"),
        ("Genève", "cp1252"),
        ("Łódź Śródmieście", "cp1250"),
        ("Москва", "cp1251"),
        ("Αθήνα", "cp1253"),
        ("東京", "utf-16"),
    ],
)
def test_windows_code_pages_are_recognised(read, label, encoding):
    rows = "".join(f"{name};{at},50 €\r\n" for at in range(20) for name in (label, "Kontrolle"))
    totals = read(f"arm;spend\r\n{rows}".encode(encoding))
    assert by_name(totals)[label] == (20, 200)
    named = f"The file is read as windows-{encoding[2:]}: if its text looks wrong, give --encoding."
    assert totals.remarks == [named] * (encoding != "utf-16")


def test_what_became_of_labels_that_differ_in_case_is_told(read):
    totals = read("arm,spend\naB3x,1\nAb3X,2\ncontrol,3\nControl ,4\nnew,5\n")
    assert by_name(totals) == {"Ab3X": (1, 2), "aB3x": (1, 1), "Control": (2, 7), "new": (1, 5)}
    assert totals.remarks == [
        "Kept apart, differing only in letter case: Ab3X and aB3x.",
        "Taken as one, differing only in letter case: Control and control.",
    ]


def test_missing_outcomes_are_left_out_and_counted(read):
    totals = read("arm,spend\nNA,1\nNA,\nNA,NA\nB,n/a\nB,NULL\n")
    assert (by_name(totals), totals.left_out, totals.lost) == ({"NA": (1, 1)}, 4, ["B"])


def test_labels_merge_by_case_and_spaces_and_otherwise_stay_text(read):
    labels = ["Plant 10", "plant10", " Plant  10", "Plant 2", "001", "1", "=1+1", "1 11", "11 1"]
    totals = read("arm,spend\n" + "".join(f"{label},1\n" for label in labels))
    assert [group.name for group in totals.groups] == [
        "001",
        "1",
        "1 11",
        "11 1",
        "=1+1",
        "Plant 2",
        "Plant 10",
    ]
    assert totals.groups[-1].size == 3


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("TRUE", "false"),
        ("Yes", "no"),
        ("H", "T"),
        ("t", "f"),
        ("1", "0"),
        ("Oui", "Non"),
        ("ja", "nein"),
        ("pass", "FAIL"),
    ],
)
def test_two_way_outcomes_need_no_heading(read, yes, no):
    assert by_name(read(f"{yes}\n{no}\n\n{yes}\n", None, "column 1")) == {"All rows": (3, 2)}


def test_a_word_above_numbers_is_a_heading(read):
    assert by_name(read("Success\n1\n0\n", None, "success")) == {"All rows": (2, 1)}


@pytest.mark.parametrize(
    ("cells", "name", "expected"),
    [
        ("success yes no yes", "success", (3, 2)),
        ("heads TRUE FALSE", "heads", (2, 1)),
        ("passed yes yes", "passed", (2, 2)),
        ("y TRUE FALSE", "y", (2, 1)),
        ("success failure failure", "column 1", (3, 1)),
        ("H T T", "column 1", (3, 1)),
        ("NA yes no", "column 1", (2, 1)),
    ],
)
def test_a_word_above_words_of_another_kind_is_a_heading(read, cells, name, expected):
    assert by_name(read(cells.replace(" ", "\n"), None, name)) == {"All rows": expected}


@pytest.mark.parametrize("total", ["合計", "Total général", "Итого", "Gesamtergebnis"])
def test_a_total_row_in_another_language_is_not_a_group(read, total):
    assert by_name(read(f"arm,spend\nA,2\nB,3\n{total},5\n")) == {"A": (1, 2), "B": (1, 3)}


def test_a_total_row_is_skipped_where_there_are_no_groups(read):
    totals = read("day,heads,n\nMon,3,5\nTue,1,5\nTotal,4,10\n", None, "heads", "n")
    assert (by_name(totals), totals.total_rows) == ({"All rows": (10, 4)}, 1)


def test_a_total_row_cannot_hide_a_bad_row(read):
    totals = read("arm,spend,n\nTotal,13,12\nA,1,10\nB,12,2\n", size="n")
    assert "row 4" in str(totals.first["above_size"])


@pytest.mark.parametrize(
    ("row", "message"), [("3,", "nothing for n"), ("3,-1", "negative"), ("3,0", "cannot have happened")]
)
def test_an_outcome_needs_a_size(read, row, message):
    with pytest.raises(InputError, match=f"row 4 .*{message}"):
        read(f"arm,spend,n\nA,1,2\nA,0,0\nB,{row}\n", size="n")


def test_summaries_merge_as_their_observations_would(read):
    parts = [[1.5, 2.5, 9.0], [4.0, 8.0], [3.0]]
    rows = [
        f"A,{statistics.mean(each)},{len(each)},{statistics.stdev(each) if each[1:] else ''}"
        for each in parts
    ]
    (group,) = read("arm,spend,n,sd\n" + "\n".join(rows), size="n", sd="sd").groups
    assert group.scatter / 5 == pytest.approx(
        statistics.variance([x for each in parts for x in each]), rel=1e-14
    )


@pytest.mark.parametrize("mark", ".,")
def test_long_files_are_exact_in_any_order(read, monkeypatch, mark):
    monkeypatch.setattr(lines, "_BLOCK_BYTES", 1 << 16)
    source = random.Random(1)
    values = [1e9 + source.gauss(0, 0.01) for _ in range(12_000)]
    rows = [f"{source.choice('aA')};{value!r}\n".replace(".", mark) for value in values] + [
        "a;\n",
        "a;NA\n",
        "\n",
    ]
    results = []
    for _ in range(2):
        source.shuffle(rows)
        totals = read("arm;spend\n" + "".join(rows))
        results.append((totals.groups, totals.left_out))
    assert results[0] == results[1]
    (group,), left_out = results[0]
    assert (group.total, left_out) == (float(sum(map(Fraction, values))), 2)
    assert group.scatter / (len(values) - 1) == pytest.approx(statistics.variance(values), rel=1e-14)


@pytest.mark.parametrize("spell", [lambda at: at % 2, lambda at: at / 7], ids=["repetitive", "distinct"])
def test_a_bad_row_is_named_however_deep_it_lies(read, monkeypatch, spell):
    monkeypatch.setattr(lines, "_BLOCK_BYTES", 1 << 16)
    rows = [f"A,{spell(at)},x" if at % 900 else f"A,{spell(at)}" for at in range(30_000)]
    assert read("arm,spend,note\n" + "\n".join(rows)).used == 30_000
    rows[25_000] = "A,oops,x"
    with pytest.raises(InputError, match='row 25,002 has "oops"'):
        read("arm,spend,note\n" + "\n".join(rows))


def test_another_encoding_deep_in_a_file_is_named(read, monkeypatch):
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 1 << 12)
    with pytest.raises(InputError, match="--encoding"):
        read(("arm,spend\n" + "A,1\n" * 5000 + "Café,1\n").encode("cp1252"))


def test_a_stray_quote_matters_only_where_it_opens_a_cell(read):
    rows = "A\t1\tx\n" * 30_000
    assert read(f'arm\tspend\tnote\nA\t1\tsaid,"hello\n{rows}').used == 30_001
    with pytest.raises(InputError, match="row 3, opens a quote"):
        read(f'arm\tspend\tnote\nA\t1\tx\nA\t1\t"hello\n{rows}')


def test_too_many_groups_are_refused(read):
    with pytest.raises(InputError, match="more groups in arm than the 100"):
        read("arm,spend\n" + "".join(f"u{at},1\n" for at in range(101)))


def test_progress_shows_only_on_a_terminal(read, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    read(CLEAN)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    read(CLEAN)
    assert "Reading data.csv" in capsys.readouterr().err


def test_reading_never_imports_pandas(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("arm,spend,note\nA,\n" + "".join(f"A,{at / 7},\nB,,\n" for at in range(3000)))
    script = (
        "import sys, pathlib; from xlbayes_reports.files import *; "
        "from xlbayes_reports.reducing import *; t = "
        "open_table(pathlib.Path(sys.argv[1]));reduce_table(t, Roles(*t.columns[:2]), 2); sys.exit('pandas' "
        "in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == 0


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_blocks_may_be_cut_anywhere(read, monkeypatch, line_end):
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 64)
    monkeypatch.setattr(lines, "TAIL_BYTES", 3)
    source = random.Random(2)
    notes = ['"one\nA,5,two\n""three"""', '5" disk', "plain", '"\n\n"', "é"]
    rows = ["arm,spend,note", "A,1,é", *(f"A,1,{source.choice(notes)}" for _ in range(200)), "A,oops,"]
    for size in (7, 50, 333):
        monkeypatch.setattr(lines, "_BLOCK_BYTES", size)
        assert by_name(read(line_end.join(rows[:-1]), reading=Reading(encoding="utf-8"))) == {"A": (201, 201)}
        with pytest.raises(InputError, match='row 203 has "oops"'):
            read(line_end.join(rows), reading=Reading(encoding="utf-8"))


def resaved(content, replacements):
    """The workbook as another program would have written it."""
    source, saved = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            part = source.read(name).replace(b"<v></v>", b"<v />")
            for old, new in replacements.items():
                part = part.replace(old, new)
            archive.writestr(name, part)
    return saved.getvalue()


NOT_ON_LOAD = {b'fullCalcOnLoad="1"': b""}


@pytest.mark.parametrize(
    "written", [{}, NOT_ON_LOAD, {b"<v />": b"", **NOT_ON_LOAD}, {b"<v />": b"<v>0</v>"}]
)
def test_formulas_that_were_never_computed_are_computed(read, written):
    content = workbook([["arm", "spend"], ["A", 2], ["A", "=B2*3"], ["B", "=B3+1"]])
    assert by_name(read(resaved(content, written))) == {"A": (2, 8), "B": (1, 7)}


def test_values_that_a_spreadsheet_stored_are_trusted(read):
    content = workbook([["arm", "spend"], ["A", "=MACRO(1)"], ["A", "=MACRO(2)"]])
    stored = {b"(1)</f><v />": b"(1)</f><v>5</v>", b'r="B3"': b'r="B3" t="str"', **NOT_ON_LOAD}
    totals = read(resaved(content, stored))
    assert (by_name(totals), totals.left_out) == ({"A": (1, 5)}, 1)


def test_a_formula_that_cannot_be_computed_stops_only_a_run_that_reads_it(read):
    content = workbook([[None, "arm", "spend", "tax"], [None, "A", 2, 1], [None, "A", 3, "=MACRO(1)"]])
    assert by_name(read(content)) == {"A": (2, 5)}
    with pytest.raises(InputError, match=r"formula in D3 has no stored value.*MACRO"):
        read(content, value="tax")


def test_a_workbook_made_to_exhaust_memory_is_refused(read):
    rows = b"<row><c><v>1</v></c></row>" * 2_000_000
    with pytest.raises(InputError, match="too large"):
        read(resaved(workbook([["arm", "spend"]]), {b"</sheetData>": rows + b"</sheetData>"}))


def test_a_line_without_end_is_refused(read, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_BLOCK", 1 << 20)
    with pytest.raises(InputError, match="line of over 1 MB"):
        read(gzip.compress(b"arm,spend\n" + b"A,1\n" * 2000 + b"a" * 5_000_000))


def test_a_row_that_averages_the_others_is_no_group(read):
    with pytest.raises(InputError, match='"Average" looks like the average'):
        read("arm,spend\nA,100\nB,131\nAverage,116\n")
    assert len(read("arm,spend\nGood,100\nPoor,131\nAverage,20\n").groups) == 3
