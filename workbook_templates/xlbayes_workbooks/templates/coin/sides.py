"""Which side of the tosses is counted, where they are words such as Pass and Fail."""

from xlbayes_udfs.cells.words import NAMED_NOES
from xlbayes_workbooks.kit import Field, Sheet, style
from xlbayes_workbooks.templates._outcomes import is_among, names_noes

# What a name may hold to ask for the noes, then the words for yes and for no in such a column.
_SIDES = (
    (("fail", "defect", "reject", "fault"), ("pass", "passed", "success"), ("fail", "failed", "failure")),
    (("tail",), ("h", "heads", "head"), ("t", "tails", "tail")),
    ((" no ", " noes "), ("yes", "y"), ("no", "n")),
)
_NEGATIONS = ("free", "less", "zero", "never", "success", " non", " not ", " without ", " no f", " no d")


def _count(options: tuple[str, ...]) -> str:
    return f"SUM(1*{is_among('tosses', options)})"


def _name_has(stems: tuple[str, ...]) -> str:
    return f"""OR({",".join(f'ISNUMBER(SEARCH("{stem}"," "&outcome_name&" "))' for stem in stems)})"""


def write(sheet: Sheet) -> None:
    is_most = "{}>COUNTA(tosses)/2".format
    asks = ",".join(
        f"AND({_name_has(stems)},{is_most(_count(yeses + noes))})" for stems, yeses, noes in _SIDES
    )
    # Under a pasted heading such as "failures", the functions count those by themselves.
    top = "INDEX(tosses,1)"
    is_headed = f"AND({names_noes(top)},COUNTIF(tosses,{top})=1,{_count((*NAMED_NOES, 't'))}>1)"
    _, passes, failures = _SIDES[0]
    side = f"IF(OR(is_turned,is_headed),{is_among('tosses', failures)},{is_among('tosses', passes)})"
    word = f'IFERROR(TRIM(INDEX(tosses,MATCH(1,{side}*(ROW(tosses)>MIN(ROW(tosses))),0))),"")'
    for name, label, formula, shown in (
        ("is_headed", "A heading on Tosses asks for the noes", is_headed, style.YES_OR_NO),
        (
            "is_turned",
            "Or else the name on Summary does",
            f"AND(NOT(is_headed),NOT({_name_has(_NEGATIONS)}),OR({asks}))",
            style.YES_OR_NO,
        ),
        ("counted_word", "Of passes and failures, the word counted", word, style.GENERAL),
    ):
        sheet.fields(label, Field(name, None, shown))
        sheet.array(sheet.book.places[name], formula)
