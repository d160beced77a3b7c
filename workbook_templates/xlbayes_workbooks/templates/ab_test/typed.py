"""The live template's data: cells to type over, filled with a made-up example, and their checks."""

import random
from collections.abc import Sequence

from xlbayes_workbooks.kit import Book, Column, Entry, Formula, Sheet, rules, style
from xlbayes_workbooks.templates import _groups
from xlbayes_workbooks.templates._groups import by_outcome
from xlbayes_workbooks.templates.ab_test.outliers import ON_DETAIL
from xlbayes_workbooks.templates.ab_test.plan import MOST_ARMS, Measure, Plan, Segmenting

SOURCE = (
    f"Example: made-up sign-ups from three versions of a page. Type over the yellow cells, with 2 to "
    f"{MOST_ARMS} arms. Other metrics go on Metrics, and days or segments on Detail."
)
_DETAIL_ROWS = 2000
_SIZES = (12480, 12391, 12533)
# By the metric's number: totals, and for averages means and SDs.
_TOTALS: dict[int, Sequence[float]] = {1: (512, 628, 531), 2: (7738, 7695, 7570), 3: (2.41, 2.68, 2.37)}
_SDS = {3: (14.2, 15.1, 13.9)}
_DAYS, _DEVICES = 14, {"Desktop": (0.35, 1.4), "Phone": (0.55, 0.8), "Tablet": (0.1, 1.0)}


def _is_used(totals: str, example: Sequence[float]) -> str:
    """What is left of the example must not be mixed with the user's own data."""
    return f"AND(COUNT({totals})>0,OR(is_example,ROUND(SUM({totals}),6)<>{round(sum(example), 6)}))"


PLAN = Plan(
    ("Current page", "Short form", "Free trial"),
    None,
    (
        Measure(1, "sign-ups", "yes/no", has_parts="detail_has_parts", outlier=ON_DETAIL, searched="user"),
        Measure(2, "return visits", "yes/no", guardrail=-0.03, is_used="is_used_2"),
        Measure(3, "revenue per user", "averages", is_used="is_used_3"),
        Measure(4, None, "yes/no", is_used="is_used_4"),
    ),
    is_typed=True,
    days=56,
    segmentings=[Segmenting("segment", "detail", 20)],
)


def entries(measure: Measure) -> list[Entry]:
    """A metric's three columns, beside the arms' names."""
    outcome, totals = measure.named("outcome"), _TOTALS.get(measure.number, ())

    def heading(formula: str) -> Formula:
        return Formula(formula.replace("outcome=", f"{outcome}="))

    sd_heading = by_outcome('"SD (not needed)"', '"SD per user (optional)"', '"SD"')
    sizes, values, sds = map(measure.named, ("sizes", "totals", "sds"))
    columns = (
        (sizes, _groups.SIZE_HEADING, _SIZES if totals else (), style.WHOLE, rules.NOT_NEGATIVE),
        (values, _groups.VALUE_HEADING, totals, style.TYPED, rules.NUMBER),
        (sds, sd_heading, _SDS.get(measure.number, ()), style.GENERAL, rules.NOT_NEGATIVE),
    )
    return [
        Entry(name, heading(title), content, shown, rule, is_last=False)
        for name, title, content, shown, rule in columns
    ]


def detail(book: Book) -> None:
    sheet = book.sheet(
        "Detail",
        "The primary metric in detail (optional)",
        "Paste totals by day or segment, or a row for each user with only its arm and total. Then clear the "
        "numbers on Summary, and keep the names.",
        (26, 13, 16, *[11] * 5, 60),
    )
    sheet.says(
        'IF(uses_detail,"The results come from these rows.",'
        '"These rows are not used: they are empty, or what is left of the example.")'
    )
    sheet.note(
        "size is what a user's total is out of, such as sessions. covariate was measured before the test."
    )
    sheet.freeze()
    sheet.prints = False
    arms, days, devices, units, totals = zip(*_example_rows(), strict=True)
    top = sheet.row
    sheet.table(
        _DETAIL_ROWS,
        Entry(
            "detail_arms", "arm", [Formula(f"INDEX(names,{arm + 1})") for arm in arms], None, any_length=True
        ),
        Entry("detail_days", "day", days, style.GENERAL),
        Entry("detail_segments", "segment", devices, None),
        Entry("detail_units", "units", units, style.GENERAL, rules.NOT_NEGATIVE),
        Entry("detail_totals", "total", totals, style.GENERAL, rules.NUMBER),
        Entry("detail_sds", "sd", (), style.GENERAL, rules.NOT_NEGATIVE),
        Entry("detail_sizes", "size", (), style.GENERAL, rules.NOT_NEGATIVE),
        Entry("detail_covariates", "covariate", (), style.GENERAL, rules.NUMBER),
    )
    sheet.book.name("detail", sheet.place(top, 1, _DETAIL_ROWS + 1, 8))
    show_dates(sheet, "detail_days")


def show_dates(sheet: Sheet, name: str) -> None:
    """A day may be a small number or a date."""
    sheet.show_when([name], f"MAX({name})>20000", "yyyy-mm-dd")


def _example_rows() -> list[tuple[int, int, str, int, int]]:
    """Each arm's totals, dealt out at random over days and devices."""
    source, rows = random.Random(4), []
    cells = [(day, device) for day in range(1, _DAYS + 1) for device in _DEVICES]
    traffic = [_DEVICES[device][0] * (0.7 if day % 7 in (6, 0) else 1) for day, device in cells]
    for arm, (size, total) in enumerate(zip(_SIZES, _TOTALS[1], strict=True)):
        units = _dealt(source, size, traffic)
        appeal = [count * _DEVICES[device][1] for count, (_, device) in zip(units, cells, strict=True)]
        wins = _dealt(source, int(total), appeal)
        rows += [(arm, *each, *figures) for each, *figures in zip(cells, units, wins, strict=True)]
    return sorted(rows, key=lambda row: row[1:3])  # type: ignore[arg-type]


def _dealt(source: random.Random, count: int, weights: Sequence[float]) -> list[int]:
    counts = [0] * len(weights)
    for at in source.choices(range(len(weights)), weights, k=count):
        counts[at] += 1
    return counts


def tables(book: Book) -> None:
    """What was typed, as the tables that the AB functions take."""
    sheet = book.workings("Totals", "what was typed, as AB_TOTALS lays it out.", (44, *[14] * 3))
    sheet.row += 1
    untouched = f'AND(outcome="yes/no",SUM(sizes)={sum(_SIZES)},SUM(totals)={sum(_TOTALS[1])})'
    sheet.output("is_example", "Summary holds the example", untouched, style.GENERAL)
    sheet.output("uses_detail", "Detail is used", _is_used("detail_totals", _TOTALS[1]), style.GENERAL)
    has_users = 'AND(uses_detail,outcome<>"yes/no",COUNT(detail_units,detail_sizes)=0)'
    sheet.output("detail_has_users", "It has each user's amount", has_users, style.GENERAL)
    has_parts = "AND(detail_has_users,MIN(detail_totals)=0)"
    sheet.output("detail_has_parts", "Some users have nothing", has_parts, style.GENERAL)
    for measure in PLAN.measures:
        outcome = measure.named("outcome")
        size, total, sd = (f"INDEX({measure.named(each)},[#])" for each in ("sizes", "totals", "sds"))
        sheet.heading(f"Metric {measure.number}")
        if measure.number > 1:
            is_used = _is_used(measure.named("totals"), _TOTALS.get(measure.number, [-1]))
            sheet.output(measure.is_used, "It is used", is_used, style.GENERAL)
        columns = {
            "arm": 'INDEX(names,[#])&""',
            "units": size,
            "total": f'IF({outcome}="averages",{size}*{total},{total})',
            "sd": f'IF(OR({outcome}="yes/no",{sd}=""),"",{sd})',
        }
        top = sheet.row
        sheet.table(
            MOST_ARMS,
            *(
                Column(None, heading, Formula(f'IF(COUNT({size},{total})=2,{formula},"")'), style.GENERAL)
                for heading, formula in columns.items()
            ),
        )
        sheet.book.name(f"table_{measure.number}", sheet.place(top, 1, MOST_ARMS + 1, len(columns)))


def checks(book: Book) -> None:
    for measure in PLAN.measures:
        sizes, totals, sds, outcome = map(measure.named, ("sizes", "totals", "sds", "outcome"))
        is_typed = (
            measure.is_used if measure.number > 1 else f"OR(NOT(uses_detail),COUNT({sizes},{totals})>0)"
        )
        tab = book.places[sizes].tab
        claim = f"Metric {measure.number}: each arm has a name and two numbers"
        _groups.check_complete(book, claim, f"NOT({is_typed})", sizes, totals)
        book.check(
            f"Metric {measure.number}: averages come with what they need",
            f'IF(AND({is_typed},{outcome}="averages"{",NOT(uses_detail)" * (measure.number == 1)}),'
            f'AND(COUNTIF({sds},">0")=COUNT({sizes}),MIN({sizes})>=3),TRUE)',
            f"For averages, every arm on {tab} needs an SD above 0 and at least 3 observations.",
        )
    book.check("There are at least two arms", "COUNTA(names)>=2", "Enter at least two arms on Summary.")
    book.check(
        "The arms have different names",
        "MAX(namesakes)=1",
        "Two arms have the same name. Add their rows together, or rename one.",
    )


def detail_check(book: Book) -> None:
    same = 'SUMPRODUCT(--(sizes<>arm_sizes),--(names<>""))=0'
    total = 'IF(outcome="averages",SUMPRODUCT(sizes,totals),SUM(totals))'
    agree = f"AND({same},ABS({total}-SUM(arm_totals))<=ABS(SUM(arm_totals))/1E9)"
    book.check(
        "Detail adds up to Summary",
        f"IF(AND(uses_detail,COUNT(sizes,totals)>0),{agree},TRUE)",
        "Detail does not add up to the numbers on Summary. Clear the one that is out of date.",
    )
    book.check(
        "Every arm on Detail is on Summary",
        "IF(uses_detail,"
        "ABS(SUM(arm_units)-SUM(detail_units)-COUNT(detail_totals)+COUNT(detail_units))<0.01,TRUE)",
        "Detail has an arm that is not named on Summary. Add it there, or correct its name.",
    )
