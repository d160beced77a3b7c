"""CPU seconds for a real LibreOffice to open, bind and compute a large sheet of calls.

python -m benchmarks.libreoffice_open
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.libreoffice_edit import cpu_seconds

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.books import workbook
from support.libreoffice import running_calc


def sheets():
    for rows in (10_000, 30_000):
        calls = {f"A{row}": f"=BETA_POSTERIOR(1,1,MOD(ROW(),9),B{row})" for row in range(1, rows + 1)}
        yield f"{rows:,} formulas", calls | {f"B{row}": 20 for row in range(1, rows + 1)}
    yield "one call on a whole column", {"A1": 3, "B1": '=SUFFICIENT_STATS("poisson",A:A)'}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, running_calc() as calc:
        path = Path(folder, "large.xlsx")
        for title, cells in sheets():
            calc.open()
            workbook(cells).save(path)
            before = cpu_seconds(calc)
            calc.open(path)
            print(f"{title}: {cpu_seconds(calc) - before:.1f} s", flush=True)


if __name__ == "__main__":
    main()
