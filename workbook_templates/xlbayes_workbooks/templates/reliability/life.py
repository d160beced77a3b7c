"""Ages at failure: the Lives sheet, the test of a constant rate, and the curve that answers in its place."""

from xlbayes_workbooks.kit import Array, Book, Column, Entry, Formula, Sheet, rules, style, words
from xlbayes_workbooks.kit.charts import Axis, Chart, Series
from xlbayes_workbooks.kit.figures import ChartData
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS, INTERVAL_TITLE
from xlbayes_workbooks.templates.reliability.fleet import Fleet

MODELS = ("automatic", "constant rate", "Weibull", "observed")
FEWEST_FAILURES = 3  # with two, the shape's interval is too wide to tell anything
MISFIT = 0.005  # sound data fall below this p-value about once in 300 times
FAR = 3  # times the oldest age, beyond which a figure rests on the curve alone
_PARTS = ("", "_low", "_high", "_bound")
_STEPS, _POINTS = 120, 36


def either(fleet: Fleet, ageing: str, constant: str) -> str:
    """A formula that follows the curve in use."""
    return f"IF(is_ageing,{ageing},{constant})" if fleet.lives else constant


def constant_survival(rate: str, length: str) -> str:
    return f'POSTERIOR_PDF(POSTERIOR_PREDICTIVE({rate},"poisson",{length}),0)'


def survival_table(fleet: Fleet, lengths: str, model: str = "life_in_use", age: str = "mission_start") -> str:
    return f"LIFE_SURVIVAL(lives,{lengths},{model},{str(fleet.repaired).upper()},level,{age})"


def survival_columns(fleet: Fleet, lengths: str, age: str = "mission_start") -> str:
    """For each length: the chance of no failure, its interval, and the failures to expect."""
    chance = f"IF({lengths}=0,1,{constant_survival('fleet', f'IF({lengths}=0,1,{lengths})')})"
    constant = (
        f"CHOOSE({{1,2,3,4}},{chance},EXP(-rate_high*{lengths}),EXP(-rate_low*{lengths}),rate*{lengths})"
    )
    return either(fleet, survival_table(fleet, lengths, age=age), constant)


def figures(table: str, row: str) -> list[str]:
    """The estimate, the interval and the one-sided bound in a row of LIFE_SUMMARY."""
    number = {"shape": 1, "scale": 2, "b10_life": 3, "median_life": 4, "mtbf": 5, "fit": 6}[row]
    return [f"INDEX({table},{number},{column})" for column in range(2, 6)]


def entries(book: Book, fleet: Fleet, rows: int) -> None:
    purpose = (
        "A failed unit is repaired and carries on, so each is also listed where it was last seen running."
        if fleet.repaired
        else "A row for each age, in any order. A unit that was withdrawn unfailed counts as still running. "
        "For failures found at an inspection, give the age at the one before, or 0."
    )
    sheet = book.sheet("Lives", "Ages at failure", purpose, (18, 14, 14, 18, 14, 56))
    sheet.status()
    sheet.freeze()
    sheet.prints_whole = False
    ages, failed, running, groups, since = zip(*fleet.lives, strict=True)
    last_seen = Entry(
        "life_since", "If found failed, last seen running at", since, style.GENERAL, rules.NOT_NEGATIVE
    )
    sheet.table(
        rows,
        Entry(
            "life_ages",
            words.sentence("Age, in {exposure_is}"),
            ages,
            style.GENERAL,
            rules.POSITIVE,
            any_length=not fleet.compares_lives,
        ),
        Entry("life_failed", "Failed at\nthis age", failed, style.WHOLE, rules.COUNT),
        Entry("life_running", "Still running at this age", running, style.WHOLE, rules.COUNT),
        *[last_seen] * fleet.may_be_inspected,
        *[Column("life_groups", "Row on Units", [at + 1 for at in groups], style.WHOLE)]
        * fleet.compares_lives,
        heading_lines=2,
    )
    book.join("lives", "life_ages", "life_since" if fleet.may_be_inspected else "life_running")


def chart(charts: ChartData, fleet: Fleet) -> Chart:
    """The curve in use against the data, beside the curve that it beat."""
    chance, low, high, expected = "life_chance", "life_low", "life_high", "life_expected"
    in_use = Formula(
        'IF(life_in_use="observed","Estimate, from the data alone",' + _named("life_in_use") + ")"
    )
    rival = Formula(_named('IF(AND(can_fit,life_in_use<>"Weibull"),"Weibull","constant rate")'))
    at = 4 if fleet.repaired else 1
    constant = "rate*life_x" if fleet.repaired else "EXP(-rate*life_x)"
    weibull = survival_table(fleet, "life_x", '"Weibull"', "0")
    observed = survival_table(fleet, "life_seen_x", '"observed"', "0")
    end = (
        "oldest" if fleet.repaired else 'IF(life_in_use="observed",oldest,MAX(oldest,mission_start+mission))'
    )
    # Where the chance is too small for a cell, a band around the failures falls back on their estimate.
    limits = [f"IF([@{each}]>0,-LN([@{each}]),[@{expected}])" for each in (high, low)] * fleet.repaired
    charts.table(
        _STEPS + 1,
        Column("life_x", "Age", Formula(f"([#]-1)/{_STEPS}*{end}")),
        Array(
            survival_columns(fleet, "life_x", "0"),
            [
                Column(chance, in_use),
                Column(low, INTERVAL_TITLE),
                Column(high, INTERVAL_TITLE),
                Column(expected, in_use),
            ],
        ),
        *(Column(f"life_limit_{end}", INTERVAL_TITLE, Formula(each)) for end, each in enumerate(limits)),
        Array.of(
            "life_rival", rival, f'IF(AND(can_fit,life_in_use<>"Weibull"),INDEX({weibull},0,{at}),{constant})'
        ),
    )
    charts.table(
        _POINTS,
        Column("life_seen_x", "Age", Formula(f"[#]/{_POINTS}*oldest")),
        Array.of("life_seen", "The data", f"INDEX({observed},0,{at})"),
    )
    ends = ("life_limit_0", "life_limit_1") if fleet.repaired else (low, high)
    series = [
        Series("life_x", expected if fleet.repaired else chance),
        Series("life_x", ends[0], style.NAVY, "thin"),
        Series("life_x", ends[1], style.NAVY, "thin", in_legend=False),
        Series("life_x", "life_rival", style.GREY, "dashed"),
        Series("life_seen_x", "life_seen", style.ORANGE, "points"),
    ]
    ages = Axis(words.sentence("Age, in {exposure_is}"), style.TYPED, low=0)
    if fleet.repaired:
        per_unit = words.sentence("{events} so far, per {unit_is}", events=words.capitalised("events_are"))
        return Chart("The fit against the data", ages, Axis(per_unit, low=0), series)
    return Chart("Survival against the data", ages, Axis("Share that survives", "0%", high=1), series)


def _named(model: str) -> str:
    return f'IF({model}="Weibull","Weibull fit","Constant rate")'


def _unless_empty(cell: str) -> str:
    """In a values-only file, Calc takes an empty text for 0."""
    return f'IF({cell}="","",{cell})'


def groups(sheet: Sheet, fleet: Fleet) -> None:
    """Each group's own curve, a row for each row of Units."""
    low, high = INTERVAL_HEADINGS
    tables = [f"group_fit_{at}" for at in range(1, len(fleet.units) + 1)]

    def column(name: str, heading: str, row: str, part: int = 0) -> Column:
        cells = [_unless_empty(figures(table, row)[part]) for table in tables]
        if row == "mtbf":  # the data alone give it only up to the oldest age
            cells = [
                f'IF({table}_curve="observed","",{cell})' for table, cell in zip(tables, cells, strict=True)
            ]
        return Column(name, heading, list(map(Formula, cells)))

    sheet.heading(words.sentence("A curve for each {unit_is}; with no shape, from the data alone"), 10)
    chances = [Formula(_unless_empty(f"INDEX({table}_mission,1,1)")) for table in tables]
    sheet.table(
        len(tables),
        Column(None, words.capitalised("unit_is"), Formula("INDEX(names,[#])"), None),
        column("group_b10_lives", "B10 life", "b10_life"),
        column("group_b10_lows", low, "b10_life", 1),
        column("group_b10_highs", high, "b10_life", 2),
        column("group_shapes", "Shape", "shape"),
        column("group_shape_lows", low, "shape", 1),
        column("group_shape_highs", high, "shape", 2),
        column("group_mtbfs", "Mean life", "mtbf"),
        column("group_mtbf_bounds", words.sentence("{level} worst case"), "mtbf", 3),
        Column("group_survivals", "Survives a mission", chances, style.CHANCE),
        heading_lines=2,
    )


def model(book: Book, fleet: Fleet) -> None:
    sheet = book.workings(
        "Life model", "the test of a constant rate, and the fitted curves.", (48, *[16] * 4)
    )
    sheet.heading("Which curve")
    repaired = str(fleet.repaired).upper()
    tested = 'IF(rate_changes,"Weibull","constant rate")'
    automatic = tested if fleet.repaired else f'IF(is_misfit,"observed",{tested})'
    chosen = f'IF(life_model="automatic",{automatic},life_model)'
    shape = figures("weibull_fit", "shape")
    misfit = f"IF(ISNUMBER(fit_p_value),fit_p_value<{MISFIT},FALSE)"
    for label, name, formula, shown in (
        ("Oldest age", "oldest", "SUMPRODUCT(MAX(life_ages*(life_failed+life_running>0)))", style.GENERAL),
        ("Units still running", "still_running", "SUM(life_running)", style.WHOLE),
        ("There is enough for a Weibull fit", "can_fit", _can_fit(fleet, "1"), style.YES_OR_NO),
        ("Its scale", "scale", figures("weibull_fit", "scale")[0], style.NUMBER),
        ("The p-value of its fit", "fit_p_value", figures("weibull_fit", "fit")[0], "0.0000"),
        (
            "It misses the data",
            "is_misfit",
            f"OR(mix_misleads,{misfit})" if fleet.compares_lives else misfit,
            style.YES_OR_NO,
        ),
        (
            "The rate clearly changes with age",
            "rate_changes",
            f"IF(can_fit,OR({shape[1]}>1,{shape[2]}<1),FALSE)",
            style.YES_OR_NO,
        ),
        (
            "The curve in use",
            "life_in_use",
            f'IF(OR(can_fit,life_model="observed"),{chosen},"constant rate")',
            style.GENERAL,
        ),
        (
            "A constant rate is only not ruled out",
            "doubts_constant",
            'AND(can_fit,life_model="automatic",NOT(is_ageing))',
            style.YES_OR_NO,
        ),
        ("It depends on age", "is_ageing", 'life_in_use<>"constant rate"', style.YES_OR_NO),
        (
            "The forecast is for the units still running",
            "forecasts_running",
            'AND(life_in_use="Weibull",still_running>0)',
            style.YES_OR_NO,
        ),
        (
            "A mission, at a constant rate",
            "constant_survival",
            constant_survival("fleet", "mission"),
            style.CHANCE,
        ),
        ("A mission, by the Weibull fit", "weibull_survival", "INDEX(weibull_fit_mission,1,1)", style.CHANCE),
    ):
        sheet.output(name, label, formula, shown)
    sheet.heading("The Weibull fit")
    _fit(sheet, "weibull_fit", "lives", "can_fit", repaired, '"weibull"')
    if fleet.may_be_inspected:
        sheet.heading("Allowing for failures found at inspections")
        columns = [Column("time_in_service", "Time in service"), Column("information", "Information left")]
        sheet.table(1, Array('LIFE_EXPOSURE(lives,IF(life_in_use="Weibull",shape,1))', columns))
    sheet.heading("The curve in use")
    _summary(sheet, "life_table", f'IF(is_ageing,LIFE_SUMMARY(lives,life_in_use,{repaired},level),"")')
    for at, unit in enumerate(fleet.units if fleet.compares_lives else (), 1):
        own = f"(life_groups={at})"
        rows = f'IF({own}*(lives<>""),lives,"")'  # IF would make a blank into 0
        name, can_fit = f"group_fit_{at}", _can_fit(fleet, own)
        sheet.heading(unit.name)
        place = sheet.place(sheet.row, 2, 1, 1)
        sheet.fields("Its curve")
        book.name(f"{name}_curve", place)
        p_value = f'INDEX(LIFE_SUMMARY({rows},"weibull"),7,2)'
        sheet.array(place, f'IF({can_fit},IF({p_value}<{MISFIT},"observed","weibull"),"")')
        _fit(sheet, name, rows, can_fit, repaired, f"{name}_curve")
    if fleet.compares_lives:
        _within_groups(sheet, len(fleet.units))


def within_shape() -> list[str]:
    """The groups' average shape and its interval, weighted by the precision of each."""
    mean = "EXP(SUMPRODUCT(shape_weights,log_shapes)/SUM(shape_weights))"
    ends = (f"{mean}*EXP({sign}0.5/SQRT(SUM(shape_weights)))" for sign in ("-", ""))
    return [f'IF(COUNT(group_shapes)>1,{each},"")' for each in (mean, *ends)]


def _within_groups(sheet: Sheet, rows: int) -> None:
    """A mix of unlike lives has a lower shape than its groups: it hides wear, or mimics early failure."""

    def column(name: str, heading: str, formula: str) -> Column:
        return Column(name, heading, Formula(f"IF(ISNUMBER(INDEX(group_shapes,[#])),{formula},0)"))

    def verdict(name: str) -> str:
        return f"({name}_low>1)-({name}_high<1)"

    # A small group's median runs high, which would add up. Its mean follows from the skew (Cornish-Fisher).
    median, low, high = (f"INDEX(group_shape{part}s,[#])" for part in ("", "_low", "_high"))
    mean = f"LN({median})+LN({low}*{high}/{median}^2)/2/NORMSINV((1+level)/2)^2"
    sheet.heading("The shape within groups")
    sheet.table(
        rows,
        Column(None, "Group", Formula("INDEX(names,[#])"), None),
        column("log_shapes", "Log of its shape", mean),
        column("shape_weights", "Weight", f"1/LN({high}/{low})^2"),
    )
    is_lower = "AND(shape<within_shape_low,shape_high<within_shape)"
    for label, name, formula in (
        ("Their mix has a lower shape", "mix_is_flatter", f"IF(ISNUMBER(within_shape),{is_lower},FALSE)"),
        (
            "That changes what is said of wear",
            "mix_misleads",
            f"IF(mix_is_flatter,{verdict('within_shape')}<>{verdict('shape')},FALSE)",
        ),
        (
            "The groups wear out, as far as each can show",
            "groups_wear",
            'IF(mix_is_flatter,AND(within_shape_low>1,COUNTIF(group_shape_highs,"<1")=0),FALSE)',
        ),
    ):
        sheet.output(name, label, formula, style.YES_OR_NO)


def _can_fit(fleet: Fleet, rows: str) -> str:
    oldest = f"MAX({rows}*life_ages*(life_failed+life_running>0))"
    needed = [f"(life_failed>0)*(life_ages<{oldest})"]
    if fleet.may_be_inspected:
        needed = [
            f"{needed[0]}+(life_failed>0)*ISNUMBER(life_since)*(life_since>0)*(life_since<life_ages)",
            '(life_running>0)+(life_failed>0)*((life_since="")+(life_since>0))',
        ]
    some = ",".join(f"SUMPRODUCT({rows}*({each}))>0" for each in needed)
    return f"AND(SUMPRODUCT({rows}*life_failed)>={FEWEST_FAILURES},{some})"


def _fit(sheet: Sheet, name: str, lives: str, can_fit: str, repaired: str, curve: str) -> None:
    _summary(sheet, name, f'IF({can_fit},LIFE_SUMMARY({lives},{curve},{repaired},level),"")')
    place = sheet.place(sheet.row, 2, 1, 3)
    sheet.fields("Survives a mission")
    sheet.book.name(f"{name}_mission", place)
    sheet.array(
        place, f'IF({can_fit},LIFE_SURVIVAL({lives},mission,{curve},{repaired},level,mission_start),"")'
    )


def _summary(sheet: Sheet, name: str, formula: str) -> None:
    columns = [Column(None, "", shown=None), *(Column(None, "") for _ in _PARTS)]
    sheet.table(6, Array(formula, columns, name, headed=True))


def checks(book: Book) -> None:
    fault = "(1-ISNUMBER(life_ages)*(life_ages>0))*((life_failed<>0)+(life_running<>0))"
    fault += "+ISTEXT(life_failed)+ISTEXT(life_running)"
    # Where a status of 1 or 0 is pasted as the number failed, the survivors' rows stand for no unit.
    fault += '+(life_ages<>"")*(life_failed=0)*(life_running=0)'
    row = f"SUMPRODUCT(MAX(({fault}>0)*ROW(life_ages)))"
    book.check(
        "Each age has its numbers",
        f"SUMPRODUCT(--({fault}>0))=0",
        words.sentence(
            "Lives, row {row}, needs an age above 0, and at least one unit failed or still running. For a "
            "unit that has not failed, put 1 under Still running.",
            row=row,
        ),
    )
    why = 'BAYES_WHY_ERROR("LIFE_SUMMARY",lives,"observed")'
    book.check("The lives can be read", f'{why}="OK"', Formula(f'"Lives: "&{why}'))


def assumptions(book: Book) -> None:
    def by_curve(constant: str, weibull: str, observed: str) -> Formula:
        return Formula(
            f'IF(life_in_use="Weibull",{weibull},IF(life_in_use="observed",{observed},{constant}))'
        )

    phrases = ("a constant rate", "a Weibull curve", "a mission within the ages that were seen")
    misfit = words.quoted(
        "The rate changes with age in a way that no Weibull curve follows. See the chart, and take each "
        "phase, group or cause of failure on its own."
    )
    changes = words.quoted("The rate clearly changes with age: set life_model to automatic.")
    beyond = words.sentence(
        "Survival is read off the data, which end at {age} {exposure_is}: give a mission that ends by then.",
        age=words.amount("oldest"),
    )
    book.assumption(
        by_curve(*map(words.quoted, phrases)),
        by_curve("NOT(OR(rate_changes,is_misfit))", "NOT(is_misfit)", "ISNUMBER(survival)"),
        by_curve(f"IF(is_misfit,{misfit},{changes})", misfit, beyond),
        warning='AND(life_model<>"automatic",ISNUMBER(survival))',
        tested=by_curve("can_fit", "OR(is_misfit,ISNUMBER(fit_p_value))", "TRUE"),
        if_untested=f"A constant rate takes {FEWEST_FAILURES} failures to test, and a Weibull curve 15.",
    )
    book.check(
        "A mission ends near the ages that were seen",
        f"OR(mission_start+mission<={FAR}*oldest,ISTEXT(survival))",
        "The mission runs far beyond the oldest age in the data, so its chance rests on the curve alone.",
        warning=True,
    )
    for phrase, why, applies in (
        (
            "withdrawals unrelated to a unit's state",
            "A unit that was taken out because it was about to fail should be listed as failed.",
            "still_running>0",
        ),
        (
            "that every unit has failed",
            "List any that have not as still running. Without them, lives come out far too short.",
            "still_running=0",
        ),
    ):
        book.assumption(phrase, "TRUE", "", tested="FALSE", if_untested=why, applies=applies)
