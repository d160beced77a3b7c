"""Pieces of formulas that build sentences.

Numbers go through FIXED, never TEXT, whose format codes change meaning with the reader's locale.
"""

import re

from xlbayes_workbooks.kit.tables import Formula


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def expression(text: str) -> str:
    """A Formula as it is, and any other text in quotes."""
    return text if isinstance(text, Formula) else quoted(text)


def sentence(text: str, **pieces: str) -> Formula:
    """An expression for `text`, where {key} is the piece of that name or else the named cell.

    {level} is the interval level, as 95%.
    """
    pieces = {"level": as_typed("level"), **pieces}
    parts = re.split(r"\{(\w+)\}", text)
    found = (pieces.get(part, part) if at % 2 else quoted(part) for at, part in enumerate(parts) if part)
    return Formula("&".join(found))


def capitalised(text: str) -> Formula:
    return Formula(f"UPPER(LEFT({text},1))&MID({text},2,999)")


def whole(value: str) -> str:
    return f"FIXED({value},0)"


def figure(value: str, spread: str | None = None) -> str:
    """A number to the second digit of its `spread` (an SD, say), or else to three digits of its own."""
    size, more = (value, 2) if spread is None else (spread, 1)
    return f"FIXED({value},IF({size}=0,0,MAX(0,MIN(15,{more}-INT(LOG10(ABS({size})))))))"


def rounded(value: str, spread: str) -> str:
    """As `figure`, but with zeros for whole digits too that a simulation does not support: 412,000."""
    return f"FIXED({value},IF({spread}>0,MIN(15,1-INT(LOG10({spread}))),2))"


def amount(value: str) -> str:
    """A number that the user gave, which is usually whole, and may be a year."""
    return f"IF({value}=INT({value}),FIXED({value},0,ABS({value})<10000),{figure(value)})"


def percent(value: str, decimals: int = 1) -> str:
    return f'FIXED(100*({value}),{decimals})&"%"'


def as_typed(share: str) -> str:
    """A percentage that the user gave: 95%, or 99.99%."""
    return f'ROUND(100*{share},6)&"%"'


def chance(value: str) -> str:
    """A probability, never rounded to certainty."""
    return (
        f'IF({value}>0.999,"over "&{percent("0.999")},'
        f'IF({value}<0.001,"under "&{percent("0.001")},{percent(value)}))'
    )


def factor(log: str) -> str:
    """A Bayes factor or odds from its natural log, as a power of ten once it has too many digits."""
    power = f'IF({log}>0,"over","under")&" 10^"&TRUNC({log}/LN(10))'
    return f"IF(ABS({log})<LN(1000000),{figure(f'EXP({log})')},{power})"


def counted(value: str, one: str, several: str) -> str:
    return f"{whole(value)}&IF({value}=1,{quoted(' ' + one)},{quoted(' ' + several)})"
