"""The gate with the real gitleaks and semgrep, without them, and with scanners that fail."""

import shutil

import pytest

from bot.folders import cache_folder
from bot.gates.secops.gate import SecopsGate
from rules.change import Description
from rules.policy.model import Policy
from rules.verdict import Outcome
from scanners.sast import program, ruff, semgrep, zizmor
from tests import fake_secrets
from tests.bot.gates.secops_cases import FILLER, SHELL, change, gate, judge, said

RULES = """
rules:
  - {id: no-launch, languages: [python], severity: ERROR, message: Do not launch $X., pattern: launch($X)}
  - id: no-shell
    languages: [python]
    severity: ERROR
    message: No shell.
    pattern: subprocess.run(..., shell=True)
    metadata: {cwe: ["CWE-78: OS Command Injection"]}
  - {id: no-print, languages: [python], severity: INFO, message: Log., pattern: print(...), paths: {include: [/app/]}}
  - {id: fixed-password, languages: [python], severity: ERROR, message: Found $X., pattern: unlock($X)}
"""
BASE = {".semgrep.yml": RULES}
ONLY_SEMGREP = "secops: {skip: [gitleaks]}"


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """A PATH with git, and with whatever scripts a test puts on it."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("git", "sleep"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))

    def install(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
        return str(folder / name)

    return install


@pytest.mark.needs("semgrep")
def test_semgrep_runs_the_bases_rules_whatever_the_change_does(work_tree):
    files = {
        ".semgrep.yml": "rules: []\n",
        ".semgrepignore": "*\n",
        "-big.py": "# words\n" * 150_000 + "launch(1)\n",
        "app/a.py": "print(1)\n",
        "bin/run": "#!/usr/bin/env python3\nlaunch(4)\n",
        "node_modules/a.py": "launch(2)  # \0\n",
        "old.py": FILLER + "launch(0)\nprint(2)\n",
        "quiet.py": "# nosemgrep\nlaunch(3)\n",
        "run.py": SHELL,
        "tests/a.py": "unlock('open sesame')\n",
    }
    verdict = judge(change(work_tree, files, base=BASE | {"old.py": "launch(0)\n"}), ONLY_SEMGREP, external=True)
    assert said(verdict) == [
        ("block", "semgrep/no-launch", "-big.py"),
        ("block", "semgrep/no-launch", "bin/run"),
        ("block", "semgrep/no-launch", "node_modules/a.py"),
        ("block", "shell-injection", "run.py"),
        ("block", "semgrep/fixed-password", "tests/a.py"),
        ("signoff", "suppression", "quiet.py"),
        ("signoff", "settings-edited", ".semgrep.yml"),
        ("note", "semgrep/no-print", "app/a.py"),
    ]
    assert "sesame" not in repr(verdict)


@pytest.mark.needs("semgrep")
def test_semgrep_runs_the_operators_rules_and_only_on_blobs_it_has_not_seen(work_tree, tmp_path, monkeypatch):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/a.yaml").write_text(RULES)
    runs = []
    monkeypatch.setattr(semgrep, "run", lambda command, folder: runs.append(command) or program.run(command, folder))
    own = SecopsGate(key=b"key", cache_folder=cache_folder(), semgrep_rules=(str(tmp_path / "rules"),))
    own.judge(change(work_tree, {"a.py": "launch(1)\n"}).change(), Description(), Policy())
    work_tree.commit({"b.md": "No rule is for this.\n"})
    assert said(own.judge(work_tree.change(), Description(), Policy())) == [("block", "semgrep/no-launch", "a.py")]
    assert [("a.py" in command, "b.md" in command) for command in runs] == [(True, False), (False, True)]


@pytest.mark.needs("semgrep")
@pytest.mark.parametrize("rules", ["rules: [", "title: none", RULES.replace("launch($X)", "launch((((")], ids=range(3))
def test_broken_semgrep_rules_are_an_error(work_tree, rules):
    verdict = judge(
        change(work_tree, {"a.py": "launch(1)\n"}, base={".semgrep.yml": rules}), ONLY_SEMGREP, external=True
    )
    assert (verdict.outcome(), verdict.retry) == (Outcome.ERROR, False)
    assert "semgrep" in verdict.error


@pytest.mark.needs("gitleaks")
def test_gitleaks_adds_the_bases_own_rules_and_repeats_nothing(work_tree):
    settings = "[extend]\nuseDefault = true\n[[rules]]\nid = 'shop-pass'\nregex = 'shop~[a-z0-9]{16}'\n"
    own = "shop~" + fake_secrets.hex_key(length=16)
    files = {
        "a.txt": f"{own}\n",
        "b.py": f'token = "{fake_secrets.github_token()}"\n',
        "c.pem": fake_secrets.private_key(),
    }
    verdict = judge(change(work_tree, files, base={".gitleaks.toml": settings}), external=True)
    assert said(verdict) == [("block", "secret", path) for path in files]
    assert gate(True).secrets(work_tree.change(), Description(), Policy()) == verdict.findings[1:]
    assert own not in gate(True).mask_for(work_tree.change(), Description(), Policy())(f"got {own}")


@pytest.mark.needs("gitleaks")
def test_settings_that_gitleaks_cannot_use_are_an_error_until_a_change_mends_them(work_tree):
    change(work_tree, {"a.md": "a"}, base={".gitleaks.toml": "[extend]\npath = 'other.toml'\n"})
    verdict = judge(work_tree, external=True)
    assert (verdict.outcome(), verdict.retry) == (Outcome.ERROR, False)
    work_tree.commit({".gitleaks.toml": None})
    assert said(judge(work_tree, external=True)) == [("signoff", "settings-edited", ".gitleaks.toml")]


@pytest.mark.needs("gitleaks")
def test_a_required_scanner_runs_even_where_external_ones_are_off(work_tree):
    change(work_tree, {"a.md": "a"})
    assert "and gitleaks" not in judge(work_tree).remarks[1]
    assert "and gitleaks" in judge(work_tree, "secops: {require: [gitleaks]}").remarks[1]


@pytest.mark.parametrize("name", ["gitleaks", "semgrep"])
def test_an_absent_scanner_is_skipped_unless_it_is_required(work_tree, programs, name):
    verdict = judge(change(work_tree, {"a.md": "a"}), external=True)
    assert said(verdict) == []
    assert f"Skipped {name}: it is not installed. Put it on prgate's PATH to enable it." in verdict.remarks
    assert f"Skipped {name}: it is turned off by PRGATE_EXTERNAL_SCANNERS." in " ".join(judge(work_tree).remarks)
    assert f"names {name}, but it is not installed" in judge(work_tree, f"secops: {{require: [{name}]}}").error


@pytest.mark.parametrize(
    ("name", "script"),
    [
        *((name, script) for name in ("gitleaks", "semgrep", "ruff", "zizmor") for script in ("exit 2", "exit 0")),
        ("gitleaks", "echo [] > report.json"),
        ("semgrep", """echo '{"results": [], "errors": [], "paths": {"scanned": []}}'"""),
        ("semgrep", "exec sleep 5"),
        ("ruff", "echo []"),
        ("zizmor", "echo []"),
    ],
)
def test_a_scanner_that_crashes_hangs_or_reads_nothing_is_an_error(work_tree, programs, monkeypatch, name, script):
    path = programs(name, script)
    if name in ("ruff", "zizmor"):
        monkeypatch.setattr({"ruff": ruff, "zizmor": zizmor}[name], "bundled", lambda _: path)
    if "sleep" in script:
        monkeypatch.setattr(program, "TIMEOUT_SECONDS", 1)
    unseen = f"# {work_tree.path}\n"
    change(work_tree, {"a.py": unseen, "action.yml": unseen, "a.js": "eval(a)\n"}, base=BASE)
    verdict = judge(work_tree, external=True)
    assert (verdict.outcome(), verdict.retry) == (Outcome.ERROR, True)
    assert name in verdict.error
    assert "secops/code-injection" in [each.rule for each in verdict.findings]


def test_a_blob_that_git_cannot_read_is_an_error(work_tree):
    oid = change(work_tree, {"a.md": str(work_tree.path)}).git("rev-parse", "HEAD:a.md")
    (work_tree.path / ".git/objects" / oid[:2] / oid[2:]).unlink()
    assert judge(work_tree).outcome() is Outcome.ERROR
