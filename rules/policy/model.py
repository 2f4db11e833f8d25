"""The policy: everything that a repository decides for itself."""

from functools import cached_property
from typing import Literal

from pydantic import Field

from rules.format.policy import FormatPolicy
from rules.policy.section import Preset, Section
from rules.qa.policy import QaPolicy
from rules.secops.policy import SecopsPolicy
from rules.verdict import Gate, digest

POLICY_PATH = ".github/prgate.yml"


def is_among(login: str | None, logins: tuple[str, ...]) -> bool:
    """GitHub's logins ignore letter case, and people write them with and without an `@`."""
    return login is not None and login.casefold() in {each.removeprefix("@").casefold() for each in logins}


class Agent(Section):
    author: str
    """The login that opens this agent's pull requests."""
    mention: str | None = Field(None, pattern=r"^@[A-Za-z0-9][A-Za-z0-9_/-]*$")
    """Written in each rejection, to wake the agent."""
    label: str | None = Field(None, min_length=1, max_length=50)
    """Put on the pull request while it waits for a correction."""


class Policy(Section):
    preset: Preset = "conventional"
    """The defaults that the other keys override."""
    mode: Literal["enforce", "observe"] = "enforce"
    """`observe` posts results under another check name, with no comments, labels or blocking."""
    corrections: int = Field(3, ge=0, strict=True)
    """How many rejections QA and SecOps each allow. The next one blocks the pull request."""
    corrections_for: tuple[str, ...] | None = None
    """The authors whom `corrections` limits. By default, everyone."""
    bots: tuple[str, ...] = ("dependabot[bot]", "renovate[bot]", "pre-commit-ci[bot]")
    """Authors spared the format rules and the correction limit, never QA or SecOps."""
    agents: tuple[Agent, ...] = ()
    """How to wake each coding agent when its work comes back."""
    format: FormatPolicy = Field(default_factory=FormatPolicy)
    qa: QaPolicy = Field(default_factory=QaPolicy)
    secops: SecopsPolicy = Field(default_factory=SecopsPolicy)

    @cached_property
    def digest(self) -> str:
        return digest(self.model_dump(mode="json"))

    def is_on(self, gate: Gate) -> bool:
        return {Gate.FORMAT: self.format, Gate.QA: self.qa, Gate.SECOPS: self.secops}[gate].enabled

    def corrections_allowed(self, author: str | None) -> int | None:
        """None where the limit does not apply to this author."""
        limited = self.corrections_for is None or is_among(author, self.corrections_for)
        return self.corrections if limited and self.mode == "enforce" and not is_among(author, self.bots) else None

    def agent(self, author: str | None) -> Agent | None:
        return next((agent for agent in self.agents if is_among(author, (agent.author,))), None)
