"""What the tests of the SecOps gate share."""

from functools import cache

from bot.folders import cache_folder
from bot.gates.secops.gate import SecopsGate
from rules.change import Description
from rules.policy.load import load_policy

SHELL = "import subprocess\n\n\ndef run(command):\n    subprocess.run(command, shell=True)\n"
FILLER = "".join(f"def step_{number}():\n    return {number}\n\n\n" for number in range(20))


def gate(external=False):
    return _built(external)


@cache
def _built(external):
    return SecopsGate(key=b"key", cache_folder=cache_folder(), external=external)


def judge(tree, policy="", description=None, external=False, **options):
    return gate(external).judge(tree.change(), description or Description(), load_policy(policy), **options)


def change(tree, *commits, base=None):
    """Commits `base` to main, and each of `commits` to a new branch."""
    if base:
        tree.commit(base)
    tree.branch()
    for files in commits:
        tree.commit(files)
    return tree


def said(verdict):
    assert verdict.error is None
    return [(each.severity.value, each.rule.removeprefix("secops/"), each.path) for each in verdict.findings]


def ids(verdict):
    return [each.id for each in verdict.findings]
