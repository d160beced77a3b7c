"""The method in words, the distributions, and the checks."""

from xlbayes_workbooks.kit import Array, Book, Column, Field, style, words
from xlbayes_workbooks.kit.figures import lower_end, upper_end
from xlbayes_workbooks.templates import _groups
from xlbayes_workbooks.templates._shared import RARE, VERY_RARE, check_computed
from xlbayes_workbooks.templates.reliability import life
from xlbayes_workbooks.templates.reliability.fleet import Fleet

_MATERIAL_TREND = 1.5  # one half of the record against the other
_LIVES = {
    "Does the rate change with age?": (
        "A Weibull curve is fitted to the ages, counting the units still running. A shape above 1 means "
        "wear, and below 1 early failure. Where its interval leaves out 1, the mean life and "
        "missions come from that curve, and otherwise from a constant rate. For repaired units the same "
        "curve is the power-law (Crow-AMSAA) process, and the MTBF is that at the oldest age."
    ),
    "Failures found at inspections": (
        "Such a failure happened at some age since the unit was last seen running, and the fit uses only "
        "that. In the exposure it counts for the age that it likely reached, and the interval of a constant "
        "rate is widened for what is not known."
    ),
    "Where the test is unclear": (
        "A small sample can miss mild wear. So even where a constant rate stands, the B10 life is the "
        "Weibull's, and the interval for the mission on Summary spans those of both."
    ),
    "Does the curve fit?": (
        "From 15 failures on, those in each band of age are set against what the curve expects. Where they "
        "clearly differ, as with a weak batch among sound parts, survival is read off the data instead "
        "(Kaplan-Meier), and nothing is said beyond the oldest age. For repaired units there is then no "
        "finding."
    ),
}
_METHOD = {
    "A constant rate": (
        "Each unit fails at its own rate, so its failures are a Poisson count over its exposure. Where "
        "counts vary more than that, the dispersion on the Model sheet divides both, which keeps the rate "
        "and widens every interval. Counts alone cannot show wear: that takes the age at each failure."
    ),
    "The prior": (
        "Jeffreys adds half a failure and no exposure, so the record speaks for itself even where nothing "
        "has failed. To bring in industry data, type a generic prior instead, such as "
        "LogNormal(median=0.0001, error_factor=10) or Gamma(1.5, 12000). It is used for the fleet and for "
        "each unit alone."
    ),
    "The fleet": (
        "Its rate is all failures over all exposure. Where units differ, that is still their average, "
        "weighted by exposure, and still predicts a period in which they share the work as before. "
        "It does not describe any one of them."
    ),
    "Pooled rates": (
        "The units' rates are taken to come from one population, whose average and spread are both learned "
        "from the fleet and averaged over. A unit with a short record is drawn towards the others, so bad "
        "luck alone does not put it at the top. The Model sheet gives that population as a prior for a new "
        "unit."
    ),
    "MTBF and worst cases": (
        "The MTBF is one over the estimated rate, and its bounds are one over the rate's. A worst case is a "
        "one-sided bound at the interval level."
    ),
    "Demonstrations": (
        "A plan is the least exposure after which, with no more than the failures allowed, the chance that "
        "the MTBF beats the target reaches the confidence. Under the Jeffreys prior that is shorter than the "
        "classical chi-squared plan, so a design just at the limit passes it more often. The classical plan "
        "holds that chance to one less the confidence."
    ),
}


def method(book: Book, fleet: Fleet) -> None:
    purpose = "A Weibull life, or a constant rate." if fleet.lives else "Poisson failures at a constant rate."
    book.method(purpose, (_LIVES if fleet.lives else {}) | _METHOD)


def _next_count(fleet: Fleet) -> str:
    mean = "rate*next_exposure"
    size = f"({mean})^2/((dispersion-1)*{mean}+next_exposure^2*POSTERIOR_VAR(fleet))"
    poisson = 'POSTERIOR_PREDICTIVE(fleet,"poisson",next_exposure)'
    constant = f'IF(dispersion=1,{poisson},PRIOR("NegativeBinomial",{size},{mean}))'
    forecast = f"LIFE_FORECAST(lives,next_exposure/still_running,{str(fleet.repaired).upper()})"
    return f"IF(forecasts_running,{forecast},{constant})" if fleet.lives else constant


def model(book: Book, fleet: Fleet, rows: int) -> None:
    sheet = book.workings(
        "Model",
        "each distribution is a cell's text: copy one, and use it as the prior for the next record.",
        (44, 44, 52, 3, *[11] * 5, 3, 7, 22, *[11] * 4, 3, 11),
    )
    sheet.heading("The fleet", 3)
    _groups.dispersion_input(sheet, fleet.dispersion)
    low = lower_end("fleet_posteriors")
    of_lives = "SUMPRODUCT(life_ages*life_running)" if fleet.repaired else "SUM(time_in_service)"
    failures, exposure = ("SUM(totals)", "SUM(sizes)") if fleet.units else ("SUM(life_failed)", of_lives)
    discount = "dispersion"
    if fleet.may_be_inspected:
        discount = "discount"
        sheet.output(discount, "The same, allowing for inspections", "dispersion/SUM(information)", "0.00")
    without_s = 'LEFT(exposure_is,LEN(exposure_is)-(RIGHT(exposure_is,1)="s"))'
    is_scaled = 'OR(LEFT(exposure_is,9)="thousand ",LEFT(exposure_is,8)="million ")'
    last_word = f"IF({is_scaled},exposure_is,{without_s})"
    singular = f'IF(LEFT(exposure_is,6)="units ","unit"&MID(exposure_is,6,99),{last_word})'
    for label, name, formula, shown in (
        ("Units with exposure", "units", 'COUNTIF(sizes,">0")', style.WHOLE),
        ("Failures", "failures", failures, style.WHOLE),
        ("Exposure", "exposure", exposure, style.NUMBER),
        ("One unit of it", "exposure_unit", singular, style.GENERAL),
        ("Exposure that rates are quoted per", "per", "IF(rate>=0.1,1,10^-INT(LOG10(rate)))", style.WHOLE),
        ("There is enough to pool", "can_pool", "AND(units>=2,failures>0)", style.GENERAL),
        ("Units clearly worse than the fleet", "units_above", 'COUNTIF(shrunk_lows,">"&rate)', style.WHOLE),
        ("Units clearly better", "units_below", 'COUNTIF(shrunk_highs,"<"&rate)', style.WHOLE),
        (
            "Shift in the MTBF's bound, by the other prior",
            "prior_shift",
            "rate_bound/POSTERIOR_QUANTILE(other_posterior,level)-1",
            style.PERCENT,
        ),
        (
            "The chart's low end, 0 if that is near",
            "chart_low",
            f"IF({low}<{upper_end('fleet_posteriors')}/4,0,{low})",
            style.NUMBER,
        ),
    ):
        sheet.output(name, label, formula, shown)
    for label, name, formula in (
        ("Data", "fleet_data", _groups.discounted_counts("failures", "exposure", discount)),
        ("Posterior", "fleet", "POSTERIOR(rate_prior,fleet_data)"),
        ("After the alternative prior", "other_posterior", "POSTERIOR(other_prior,fleet_data)"),
        ("Failures next period", "next_count", _next_count(fleet)),
        ("A prior for a new unit", "new_unit_prior", f'IF(can_pool,{_groups.NEW_RATE},"")'),
    ):
        sheet.output(name, label, formula, None)
    book.join("fleet_posteriors", "fleet", "other_posterior")
    sheet.heading("A mission", 3)
    chances = [
        Column(None, heading, shown=style.CHANCE) for heading in ("Chance of no failure", "Low", "High")
    ]
    sheet.table(1, Array(life.survival_columns(fleet, "mission"), chances, "mission_figures"))
    sheet.heading("Each unit")
    top = sheet.row = sheet.row + 1
    data = _groups.discounted_counts("totals", "sizes", discount)
    share = 'IF(LEN(data)=0,"",next_exposure*sizes/exposure/dispersion)'
    sheet.table(
        rows,
        Array.of("data", "Data", f'IF(sizes>0,{data},"")', None),
        Array.of("posteriors", "Posterior", "POSTERIOR(rate_prior,data)", None),
        Array.of(
            "next_counts", "Failures next period", f'POSTERIOR_PREDICTIVE(posteriors,"poisson",{share})', None
        ),
    )
    sheet.row = top
    _groups.pooling(sheet, rows, 5)
    sheet.row = top
    ranked = [
        Column(None, "Rank", shown=style.WHOLE),
        Column("ranked_names", "Unit", shown=None),
        Column("ranked_observed", "Observed"),
        Column("ranked_rates", "Pooled"),
        Column("ranked_lows", "Low"),
        Column("ranked_highs", "High"),
    ]
    columns = "CHOOSE({1,2,3,4,5},names,observed,shrunk_means,shrunk_lows,shrunk_highs)"
    sheet.table(rows, Array(f"BAYES_RANK({columns},3)", ranked), column=11)
    if fleet.compares_lives:
        sheet.row = top
        changes = "(group_shape_lows>1)+(group_shape_highs<1)+ISTEXT(group_shapes)+is_ageing>0"
        has_own = f'ISNUMBER(group_b10_lives)*({changes})*(life_model<>"constant rate")>0'
        sheet.table(rows, Array.of("has_own_curve", "Own curve", has_own, style.YES_OR_NO), column=18)


def checks(book: Book, fleet: Fleet) -> None:
    if fleet.lives:
        life.checks(book)
        life.assumptions(book)
    else:
        _assumptions_of_counts(book, fleet)
    if fleet.units:
        book.check("There is some exposure", "units>0", "Enter at least one unit with exposure on Units.")
        _groups.check_entries(book, "unit", 'BAYES_WHY_ERROR("POISSON_DATA",INDEX(totals,@),INDEX(sizes,@))')
    if fleet.units and fleet.lives:
        book.check(
            "Units and Lives hold the same failures",
            "failures=SUM(life_failed)",
            "Edit Units and Lives alike.",
        )
    _groups.check_prior(book, "The prior", "rate_prior", "fleet_data", "fleet")
    _groups.check_prior(book, "The alternative prior", "other_prior", "fleet_data", "other_posterior")
    check_computed(book, "rate_bound,survival,next_failures_bound,prior_shift,shrunk_lows,fresh_sizes")
    book.check(
        "The prior does not fight the record",
        "AND(rate_low<=(failures+3+3*SQRT(failures))/exposure,rate_high>=(failures-3*SQRT(failures))/exposure)",
        "The prior holds the rate far from what was observed. Check that it is in the same unit of exposure.",
        warning=True,
    )
    book.check(
        "The record outweighs the prior",
        "failures>=3",
        "With fewer than 3 failures the estimates lean on the prior. Rely on the worst cases, and try "
        "another prior.",
        warning=True,
    )


def _assumptions_of_counts(book: Book, fleet: Fleet) -> None:
    if fleet.trend is None:
        book.untested("a constant rate", "That takes the age at each failure, or counts for 6 dates or more.")
    else:
        sheet = book.workings("Trend", "the test of a constant rate, made as the file was read.", (44, 14))
        sheet.fields(
            "The p-value of a trend over the periods", Field("trend_p_value", fleet.trend.p_value, "0.0000")
        )
        sheet.fields(
            "The later half's rate over the earlier's", Field("trend_ratio", fleet.trend.ratio, "0.00")
        )
        remedy = words.sentence(
            "The rate is {way}: the later half of the record has {ratio} times that of the earlier. Keep "
            "only the recent rows.",
            way='IF(trend_ratio>1,"rising","falling")',
            ratio="FIXED(trend_ratio,2)",
        )
        is_material = f"MAX(trend_ratio,1/trend_ratio)>{_MATERIAL_TREND}"
        book.assumption(
            "a constant rate over the periods",
            f"trend_p_value>=1/{RARE}",
            remedy,
            warning=f"NOT(AND(trend_p_value<1/{VERY_RARE},{is_material}))",
        )
    phrase = words.sentence("{events_are} that come one at a time, by chance")
    _groups.independence(book, phrase, fleet.dispersion)
