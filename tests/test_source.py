import re

from tests.conftest import ROOT

SOURCES = [file for package in ("bot", "rules", "scanners") for file in (ROOT / package).rglob("*.py")]


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, such as Debian 12's, matches those wrongly. `(?>(?:...)*)` means the same, and works."""
    possessive_group = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    assert [str(file.relative_to(ROOT)) for file in SOURCES if possessive_group.search(file.read_text())] == []
