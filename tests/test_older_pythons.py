"""What the Python that runs the tests cannot show of the oldest that xlbayes allows."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_pattern_repeats_a_group_possessively():
    """Debian 12's Python, 3.11.2, matches (?:...)*+ wrongly. (?>(?:...)*) means the same, and works."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    sources = [path for package in packages for path in (ROOT / package).rglob("*.py")]
    assert sources
    assert [path.name for path in sources if re.search(r"(?<!\\)\)[*+?]\+", path.read_text("utf-8"))] == []
