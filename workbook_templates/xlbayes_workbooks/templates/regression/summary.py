"""The first sheet: the answer, the coefficients and the fitted curve."""

from dataclasses import replace

from xlbayes_workbooks.kit import Array, Book, Column, Formula, copied, rules, style, words
from xlbayes_workbooks.kit.charts import Axis, Chart, Series
from xlbayes_workbooks.kit.figures import ChartData
from xlbayes_workbooks.templates._shared import DRAWS, INTERVAL_HEADINGS, SHIFT_THAT_MATTERS, level_input
from xlbayes_workbooks.templates.regression.data import PREDICTED, PREDICTORS, TERMS, fit, widened

_STEPS = 40
FITTED = Formula(
    'IF(family="linear",outcome_name,IF(sizes_name<>"",outcome_name&" / "&sizes_name,'
    'IF(family="logistic","Chance of ","")&outcome_name))'
)
# A share of 1,000 draws is good to about a point.
_SAMPLED_CHANCE = '[>0.99]">99%";[<0.01]"<1%";0%'


def write(book: Book) -> None:
    sheet = book.sheet(
        "Summary",
        "Regression",
        "Example: made-up sales offers. Type over the yellow cells, and paste your own rows on the Data "
        "sheet.",
        (30, *[12.5] * 10),
    )
    sheet.findings(*_findings())
    sheet.chart(_fitted_curve(book.charts), "F:K", 21, top=sheet.row + 1)
    sheet.heading("Settings", 5)
    sheet.input(
        "family",
        "Kind of model",
        "logistic",
        rules.choice("linear", "logistic", "poisson"),
        note="linear, logistic (yes or no) or poisson (counts)",
    )
    sheet.input(
        "focus", "Predictor to chart", 1, rules.whole(1, PREDICTORS[-1]), note="its number on the Data sheet"
    )
    level_input(sheet)
    sheet.heading("Coefficients", 5)
    sheet.line(Formula(_references()), style.NOTE, name="reference_note")
    if_term = 'IF([@terms]="","",{})'.format
    end = "[@coefficients]+stretch*(INDEX(mcmc_{},[#])-[@coefficients])".format
    above = f'COUNTIF(INDEX(mcmc_draws,0,[#]),">"&[@coefficients]*(1-1/stretch))/{DRAWS}'
    sheet.table(
        TERMS,
        copied("terms", "Term", "mcmc_name", None),
        copied("coefficients", "Mean", "mcmc_mean"),
        Column("lows", INTERVAL_HEADINGS[0], Formula(if_term(end("low")))),
        Column("highs", INTERVAL_HEADINGS[1], Formula(if_term(end("high")))),
        Column("chances_above_zero", "Chance > 0", Formula(if_term(above)), _SAMPLED_CHANCE),
    )


def _references() -> str:
    each = (f'IF(reference_{at}="","","; "&predictor_name_{at}&": "&reference_{at})' for at in PREDICTORS)
    listed = words.sentence("Categories are set against {list}.", list=f"MID({'&'.join(each)},3,999)")
    scale = _by_family(
        "in the outcome's own units", "on the scale of log odds", "on the scale of the log rate"
    )
    return f'IF(SUMPRODUCT(LEN(references))=0,"Each is per unit of its predictor, "&{scale}&".",{listed})'


def _fitted_curve(charts: ChartData) -> Chart:
    """A curve along a number, or a point and its interval for each category. The other's series are gaps."""
    along = f"focus_least+([#]-1)*(focus_most-focus_least)/{_STEPS}"
    chosen = f"IF(focus_is_number,{along},INDEX(categories,MIN([#],category_count)))"
    settings = [
        Column(
            f"curve_at_{at}",
            Formula(f"predictor_name_{at}"),
            Formula(f"IF(focus={at},{chosen},typical_{at})"),
        )
        for at in PREDICTORS
    ]
    median = "INDEX(fitted_median,[#])"
    low, high = (widened(median, f"INDEX(fitted_{end},[#])") for end in ("low", "high"))
    on_curve = "IF(focus_is_number,{},NA())".format
    charts.table(
        _STEPS + 1,
        *settings,
        Array(
            fit("BAYES_REGRESSION_PREDICT", "level", at="curve_settings"),
            [Column(f"fitted_{each}", each) for each in PREDICTED],
            headed=True,
        ),
        # Beside its category's points, and not on them.
        Column("curve_x", "Place", Formula(f"IF(focus_is_number,{along},MIN([#],category_count)+0.15)")),
        Column("curve_median", "Fitted", Formula(on_curve(median))),
        Column("curve_low", INTERVAL_HEADINGS[0], Formula(on_curve(low))),
        Column("curve_high", INTERVAL_HEADINGS[1], Formula(on_curve(high))),
        Column("category_median", "Fitted", Formula(f"IF(focus_is_number,NA(),{median})")),
        Column("category_below", "Reach below", Formula(f"{median}-{low}")),
        Column("category_above", "Reach above", Formula(f"{high}-{median}")),
    )
    charts.join("curve_settings", "curve_at_1", f"curve_at_{PREDICTORS[-1]}")
    series = [
        Series("points_x", "points_y", style.ORANGE, "points"),
        Series("curve_x", "curve_median"),
        Series("curve_x", "curve_low", style.TEAL, "dotted"),
        Series("curve_x", "curve_high", style.TEAL, "dotted"),
        Series("curve_x", "category_median", mark="diamonds", whiskers=("category_below", "category_above")),
    ]
    title = words.sentence("The data, and the fit with its {level} interval")
    key = "&".join(
        f'IF(category_count<{at},"",", {at} "&INDEX(categories,{at}))' for at in range(2, TERMS + 1)
    )
    across = Formula(f'focus_name&IF(focus_is_number,"",": 1 "&focus_reference&{key})')
    return Chart(title, Axis(across), Axis(FITTED), [replace(each, in_legend=False) for each in series])


def _effect(coefficient: str) -> str:
    """A coefficient as the reader meets it: a change, or a factor."""
    change, sd = f"(focus_step*{coefficient})", "focus_step*focus_sd"
    usual = words.figure(f"EXP({change})", f"EXP(focus_step*focus_mean)*{sd}")
    factor = f"IF(AND({sd}<0.5,ABS({change})<10),{usual},{words.factor(change)})"
    return f'IF(family="linear",{words.figure(change, sd)},{factor})'


def _fitted(row: str) -> str:
    value, low, high = (f"INDEX(fitted_{part},{row})" for part in ("median", "low", "high"))
    spread = f"stretch*({high}-{low})/4"
    chance = words.figure(f"100*{value}", f"100*{spread}")
    return f'IF(family="logistic",{chance}&"%",{words.figure(value, spread)})'


def _by_family(linear: str, logistic: str, poisson: str) -> str:
    return f'IF(family="linear","{linear}",IF(family="logistic","{logistic}","{poisson}"))'


def _findings() -> list[str]:
    step = 'IF(focus_step=1,"unit",FIXED(focus_step,-ROUND(LOG10(focus_step),0)))'
    headline = words.sentence(
        "{step} {verb} {outcome_name} by about {mean} ({level} interval {low} to {high}).",
        step=f'IF(focus_is_number,"Each extra "&{step}&" of "&focus_name,'
        'INDEX(terms,focus_term)&", against "&focus_reference&",")',
        verb=_by_family("changes", "multiplies the odds of", "multiplies the rate of"),
        **{part: _effect(f"focus_{part}") for part in ("mean", "low", "high")},
    )
    across = words.sentence(
        "As {focus_name} goes from {least} to {most}, the fitted {what} goes from {first} to {last}{others}.",
        least=f"IF(focus_is_number,{words.amount('focus_least')},focus_reference)",
        most=f"IF(focus_is_number,{words.amount('focus_most')},INDEX(categories,2))",
        others='IF(SUMPRODUCT(--(predictor_names<>""))>1,", with the other predictors at typical values","")',
        what=_by_family("average", "chance", "rate"),
        first=_fitted("1"),
        last=_fitted(f"IF(focus_is_number,{_STEPS + 1},2)"),
    )
    clear = words.sentence(
        "From {rows}{sizes}, the interval excludes 0 for {clear_terms} of {terms}. "
        "These are associations, and causes only if the predictors were set by experiment.",
        sizes='IF(OR(sizes_name="",COUNT(sizes)=0),"",'
        '" of "&outcome_name&IF(family="logistic"," out of "," per ")&sizes_name)',
        rows=words.counted("rows_used", "row", "rows"),
        terms=words.counted("predictor_terms", "predictor term", "predictor terms"),
    )
    sensitivity = words.sentence(
        "With flat priors the headline figure is {flat}, so the choice of prior {verdict}.",
        flat=_effect("INDEX(flat_mean,focus_term)"),
        verdict="IF(ABS(INDEX(flat_mean,focus_term)-focus_mean)<"
        f'{SHIFT_THAT_MATTERS}*focus_sd,"matters little","matters")',
    )
    no_flat_fit = '"With flat priors this data gives no answer at all, so the finding leans on the priors."'
    return [
        headline,
        across,
        clear,
        f"IF(ISNUMBER(INDEX(flat_mean,1)),{sensitivity},{no_flat_fit})",
    ]
