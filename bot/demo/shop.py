"""The small project that the demo's pull requests change. Its suite needs nothing but Python."""

import secrets
import shlex
import string

from scanners.suite.toolchains import PYTHON

POLICY = f"""\
format:
  body: {{headings: [What, Why]}}
qa:
  command: >-
    {shlex.quote(PYTHON)} run_tests.py
  junit: report.xml
  rules: [docs/rules/*.md]
"""

_RUNNER = '''\
"""Runs every test_*.py, and writes a JUnit report."""
import importlib, pathlib, sys, traceback
from xml.etree import ElementTree

suite = ElementTree.Element("testsuite")
for file in sorted(pathlib.Path().glob("test_*.py")):
    for name, test in vars(importlib.import_module(file.stem)).items():
        if name.startswith("test_"):
            case = ElementTree.SubElement(suite, "testcase", classname=file.stem, name=name, file=file.name)
            try:
                test()
                print("passed", name)
            except Exception as error:
                ElementTree.SubElement(case, "failure", message=repr(error)).text = traceback.format_exc()
                print("FAILED", name, traceback.format_exc(), sep="\\n")
ElementTree.ElementTree(suite).write("report.xml")
sys.exit(suite.find("testcase/failure") is not None)
'''

_RULES = "# Refunds\n\n- BR-1: A refund never exceeds what was paid.\n"
_REFUNDS = "def refund(paid, asked):\n    return min(paid, asked)\n"
_TESTS = """\
import refunds


def test_br_1_a_refund_is_capped_at_what_was_paid():
    assert refunds.refund(paid=80, asked=100) == 80
"""
_DECISION = """\
---
securityRelevant: true
paths: [payments.py]
---
# Payment keys come from the environment
"""

START = {
    ".github/prgate.yml": POLICY,
    "adr/payment-keys.md": _DECISION,
    "docs/rules/refunds.md": _RULES,
    "refunds.py": _REFUNDS,
    "run_tests.py": _RUNNER,
    "test_refunds.py": _TESTS,
}
TITLE = "feat(refunds): send large refunds to a manager"
BODY = "## What\nA refund over 500 waits for a manager.\n\n## Why\nFinance asked for a second pair of eyes.\n"

NEW_RULE = {
    "docs/rules/refunds.md": _RULES + "- BR-2: A refund over 500 needs a manager.\n",
    "refunds.py": _REFUNDS + "\n\ndef needs_manager(amount):\n    return amount > 500\n",
}
ITS_TEST = {
    "test_refunds.py": _TESTS
    + """

def test_br_2_a_large_refund_needs_a_manager():
    assert refunds.needs_manager(501)
    assert not refunds.needs_manager(500)
"""
}
KEY_FROM_ENVIRONMENT = {"payments.py": 'import os\n\nSTRIPE_KEY = os.environ.get("STRIPE_KEY")\n'}


def made_up_key() -> str:
    return "sk_live_" + "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(40))


def hard_coded(key: str) -> dict[str, str]:
    return {"payments.py": f'STRIPE_KEY = "{key}"\n'}


def broken_refunds(bonus: int) -> dict[str, str]:
    return {"refunds.py": _REFUNDS.replace("min(paid, asked)", f"min(paid, asked) + {bonus}")}
