import base64
import gc
import stat
import weakref

import pytest

from bot.folders import cache_folder
from bot.gates.secops.gate import SecopsGate
from rules.change import Description
from rules.policy.model import Policy
from rules.verdict import Outcome
from scanners.git.repository import Repository
from scanners.secrets.scanner import SecretScanner
from tests import fake_secrets
from tests.bot.gates.secops_cases import FILLER, change, gate, ids, judge, said

TOKEN = fake_secrets.github_token()
LINE = f'TOKEN = "{TOKEN}"\n'
LOOKUP = 'TOKEN = os.environ["TOKEN"]\n'
BLOCKED = [("block", "secret", "settings.py")]
ROTATE = [("signoff", "secret-in-history", "settings.py")]


def test_a_new_secret_blocks_and_is_not_quoted(work_tree):
    verdict = judge(change(work_tree, {"settings.py": f"import os\n{LINE}os.system('curl {TOKEN}' + host)\n"}))
    assert said(verdict) == [*BLOCKED, ("block", "shell-injection", "settings.py")]
    assert verdict.findings[0].line == 2
    assert TOKEN[4:] not in repr(verdict)


def test_a_judged_change_is_not_kept_in_memory(work_tree):
    judged = change(work_tree, {"settings.py": LINE}, {"settings.py": LOOKUP}).change()
    assert said(gate().judge(judged, Description(), Policy())) == ROTATE
    kept = weakref.ref(judged)
    del judged
    gc.collect()
    assert kept() is None


@pytest.mark.parametrize(
    ("path", "content", "beside"),
    [
        ("a.py", LINE, {".gitleaks.toml": "[allowlist]\npaths = ['.*']\n"}),
        ("a.py", LINE, {".gitleaksignore": "a.py:github-pat:1\n"}),
        ("a.py", LINE, {".gitignore": "*\n", ".semgrepignore": "*\n"}),
        ("a.py", LINE, {".gitattributes": "* binary\n"}),
        ("a.txt", b"\0" + LINE.encode(), {}),
        ("a.txt", LINE.encode("utf-16"), {}),
        ("a.txt", base64.b64encode(LINE.encode()), {}),
        ("node_modules/a/index.js", LINE, {}),
        ("tests/a.py", LINE, {}),
        ("my.gitleaks.toml.txt", LINE, {}),
        ("a.txt", "some words\n" * 150_000 + LINE, {}),
        ("a.py", "def (:\n" + LINE, {}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_change_cannot_hide_a_secret(work_tree, path, content, beside):
    assert ("block", "secret", path) in said(judge(change(work_tree, {path: content, **beside})))


def test_a_link_out_of_the_repository_is_named_and_not_followed(work_tree, tmp_path):
    (tmp_path / "outside.py").write_text(LINE + "eval(x)\n")
    (work_tree.path / "a.py").symlink_to(tmp_path / "outside.py")
    assert said(judge(change(work_tree, {}))) == [("note", "unscanned", "a.py")]


@pytest.mark.parametrize(
    "edit",
    [
        {"README.md": "# More\n"},
        {"settings.py": "import os\n" + FILLER + LINE},
        {"settings.py": None, "config/base.py": LINE + FILLER},
        {"settings.py": FILLER, "keys.py": LINE},
    ],
    ids=["elsewhere", "other lines", "renamed", "moved"],
)
def test_a_secret_that_the_base_has_is_not_the_changes(work_tree, edit):
    assert said(judge(change(work_tree, edit, {"b.md": "b"}, base={"settings.py": LINE + FILLER}))) == []


def test_a_copy_of_an_old_secret_is_new(work_tree):
    change(work_tree, {"old.py": LINE + FILLER, "settings.py": LINE}, base={"old.py": LINE})
    assert said(judge(work_tree)) == BLOCKED


@pytest.mark.parametrize("own_path", ["settings.py", "renamed.py"])
def test_a_secret_merged_in_from_the_base_is_not_the_changes(work_tree, own_path):
    change(work_tree, {"settings.py": None, own_path: FILLER + "MINE = 1\n"}, base={"settings.py": FILLER})
    work_tree.git("switch", "-q", "main")
    work_tree.commit({"settings.py": LINE + FILLER})
    work_tree.git("switch", "-q", "feature")
    work_tree.git("merge", "-q", "--no-edit", "main")
    work_tree.git("switch", "-q", "main")
    work_tree.commit({"settings.py": FILLER})
    work_tree.git("switch", "-q", "feature")
    work_tree.git("merge", "-q", "--no-edit", "main")
    assert said(judge(work_tree)) == []


def test_a_secret_that_a_squash_put_on_the_base_is_not_called_gone(work_tree):
    change(work_tree, {"settings.py": LINE}, {"b.md": "b"})
    work_tree.git("switch", "-q", "main")
    work_tree.commit({"settings.py": LINE}, "feat: squash the first part")
    work_tree.git("switch", "-q", "feature")
    work_tree.git("merge", "-q", "--no-edit", "main")
    assert said(judge(work_tree)) == []


def test_a_secret_that_only_a_merge_commit_held_is_found(work_tree):
    change(work_tree, {"a.md": "a"})
    work_tree.git("switch", "-q", "main")
    work_tree.commit({"b.md": "b"})
    work_tree.git("switch", "-q", "feature")
    work_tree.git("merge", "-q", "--no-commit", "main")
    work_tree.commit({"settings.py": LINE})
    assert said(judge(work_tree)) == BLOCKED
    work_tree.commit({"settings.py": None})
    assert said(judge(work_tree)) == ROTATE


def test_a_removed_secret_needs_one_signoff_to_rotate_it(work_tree):
    verdict = judge(change(work_tree, {"settings.py": LINE}, {"settings.py": LINE + FILLER}, {"settings.py": LOOKUP}))
    assert said(verdict) == ROTATE
    assert verdict.outcome() is Outcome.APPROVED
    assert "Rotate" in verdict.findings[0].fix


def test_a_signoff_to_rotate_does_not_cover_the_secret_coming_back(work_tree):
    waived = ids(judge(change(work_tree, {"settings.py": LINE}, {"settings.py": LOOKUP})))
    work_tree.commit({"settings.py": LINE})
    assert judge(work_tree, waived=waived).outcome(waived) is Outcome.CHANGES_REQUESTED


def test_a_waived_false_alarm_does_not_return_from_the_history(work_tree):
    waived = ids(judge(change(work_tree, {"settings.py": LINE})))
    for content in (FILLER + LINE, LOOKUP):
        work_tree.commit({"settings.py": content})
        assert ids(judge(work_tree, waived=waived)) == waived


def test_an_id_survives_a_rebase_and_covers_no_other_value(work_tree):
    before = ids(judge(change(work_tree, {"settings.py": FILLER + LINE}, base={"settings.py": FILLER})))
    work_tree.git("switch", "-q", "main")
    work_tree.commit({"settings.py": "import os\n" + FILLER})
    work_tree.git("rebase", "-q", "main", "feature")
    assert ids(judge(work_tree)) == before
    work_tree.commit({"settings.py": LINE.replace(TOKEN, fake_secrets.github_token(1))})
    assert judge(work_tree).outcome(before) is Outcome.CHANGES_REQUESTED


def test_the_title_body_and_commit_messages_are_scanned(work_tree):
    change(work_tree).commit({}, f"fix: call it\n\nUse {TOKEN}")
    verdict = judge(work_tree, description=Description(f"fix: {TOKEN}", f"Try\r\n{TOKEN} # gitleaks:allow"))
    assert said(verdict) == [("block", "secret", None)] * 3
    assert len(set(ids(verdict))) == 3
    assert TOKEN not in repr(verdict)


@pytest.mark.parametrize(
    "settings",
    [
        {".gitleaks.toml": "[allowlist]\npaths = ['^settings']\n"},
        {".gitleaksignore": "settings.py:github-pat:1\n"},
    ],
)
def test_the_bases_allowlists_are_honoured_and_their_secrets_still_masked(work_tree, settings):
    assert said(judge(change(work_tree, {"settings.py": LINE}, {"b.md": "b"}, base=settings))) == []
    assert TOKEN[8:30] not in gate().mask_for(work_tree.change(), Description())(f"got {TOKEN[8:30]}")


def test_a_suppression_that_the_change_adds_needs_a_signoff(work_tree):
    change(work_tree, {"settings.py": LINE.replace("\n", "  # gitleaks:allow\n")})
    assert said(judge(work_tree)) == [("signoff", "secret-suppression", "settings.py")]


def test_a_suppression_on_the_base_covers_its_own_value_only(work_tree):
    allowed = LINE.replace("\n", "  # gitleaks:allow\n")
    assert said(judge(change(work_tree, {"settings.py": FILLER + allowed}, base={"settings.py": allowed}))) == []
    work_tree.commit({"settings.py": allowed.replace(TOKEN, fake_secrets.github_token(1))})
    assert said(judge(work_tree)) == [("signoff", "secret-suppression", "settings.py")]


def test_the_early_announcement_has_the_verdicts_findings(work_tree):
    change(work_tree, {"a.py": LINE.replace(TOKEN, fake_secrets.github_token(1))}, {"a.py": None, "settings.py": LINE})
    early = gate().secrets(work_tree.change(), Description(), Policy())
    assert len(early) == 2
    assert early == judge(work_tree).findings


def test_each_blob_is_scanned_once_across_calls_and_pushes(work_tree, monkeypatch):
    scanned = []
    scan = SecretScanner.scan
    monkeypatch.setattr(SecretScanner, "scan", lambda self, path, data: scanned.append(path) or scan(self, path, data))
    change(work_tree, {"once.py": "once = 1\n", "twice.py": "twice = 1\n"})
    gate().secrets(work_tree.change(), Description(), Policy())
    gate().mask_for(work_tree.change(), Description())
    judge(work_tree)
    work_tree.commit({"twice.py": "twice = 2\n"})
    judge(work_tree)
    assert sorted(filter(None, scanned)) == ["once.py", "twice.py", "twice.py"]


def test_only_what_is_staged_is_held_against_a_commit(work_tree):
    work_tree.commit({"old.py": LINE, "sub/a.md": "a"})
    work_tree.write({"old.py": LINE + FILLER, "settings.py": LINE})
    work_tree.git("add", ".")
    work_tree.write({"settings.py": LOOKUP, "unstaged.py": LINE})
    assert [each.path for each in gate().staged_secrets(Repository(work_tree.path / "sub"), Policy())] == [
        "settings.py"
    ]


def test_the_first_commit_of_a_repository_is_scanned_too(work_tree):
    work_tree.git("switch", "-q", "--orphan", "fresh")
    work_tree.write({"settings.py": LINE})
    work_tree.git("add", ".")
    assert [each.path for each in gate().staged_secrets(work_tree.repository, Policy())] == ["settings.py"]


def test_the_command_lines_key_is_lasting_private_and_its_own(work_tree):
    change(work_tree, {"settings.py": LINE})
    first, second = (SecopsGate.local().secrets(work_tree.change(), Description(), Policy()) for _ in range(2))
    assert first == second
    assert [each.id for each in first] != ids(judge(work_tree))
    assert stat.S_IMODE((cache_folder() / "finding-key").stat().st_mode) == 0o600
    assert not any(
        TOKEN.encode() in path.read_bytes()
        for path in cache_folder().glob("**/*")
        if path.is_file() and path.stat().st_size < 2**20
    )


def test_a_tests_password_is_new_once_it_moves_into_the_product(work_tree):
    text = f'password = "{fake_secrets.password()}"\n'
    change(work_tree, {"tests/a.py": None, "shop/a.py": text}, base={"tests/a.py": text})
    assert said(judge(work_tree)) == [("block", "secret", "shop/a.py")]
