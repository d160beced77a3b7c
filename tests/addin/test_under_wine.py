"""Runs the tests in windows/ on Linux, in the Windows that `.ci/wine setup` makes."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.tools import missing

CLONE = Path(__file__).parents[2]
NOT_SET_UP = 69


def wine(*arguments):
    command = [CLONE / ".ci/wine", *arguments]
    return subprocess.run(
        command, cwd=CLONE, capture_output=True, errors="replace", timeout=1200, check=False
    )


@pytest.mark.skipif(sys.platform != "linux", reason="Wine is set up only on Linux")
def test_on_windows():
    if wine("--version").returncode == NOT_SET_UP:
        missing("Windows is not set up under Wine; see .ci/wine")
    if not (CLONE / ".venv/bin/uv").exists():
        missing("uv, with which .ci/wine installs, is not in .venv")
    for run in (wine("setup"), wine("-m", "pytest", "-p", "no:cacheprovider", "tests/addin/windows")):
        assert run.returncode == 0, run.stdout + run.stderr
    assert "skipped" not in run.stdout.splitlines()[-1]
