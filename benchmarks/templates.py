"""CPU seconds of each command on each template, as a whole process: python -m benchmarks.templates

`new` writes the example, `recalc` computes a template that is filled to its last row, and `report` reads
totals for as many rows as it takes.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.full_templates import FULL
from xlbayes_workbooks import save
from xlbayes_workbooks.templates import catalogue, meta_analysis, ranking, reliability

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.templates import filled


def largest_reports(rng: np.random.Generator) -> dict[str, dict[str, np.ndarray]]:
    errors = rng.uniform(0.5, 3, meta_analysis.MOST_STUDIES)
    trials = rng.integers(2, 400, ranking.MOST_ITEMS)
    hours = rng.integers(4000, 44000, reliability.MOST_UNITS)
    return {
        "meta-analysis": {"estimate": rng.normal(-4, np.hypot(errors, 2)), "se": errors},
        "ranking": {"n": trials, "wins": rng.binomial(trials, rng.beta(11, 5, len(trials)))},
        "reliability": {"hours": hours, "failures": rng.poisson(hours * rng.gamma(4, 3e-5, len(hours)))},
    }


def seconds(folder: str, *arguments: str) -> str:
    """The quicker of two runs, since the first also compiles."""
    program = f"from xlbayes_addin.cli import main; main({[*arguments, '-o', 'out.xlsx']})"
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
    runs = []
    for _ in range(2):
        before = sum(os.times()[2:4])
        subprocess.run(
            [sys.executable, "-c", program], cwd=folder, env=environment, check=True, capture_output=True
        )
        runs.append(sum(os.times()[2:4]) - before)
    return f"{min(runs):.2f}"


def main() -> None:
    reports = largest_reports(np.random.default_rng(1))
    print("| template | new | recalc, full | report, largest |")
    with tempfile.TemporaryDirectory() as folder:
        for name, cells in FULL.items():
            save(filled(catalogue()[name].build(), **cells), Path(folder, "full.xlsx"))
            times = [seconds(folder, "new", name), seconds(folder, "recalc", "full.xlsx"), ""]
            if columns := reports.get(name):
                rows = (f"row {at},{a},{b}" for at, (a, b) in enumerate(zip(*columns.values(), strict=True)))
                Path(folder, "rows.csv").write_text("\n".join([",".join(["name", *columns]), *rows]))
                times[-1] = seconds(folder, "report", name, "rows.csv")
            print(f"| {name} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
