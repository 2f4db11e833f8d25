import json

import pytest
import yaml
from jsonschema import Draft202012Validator

from rules.policy.load import InvalidPolicyError, load_policy
from rules.policy.schema import schema_text
from tests.conftest import ROOT

REGENERATE = ".venv/bin/python -c 'from rules.policy.schema import *; print(schema_text())' > prgate.schema.json"


def fits(policy):
    return Draft202012Validator(json.loads(schema_text())).is_valid(yaml.safe_load(policy))


def test_the_shipped_schema_is_up_to_date():
    Draft202012Validator.check_schema(json.loads(schema_text()))
    is_current = (ROOT / "prgate.schema.json").read_text() == schema_text() + "\n"
    assert is_current, f"prgate.schema.json is out of date. Run: {REGENERATE}"


@pytest.mark.parametrize(
    "policy",
    [
        "",
        "format: off",
        "{format: 'off', qa: 'on', secops: false}",
        "format:\nqa:\n  rules:",
        "format: {title: {scopes: [cart], language: en}, body: {headings: [What]}, commits: all}",
        "qa: {command: make test, junit: report.xml, env: {CI: true}, rules: [docs/*.md]}",
        "agents: [{author: Copilot, mention: '@copilot'}]",
    ],
)
def test_the_schema_takes_what_the_loader_takes(policy):
    load_policy(policy)
    assert fits(policy)


@pytest.mark.parametrize(
    "policy", ["presett: strict", "corrections: -1", "format: maybe", "format: {title: {scope: []}}", "agents: [{}]"]
)
def test_the_schema_refuses_what_the_loader_refuses(policy):
    with pytest.raises(InvalidPolicyError):
        load_policy(policy)
    assert not fits(policy)
