"""The table that the user fills: each line is a three-point estimate, a share from data, or a formula."""

from xlbayes_workbooks.kit import Column, Entry, Formula, Sheet, rules, style, words
from xlbayes_workbooks.kit.tables import Value
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS

LINES = 20
WIDTHS = (18, *[13] * 5, 50, *[12.5] * 3)

_EXAMPLE: tuple[tuple[Value, ...], ...] = (
    ("visitors", 150_000, 240_000, 400_000),
    ("conversion", None, None, None, 31, 820),
    ("returned", None, None, None, 9, 140),
    ("price", 44, 49, 52),
    ("unit_cost", 17, 19, 25),
    ("launch_cost", 140_000, 170_000, 240_000),
    ("orders", *[None] * 5, "visitors * conversion"),
    ("profit", *[None] * 5, "orders * (price * (1 - returned) - unit_cost) - launch_cost"),
)
_COLUMNS = (
    "line_names",
    "lowest",
    "likeliest",
    "highest",
    "counted",
    "out_of",
    "line_formulas",
)
_LOOKS = (
    ("Name", None, None),
    ("Lowest", style.TYPED, rules.NUMBER),
    ("Likeliest", style.TYPED, rules.NUMBER),
    ("Highest", style.TYPED, rules.NUMBER),
    ("or a count", style.WHOLE, rules.COUNT),
    ("out of", style.WHOLE, rules.COUNT),
    ("or a formula of the names, or a distribution", None, None),
)


def write(sheet: Sheet) -> None:
    entries = [
        Entry(name, heading, [line[at] if at < len(line) else None for line in _EXAMPLE], shown, rule)
        for at, (name, (heading, shown, rule)) in enumerate(zip(_COLUMNS, _LOOKS, strict=True))
    ]
    row = "MATCH(TRIM([@line_names]),fit_names,0)"
    figures = (
        Column(
            f"line_{part}s",
            heading,
            Formula(f'IF(AND([@line_names]<>"",ISNUMBER({row})),INDEX(fit_{part},{row}),"")'),
        )
        for part, heading in zip(("median", "low", "high"), ("Median", *INTERVAL_HEADINGS), strict=True)
    )
    sheet.table(LINES, *entries, *figures)


def connections() -> list[Column]:
    """Which lines are uncertain inputs that nothing uses."""
    formula = 'LOWER(SUBSTITUTE(SUBSTITUTE(INDEX(line_formulas,[#])," ",""),"_",""))'
    for sign in "+-*/^()[]{},;<>=%":
        formula = f'SUBSTITUTE({formula},"{sign}","|")'
    key = 'LOWER(SUBSTITUTE(SUBSTITUTE(SUBSTITUTE(SUBSTITUTE([@model_names]," ",""),"_",""),"[",""),"]",""))'
    is_input = "AND(INDEX(line_lows,[#])<>INDEX(line_highs,[#]),COUNT(INDEX(line_lows,[#]))=1)"
    links = "SUMPRODUCT(ISNUMBER(FIND([@line_keys],line_words))+ISNUMBER(FIND(line_keys,[@line_words])))"
    return [
        Column(
            "line_keys",
            "Its name, to look for",
            Formula(f'IF([@model_names]="","(none)","|"&{key}&"|")'),
            None,
        ),
        Column("line_words", "The words of its formula", Formula(f'"|"&{formula}&"|"'), None),
        Column(
            "is_idle",
            "An input that nothing uses",
            Formula(f"AND({is_input},[@model_names]<>TRIM(result),{links}=0)"),
            style.YES_OR_NO,
        ),
    ]


def as_model() -> list[Column]:
    """The lines as BAYES_MODEL takes them, and what is wrong with any that cannot be read."""
    name, low, likely, high, count, trials, formula = (f"INDEX({each},[#])" for each in _COLUMNS)
    points, counts = f"COUNTA({low},{likely},{high})", f"COUNTA({count},{trials})"
    ways = f'({points}>0)+({counts}>0)+({formula}<>"")'
    in_order = f"AND(COUNT({low},{likely},{high})=3,{low}<={likely},{likely}<={high})"
    faults = {
        f'AND({ways}>0,TRIM({name})="")': "needs a name",
        f'AND({ways}=0,TRIM({name})<>"")': "needs three points, a count or a formula",
        f"{ways}>1": "must have only one of three points, a count and a formula",
        f"AND({points}>0,NOT({in_order}),NOT(AND({points}=1,ISNUMBER({likely}))))": (
            "needs three numbers in rising order, or only the likeliest for a fixed number"
        ),
        f"AND({counts}>0,NOT(AND(COUNT({count},{trials})=2,{count}<={trials})))": (
            "needs a count, and a total that is no smaller"
        ),
    }
    fault = '""'
    for condition, text in reversed(faults.items()):
        fault = f"IF({condition},{words.quoted(text)},{fault})"
    is_spread = f"{low}<{high}"
    return [
        Column("model_names", "Name", Formula(f"TRIM({name})"), None),
        Column(
            "model_definitions",
            "Definition",
            Formula(
                f'IF({formula}<>"",{formula},IF({counts}>0,INDEX(shares,[#]),'
                f'IF({is_spread},INDEX(triangles,[#]),IF({points}>0,{likely},""))))'
            ),
            None,
        ),
        Column("line_faults", "What is wrong", Formula(fault), None),
    ]
