"""The policy's `qa` section."""

from typing import Literal

from pydantic import Field

from rules.policy.section import PresetValues
from rules.qa.suite_policy import Globs, SuitesSection


class QaPolicy(SuitesSection):
    rules: Globs = ()
    """The Markdown files that hold business rules, as globs from the repository's root."""
    criteria: Literal["signoff", "block"] = "signoff"
    """What a linked issue's acceptance criteria with no passing test lead to. The strict presets block."""
    trust_model: bool = Field(False, strict=True)
    """Whether a model's match covers a rule with no sign-off."""


PRESETS: PresetValues = {"strict": {"criteria": "block"}, "strict-ru": {"criteria": "block"}}
