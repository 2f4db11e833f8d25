"""Verdicts as SARIF 2.1.0, for code scanning and for editors."""

import json
import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from rules.policy.model import POLICY_PATH
from rules.verdict import Finding, Severity, Verdict

_LEVELS = {Severity.BLOCK: "error", Severity.SIGNOFF: "warning", Severity.NOTE: "note"}
_CWE = re.compile(r"\(CWE-(\d+), found by")


def sarif(verdicts: Sequence[Verdict]) -> str:
    findings = [finding for verdict in verdicts for finding in verdict.findings]
    rules = {finding.rule: _rule(finding) for finding in findings}
    places = {rule: index for index, rule in enumerate(rules)}
    errors = [f"{verdict.gate.label}: {verdict.error}" for verdict in verdicts if verdict.error is not None]
    run = {
        "tool": {"driver": {"name": "prgate", "version": version("prgate"), "rules": list(rules.values())}},
        "invocations": [
            {
                "executionSuccessful": not errors,
                "toolExecutionNotifications": [{"level": "error", "message": _message(error)} for error in errors],
            }
        ],
        "results": [_result(finding, places[finding.rule]) for finding in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(example: Finding) -> dict[str, Any]:
    gate, _, name = example.rule.partition("/")
    tags = ["security"] * (gate == "secops") + [f"external/cwe/cwe-{cwe}" for cwe in _CWE.findall(example.message)]
    return {
        "id": example.rule,
        "shortDescription": {"text": name.replace("-", " ").capitalize() or example.rule},
        "properties": {"tags": list(dict.fromkeys(tags))},
    }


def _result(finding: Finding, rule_index: int) -> dict[str, Any]:
    # GitHub refuses a whole file in which one result has no location, and a title or a commit message has none.
    place = {
        "artifactLocation": {"uri": quote(finding.path or POLICY_PATH), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": finding.line or 1},
    }
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(f"{finding.message} {finding.fix}".strip()),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"prgateFindingId/v1": finding.id},
        "properties": {"severity": finding.severity.value},
    }


def _message(text: str) -> dict[str, str]:
    """SARIF reads `[text](target)` in a plain message as a link."""
    return {"text": re.sub(r"\[([^\[\]]*)\](?=\()", r"\\[\1\\]", text)}
