"""The command as a process of its own, which starts and ends in a hurry."""

import subprocess
import sys

import pytest


def run(code, *arguments):
    script = f"from xlbayes_addin.cli import main\n{code}"
    return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize(("arguments", "status"), [(["--version"], 0), (["eval", "1/0"], 1), (["evil"], 2)])
def test_the_exit_code_survives(arguments, status):
    assert run("main()", *arguments).returncode == status


def test_a_crash_is_a_failure_with_its_traceback():
    ended = run("main.callback = lambda: [][0]\nmain()", "new")
    assert (ended.returncode, ended.stderr.splitlines()[-1]) == (1, "IndexError: list index out of range")


def test_exit_handlers_run_and_unused_parts_of_numpy_wait_until_they_are_used():
    code = """
import atexit, sys
def last():
    print("numpy.testing._private" in sys.modules, "numpy.f2py.rules" in sys.modules)
    import numpy.testing
    print(numpy.testing.assert_equal.__name__)
main.callback = lambda: atexit.register(last)
main()
"""
    ended = run(code, "eval", 'POSTERIOR_MEAN("Beta(1, 3)")')
    assert ended.stdout.splitlines() == ["0.25", "False False", "assert_equal"]
