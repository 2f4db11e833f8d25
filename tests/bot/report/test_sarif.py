import json

from bot.report.sarif import sarif
from rules.verdict import Finding, Gate, Severity, Verdict

TITLE = Finding("1" * 16, "format/title-syntax", Severity.NOTE, "Saw [a](b).", "Reword it.")
SHELL = Finding(
    "2" * 16,
    "secops/shell-injection",
    Severity.BLOCK,
    "A shell (CWE-78, found by ruff).",
    "Mend it.",
    "my app/é#.py",
    7,
)


def run_of(*verdicts):
    log = json.loads(sarif(verdicts))
    assert log["version"] == "2.1.0"
    return log["runs"][0]


def test_a_finding_becomes_a_result_with_its_rule_place_and_id():
    run = run_of(Verdict(Gate.FORMAT, (TITLE,)), Verdict(Gate.SECOPS, (SHELL, SHELL)))
    result, rules = run["results"][1], run["tool"]["driver"]["rules"]
    assert [rule["id"] for rule in rules] == [TITLE.rule, SHELL.rule]
    assert rules[result["ruleIndex"]]["properties"]["tags"] == ["security", "external/cwe/cwe-78"]
    assert (result["level"], list(result["partialFingerprints"].values())) == ("error", [SHELL.id])
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("my%20app/%C3%A9%23.py", 7)


def test_a_finding_with_no_file_still_has_a_location_and_its_text_is_no_link():
    (result,) = run_of(Verdict(Gate.FORMAT, (TITLE,)))["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == ".github/prgate.yml"
    assert result["message"]["text"] == r"Saw \[a\](b). Reword it."


def test_a_gate_that_could_not_judge_is_not_a_clean_run():
    assert run_of(Verdict(Gate.SECOPS))["invocations"][0]["executionSuccessful"]
    (invocation,) = run_of(Verdict(Gate.SECOPS, error="ruff failed."))["invocations"]
    assert not invocation["executionSuccessful"]
    assert invocation["toolExecutionNotifications"][0]["message"]["text"] == "SecOps: ruff failed."
