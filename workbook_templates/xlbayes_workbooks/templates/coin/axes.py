"""The axis of the chance of heads: all of it, or the stretch where the data put it."""

from collections.abc import Sequence

from xlbayes_workbooks.kit import Array, Column, Formula, Sheet, style, words
from xlbayes_workbooks.kit.charts import Axis
from xlbayes_workbooks.kit.figures import ChartData, lower_end, upper_end

PROPORTION = "[=0]0;[<0.01]0.000000##;0.0000"
CHANCE_OF = words.sentence("Chance of {outcome_name}")
WHOLE_RANGE = Axis(CHANCE_OF, "0%", 0, 1, step=0.2)
FREE = Axis(CHANCE_OF, "0.0####%")

# No formula can set the ends of a number line, so the zoomed axis is a row of evenly spaced categories.
_TICKS, _POINTS_TO_A_TICK = 5, 20
_POINTS = _TICKS * _POINTS_TO_A_TICK + 1
_WIDE = 0.15  # curves that span more are seen well on the whole range
ZOOMED = Axis(CHANCE_OF, every=_POINTS_TO_A_TICK, sparse=True)
LABELS = "zoom_labels"


def zoom(sheet: Sheet) -> None:
    """Choose round ends that take in the likelihood and all the posteriors."""
    for end, bound, find in (("low", "MIN", lower_end), ("high", "MAX", upper_end)):
        formula = f"{bound}({find('two_curves')},{find('other_posteriors')})"
        sheet.output(f"likely_{end}", f"The curves' {end} end", formula)
    least = f"(likely_high-likely_low)/{_TICKS - 1}"
    power = f"10^INT(LOG10({least}))"
    rounded = f"{power}*IF({least}>5*{power},10,IF({least}>2*{power},5,2))"
    sheet.output("zoom_tick", "Between labels", f"IF(likely_high-likely_low>{_WIDE},1/{_TICKS},{rounded})")
    sheet.output(
        "zoom_start", "First label", f"MIN(zoom_tick*INT(likely_low/zoom_tick),1-{_TICKS}*zoom_tick)"
    )
    step = f"zoom_tick/{_POINTS_TO_A_TICK}"
    label = 'FIXED(100*[@zoom_even],MAX(0,-INT(LOG10(100*zoom_tick)+0.01)))&"%"'
    sheet.book.charts.table(
        _POINTS,
        Column("zoom_even", "Chance", Formula(f"zoom_start+([#]-1)*{step}")),
        # A density with a shape below 1 is infinite at that end.
        Column("zoom_x", "Kept off 0 and 1", Formula(f"MAX({step}/2,MIN(1-{step}/2,[@zoom_even]))")),
        Column(LABELS, "Label", Formula(f'IF(MOD([#],{_POINTS_TO_A_TICK})=1,{label}," ")'), style.GENERAL),
    )


def densities(charts: ChartData, name: str, in_a_row: str, headings: Sequence[str]) -> list[str]:
    """The names of columns that hold each distribution's density along the ZOOMED axis."""
    names = [f"{name}_{at}" for at, _ in enumerate(headings, 1)]
    charts.table(_POINTS, Array(f"POSTERIOR_PDF({in_a_row},zoom_x)", list(map(Column, names, headings))))
    return names
