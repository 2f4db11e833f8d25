"""Runs any gate on one change, the same way for the App and the command line."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from bot.gates.format import judge_format
from bot.gates.policy import policy_edit_findings
from bot.gates.qa import judge_qa
from bot.gates.secops.gate import SecopsGate
from bot.gates.suites import Evidence
from rules.change import Description, LinkedIssue
from rules.policy.model import Policy
from rules.verdict import Gate, Mask, Verdict, Waiting, masked
from scanners.git.change import Change
from scanners.matching.model import Matcher
from scanners.secrets.scanner import SecretScanError


@dataclass(frozen=True)
class Gates:
    change: Change
    description: Description
    policy: Policy
    secops: SecopsGate
    evidence: Callable[[Mask], Evidence | Waiting | Verdict]
    """Gets the suites' results, which a server and a laptop come by differently."""
    issues: tuple[LinkedIssue, ...] = ()
    earlier_qa: tuple[Verdict, ...] = ()
    matcher: Matcher | None = None
    waived: frozenset[str] = frozenset()

    def judge(self, gate: Gate) -> Verdict | Waiting:
        """The answer has its secrets masked, whichever gate gave it."""
        try:
            answer = self._answer(gate) if self.policy.is_on(gate) else _switched_off(gate)
            if gate is Gate.SECOPS and isinstance(answer, Verdict):
                # Even with SecOps off, no change rewrites the rules unseen.
                answer = replace(answer, findings=answer.findings + policy_edit_findings(self.change))
            return masked(answer, self.mask)
        except SecretScanError as error:
            return Verdict(gate, error=f"Secrets could not be scanned for, so nothing is quoted: {error}", retry=True)

    def mask(self, text: str) -> str:
        return self._mask(text)

    @cached_property
    def _mask(self) -> Mask:
        return self.secops.mask_for(self.change, self.description, self.policy)

    def _answer(self, gate: Gate) -> Verdict | Waiting:
        match gate:
            case Gate.FORMAT:
                return judge_format(self.change, self.description, self.policy)
            case Gate.QA:
                return self._qa()
            case Gate.SECOPS:
                return self.secops.judge(self.change, self.description, self.policy, self.waived)

    def _qa(self) -> Verdict | Waiting:
        evidence = self.evidence(self.mask)
        if not isinstance(evidence, Evidence):
            return evidence
        return judge_qa(
            self.change,
            self.policy,
            evidence,
            issues=self.issues,
            earlier=self.earlier_qa,
            matcher=self.matcher,
            mask=self.mask,
        )


def _switched_off(gate: Gate) -> Verdict:
    return Verdict(gate, remarks=(f"The policy turns the {gate.label} gate off, so it checked nothing.",))
