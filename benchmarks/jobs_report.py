"""A whole report against pandas and DuckDB merely reading and grouping the file, each as its own process.

Where users repeat, the peers group by user and then by arm, as a right answer needs. Where they do not, the
peers are told so, and the report has to find it out.

`python -m benchmarks.jobs_report` also prints CPU time and peak memory, and how they grow with the rows.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv

from benchmarks.harness import Job, Race

ROWS = 10_000_000
_FOLDER = tempfile.TemporaryDirectory()
# Every side runs from compiled files, as an installed package does.
_ENVIRONMENT = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": _FOLDER.name}


@dataclass(frozen=True)
class Task:
    value: str
    rows_a_user: int = 1
    template: str = "ab-test"
    group: str = "version"
    file: str = "export.csv"
    is_wordy: bool = False  # with users as text in no order, and the time of each row

    @property
    def path(self) -> Path:
        return Path(_FOLDER.name, self.file)

    def write(self, rng: np.random.Generator, rows: int = ROWS) -> None:
        """A made-up export. It is gzipped if its name says so."""
        users = rows // self.rows_a_user
        user = rng.integers(0, users, rows) if self.rows_a_user > 1 else np.arange(rows)
        table = pa.table(
            {
                "userid": user,
                "version": pa.array(["gate_30", "gate_40"]).take(rng.integers(0, 2, users)[user]),
                "level": rng.integers(0, 1000, rows),
                "revenue": rng.lognormal(2, 1, rows).round(2),
                "retained": rng.random(rows) < rng.beta(1, 4, users)[user],
            }
        )
        if self.is_wordy:
            digits = pa.array(rng.integers(10**17, 10**18, users)[user]).cast(pa.string())
            table = table.set_column(0, "userid", pyarrow.compute.utf8_replace_slice(digits, 0, 0, "u-"))
            seconds = np.sort(rng.integers(0, 28 * 86_400, rows)).astype("timedelta64[s]")
            table = table.append_column("time", pa.array(np.datetime64("2026-03-02", "s") + seconds))
        with pa.output_stream(self.path) as stream:
            pyarrow.csv.write_csv(table, stream, pyarrow.csv.WriteOptions(quoting_style="none"))

    def xlbayes(self) -> str:
        options = ["--group", self.group, "--value", self.value, "-o", str(self.path.with_name("out.xlsx"))]
        return (
            f"from xlbayes_addin.cli import main; main({['report', self.template, str(self.path), *options]})"
        )

    def pandas(self) -> str:
        rows = f"import pandas; rows = pandas.read_csv({str(self.path)!r});"
        if self.rows_a_user == 1:
            return f"{rows} print(rows.groupby('{self.group}').{self.value}.agg(['count', 'sum', 'var']))"
        users = f"rows.groupby(['{self.group}', 'userid']).{self.value}.agg(['count', 'sum'])"
        return f"{rows} arms = {users}.groupby(level=0); print(arms.sum(), arms.cov())"

    def duckdb(self) -> str:
        rows = f"(SELECT *, {self.value} * 1.0 AS y FROM read_csv('{self.path}'))"
        if self.value == "retained":
            rows = rows.replace("retained * 1.0", "CASE WHEN retained THEN 1 ELSE 0 END")
        query = f"SELECT {self.group}, count(y), sum(y), var_samp(y) FROM {rows} GROUP BY 1"
        if self.rows_a_user > 1:
            users = f"SELECT {self.group}, userid, count(y) AS n, sum(y) AS y FROM {rows} GROUP BY 1, 2"
            moments = "count(y), sum(y), sum(n), var_samp(y), var_samp(n), covar_samp(y, n)"
            query = f"SELECT {self.group}, {moments} FROM ({users}) GROUP BY 1"
        return f"import duckdb; print(duckdb.sql({query!r}).fetchall())"


TASKS = {
    "yes/no": Task("retained"),
    "yes/no, a million users": Task("retained", 10),
    "yes/no, gzipped": Task("retained", file="export.csv.gz"),
    "yes/no, text IDs and times": Task("retained", is_wordy=True),
    "revenue": Task("revenue"),
    "revenue, a million users": Task("revenue", 10),
    "ranking 1,000 items": Task("retained", template="ranking", group="level"),
}


def _run(program: str) -> None:
    subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.DEVNULL, env=_ENVIRONMENT)


def _prepare(task: Task, peer: str, rng: np.random.Generator) -> Race:
    task.write(rng)
    return Race(partial(_run, task.xlbayes()), partial(_run, getattr(task, peer.lower())()))


JOBS = [
    Job(f"report, ten million rows: {what}", peer, 1, partial(_prepare, task, peer), rounds=3)
    for what, task in TASKS.items()
    for peer in ("pandas", "DuckDB")
]


def _measured(program: str) -> str:
    """The quicker of two runs, since the first also compiles."""
    runs = []
    for _ in range(2):
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.DEVNULL, env=_ENVIRONMENT)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            return "failed"
        runs.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss))
    wall, cpu, peak = min(runs)
    return (
        f"{wall:.2f} s, {cpu:.2f} s of CPU, {peak / (2**20 if sys.platform == 'darwin' else 2**10):,.0f} MB"
    )


def main() -> None:
    for what, rows in (("yes/no", ROWS // 10), *((what, ROWS) for what in TASKS)):
        # A child starts with its parent's peak memory, so large tables are made in a process of their own.
        if (child := os.fork()) == 0:
            TASKS[what].write(np.random.default_rng(), rows)
            os._exit(0)
        os.waitpid(child, 0)
        print(f"{rows:,} rows: {what}")
        for side in ("xlbayes", "duckdb", "pandas"):
            print(f"  {side:8}", _measured(getattr(TASKS[what], side)()), flush=True)


if __name__ == "__main__":
    main()
