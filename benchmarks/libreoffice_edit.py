"""How long an edit of each template takes in a real LibreOffice, and how many calls it makes.

    python -m benchmarks.libreoffice_edit [TEMPLATE]...

Each numeric input and one cell of data are changed in turn, on the example and on a template filled to its
last row, and timed until every cell that depends on them is computed.
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.full_templates import DATA, FULL
from xlbayes_addin.interpreter import python_command
from xlbayes_addin.libreoffice import extension
from xlbayes_workbooks.recalc import compute
from xlbayes_workbooks.templates import catalogue

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.libreoffice import edits, running_calc
from support.templates import filled

# The real worker, which also adds a mark to a file for each call.
TALLYING_WORKER = """
import sys
from xlbayes_addin.libreoffice import worker

def tallied(*request, answer=worker.answer, tally=open(sys.argv[1], "ab", buffering=0)):
    tally.write(b".")
    return answer(*request)

worker.answer = tallied
worker.main()
"""


def cpu_seconds(calc) -> float:
    """Of Calc and the worker together, which other work on the machine hardly disturbs."""
    ticks = ((folder / "stat").read_text().rpartition(")")[2].split()[11:13] for folder in calc.processes())
    return sum(int(user) + int(system) for user, system in ticks) / os.sysconf("SC_CLK_TCK")


def measure(calc, name: str, cells: dict, tally: Path) -> str:
    """The most calls that an edit makes, and the slowest edit by the clock and in CPU seconds."""
    book = catalogue()[name].build()
    book.name("second_row", book.places[DATA[name]].row(1))
    path = tally.with_name(f"{name}.xlsx")
    computed = compute(filled(book, **cells))
    path.write_bytes(computed.to_xlsx())
    calc.open(path)
    before = computed.named["second_row"]
    changed = {"H": "T", "T": "H"}[before] if isinstance(before, str) else (before or 0) + 1
    runs = []
    for place, value in (edits(book) | {"second_row": changed}).items():
        tally.write_text("")
        cpu_before = cpu_seconds(calc)
        seconds = calc.enter(place, value)
        runs.append((cpu_seconds(calc) - cpu_before, seconds, tally.stat().st_size, place))
        calc.enter(place, "" if computed.named[place] is None else computed.named[place])
    cpu, seconds, _, slowest = max(runs)
    return f"{max(run[2] for run in runs):5} {seconds:5.2f} {cpu:5.2f} {slowest:16}"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        tally = Path(folder, "tally")
        extension.WORKER_COMMAND = python_command("-c", TALLYING_WORKER, str(tally))
        with running_calc() as calc:
            print(f"{'template':14} {'example: calls, s, CPU s, input':34} the same, full")
            for name in sys.argv[1:] or FULL:
                print(
                    f"{name:14}",
                    *(measure(calc, name, cells, tally) for cells in ({}, FULL[name])),
                    flush=True,
                )


if __name__ == "__main__":
    main()
