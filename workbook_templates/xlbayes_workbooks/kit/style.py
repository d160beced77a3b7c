"""Colours, type and number formats."""

from typing import Literal, NamedTuple

NAVY, TEAL, PLUM, ORANGE = "12436D", "28A197", "801650", "F46A25"
INK, GREY, LIGHT_GREY = "222222", "5F6B76", "DDE2E6"
PALE_TEAL, PALE_ORANGE, INPUT_INK = "BFE3E0", "FBCDB5", "0033CC"
GOOD, WARNING, BAD = "1B6B3A", "8A4B00", "B00020"
TYPEFACE = "Calibri"

GENERAL = "General"
UNSEEN = ";;;"
YES_OR_NO = '"yes";;"no"'  # LibreOffice shows some TRUEs as 1
WHOLE = "#,##0"
# As the user typed it, but with thousands marked. Calc drops a minus sign that a later section leaves unsaid.
TYPED = "[>=1000]#,##0;[<0]-General;General"
PERCENT = "0.0%"
SCIENTIFIC = "0.00E+00"
# For a number of unknown size: three decimals, which conditional formats change for large and small ones.
NUMBER = "#,##0.000"
# For a probability, which must not be rounded to certainty.
CHANCE = '[>0.999]">99.9%";[<0.001]"<0.1%";0.0%'


class Look(NamedTuple):
    size: float = 11
    colour: str = INK
    bold: bool = False
    fill: str | None = None
    border: Literal["rule", "heavy rule", "box"] | None = None
    wrap: bool = False
    shrink: bool = False  # for a user's text, whose length we cannot know


PLAIN = Look()
TITLE = Look(18, NAVY, bold=True)
NOTE = Look(10, GREY)
HEADING = Look(12, NAVY, bold=True, border="heavy rule")
COLUMN_HEADING = Look(10, NAVY, bold=True, fill="E9EEF3", wrap=True)
NAME_HEADING = COLUMN_HEADING._replace(wrap=False, shrink=True)
ROW = Look(border="rule")
NAME = ROW._replace(shrink=True)
INPUT = Look(colour=INPUT_INK, fill="FFF8DC", border="box", shrink=True)
HEADLINE = Look(13, NAVY, bold=True, fill="EAF4F3")
FINDING = Look(fill="EAF4F3")
STATUS = Look(10, GOOD, bold=True)
