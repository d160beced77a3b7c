"""Each unit, the outlook, and a demonstration plan."""

from xlbayes_workbooks.kit import Array, Book, Column, Formula, rules, style, words
from xlbayes_workbooks.kit.charts import Axis, Chart, Series
from xlbayes_workbooks.templates import _groups
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS, INTERVAL_TITLE, interval_columns
from xlbayes_workbooks.templates.reliability.findings import typed
from xlbayes_workbooks.templates.reliability.fleet import Fleet, round_down
from xlbayes_workbooks.templates.reliability.life import constant_survival, either, survival_columns
from xlbayes_workbooks.templates.reliability.summary import WORST_CASE, show_as_rates

_MISSIONS = (0.1, 0.25, 0.5, 1, 2, 5, 10, 20)
_MOST_ALLOWED = 7
_STEPS = 40


def units(book: Book, fleet: Fleet, rows: int) -> None:
    sheet = book.sheet(
        "Units",
        "Each unit",
        "Alone: from the prior and the unit's own record. Pooled: a unit with a short record leans on the "
        "others. MTBF, missions and failures are from the unit alone.",
        _groups.widened((26, *[11.5] * 14), (each.name for each in fleet.units)),
    )
    sheet.prints_whole = rows == len(fleet.units)
    if not fleet.units:  # its one row only repeats Summary
        sheet.set_aside()
    sheet.row += 1
    sheet.freeze()
    low, high = INTERVAL_HEADINGS

    def pooled(part: str, heading: str) -> Array:
        return Array.of(f"shrunk_{part}s", heading, f'IF(can_pool,IF(LEN(data)=0,"",pooled_{part}s),{part}s)')

    def alone(name: str, heading: str, constant: str, own: str = "", shown: str = style.NUMBER) -> Array:
        """Where the rate is not constant, a figure comes from the unit's own curve or is left out."""
        formula = either(fleet, 'IF(LEN(data)=0,"","")', f'IF(LEN(data)=0,"",{constant})')
        if fleet.compares_lives:
            formula = f"IF(has_own_curve,{own or words.quoted('')},{formula})"
        return Array.of(name, heading, formula, shown)

    unit, size, events = map(words.capitalised, ("unit_is", "exposure_is", "events_are"))
    record: list[Column] = [
        Column("names", unit, ["All rows"], None),
        Column("sizes", size, Formula("exposure")),
        Column("totals", events, Formula("failures"), style.WHOLE),
    ]
    sheet.table(
        rows,
        *(_groups.entries(fleet.units, unit, size, events, rules.COUNT) if fleet.units else record),
        Array.of("observed", "Observed\nrate", "MLE(data)"),
        Array.of("means", "Rate,\nalone", "POSTERIOR_MEAN(posteriors)"),
        interval_columns("lows", "highs", "posteriors"),
        pooled("mean", "Rate,\npooled"),
        pooled("low", low),
        pooled("high", high),
        alone("mtbfs", "MTBF", "1/means", "group_mtbfs"),
        alone(
            "mtbf_bounds",
            Formula(f'"MTBF, "&{WORST_CASE}'),
            "1/POSTERIOR_QUANTILE(posteriors,level)",
            "group_mtbf_bounds",
        ),
        alone(
            "survivals",
            "Survives a mission",
            constant_survival("posteriors", "mission"),
            "group_survivals",
            style.CHANCE,
        ),
        alone(
            "next_means", "Failures next period", "dispersion*POSTERIOR_MEAN(next_counts)", shown="#,##0.0"
        ),
        alone(
            "next_bounds",
            WORST_CASE,
            "ROUNDUP(dispersion*POSTERIOR_QUANTILE(next_counts,level),0)",
            shown=style.WHOLE,
        ),
        heading_lines=2,
    )
    rates = ("means", "lows", "highs")
    show_as_rates(sheet, "observed", *rates, *(f"shrunk_{each}" for each in rates))


def outlook(book: Book, fleet: Fleet) -> None:
    sheet = book.sheet(
        "Outlook",
        "Missions and next period",
        "For the fleet, allowing both for what its record leaves in doubt and for plain luck.",
        (24, 18, 18, *[12.5] * 9),
    )
    sheet.says(
        words.sentence(
            "Next period's {events_are} will be {bound} or fewer, with a chance of at least {level}{basis}.",
            basis=either(
                fleet,
                'IF(forecasts_running,", among those still running",", if the average rate holds")',
                '""',
            ),
            bound=words.whole("next_failures_bound"),
        )
    )
    sheet.row += 1
    low, high = INTERVAL_HEADINGS
    reach = 'IF(life_in_use="observed",MAX(0,oldest-mission_start),MAX(mission,MIN(2*mtbf_bound,3*oldest)))'
    longest = either(fleet, reach, "MAX(mission,3*mtbf_bound)")
    curves = [
        Column("survival_curve", "Chance"),
        Column("survival_floor", INTERVAL_TITLE),
        Column("survival_ceiling", INTERVAL_TITLE),
    ]
    book.charts.table(
        _STEPS + 1,
        Column("lengths", "Length", Formula(f"([#]-1)/{_STEPS}*{longest}")),
        Array(survival_columns(fleet, "lengths"), curves),
    )
    series = [
        Series("lengths", "survival_curve"),
        Series("lengths", "survival_floor", style.PLUM, "dotted"),
        Series("lengths", "survival_ceiling", style.PLUM, "dotted", in_legend=False),
    ]
    length = words.sentence("Length, in {exposure_is}")
    axes = Axis(length, style.TYPED, low=0), Axis(words.sentence("Chance of no {events_are}"), "0%", 0, 1)
    sheet.chart(Chart("Surviving a mission", *axes, series), "A:D")
    title = words.sentence(
        "The fleet's {events_are} in the next {next} {exposure_is}", next=typed("next_exposure")
    )
    sheet.chart(
        book.charts.counts(None, "next_count", title, words.capitalised("events_are"), style.NAVY), "E:L"
    )
    sheet.below_charts()
    sheet.heading("Shorter and longer missions", 4)
    chances = [Column(None, each, shown=style.CHANCE) for each in ("Chance of surviving", low, high)]
    sheet.table(
        len(_MISSIONS),
        Column("missions", length, [Formula(f"{each}*mission") for each in _MISSIONS], style.TYPED),
        Array(survival_columns(fleet, "missions"), chances),
    )


def demonstration(book: Book, fleet: Fleet) -> None:
    sheet = book.sheet(
        "Demonstration",
        "A test to demonstrate an MTBF",
        "Fix the exposure and the failures allowed before the test. Allowing more takes longer, but a good "
        "design is likelier to pass.",
        (32, *[13] * 9),
    )
    sheet.says(*_demonstration_sentences(fleet))
    series = [
        Series("allowed", "fresh_sizes"),
        Series("allowed", "classical_sizes", style.PLUM, "dashed"),
        Series("allowed", "further_sizes", style.TEAL, "dotted"),
    ]
    allowed = words.sentence("{events} allowed", events=words.capitalised("events_are"))
    needed = words.sentence("{exposure} of testing", exposure=words.capitalised("exposure_is"))
    axes = Axis(allowed, "0", 0, _MOST_ALLOWED), Axis(needed, style.TYPED, low=0)
    sheet.chart(Chart("The price of allowing failures", *axes, series), "E:J", 14, top=sheet.row + 1)
    sheet.heading("Inputs", 4)
    target = round_down(fleet.rough_mtbf / 2)
    sheet.input(
        "target_mtbf", "MTBF to demonstrate", target, rules.POSITIVE, style.TYPED, note="Set your own."
    )
    sheet.input("confidence", "Confidence", 0.9, rules.LEVEL, style.PERCENT)
    sheet.heading("With no failure allowed", 4)
    # A curve's MTBF is taken as log-normal on each side of its median, through the ends of its interval.
    side = "MAX(1E-9,IF(target_mtbf<mtbf,LN(mtbf/mtbf_low),LN(mtbf_high/mtbf)))"
    by_curve = f"NORMSDIST(LN(mtbf/target_mtbf)/{side}*NORMSINV((1+level)/2))"
    is_met = either(fleet, by_curve, "POSTERIOR_CDF(fleet,1/target_mtbf)")
    sheet.output("prob_meets_target", "Chance that it is met now", is_met, style.CHANCE)
    sheet.output("demonstration_exposure", "The Bayesian plan, starting afresh", "INDEX(fresh_sizes,1)")
    sheet.output(
        "pass_at_limit", "A design at the limit passes it", "INDEX(fresh_sizes_at_limit,1)", style.CHANCE
    )
    sheet.output("classical_exposure", "The classical plan", "INDEX(classical_sizes,1)")
    sheet.output(
        "classical_pass_at_limit",
        "A design at the limit passes it",
        "INDEX(classical_sizes_at_limit,1)",
        style.CHANCE,
    )
    sheet.below_charts()
    sheet.heading("Plans")

    def plan(name: str, heading: str, prior: str) -> tuple[Array, Column, Array]:
        count = f'POSTERIOR_PREDICTIVE(fleet,"poisson",IF({name}=0,1,{name}))'
        at_limit = Formula(f"IF([@{name}]=0,1,POISSON([@allowed],[@{name}]/target_mtbf,TRUE))")
        return (
            Array.of(
                name, heading, f'DEMONSTRATION_SIZE({prior},"poisson",1/target_mtbf,confidence,allowed)'
            ),
            Column(f"{name}_at_limit", "A design at the limit passes", at_limit, style.CHANCE),
            Array.of(
                f"{name}_pass",
                "This fleet\npasses",
                f"IF({name}=0,1,POSTERIOR_CDF({count},allowed))",
                style.CHANCE,
            ),
        )

    sheet.table(
        _MOST_ALLOWED + 1,
        Column("allowed", allowed, range(_MOST_ALLOWED + 1), style.WHOLE),
        *plan("fresh_sizes", "Bayesian, afresh", "rate_prior"),
        *plan("classical_sizes", "Classical", '"Flat"'),  # the same as the chi-squared formula
        *plan("further_sizes", "Bayesian, with the record", "fleet"),
    )
    sheet.note("Each plan is the exposure to test for. A plan of 0 means that the record already shows it.")


def _demonstration_sentences(fleet: Fleet) -> list[str]:
    record = words.sentence(
        "On the record so far, the chance that the fleet's MTBF exceeds {target} {exposure_is} is {chance}.",
        target=typed("target_mtbf"),
        chance=words.chance("prob_meets_target"),
    )
    ours = words.sentence(
        "To show it afresh with {confidence} confidence takes {size} {exposure_is} with no failure. A design "
        "just at the limit has a {chance} chance of passing that.",
        confidence=words.as_typed("confidence"),
        size=words.figure("demonstration_exposure"),
        chance=words.percent("pass_at_limit", 0),
    )
    classical = words.sentence(
        "The classical plan takes {size} {exposure_is}, and holds that chance to {chance}. Use it where a "
        "contract or standard sets the customer's risk.",
        size=words.figure("classical_exposure"),
        chance=words.percent("classical_pass_at_limit", 0),
    )
    doubt = words.quoted("These plans assume a constant rate, so they do not hold for units like these.")
    return [record, ours, classical, *[either(fleet, doubt, '""')] * bool(fleet.lives)]
