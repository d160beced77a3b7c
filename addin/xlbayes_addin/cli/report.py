"""`xlbayes report`: a template filled from a file."""

import dataclasses
import threading
from pathlib import Path
from typing import Any

import click

from xlbayes_addin.cli._finish import Finishing, finish, finishing_options
from xlbayes_workbooks.errors import InputError

_MARKS = {"point": ".", "comma": ","}


def _choice(*options: str) -> click.Choice[str]:
    return click.Choice(options, case_sensitive=False)


def _load_the_detector_of_encodings() -> None:
    """Its first use unpacks 20 MB of tables, which another core can do while this one imports numpy."""
    import chardet

    chardet.detect(b"name")


class _OnceEach(click.Command):
    """Click keeps the last of an option given twice, which would silently drop the first."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            if given.count(option) > 1 and not option.multiple:
                raise InputError(f"{max(option.opts, key=len)} is given more than once: keep one.")
        return super().parse_args(ctx, args)


@click.command("report", cls=_OnceEach)
@click.argument("template")
@click.argument("data", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="The workbook to write."
)
@click.option("--group", metavar="COL", help="The column that names each row's arm, unit or item.")
@click.option(
    "--value", "metrics", metavar="COL", multiple=True, help="The outcome. Repeat it for further metrics."
)
@click.option("--size", metavar="COL", help="The column of trials or exposure, or one number for every row.")
@click.option(
    "--sd",
    metavar="COL",
    help="Where rows are summaries, the SD, with --value their mean; for a study, its standard error.",
)
@click.option("--control", metavar="NAME", help="The group that the others are compared with.")
@click.option(
    "--outcome", type=_choice("yes/no", "counts", "averages"), help="If not what the values suggest."
)
@click.option("--best", type=_choice("highest", "lowest"), help="Which end wins.  [default: highest]")
@click.option("--unit", metavar="COL", help="What was randomised, or what fails. Its rows go together.")
@click.option("--date", metavar="COL", help="The day or period of a row.")
@click.option("--cumulative/--no-cumulative", default=None, help="Whether the figures are running totals.")
@click.option(
    "--guardrail",
    "guardrails",
    metavar="COL:-3%",
    multiple=True,
    help="A metric that must not fall (or, with +, rise) by more than that.",
)
@click.option("--by", metavar="COL", multiple=True, help="Show the uplift in each segment of this column.")
@click.option("--where", metavar="COL=VALUE", multiple=True, help="Use only these rows.")
@click.option(
    "--covariate",
    "covariates",
    metavar="COL",
    multiple=True,
    help="Measured before the test; it narrows the interval.",
)
@click.option("--cap", metavar="LIMIT", help="The most that one unit's amount counts for: 500, or 99.9%.")
@click.option("--failed", metavar="VALUE", help="The status that means failed.")
@click.option("--count", metavar="COL", help="How many units a row stands for.")
@click.option(
    "--ages",
    type=_choice("inspected", "rounded", "completed"),
    help="Whether a failure at 5 was found by 5, was nearest to 5, or came between 5 and 6.",
)
@click.option("--from-new/--no-from-new", default=None, help="Whether a log of repairs began at age 0.")
@click.option(
    "--sheet", metavar="NAME", help="The sheet of a workbook, or the file in a zip, if there are several."
)
@click.option("--decimal", type=_choice(*_MARKS), help="The decimal mark, where 1.234 could mean either.")
@click.option("--encoding", metavar="NAME", help="The text encoding, if it is not detected.")
@click.option("--live", is_flag=True, help="Keep the formulas, for readers who have the add-in.")
@finishing_options
def command(
    template: str,
    data: Path,
    output: Path | None,
    sheet: str | None,
    decimal: str | None,
    encoding: str | None,
    live: bool,
    finishing: Finishing,
    **choices: Any,
) -> None:
    """Fill a template from a CSV, TSV, Parquet or xlsx file, and print its findings.

    TEMPLATE is ab-test, reliability, ranking, meta-analysis, birth-rates or coin. The rows of DATA may be
    single observations or totals, and a CSV or TSV file may be gzipped or zipped. Give - for standard input.

    \b
    xlbayes report ab-test users.csv --group version --value retained -o report.xlsx
    """
    (loading := threading.Thread(target=_load_the_detector_of_encodings)).start()
    from xlbayes_reports import Request, make_report
    from xlbayes_reports.files import Reading
    from xlbayes_reports.fillers import filler_for
    from xlbayes_workbooks.kit import require_valid_inputs
    from xlbayes_workbooks.kit.checks import FAILS

    if live and finishing.values:
        raise InputError("--live keeps the formulas and --values takes them out: give one or the other.")
    if output and output.exists() and data.exists() and output.samefile(data):
        raise InputError(f"The report would replace its own data, {data.name}: give -o another name.")
    request = Request(
        data, decimal_mark=_MARKS.get(decimal or ""), reading=Reading(sheet, encoding), **choices
    )
    filler_for(template)
    loading.join()  # or the tables would be unpacked twice
    report = make_report(template, request)
    computed = report.compute(finishing.overrides)
    require_valid_inputs(computed.named)
    # Data that breaks an assumption still gets its report, which says so and withholds the verdict.
    if not computed.failures and isinstance(own := computed.named["check_results"], list) and [FAILS] in own:
        raise InputError(str(computed.named["status"]))
    finish(
        computed,
        output or Path(f"{template.lower()}-report.xlsx"),
        dataclasses.replace(finishing, values=not live),
        replace=output is not None,
        findings=report.findings(computed.named),
        extra=report.lists(computed.named),
    )
