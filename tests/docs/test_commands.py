"""The manual's commands, run as printed, in a folder that has only what `xlbayes examples` writes."""

import doctest
import json
import re
import runpy
import shlex
from pathlib import Path

import mpmath
import pytest
from click.testing import CliRunner

from support.books import parts_of, stored
from support.manual import PAGES, ROOT
from xlbayes_addin.cli import main

SESSION = re.compile(r"(?m)^\$ xlbayes (.*)\n((?:[^$`].*\n)*)")
SCRIPT = "examples/weekly_defects.py"


def run(command):
    return CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)


@pytest.fixture(autouse=True)
def script_output(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run("examples")
    runpy.run_path(SCRIPT)
    return capsys.readouterr().out


def test_the_examples_are_installed_and_never_replace_a_file():
    Path(SCRIPT).write_text("my own")
    names = sorted(f"examples/{path.name}" for path in ROOT.glob("examples/*.*"))
    assert run("examples").output.split() == names, "Install xlbayes again."
    assert Path(SCRIPT).read_text() == "my own"


def test_a_users_script_saves_a_computed_workbook_with_its_chart(script_output):
    content = Path("defects.xlsx").read_bytes()
    expected = float(mpmath.betainc(13, 389, 0, 0.05, regularized=True))
    assert stored(content)["B5"] == pytest.approx(expected, rel=1e-12)
    assert f"{expected:.1%}" in script_output
    assert [type(value) in (int, float) for value in stored(content, sheet=1).values()] == [True] * 200
    assert b"'Curve'!$B$1:$B$100" in parts_of(content)["xl/charts/chart1.xml"]
    assert (ROOT / SCRIPT).read_text("utf-8") in PAGES["docs/ci.md"]


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if SESSION.search(page)])
def test_commands_print_what_the_page_shows(name):
    for command, shown in SESSION.findall(PAGES[name]):
        printed = run(command).output
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


def test_an_experiment_has_the_inputs_and_results_that_its_page_lists():
    page = PAGES["docs/experiments.md"]
    report = json.loads(run(SESSION.search(page)[1] + " --json").stdout)
    tables = page[page.index("## Inputs") : page.index("## The template")]
    first_cells = re.findall(r"(?m)^\| (`.*?) \|", tables)
    names = {name for cell in first_cells for name in re.findall(r"`(\w+)`", cell)}
    # Here revenue is the second metric, and the guardrail is on the third.
    assert names - report.keys() == {"conversion_uplift", "order_value_uplift", "guardrail_2"}
    assert {"conversion_uplift_2", "order_value_uplift_2", "guardrail_3"} <= report.keys()
    for key, others in re.findall(r"(?m)^\| `(groups|metrics|segments|days)` \| .*? \| (.*)", tables):
        listed = {"name", "uplift", "uplift_low", "uplift_high", *re.findall(r"`(\w+)`", others)}
        assert report[key][0].keys() == listed


def test_the_scheduled_job_writes_its_report():
    rows = [
        f"{variant},{int(visit % every == 0)}"
        for variant, every in (("old", 10), ("new", 5))
        for visit in range(500)
    ]
    Path("visits.csv").write_text("\n".join(["variant,bought", *rows]))
    command = re.search(r"xlbayes (report .*?) > report.json", PAGES["docs/ci.md"], re.DOTALL)[1]
    result = run(command)
    assert result.exit_code == 0, result.stderr
    assert {group["name"] for group in json.loads(result.stdout)["groups"]} == {"old", "new"}
    assert Path("report.xlsx").exists()
