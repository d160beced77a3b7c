"""Pieces of the sentences about an experiment, and the cell formats that go with them."""

from collections.abc import Iterable, Sequence

from xlbayes_workbooks.kit import Column, Formula, Sheet, style, words
from xlbayes_workbooks.kit.charts import Axis
from xlbayes_workbooks.templates.ab_test.plan import Measure

SIGNED = "+0.0%;-0.0%"
# On an axis, whose format cannot follow a cell: so a change is drawn times 100, and its title has the % sign.
SIGNED_PLAIN = "+General;-General;0"
CHANGE = Axis(Formula('IF(is_relative,"Change in "&measure&", %","Difference in "&measure)'), SIGNED_PLAIN)
SCALE = "IF(is_relative,100,1)"
# What a metric says of a variant.
BETTER, WORSE, UNCLEAR, NO_DATA = '"Better"', '"Worse"', '"Unclear"', '"No data"'
HOLDS, BREAKS, MAY_BREAK = '"Holds"', '"Breaks"', '"May break"'


def effect(value: str, low: str, high: str, is_relative: str = "is_relative") -> str:
    """A signed change or difference, as precise as its interval warrants."""
    spread = f"({high}-{low})/4"
    relative = words.figure(f"100*{value}", f"(100*MAX({spread},MIN({high}-{low},0.01)))") + '&"%"'
    return (
        f'IF({value}>{spread}/1000,"+","")&IF({is_relative},{relative},{words.figure(value, f"({spread})")})'
    )


def interval(low: str, high: str, is_relative: str = "is_relative") -> str:
    return effect(low, low, high, is_relative) + '&" to "&' + effect(high, low, high, is_relative)


def with_interval(figures: Iterable[str], is_relative: str = "is_relative") -> str:
    """From a value and its two ends: +4.3% (+1.2% to +7.5%)."""
    value, low, high = figures
    return f'{effect(value, low, high, is_relative)}&" ("&{interval(low, high, is_relative)}&")"'


def limit(value: str) -> str:
    return f'IF({value}>0,"+","")&{words.as_typed(value)}'


def joined(pieces: Sequence[str], separator: str) -> str:
    """Those of the pieces that are not empty, each of which starts with the separator."""
    return f"MID({'&'.join(pieces)},{len(separator) + 1},2000)"


def uplift_columns(names: str, *more: str) -> list[Column]:
    """Those of AB_UPLIFT, named by putting each one's key in the place of {}."""
    keys = ("names", "units", "controls", "variants", "uplifts", "lows", "highs", "higher", "observed", *more)
    return [Column(names.format(key), "", shown=None if key == "names" else style.NUMBER) for key in keys]


def show_as_uplifts(sheet: Sheet, names: Sequence[str], is_relative: str = "is_relative") -> None:
    sheet.show_when(names, is_relative, SIGNED)


def chance_better(higher: str, best: str = "best") -> str:
    """For a cell or a column of chances of being higher, some of which are empty."""
    return f'IF(ISNUMBER({higher}),IF({best}="highest",{higher},1-{higher}),"")'


def is_ratio(sheet: Sheet, uplifts: str) -> str:
    """Whether a column that AB_UPLIFT gave on this sheet holds ratios, as its heading says."""
    return f'{sheet.book.places[uplifts].row(-1).a1}&""="uplift"'


def colour_readings(sheet: Sheet, name: str) -> None:
    place = sheet.book.places[name]
    colours = ((style.GOOD, BETTER, HOLDS), (style.BAD, WORSE, BREAKS), (style.WARNING, MAY_BREAK, NO_DATA))
    for colour, *readings in colours:
        sheet.colour_when(place, f"OR({','.join(f'{place.corner}={each}' for each in readings)})", colour)


def by_arm(measure: Measure) -> str:
    """Every variant against the control, with @ for the totals."""
    return f'AB_UPLIFT(@,"arm",control_name,names,{measure.named("outcome")},level)'
