import pytest

from rules.verdict import Outcome
from scanners.sast.source import MAX_BYTES
from tests.bot.gates.secops_cases import FILLER, SHELL, change, ids, judge, said

BLOCKED = [("block", "shell-injection", "run.py")]
WORKFLOW = ".github/workflows/greet.yml"
GREETING = "on: issues\npermissions: {}\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - %s\n"


def suppressed(comment):
    return SHELL.replace("True)", f"True)  {comment}")


def test_a_finding_that_two_scanners_make_is_shown_once_with_its_cwe(work_tree):
    verdict = judge(change(work_tree, {"run.py": SHELL, "README.md": "# More\n"}))
    assert said(verdict) == BLOCKED
    assert (verdict.findings[0].line, verdict.findings[0].excerpt) == (5, "subprocess.run(command, shell=True)")
    assert "CWE-78" in verdict.findings[0].message
    assert verdict.remarks[0] == "2 changed files, in 1 commit."
    assert "ruff (1 file)" in " ".join(verdict.remarks)


def test_a_query_is_one_finding_though_it_is_built_and_run_on_two_lines(work_tree):
    code = 'def find(db, name):\n    query = f"SELECT a FROM b WHERE c = {name}"%s\n    db.execute(query)\n'
    assert said(judge(change(work_tree, {"a.py": code % ""}))) == [("block", "sql-injection", "a.py")]
    work_tree.commit({"a.py": code % "  # noqa: S608"})
    assert said(judge(work_tree)) == [("signoff", "suppression", "a.py")]


@pytest.mark.parametrize(
    ("path", "content", "beside"),
    [
        ("run.py", SHELL, {"ruff.toml": 'exclude = ["*"]\n', ".gitignore": "*\n", ".gitattributes": "* binary\n"}),
        ("run.py", "# ruff: noqa\n" + SHELL, {}),
        ("run.py", SHELL + "# \0\n", {}),
        ("run.py", SHELL + "def (:\n", {}),
        ("run.py", "# words\n" * 150_000 + SHELL, {}),
        ("node_modules/run.py", SHELL, {}),
        ("tests/run.py", SHELL.replace("(command,", "(request.args['c'],"), {}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_change_cannot_hide_a_weakness(work_tree, path, content, beside):
    assert ("block", "shell-injection", path) in said(judge(change(work_tree, {path: content, **beside})))


@pytest.mark.parametrize(
    "edit",
    [
        {"run.py": FILLER + SHELL},
        {"run.py": SHELL.replace("(command, shell=True)", "(\n        command,\n        shell=True,\n    )") + FILLER},
        {"run.py": None, "jobs/run.py": SHELL + FILLER},
        {"run.py": FILLER, "shell.py": SHELL},
    ],
    ids=["other lines", "reformatted", "renamed", "moved"],
)
def test_a_weakness_that_the_base_has_is_not_the_changes(work_tree, edit):
    assert said(judge(change(work_tree, edit, base={"run.py": SHELL + FILLER}))) == []


@pytest.mark.parametrize("old_path", ["run.txt", "tests/run.py", "vendor/run.py"])
def test_a_rename_that_brings_code_into_play_introduces_it(work_tree, old_path):
    change(work_tree, {old_path: None, "run.py": SHELL}, base={old_path: SHELL})
    assert said(judge(work_tree, "secops: {exclude: [vendor]}")) == BLOCKED


def test_a_second_copy_is_new_and_no_waiver_of_the_first_covers_it(work_tree):
    waived = ids(judge(change(work_tree, {"run.py": SHELL * 2}, base={"run.py": SHELL})))
    assert len(waived) == 1
    work_tree.commit({"run.py": FILLER + SHELL * 2})
    assert ids(judge(work_tree)) == waived
    work_tree.commit({"run.py": SHELL * 3})
    assert judge(work_tree).outcome(waived) is Outcome.CHANGES_REQUESTED


def test_a_waiver_does_not_cover_a_later_edit_to_what_is_run(work_tree):
    code = "function f(a, b) {\n  const code = 'x' + %s\n  eval(code)\n}\n"
    waived = ids(judge(change(work_tree, {"a.js": code % "a"})))
    work_tree.commit({"a.js": code % "b"})
    assert judge(work_tree).outcome(waived) is Outcome.CHANGES_REQUESTED


def test_feeding_an_old_harmless_call_introduces_the_weakness(work_tree):
    code = "function f(a) {\n  const code = %s\n  eval(code)\n}\n"
    assert said(judge(change(work_tree, {"a.js": code % "a"}, base={"a.js": code % "'1'"}))) == [
        ("block", "code-injection", "a.js")
    ]


def test_a_weakness_that_a_later_commit_mends_is_gone(work_tree):
    assert said(judge(change(work_tree, {"run.py": SHELL}, {"run.py": FILLER}))) == []


@pytest.mark.parametrize(
    ("policy", "severity"), [("", "note"), ("preset: strict", "block"), ("preset: strict-ru", "block")]
)
def test_doubtful_findings_block_only_under_a_strict_preset(work_tree, policy, severity):
    change(work_tree, {"a.py": "import hashlib\nhashlib.md5(a)\n", "tests/run.py": SHELL})
    assert said(judge(work_tree, policy)) == [
        (severity, "weak-hash", "a.py"),
        (severity, "shell-injection", "tests/run.py"),
    ]


@pytest.mark.parametrize("comment", ["# nosec", "# noqa: E501, S602", "# noqa", "# nosemgrep", "# prgate:allow"])
def test_a_suppression_that_the_change_adds_needs_a_signoff(work_tree, comment):
    assert said(judge(change(work_tree, {"run.py": suppressed(comment)}))) == [("signoff", "suppression", "run.py")]


def test_a_comment_about_another_rule_suppresses_nothing(work_tree):
    assert said(judge(change(work_tree, {"run.py": suppressed("# noqa: E501")}))) == BLOCKED


def test_the_bases_suppression_lasts_through_a_small_edit_but_not_a_graver_one(work_tree):
    before = suppressed("# nosec")
    assert said(judge(change(work_tree, {"run.py": FILLER + before}, base={"run.py": before}))) == []
    work_tree.commit({"run.py": before.replace("True", "True, check=True")})
    assert said(judge(work_tree)) == [("note", "shell-injection", "run.py")]
    work_tree.commit({"run.py": before.replace("(command,", "(command + input(),")})
    assert said(judge(work_tree)) == [("signoff", "suppression", "run.py")]


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ('run: echo "${{ github.event.issue.title }}"', ("block", "workflow-template-injection")),
        ("run: echo ${{ github.event.issue.body }} # zizmor: ignore[template-injection]", ("signoff", "suppression")),
        (
            "run: | # zizmor: ignore[template-injection]\n          a\n          ${{ github.head_ref }}",
            ("signoff", "suppression"),
        ),
        ('run: echo "${{ github.ref_name }}"', ("note", "workflow-template-injection")),
        ("uses: acme/greet@v1", ("note", "workflow-unpinned-uses")),
        ("[", ("signoff", "unscanned")),
    ],
)
def test_a_workflow_blocks_where_a_stranger_can_run_code(work_tree, step, expected):
    assert said(judge(change(work_tree, {WORKFLOW: GREETING % step}))) == [(*expected, WORKFLOW)]


def test_moving_an_action_to_its_next_tag_introduces_nothing(work_tree):
    change(work_tree, {WORKFLOW: GREETING % "uses: acme/greet@v2"}, base={WORKFLOW: GREETING % "uses: acme/greet@v1"})
    assert said(judge(work_tree, "preset: strict")) == []


@pytest.mark.parametrize(
    ("path", "content", "severity"),
    [
        ("a.py", "def (:\n", "signoff"),
        ("tests/fixtures/a.py", "def (:\n", "note"),
        ("a.js", "// words\n" * (MAX_BYTES // 8), "signoff"),
        ("a.js", "eval('1')\nfunction (((\n", "note"),
        ("a.bin", "version https://git-lfs.github.com/spec/v1\n", "note"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_could_not_be_scanned_is_named(work_tree, path, content, severity):
    assert said(judge(change(work_tree, {path: content}))) == [(severity, "unscanned", path)]


@pytest.mark.parametrize(
    ("path", "content", "line"),
    [
        ("bin/run", "#!/usr/bin/python3.12 -u\nfrom builtins import eval as run\nrun(a)\n", 3),
        ("bin/run", "\ufeff#!/usr/bin/env -S node --no-warnings\r\neval(a)\r\n", 2),
        ("A.vue", '<!-- <script> -->\n<p>é eval(b)</p>\n<script setup generic="T<U>">\neval(a as T)\n</script>', 4),
        ("A.vue", '<script lang="tsx">\nconst b = <b>{eval(a)}</b>\n</script>', 2),
        ("A.svelte", "<script module>let b</script>\n\n<script>eval(a)</script>", 3),
    ],
)
def test_scripts_and_components_get_the_rules_of_their_language(work_tree, path, content, line):
    verdict = judge(change(work_tree, {path: content}))
    assert said(verdict) == [("block", "code-injection", path)]
    assert verdict.findings[0].line == line


def test_code_in_a_language_without_rules_is_named(work_tree):
    files = {"a.rb": "eval(a)\n", "go": "#!/bin/sh\neval (a\n", "Makefile": "eval(a):\n", "data": "a" * (MAX_BYTES + 1)}
    change(work_tree).write(files | {"vendor/b.rb": "eval(b)\n", "run": "#!/bin/python\n"})
    for path in ("go", "run"):
        (work_tree.path / path).chmod(0o755)
    work_tree.commit({})
    verdict = judge(work_tree, "secops: {exclude: [vendor]}")
    assert said(verdict) == []
    assert "Scanned code with ruff (1 file), zizmor (0 files), ast-grep (1 file)." in verdict.remarks
    assert "is for the language of `a.rb`, `go`. " in " ".join(verdict.remarks)


@pytest.mark.parametrize(("path", "severity"), [("AUDIT.java", "block"), ("AuditIT.java", "note")])
def test_a_name_in_capitals_is_no_integration_test(work_tree, path, severity):
    code = "class A { void f(String a) { Runtime.getRuntime().exec(a); } }"
    assert said(judge(change(work_tree, {path: code}))) == [(severity, "shell-injection", path)]


def test_excluded_code_is_counted_in_the_remarks(work_tree):
    verdict = judge(change(work_tree, {"vendor/run.py": SHELL}), "secops: {exclude: [vendor]}")
    assert said(verdict) == []
    assert "`secops.exclude` kept 1 file from the code rules." in verdict.remarks


def test_a_release_script_may_build_commands_from_its_own_values(work_tree):
    fed = "import os\nos.system(input())\n"
    change(work_tree, {"scripts/release.py": SHELL, "scripts/release/ask.py": fed, "shop/release.py": SHELL})
    assert sorted(said(judge(work_tree))) == [
        ("block", "shell-injection", "scripts/release/ask.py"),
        ("block", "shell-injection", "shop/release.py"),
        ("note", "shell-injection", "scripts/release.py"),
    ]


def test_a_release_script_that_moves_into_the_product_is_judged_again(work_tree):
    change(work_tree, {"scripts/release.py": None, "shop/run.py": SHELL}, base={"scripts/release.py": SHELL})
    assert said(judge(work_tree)) == [("block", "shell-injection", "shop/run.py")]


def test_an_edit_to_another_argument_leaves_an_old_command_old(work_tree):
    text = "import subprocess\n\n\ndef run(x):\n    at = '{}'\n    subprocess.run(['sh', '-c', x], cwd=at)\n"
    change(work_tree, {"a.py": text.format("b")}, base={"a.py": text.format("a")})
    assert said(judge(work_tree)) == []
