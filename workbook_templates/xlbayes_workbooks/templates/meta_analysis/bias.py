"""The funnel plot, and the tests of what the model assumes."""

from collections.abc import Callable

from xlbayes_workbooks.kit import Array, Book, Column, Field, Formula, Sheet, style, words
from xlbayes_workbooks.kit.charts import Axis, Chart, Series
from xlbayes_workbooks.kit.figures import ChartData
from xlbayes_workbooks.templates._shared import RARE
from xlbayes_workbooks.templates.meta_analysis.studies import scaled
from xlbayes_workbooks.templates.meta_analysis.summary import EFFECT_TITLE
from xlbayes_workbooks.templates.meta_analysis.workings import POSITION, per_study

# With fewer, a test of a funnel plot has too little power (Sterne and others, 2011).
_FEWEST_FOR_FUNNEL = 10
_FEWEST_FOR_OUTLIERS = 5
# A log ratio is close to normal from 5 events in each cell, and badly biased under 2.
_FEW_EVENTS, _VERY_FEW_EVENTS = 5, 2
# How far an estimate lies from the middle of its interval, in half-widths. Rounding explains the first.
_SLIGHTLY_OFF, _FAR_OFF = 0.04, 0.3

_UNLIKE_SDS, _VERY_UNLIKE_SDS = 8, 30  # the largest over the least; chance gives 5 among tiny studies


def write(book: Book, rows: int) -> None:
    purpose = "If dull results go unpublished, the imprecise studies that remain lean to one side."
    sheet = book.sheet("Bias", "Do small studies tell another story?", purpose, (46, 13, *[12.5] * 7))
    slope = words.sentence(
        "The less precise studies show {way} effects than the others, by more than chance explains.",
        way='IF(funnel_score>0,"higher","lower")',
    )
    too_few = f"It takes {_FEWEST_FOR_FUNNEL} studies, of differing precision, to test for that."
    sheet.says(
        f"IF(can_test_funnel,IF(funnel_p<1/{RARE},{slope},"
        f'"The imprecise studies do not clearly differ from the others."),"{too_few}")'
    )
    sheet.chart(_funnel(book.charts, rows), "C:I", 19, top=sheet.row + 1)
    _small_studies(sheet, rows, too_few)
    _outliers(sheet, rows)
    _what_was_typed(sheet, rows)
    book.untested(
        "unbiased studies", "Pooling cannot mend a flaw that the studies share. Judge each one's design."
    )


def _funnel(charts: ChartData, rows: int) -> Chart:
    points = (("funnel_x", "Effect", "pooled_effects"), ("funnel_y", "Studies", "-pooled_errors"))
    charts.table(
        rows, *(Array.of(name, label, f"IF(ISNUMBER(effects),{each},NA())") for name, label, each in points)
    )
    reach = "NORMSINV((1+level)/2)*SQRT([@bound_y]^2+spread_median^2)"
    charts.table(
        11,
        Column("bound_y", "Expected range", Formula("-1.1*MAX(pooled_errors)*([#]-1)/10")),
        Column("bound_low", "Low", Formula(f"average_median_effect-{reach}")),
        Column("bound_middle", "Middle", Formula("average_median_effect")),
        Column("bound_high", "High", Formula(f"average_median_effect+{reach}")),
    )
    series = [
        Series("funnel_x", "funnel_y", style.NAVY, "points"),
        Series("bound_low", "bound_y", style.GREY, "dashed"),
        Series("bound_high", "bound_y", style.GREY, "dashed", in_legend=False),
        Series("bound_middle", "bound_y", style.PLUM, "thin", in_legend=False),
    ]
    # The most precise studies go on top, so errors are plotted negative and shown without the sign.
    return Chart("Funnel plot", Axis(EFFECT_TITLE), Axis("Standard error", "General;General", high=0), series)


def _small_studies(sheet: Sheet, rows: int, too_few: str) -> None:
    """Egger's regression of the effects on their errors, with the weights of Thompson and Sharp (1999)."""
    sheet.book.charts.table(
        1,
        Column("mean_error", "Weighted mean error", Formula("SUMPRODUCT(weights,pooled_errors)")),
        Column("mean_effect", "Weighted mean effect", Formula("SUMPRODUCT(weights,pooled_effects)")),
        Column(
            "total_squares", "Sum of squares", Formula("SUMPRODUCT(study_weights,effect_gaps,effect_gaps)")
        ),
    )
    sheet.book.charts.table(
        rows,
        per_study("error_gaps", "Error less its mean", "pooled_errors-mean_error"),
        per_study("effect_gaps", "Effect less its mean", "pooled_effects-mean_effect"),
    )
    sheet.heading("Effects against their standard errors", 2)
    varied = "MAX(pooled_errors)>1.01*MIN(pooled_errors)"
    sheet.output(
        "can_test_funnel",
        "There are enough studies",
        f"AND(studies>={_FEWEST_FOR_FUNNEL},{varied})",
        style.YES_OR_NO,
    )
    across, along = (f"SUMPRODUCT(study_weights,error_gaps,{gaps})" for gaps in ("effect_gaps", "error_gaps"))
    # Scaled by the scatter left about the line, since a true slope would also inflate the spread.
    left = f"(total_squares-{across}^2/{along})/(studies-2)"
    score = f"{across}/SQRT({along}*MAX({left},1E-12))"
    sheet.output(
        "funnel_score", "The slope, in standard errors (Egger's test)", f'IF(can_test_funnel,{score},"")'
    )
    chance = 'IF(can_test_funnel,TDIST(ABS(funnel_score),studies-2,2),"")'
    sheet.output("funnel_p", "The chance of so steep a slope by luck", chance, style.CHANCE)
    sheet.book.assumption(
        "no lean among the small studies",
        f"funnel_p>=1/{RARE}",
        "Small studies show other effects than large ones, as when dull results go unpublished: see Bias.",
        warning=True,
        tested="can_test_funnel",
        if_untested=too_few,
    )


def _outliers(sheet: Sheet, rows: int) -> None:
    """Each study against the scatter of the others, since its own would widen the spread and hide it."""
    square = "study_weights*effect_gaps^2/(1-weights)"
    others = f"IF(total_squares-{square}>1E-12,total_squares-{square},1E-12)/MAX(studies-2,1)"
    sheet.book.charts.table(
        rows,
        per_study("by_scatter", "In the others' SDs", f"SQRT({square}/({others}))"),
        per_study("by_error", "In its own errors", "ABS(effect_gaps)/pooled_errors"),
        per_study("distances", "The lesser", "IF(by_scatter<by_error,by_scatter,by_error)"),
    )
    sheet.heading("The study furthest from the others", 2)
    sheet.fields(
        Formula("INDEX(study_names,MATCH(MAX(distances),distances,0))"),
        Field("furthest", Formula("MAX(distances)"), '0.0" SDs"'),
    )
    remedy = words.sentence(
        "{name} lies far from the other studies. Check its figures, and see what leaving it out does.",
        name="INDEX(study_names,MATCH(furthest,distances,0))",
    )
    sheet.book.assumption(
        "no outlying study",
        f"studies*TDIST(furthest,studies-2,2)>=1/{RARE}",
        remedy,
        warning=True,
        tested=f"studies>={_FEWEST_FOR_OUTLIERS}",
        if_untested=f"It takes {_FEWEST_FOR_OUTLIERS} studies to tell an outlier.",
    )


def _what_was_typed(sheet: Sheet, rows: int) -> None:
    book = sheet.book

    def off_centre(scale: Callable[[str], str], when: str = "TRUE") -> str:
        estimate, low, high = map(scale, ("estimates", "interval_lows", "interval_highs"))
        return f'IF((readings="interval")*({when}),ABS({low}+{high}-2*{estimate})/({high}-{low}),"")'

    # MATCH would take * and ? in a name for wildcards.
    key = 'SUBSTITUTE(SUBSTITUTE(SUBSTITUTE(study_names,"~","-"),"*","+"),"?","!")'
    book.charts.table(
        rows,
        Array.of("off_centre", "Off centre", off_centre(scaled)),
        Array.of("off_centre_log", "As a ratio", off_centre("LN({})".format, "interval_lows>0")),
        per_study("arm_sds", "SD of its arms", 'IF(readings="means",SQRT(treated_sds*control_sds),"")'),
        per_study("name_keys", "Name, to match", key),
        per_study("first_of_name", "First of its name", f"--(MATCH(name_keys,name_keys,0)={POSITION})"),
    )
    are_ratios = (
        "AND(NOT(is_ratio),NOT(is_correlation),COUNT(off_centre_log)=COUNT(off_centre),"
        f"SUM(off_centre_log)<SUM(off_centre)/2,SUM(off_centre)>{_SLIGHTLY_OFF}*COUNT(off_centre))"
    )
    lopsided = words.sentence(
        "The estimate of {name} is far from the middle of its interval. Check it for a typing slip.",
        name="INDEX(study_names,MATCH(MAX(off_centre),off_centre,0))",
    )
    book.check(
        "The intervals suit the measure",
        f"NOT({are_ratios})",
        "The intervals are lopsided, as those of ratios are. Set the measure to a ratio.",
    )
    book.check("Each interval is symmetric", f"MAX(off_centre)<{_FAR_OFF}", lopsided, warning=True)
    are_alike = "MAX(arm_sds)<={}*MIN(arm_sds)".format
    book.assumption(
        "one scale for all studies",
        are_alike(_UNLIKE_SDS),
        "The studies' SDs are so unlike that they seem to use different scales or units. Convert them to "
        "one, or set the measure to standardised difference.",
        warning=are_alike(_VERY_UNLIKE_SDS),
        tested='AND(measure="difference",COUNT(arm_sds)>1)',
        if_untested="Only a difference of means, with their SDs, needs and allows that test.",
    )
    book.assumption(
        "one row for each study",
        "SUM(first_of_name)=studies",
        "Some rows share a name. Keep one result from each group of people, and name the groups apart.",
        warning="SUM(first_of_name)>0.75*studies",
    )
    sparse = 'SUMIF(fewest_events,"<{}",weights)<=0.5'.format
    book.assumption(
        "normal errors",
        sparse(_FEW_EVENTS),
        "Most of the weight is on studies with very few events, which biases this method. "
        "Use BAYES_MODEL on the counts.",
        warning=sparse(_VERY_FEW_EVENTS),
        tested="COUNT(fewest_events)>0",
        if_untested="Only counts show whether a study is large enough for that.",
    )
