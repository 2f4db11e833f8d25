"""The ids of business rules, and the ways in which a test can spell one."""

import re
from collections.abc import Iterable
from functools import lru_cache

DASH = "\\-\u2010-\u2013\u2212"
"""The hyphen and what editors turn it into, for use inside a character class."""
_PARTS = re.compile(rf"(?P<prefix>.*?)[{DASH}_]?(?P<number>\d+(?:[.{DASH}_]\d+)*)(?P<letter>[a-zA-Z]?)")
_NUMBER = rf"(?P<number>\d+(?:[.{DASH}_]\d+)*)(?P<letter>[a-z]+|[A-Z](?![A-Za-z]))?"
_LONGER_PREFIX = re.compile(rf"[A-Z]{{2}}[{DASH}]\Z")
_MORE_WORDS = re.compile(r"_[^\W\d]")
_CRITERION = re.compile(
    r"(?:(?<![\w/])#(?=\d+\.\d)|(?i:(?<![a-z])(?:test_?)?(?:test|issue)_?)(?=\d+_\d))(\d+)[._](\d+)(?![\da-z]|\.\d)"
)


def id_key(rule_id: str) -> str:
    """Equal for `BR-4.1`, `br_4_1` and `Br4.1`."""
    parts = _PARTS.fullmatch(rule_id)
    return _key(*parts.groups()) if parts and rule_id[0] != "#" else rule_id


@lru_cache(maxsize=4096)
def _key(prefix: str, number: str, letter: str) -> str:
    words = re.sub(r"[\W_]", "", prefix)
    return f"{words}-{'.'.join(re.findall('[0-9]+', number))}{letter}".casefold()


class Ids:
    """Finds a set of ids in text, and none that only looks alike: `BR-40`, `BR-4.1`, `BR-4a`, `NBR-4`."""

    def __init__(self, ids: Iterable[str]) -> None:
        ids = set(ids)
        self.keys = frozenset(map(id_key, ids))
        prefixes = {parts["prefix"] for each in ids if each[0] != "#" and (parts := _PARTS.fullmatch(each))}
        longest_first = sorted(prefixes, key=lambda prefix: (-len(prefix), prefix))
        spelled = "|".join(f"[{DASH}_]?".join(re.findall(r"[^\W_]+", prefix)) for prefix in longest_first)
        self._rule = re.compile(f"(?P<prefix>(?i:{spelled}))[{DASH}_]?{_NUMBER}") if prefixes else None
        self._with_sub_rules = {key.partition("-")[0] for key in self.keys if "." in key}
        self._has_criteria = any(key[0] == "#" for key in self.keys)

    def named_in(self, text: str) -> set[str]:
        """The keys of the ids that `text` names."""
        keys = set()
        if self._rule:
            keys = {self._meant(found) for found in self._rule.finditer(text) if _starts_word(text, found.start())}
        if self._has_criteria:
            keys |= {f"#{issue}.{item}" for issue, item in _CRITERION.findall(text)}
        return keys & self.keys

    def _meant(self, found: re.Match[str]) -> str:
        prefix, number, letter = found["prefix"], found["number"], found["letter"] or ""
        whole = _key(prefix, number, letter)
        if whole in self.keys:
            return whole
        # In `test_br_4_500_needs_a_manager` the 500 starts the sentence, and in `test_x[BR-4-600]` it is a parameter.
        # So does the 2 in `test_br_4_2_managers_agree`, unless the rules are numbered like `BR-4.2`.
        words_follow = len(letter) > 1 or _MORE_WORDS.match(found.string, found.end())
        one_digit_too = words_follow and whole.partition("-")[0] not in self._with_sub_rules
        cuts = re.finditer(r"_\d|-\d\d" if one_digit_too else r"[_-]\d\d", number[:40])
        shorter = (_key(prefix, number[: cut.start()], "") for cut in reversed(list(cuts)))
        return next((key for key in shorter if key in self.keys), whole)


def _starts_word(text: str, start: int) -> bool:
    before = text[max(0, start - 4) : start]
    if _LONGER_PREFIX.search(before):  # SUB-BR-4
        return False
    return not before[-1:].isalnum() or (text[start].isupper() and not before[-1].isupper())
