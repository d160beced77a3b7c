"""A unit or day that sways a metric by itself, and the result without it."""

from xlbayes_workbooks.kit import Array, Field, Sheet, style, words
from xlbayes_workbooks.templates.ab_test import phrases
from xlbayes_workbooks.templates.ab_test.phrases import uplift_columns
from xlbayes_workbooks.templates.ab_test.plan import Measure, Outlier, Plan, only_if

_DECISIVE_SHIFT = 0.2  # in a chance: the most that half a standard error can make
_DETAIL_WITHOUT = 'IF((ROW(detail)=extreme_row)+(detail=""),"",detail)'
ON_DETAIL = Outlier(
    words.sentence("row {extreme_row} of Detail, with {amount}", amount=words.amount("extreme")),
    "extreme_arm",
    "extreme_sways",
)


def _search_detail(sheet: Sheet) -> None:
    """The user on Detail who lies furthest out, judged as xlbayes.experiments.influence judges a file's."""
    sheet.heading("The most extreme user on Detail")
    least, most, mean = (f"{each}(detail_totals)" for each in ("MIN", "MAX", "AVERAGE"))
    place = "MATCH(extreme,detail_totals,0)"
    is_its = f'(keys=LOWER(SUBSTITUTE(INDEX(detail_arms,{place})," ","")))'
    level, error, units = (f"INDEX(arm_{each},extreme_arm)" for each in ("levels", "errors", "units"))
    variance = f"({error}^2+(SUMSQ(arm_errors)-{error}^2)/(arms-1))"
    sways = f"((extreme-{level})/{units})^2>{variance}*MAX(0.25,8/{units})"
    for name, label, formula, otherwise in (
        ("extreme", "Its amount", f"IF({most}-{mean}>={mean}-{least},{most},{least})", "0"),
        ("extreme_row", "Its row", f"ROW(INDEX(detail_totals,1))+{place}-1", "0"),
        ("extreme_arm", "Its arm's row", f"SUMPRODUCT(MAX({is_its}*(ROW(keys)-ROW(INDEX(keys,1))+1)))", "1"),
        ("extreme_sways", "It sways the comparison", sways, "FALSE"),
    ):
        sheet.output(name, label, f"IF(detail_has_users,{formula},{otherwise})", style.GENERAL)


def workings(sheet: Sheet, plan: Plan, measure: Measure) -> None:
    assert measure.outlier
    at, row = measure.number, measure.outlier.arm_row
    if plan.is_typed:
        _search_detail(sheet)
    sheet.heading(f"Metric {at} with and without one {measure.searched}")
    tables = ("detail", _DETAIL_WITHOUT) if plan.is_typed else (f"table_{at}", f"table_{at}_rest")
    for key, table in zip(("with", "without"), tables, strict=True):
        formula = only_if(measure.outlier.exists, phrases.by_arm(measure).replace("@", table))
        sheet.table(plan.rows, Array(formula, uplift_columns(f"{key}_{{}}_{at}"), headed=True))
    sheet.fields("Which", Field(f"outlier_{at}", measure.outlier.description, None))
    sheet.output(
        f"outlier_row_{at}", "The variant's row", f"IF(control_row={row},rival_row,{row})", style.WHOLE
    )
    both = []
    for key in ("with", "without"):
        chance = phrases.chance_better(f"INDEX({key}_higher_{at},outlier_row_{at})", measure.named("best"))
        sheet.output(f"chance_{key}_{at}", f"Its chance of being better, {key}", chance, style.CHANCE)
        both.append(f"chance_{key}_{at}")
    chances = ",".join(both)
    least, most = f"MIN({chances})", f"MAX({chances})"
    is_open = f"AND({least}>(1-level)/2,{most}<ship_bar,{most}-{least}<{_DECISIVE_SHIFT})"
    stands = f"AND(COUNT({chances})=2,OR({least}>=ship_bar,{most}<=(1-level)/2,{is_open}))"
    if measure.guardrail:
        sides = (
            f"(INDEX({key}_lows_{at},outlier_row_{at})>guardrail_{at})"
            f"-(INDEX({key}_highs_{at},outlier_row_{at})<guardrail_{at})"
            for key in ("with", "without")
        )
        stands = f"AND(COUNT({chances})=2,{'='.join(sides)})"
    if plan.is_typed:
        stands = f"IF({measure.outlier.exists},{stands},TRUE)"
    is_ratio = phrases.is_ratio(sheet, f"without_uplifts_{at}")
    sheet.output(f"without_is_relative_{at}", "Without it, a ratio makes sense", is_ratio, style.GENERAL)
    sheet.output(f"stands_{at}", "The conclusion stands without it", stands, style.GENERAL)


def sentence(measure: Measure) -> str:
    assert measure.outlier
    at = measure.number
    figures = [f"INDEX(without_{key}_{at},outlier_row_{at})" for key in ("uplifts", "lows", "highs")]
    without = words.sentence(
        "Without it {arm} is at {change}, and its chance of being better is {after}, not {before}.",
        arm=f"INDEX(names,outlier_row_{at})",
        change=phrases.with_interval(figures, f"without_is_relative_{at}"),
        after=words.chance(f"chance_without_{at}"),
        before=words.chance(f"chance_with_{at}"),
    )
    is_known = f"COUNT(chance_with_{at},chance_without_{at})=2"
    told = words.sentence(
        "One {unit} {does} {measure}: {which}. {without}",
        unit=words.quoted(measure.searched or ""),
        does=f'IF(stands_{at},"sways","decides")',
        measure=measure.named("measure"),
        which=f"outlier_{at}",
        without=f'IF({is_known},{without},"Without it there is too little to compare.")',
    )
    return only_if(measure.outlier.exists, told)
