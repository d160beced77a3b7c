"""Formulas filled down a table: the indexes give what a scan would, at a cost that grows linearly."""

import cProfile
import operator
import random

import pytest

from support.books import as_bytes, workbook
from xlbayes_udfs.cells import CellError
from xlbayes_workbooks.recalc import compute

ROWS = 120
SIGNS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def table(rows, seed=0):
    """A group, two numbers with ties and gaps, and an amount."""
    chance = random.Random(seed)
    return [
        [
            chance.choice(["ant", "Ant", "bee", "cow"]),
            chance.choice([None, "x", *range(40)]),
            chance.randrange(rows),
            chance.choice([None, 1e9, *(n / 8 for n in range(-9, 30))]),
        ]
        for _ in range(rows)
    ]


def filled_down(rows, formula):
    book = workbook({})
    for number, row in enumerate(rows, 1):
        book.active.append([*row, "=" + formula.format(r=number, n=len(rows))])
    return book


def results(rows, formula):
    return [cell for (cell,) in compute(filled_down(rows, formula)).evaluate(f"E1:E{len(rows)}")]


def meets(cell, sign, operand):
    if sign == "<>":
        return not meets(cell, "=", operand)
    if isinstance(cell, str) and isinstance(operand, str):
        return SIGNS[sign](cell.lower(), operand.lower())
    return isinstance(cell, int) and isinstance(operand, int) and SIGNS[sign](cell, operand)


@pytest.mark.parametrize(("start", "end"), [("$1", "${n}"), ("$1", "{r}"), ("{r}", "${n}")])
@pytest.mark.parametrize("seed", range(12))
def test_conditional_totals_are_those_of_a_scan(seed, start, end):
    rows, chance = table(ROWS, seed), random.Random(seed)
    # The column tested, the comparison, and the column whose cell in this row it is compared with.
    tests = [
        (tested, chance.choice([*SIGNS, "<>", "<>"]), 2 if tested else 0)
        for tested in chance.choices(range(3), k=1 + seed % 3)
    ]
    pairs = ",".join(f'{"ABC"[a]}{start}:{"ABC"[a]}{end},"{sign}"&{"ABC"[b]}{{r}}' for a, sign, b in tests)
    chosen = [
        [
            row[3]
            for row in rows[at - 1 if start == "{r}" else 0 : at if end == "{r}" else None]
            if all(meets(row[a], s, own[b]) for a, s, b in tests)
        ]
        for at, own in enumerate(rows, 1)
    ]
    amounts = [[cell for cell in cells if cell is not None] for cells in chosen]
    assert results(rows, f"COUNTIFS({pairs})") == list(map(len, chosen))
    assert results(rows, f"SUMIFS(D{start}:D{end},{pairs})") == list(map(sum, amounts))
    assert results(rows, f"MINIFS(D{start}:D{end},{pairs})") == [min(each, default=0) for each in amounts]
    assert results(rows, f"IFERROR(AVERAGEIFS(D{start}:D{end},{pairs}),0)") == [
        sum(each) / max(1, len(each)) for each in amounts
    ]


@pytest.mark.parametrize("sign", ["<", "<=", ">", ">="])
def test_a_bound_takes_in_its_ties_or_leaves_them_out(sign):
    rows = table(ROWS)
    expected = [sum(SIGNS[sign](row[2], own[2]) for row in rows) for own in rows]
    assert results(rows, f'COUNTIF(C:C,"{sign}"&C{{r}})') == expected


def test_an_error_spoils_only_the_totals_that_take_it_in():
    rows = [["a", 0, n, "=1/0" if n == 90 else 1] for n in range(1, ROWS + 1)]
    expected = [n if n < 90 else CellError("#DIV/0!") for n in range(1, ROWS + 1)]
    assert results(rows, 'SUMIF(C:C,"<="&C{r},D:D)') == results(rows, "SUM(D$1:D{r})") == expected


def test_a_total_of_a_shrinking_range_gives_its_first_error():
    rows = [["a", 0, n, {110: "=1/0", 115: "=SQRT(-1)"}.get(n, 1)] for n in range(1, ROWS + 1)]
    assert results(rows, 'SUMIF(A{r}:A${n},"a",D{r}:D${n})')[:110] == [CellError("#DIV/0!")] * 110


@pytest.mark.parametrize("seed", range(3))
def test_lookups_and_ranks_are_those_of_a_scan(seed):
    rows = table(ROWS, seed)
    keys = [row[2] for row in rows]
    assert results(rows, "MATCH(C{r},C$1:C{r},0)") == [keys.index(key) + 1 for key in keys]
    assert results(rows, "XMATCH(C{r},C:C,0,-1)") == [ROWS - keys[::-1].index(key) for key in keys]
    assert results(rows, "RANK(C{r},C$1:C${n})") == [1 + sum(k > key for k in keys) for key in keys]
    assert results(rows, "XLOOKUP(C{r}-0.5,C:C,C:C,-1,-1)") == [
        max((k for k in keys if k < key), default=-1) for key in keys
    ]
    # A long range, and then a short one that starts at the same cell.
    assert results(
        rows, "SUM(C$1:C${n})*0+MAX(C$1:C$30)+IFNA(MATCH(C{r},C$1:C${n},0)*MATCH(C{r},C$1:C$30,0)*0,1)"
    ) == [max(keys[:30]) + (key not in keys[:30]) for key in keys]


@pytest.mark.parametrize("room", [10**6, 500])
def test_array_arithmetic_that_recurs_is_that_of_a_scan(monkeypatch, room):
    monkeypatch.setattr("xlbayes_engine.recurring._ROOM", room)
    rows = table(ROWS)
    groups = [[row[2] for row in rows if row[0].lower() == own[0].lower()] for own in rows]
    assert results(rows, "SUMPRODUCT((A$1:A${n}=A{r})*C$1:C${n})") == list(map(sum, groups))
    assert results(rows, "SUMPRODUCT(--(A$1:A${n}=A{r}),--(C$1:C${n}>C{r}))") == [
        sum(each > own[2] for each in group) for own, group in zip(rows, groups, strict=True)
    ]
    formula = "LET(own,A$1:A${n}=A{r},MAX(IF(own,C$1:C${n}))-MIN(FILTER(C$1:C${n},own)))"
    assert results(rows, formula) == [max(group) - min(group) for group in groups]
    # To Python, TRUE is 1.
    assert results(rows, "SUMPRODUCT(--(C$1:C${n}*0+1=IF(ISODD({r}),1,TRUE)))") == [ROWS, 0] * (ROWS // 2)


def calls_to_compute(book):
    content = as_bytes(book)
    with cProfile.Profile() as profile:
        assert not compute(content).failures
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize(
    "formula",
    [
        "RANK(C{r},C$1:C${n})+COUNTIF(C$1:C{r},C{r})",
        "XLOOKUP(C{r}+0.5,C:C,A:A,,-1)&VLOOKUP(C{r},C:D,2,0)",
        "COUNTIF(C{r}:C${n},C{r})+SUMIF(A{r}:A${n},A{r},D{r}:D${n})",
        'SUMIFS(D:D,A:A,A{r},C:C,"<="&C{r})+COUNTIF(C:C,"<>"&C{r})',
        "SUMPRODUCT((A$1:A${n}=A{r})*C$1:C${n})+SUMPRODUCT(--ISNUMBER(B$1:B${n}),C$1:C${n})",
        "SUM(FILTER(C$1:C${n},A$1:A${n}=A{r}))+INDEX(SORT(C$1:C${n}),{r})/SUMPRODUCT(C$1:C${n},D$1:D${n})",
    ],
)
def test_ten_times_the_rows_take_no_more_than_twelve_times_the_calls(formula):
    short, long = (calls_to_compute(filled_down(table(rows), formula)) for rows in (200, 2000))
    assert long <= 12 * short


def test_map_does_not_start_again_for_each_cell_that_it_waits_for():
    def book(rows):
        cells = {f"B{row}": "=ROW()" for row in range(2, rows + 2)}
        return workbook({f"A1:A{rows}": f"=MAP(SEQUENCE({rows}),LAMBDA(n,INDEX(B:B,n+1)))", **cells})

    assert calls_to_compute(book(1000)) <= 12 * calls_to_compute(book(100))
