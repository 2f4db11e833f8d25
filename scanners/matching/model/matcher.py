"""The model's settings, and the memo that keeps its answers from changing."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from rules.verdict import digest

if TYPE_CHECKING:
    from pydantic_ai.models import Model

    from rules.qa.business_rule import BusinessRule
    from scanners.matching.model.catalogue import Catalogue

RULES_PER_LOOP = 10


class Memo(Protocol):
    def get(self, key: str) -> str | None: ...

    def put(self, key: str, value: str) -> None: ...


class ModelError(Exception):
    def __init__(self, message: str, *, retry: bool = False) -> None:
        super().__init__(message)
        self.retry = retry


@dataclass(frozen=True)
class Match:
    tests: tuple[str, ...] = ()
    """Names in the catalogue; none where the model found no test."""
    reason: str = ""


@dataclass(frozen=True)
class Matcher:
    """`steps`, `tokens` and `seconds` are the budget of one loop, which takes up to `RULES_PER_LOOP` rules."""

    model: "str | Model"
    memo: Memo
    base_url: str | None = field(default=None, kw_only=True)
    api_key: str | None = field(default=None, kw_only=True, repr=False)
    steps: int = field(default=30, kw_only=True)
    tokens: int = field(default=300_000, kw_only=True)
    seconds: float = field(default=180, kw_only=True)

    @property
    def name(self) -> str:
        return self.model if isinstance(self.model, str) else self.model.model_name

    def match(self, rules: "Sequence[BusinessRule]", catalogue: "Catalogue") -> dict[str, Match]:
        """An answer for each rule's id. It stands for as long as the rule and the tests do."""
        keys = {rule.id: digest("match", self.name, rule.id, rule.text, catalogue.digest) for rule in rules}
        kept = {rule_id: self.memo.get(key) for rule_id, key in keys.items()}
        unanswered = [rule for rule in rules if kept[rule.id] is None]
        for start in range(0, len(unanswered), RULES_PER_LOOP):
            batch = unanswered[start : start + RULES_PER_LOOP]
            answers = self._ask(batch, catalogue)
            for rule in batch:
                answer = answers.get(rule.id, Match())
                kept[rule.id] = value = json.dumps([answer.reason, *answer.tests])
                self.memo.put(keys[rule.id], value)
        parsed = {rule_id: json.loads(value) for rule_id, value in kept.items() if value}
        return {rule_id: Match(tuple(tests), reason) for rule_id, (reason, *tests) in parsed.items()}

    def _ask(self, rules: "Sequence[BusinessRule]", catalogue: "Catalogue") -> dict[str, Match]:
        try:
            from scanners.matching.model.loop import run_loop  # pydantic-ai takes seconds to import

            return run_loop(self, rules, catalogue)
        except ImportError as error:
            raise ModelError(
                f"A model is configured, but its library is missing ({error}). "
                "Install prgate with the `llm` extra, or unset PRGATE_MODEL."
            ) from error
