"""From the table of totals to each arm's data, the uplifts, and what was found of the assumptions."""

import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array, Numbers, take
from xlbayes.distribution import Distribution
from xlbayes.errors import OutOfRange, Unreadable
from xlbayes.experiments import looks
from xlbayes.experiments.arms import analyse
from xlbayes.experiments.estimates import Outcome
from xlbayes.experiments.totals import Totals
from xlbayes.experiments.uplifts import Comparing, Uplifts, with_uplift_prior
from xlbayes_udfs.boundary.arguments import Text
from xlbayes_udfs.boundary.lists import distributions_in
from xlbayes_udfs.cells import Cell, Grid, flat, is_blank, placed_like
from xlbayes_udfs.cells.controls import place_of_control
from xlbayes_udfs.cells.labels import label, label_key
from xlbayes_udfs.cells.words import TOTALS
from xlbayes_udfs.functions.experiments.table import MOST_ARMS, Table
from xlbayes_udfs.functions.experiments.table_inputs import table_in
from xlbayes_udfs.registry import Section, worksheet

Kind = Literal["auto", "yes/no", "counts", "averages"]
_MOST_ROWS = 1000
_TOTALS = '{"arm","units","total";"A",1000,50;"B",1000,70}'


def _read(totals: Grid, outcome: Kind) -> tuple[Table, Outcome]:
    table = table_in(totals)
    arms = table.by_arm()
    for name, size, value in zip(table.arms.names, arms.sizes, arms.values, strict=True):
        if not size:
            raise OutOfRange("{name}: the size is 0; leave this arm out until it has data.", name=label(name))
        if label_key(name) in TOTALS and len(arms.sizes) > 2 and math.isclose(2 * value, arms.values.sum()):
            raise Unreadable("{name} adds up the arms, but is not one; leave that row out.", name=label(name))
    return table, table.settled(None if outcome == "auto" else outcome)


@worksheet(
    Section.EXPERIMENTS, f"=INDEX(AB_DATA({_TOTALS}), 3, 7)", "BinomialData(successes=70, trials=1000)"
)
def AB_DATA(totals: Grid, outcome: Kind = "auto", arms: Grid | None = None) -> Grid:
    """Each arm's data value, as uncertain as the spread between its units and between days shows it to be.

    The result has a heading row (arm, units, size, total, estimate, standard error, data) and a row for each
    arm. Give the last column to POSTERIOR, and its results to PROB_BEST, EXPECTED_LOSS or POSTERIOR_UPLIFT.
    Where trials are as steady as coin tosses, the data value is the plain counts. Otherwise it is as many
    independent trials as would say the same, after pairing the arms by day and allowing for covariates.

    totals: the result of AB_TOTALS, or a range headed arm, units and total, and perhaps sd, day and segment
    outcome: "yes/no", "counts" or "averages"; by default what the totals suggest
    arms: the arms to list, in your order; a blank gives a blank row
    """
    table, kind = _read(totals, outcome)
    cells = table.cells()
    estimates = analyse(cells, kind).estimates
    sums = [each.sum(axis=1) for each in (cells.units, cells.sizes, cells.values)]
    figures, data = np.column_stack([*sums, estimates.levels, estimates.variances**0.5]), estimates.data()
    rows: list[list[Any]] = [[name, *figures[at], take(data, at)] for at, name in enumerate(table.arms.names)]
    if arms is not None:
        rows = [[""] * 7 if is_blank(arm) else rows[table.place_of_arm(arm, "arms")] for arm in flat(arms)]
    return [["arm", "units", "size", "total", "estimate", "standard error", "data"], *rows]


@worksheet(Section.EXPERIMENTS, f"=INDEX(AB_UPLIFT({_TOTALS}), 3, 8)", 0.96985318)
def AB_UPLIFT(
    totals: Grid,
    by: Literal["arm", "day", "segment", "part"] = "arm",
    control: Text | None = None,
    variant: Grid | None = None,
    outcome: Kind = "auto",
    level: float = 0.95,
    rows: int | None = None,
) -> Grid:
    """The uplift over the control with its interval: for each arm, day by day, by segment, or in parts.

    The result has a heading row (name, units, control, variant, uplift, low, high, chance higher, observed).
    Where the control's average may be 0 or below, the uplift is a difference, and its heading says so. By
    day, a row is the test so far, and observed is that day alone. Segments are shrunk towards each other, and
    a last column has the chance that they really differ. The parts of an amount, such as revenue per visitor,
    are the share of units above 0 and the average among those. A row with too little data is blank.

    totals: the result of AB_TOTALS, or a range like it
    by: "arm" (the default), "day", "segment" or "part"
    control: the arm to compare with; by default one named control, old or the like, or else the first
    variant: the arm to compare, by default the first other one; or by arm, the arms to list
    outcome: "yes/no", "counts" or "averages"; by default what the totals suggest
    level: the probability inside the central interval; 0.95 by default
    rows: how many rows to return below the heading, to fill a range of fixed size
    """
    table, kind = _read(totals, outcome)
    if len(table.arms.names) < 2:
        raise OutOfRange("totals has one arm, but an uplift needs two; add the other.")
    usual = place_of_control(table.arms.names) or 0
    base = usual if control is None else table.place_of_arm(control, "control")
    rival = int(base == 0)
    if variant and by != "arm":
        rival = table.place_of_arm(variant[0][0], "variant")
        if rival == base or len(flat(variant)) > 1:
            raise OutOfRange(f"By {by}, variant must be one arm that is not the control; name one.")
    cells = table.cells()
    comparing = Comparing(kind, base, float(validate.open_probability("level", level))).suited_to(cells)
    pair, more = [base, rival], {}
    if by == "arm":
        names, units, uplifts = table.arms.names, cells.units.sum(axis=1), comparing.variants(cells)
        if outcome == "auto" and np.isnan(uplifts).all():
            analyse(cells, kind).estimates.data()  # whose refusal says why no row can be filled
    elif by == "day":
        names, units = table.days.names, cells.units[pair].sum(axis=0).cumsum()
        if len(names) > _MOST_ROWS:
            raise OutOfRange(
                f"There are {len(names):,} days, but at most {_MOST_ROWS:,} can be listed; use weeks."
            )
        uplifts = comparing.days(cells, rival)
    elif by == "segment":
        names = table.segments.names
        tests = [table[table.segments.places == at].cells() for at in range(len(names))]
        units = np.array([each.units[pair].sum() for each in tests])
        uplifts, chance = comparing.segments(tests, rival)
        more["chance they differ"] = np.full(len(names), chance)
    else:
        names, (shares, amounts) = ["share above 0", "average above 0"], _parts(table)
        units = np.array([each.sizes[pair].sum() for each in (shares, amounts)])
        comparing = replace(comparing, is_relative=True)
        both = [
            replace(comparing, outcome="yes/no").each([shares], rival),
            replace(comparing, outcome="averages").each([amounts], rival),
        ]
        uplifts = Uplifts(*np.concatenate(both, axis=1))
    effect = "uplift" if comparing.is_relative else "difference"
    headings = ["name", "units", "control", "variant", effect, "low", "high", "chance higher", "observed"]
    figures = np.column_stack([units, *uplifts, *more.values()]).tolist()
    body = [[name, *map(_unless_unknown, row)] for name, row in zip(names, figures, strict=True)]
    if variant and by == "arm":
        listed = [(arm or "", table.arms.find(arm)) for arm in flat(variant)]
        body = [[arm, *[""] * (len(headings) - 1)] if at is None else body[at] for arm, at in listed]
    return [[*headings, *more], *_filling(body, rows)]


def _parts(table: Table) -> list[Totals]:
    if table.nonzero is None or table.rows.has_sizes or not table.rows.has_spread:
        raise Unreadable("To be split into parts, totals needs the columns sd and nonzero, and no size.")
    if (table.nonzero > table.rows.units).any():
        raise OutOfRange("totals has more nonzero than units in a row; correct it.")
    return [replace(table, rows=each).cells() for each in table.rows.parts(table.nonzero)]


def _unless_unknown(value: float) -> Cell:
    return value if math.isfinite(value) else ""


def _filling(body: Grid, rows: int | None) -> Grid:
    if rows is None:
        return body
    validate.count("rows", rows, 1, _MOST_ROWS)
    if len(body) > rows:
        raise OutOfRange(
            f"The result has {len(body):,} rows, but rows is {rows:,}; allow more, or group them."
        )
    return body + [[""] * len(body[0])] * (rows - len(body))


@worksheet(Section.EXPERIMENTS, f"=INDEX(AB_CHECKS({_TOTALS}), 10, 2)", 50.0)
def AB_CHECKS(totals: Grid, outcome: Kind = "auto") -> Grid:
    """What AB_DATA found in an experiment's totals and allowed for, as rows of a name and a figure.

    A dispersion is how many times the variance was multiplied, so 1 means that nothing was amiss. A figure
    is blank where these totals cannot show it. The balance is a p-value: a tiny one means that a covariate
    differs between the arms, as one measured before a random split would not.

    totals: the result of AB_TOTALS, or a range like it
    outcome: "yes/no", "counts" or "averages"; by default what the totals suggest
    """
    table, kind = _read(totals, outcome)
    cells = table.cells()
    found = analyse(cells, kind)
    estimates = found.estimates
    figures = {
        "days": len(table.days.names),
        "paired by day": found.is_paired,
        "split changes": found.split_changes,
        "share of units used": found.share_used,
        "dispersion between units": found.fit.dispersion if cells.has_spread else math.nan,
        "dispersion between days": found.day_dispersion,
        "least degrees of freedom": estimates.freedom.min(),
        "variance removed by covariates": found.fit.variance_removed,
        "balance of covariates": found.fit.covariate_balance,
        "fewest events, in effect": estimates.events().min(),
    }
    return [[name, _unless_unknown(float(value))] for name, value in figures.items()]


@worksheet(
    Section.EXPERIMENTS,
    '=POSTERIOR_MEDIAN(POSTERIOR_UPLIFT(INDEX(AB_SHRINK({"Normal(100, 3)";"Normal(110, 4.4)"}, 1, '
    '"Normal(0, 0.05)"), 2, 1), INDEX(AB_SHRINK({"Normal(100, 3)";"Normal(110, 4.4)"}, 1, '
    '"Normal(0, 0.05)"), 1, 1)))',
    0.04880885,
)
def AB_SHRINK(posteriors: Grid, control: int, prior: Distribution) -> Grid:
    """Stand-ins for the arms' posteriors after a prior on the uplift itself, shaped like the range.

    Compare them with POSTERIOR_UPLIFT, PROB_BEST or EXPECTED_LOSS. They serve only for comparisons: read each
    arm's own interval from its own posterior. The arms are taken as normal on the log scale.

    posteriors: a posterior for each arm; a blank stays blank
    control: the control's position in that range, from 1
    prior: what uplifts such tests usually have, as a normal distribution: Normal(0, 0.05)
    """
    arms = distributions_in(posteriors, "posteriors", MOST_ARMS)
    if control - 1 not in arms or len(arms) < 2:
        raise OutOfRange("control must be the position of one of two or more posteriors; correct it.")
    shrunk = with_uplift_prior(list(arms.values()), list(arms).index(control - 1), prior)
    return placed_like(posteriors, arms, shrunk.texts(len(arms)))


@worksheet(Section.EXPERIMENTS, "=AB_SHIP_CHANCE(21)", 0.99)
def AB_SHIP_CHANCE(days: Numbers) -> Array:
    """The chance of being best that a variant needs to ship, in a test that is looked at every day.

    It is 99% after three weeks, and higher before and after, up to 99.99%. A variant that does nothing then
    ships in about one test in twenty, however long they run.

    days: how many days the test has run; 0 if that is unknown, which gives 99%
    """
    return looks.bar(validate.non_negative("days", days))


@worksheet(Section.EXPERIMENTS, "=AB_MORE_DATA(0.9, 0.99)", 2.29516, rel=1e-5)
def AB_MORE_DATA(chance: Numbers, needed: Numbers = 0.99, days: Numbers = 0) -> Array:
    """How many times the data so far a test is likely to need on top, for a lead to become clear.

    With that much more, it is as likely as not that the chance reaches what is needed. Multiply by the days
    so far for the days to go.

    chance: the present chance that the leader is best, above 50%
    needed: the chance to reach; 0.99 by default
    days: the days so far, if needed is the lowest of a bar that follows them as AB_SHIP_CHANCE does
    """
    chance = validate.probability("chance", chance)
    validate.require(chance > 0.5, "chance", chance, "above 50%")
    needed = validate.open_probability("needed", needed)
    validate.require(needed > 0.5, "needed", needed, "above 50%")
    return looks.more_data(chance, needed, validate.non_negative("days", days))
