"""The manual's links lead somewhere, and its Python does what it shows."""

import doctest
import re
import subprocess
import sys

import pytest

import xlbayes
import xlbayes_udfs
from support.manual import PAGES, ROOT


@pytest.mark.parametrize("name", [*PAGES, "CHANGELOG.md"])
def test_links_lead_somewhere(name):
    page = ROOT / name
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings]


def test_python_examples():
    pages = [str(ROOT / name) for name, page in PAGES.items() if "\n>>> " in page]
    outcomes = [doctest.testfile(page, module_relative=False) for page in pages]
    outcomes += map(doctest.testmod, (xlbayes, xlbayes_udfs))
    assert all(outcome.attempted and not outcome.failed for outcome in outcomes)


def test_a_new_function_and_a_new_model_need_only_the_code_shown():
    shown = re.findall(r"(?s)```python\n(.*?)```", PAGES["docs/architecture.md"])
    use = """
import xlbayes_udfs as x
fitted = x.POSTERIOR("Gamma(1, 1)", x.SUFFICIENT_STATS("errors", [1, -2, 3, 0]))
print(fitted, x.POSTERIOR_IQR("Uniform(0, 8)"))
print(round(x.POSTERIOR_VAR(x.POSTERIOR_PREDICTIVE(fitted, "errors")), 9))
print(round(x.LOG_EVIDENCE(1, x.SUFFICIENT_STATS("errors", [1, 0])), 6))
"""
    run = subprocess.run(
        [sys.executable, "-c", "\n".join([*shown, use])], capture_output=True, text=True, check=False
    )
    # The predictive's variance is rate / (shape - 1), and the evidence is -log(2 pi) - 1/2.
    assert run.stdout.splitlines() == ["Gamma(shape=3, rate=8) 4.0", "4.0", "-2.337877"], run.stderr
