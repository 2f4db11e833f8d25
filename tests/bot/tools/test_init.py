import json
import shlex
import subprocess

import pytest
import yaml

from bot.gates.policy import local_policy
from bot.tools.init.files import init
from rules.format.gate import issue_findings
from tests.conftest import PRGATE, ROOT

POLICY = ".github/prgate.yml"


def proposed(work_tree, files=None, subjects=()):
    work_tree.write(files or {})
    for subject in subjects:
        work_tree.commit({}, subject)
    assert not init(work_tree.path, False, ()).failed
    return local_policy(work_tree.path)


def settings(work_tree, name):
    return json.loads((work_tree.path / name).read_text())


def test_a_bare_repository_gets_the_defaults(work_tree):
    work_tree.git("switch", "-q", "--orphan", "fresh")
    before = local_policy(work_tree.path)
    assert proposed(work_tree).digest == before.digest
    assert (work_tree.path / POLICY).is_file()


def test_a_history_with_no_convention_turns_format_off(work_tree):
    policy = proposed(work_tree, subjects=["Add a cart", "net/http: drain bodies", "fix typo", "fix: one"])
    assert not policy.format.enabled


def test_types_in_use_are_kept_allowed(work_tree):
    policy = proposed(work_tree, subjects=["deps: a", "deps: b", "fix(on): c", "feat: d", "docs: e", "oops: f"])
    assert {"deps", "feat"} <= set(policy.format.title.types)
    assert "oops" not in policy.format.title.types


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_templates_headings_are_required_less_the_optional_ones(work_tree, start, end):
    lines = ["# Thanks", "## What: and #how", "## Почему", "## Screenshots", "## Notes", "<!-- Optional -->"]
    policy = proposed(work_tree, {".github/PULL_REQUEST_TEMPLATE.md": start + end.join(lines)})
    assert policy.format.body.headings == ("What: and #how", "Почему")


def test_only_headings_that_every_issue_template_has_are_required(work_tree):
    fields = [{"attributes": {"label": name}, "validations": {"required": True}} for name in ("Context", "Version")]
    templates = {
        ".github/ISSUE_TEMPLATE/bug.yml": yaml.safe_dump({"body": [{"type": "markdown"}, *fields]}),
        ".github/ISSUE_TEMPLATE/config.yml": "blank_issues_enabled: false",
        ".github/ISSUE_TEMPLATE/idea.md": "---\nname: Idea\n---\n## context\n## Idea\n",
    }
    policy = proposed(work_tree, templates)
    assert issue_findings("feat: a", "### Context\nText", None, policy) == ()
    assert issue_findings("feat: a", "### Idea\nText", None, policy)


@pytest.mark.parametrize(
    ("files", "setup", "command"),
    [
        ({"tests/test_a.py": "", "requirements.txt": ""}, "-r requirements.txt", "pytest --junitxml"),
        ({"a_test.py": "", "pyproject.toml": "[project.optional-dependencies]\ndev = []"}, "-e '.[dev]'", "pytest"),
        ({"package.json": '{"devDependencies": {"vitest": "3"}}', "package-lock.json": ""}, "npm ci", "vitest run"),
        ({"package.json": '{"devDependencies": {"jest": "29"}}'}, "jest-junit", "npx jest"),
        ({"package.json": '{"scripts": {"test": "node --test"}}'}, "npm install", "node --test"),
        ({"package.json": '{"packageManager": "pnpm@9.1.0", "jest": {}}', "pnpm-lock.yaml": ""}, "pnpm@9.1.0", "jest"),
        ({"go.mod": "", "a_test.go": ""}, "go mod download", "gotestsum"),
    ],
)
def test_the_test_runner_is_recognised(work_tree, files, setup, command):
    qa = proposed(work_tree, files).qa
    assert setup in qa.setup
    assert command in qa.command


def test_nothing_is_overwritten(work_tree):
    theirs = {
        POLICY: "corrections: 1\n",
        ".git/hooks/commit-msg": "#!/bin/sh\n",
        ".mcp.json": '{"mcpServers": {"prgate": {"command": "/opt/prgate"}}}',
        "opencode.jsonc": "// mine\n{}",
        ".cursor/cli.json": '{"permissions": "ask"}',
    }
    work_tree.write(theirs)
    text = init(work_tree.path, True, ("claude", "opencode", "cursor")).text
    assert {name: (work_tree.path / name).read_text() for name in theirs} == theirs
    assert text.count("Add this") == 3
    assert not (work_tree.path / "opencode.json").exists()


def test_an_agents_settings_are_added_to_once(work_tree):
    work_tree.write({".claude/settings.json": '\ufeff{"model": "a", "permissions": {"deny": ["Read(.env)"]}}'})
    for _ in range(2):
        init(work_tree.path, False, ("claude", "opencode", "cursor"))
    deny = ["Read(.env)", "Bash(git commit:*)", "Bash(gh pr create:*)", "Bash(gh issue create:*)"]
    assert settings(work_tree, ".claude/settings.json") == {"model": "a", "permissions": {"deny": deny}}
    assert settings(work_tree, ".mcp.json")["mcpServers"]["prgate"]["args"] == ["mcp"]
    assert settings(work_tree, ".cursor/mcp.json")["mcpServers"]["prgate"]["command"] == "prgate"
    assert "Shell(gh:pr create*)" in settings(work_tree, ".cursor/cli.json")["permissions"]["deny"]
    opencode = settings(work_tree, "opencode.json")
    assert opencode["mcp"]["prgate"] == {"type": "local", "command": ["prgate", "mcp"]}
    assert opencode["permission"]["bash"]["git commit *"] == "deny"


def test_opencodes_settings_in_version_2s_form_stay_in_that_form_with_the_ban_last(work_tree):
    theirs = {"action": "shell", "resource": "*", "effect": "allow"}
    work_tree.write({"opencode.json": json.dumps({"permissions": [theirs]})})
    for _ in range(2):
        init(work_tree.path, False, ("opencode",))
    opencode = settings(work_tree, "opencode.json")
    assert (set(opencode), opencode["mcp"]["servers"]["prgate"]["command"]) == (
        {"mcp", "permissions"},
        ["prgate", "mcp"],
    )
    assert opencode["permissions"][0] == theirs
    assert opencode["permissions"].count({"action": "shell", "resource": "git commit *", "effect": "deny"}) == 1


def test_the_hook_stops_a_bad_commit(work_tree, prgate):
    assert prgate("init", "--hook", cwd=work_tree.path).returncode == 0
    done = subprocess.run(["git", "commit", "--allow-empty", "-m", "stuff"], cwd=work_tree.path, capture_output=True)
    assert done.returncode == 1
    assert b"Changes requested" in done.stderr
    work_tree.commit({}, "fix: keep coupons")


def test_no_hook_goes_into_a_folder_that_other_repositories_share(work_tree, tmp_path):
    work_tree.git("config", "core.hooksPath", str(tmp_path / "shared"))
    assert "Added no hook" in init(work_tree.path, True, ()).text
    assert not (tmp_path / "shared").exists()


def test_the_pre_commit_hooks_entry_judges_a_message_file(work_tree):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    work_tree.write({"good": "fix: keep coupons\n", "bad": "stuff\n"})
    command = [PRGATE, *shlex.split(hook["entry"])[1:]]
    assert hook["stages"] == ["commit-msg"]
    assert [subprocess.call([*command, name], cwd=work_tree.path) for name in ("good", "bad")] == [0, 1]
