import json
import shutil

import pytest

from bot.demo import shop
from tests import fake_secrets


@pytest.fixture
def check(work_tree, prgate):
    work_tree.commit(shop.START)
    work_tree.branch()
    return lambda *arguments, **options: prgate("check", *arguments, cwd=work_tree.path, **options)


def outcomes(done):
    return {each["gate"]: each["outcome"] for each in json.loads(done.stdout)["verdicts"]}


def test_the_story_gives_each_exit_status(check, work_tree):
    key = fake_secrets.stripe_key()
    work_tree.commit(shop.NEW_RULE | shop.hard_coded(key))
    done = check("--json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "awaiting_qa")
    assert outcomes(done) == {"format": "approved", "qa": "changes_requested", "secops": "changes_requested"}
    (finding,) = json.loads(done.stdout)["verdicts"][1]["findings"]
    assert (finding["rule"], finding["path"], finding["line"]) == ("qa/rule-without-test", "docs/rules/refunds.md", 4)
    assert key not in done.stdout + done.stderr

    work_tree.commit(shop.ITS_TEST | shop.KEY_FROM_ENVIRONMENT)
    assert check().returncode == 4
    assert check("--gate", "QA", "--gate", "format").returncode == 0


def test_only_committed_work_is_judged_and_by_the_bases_policy(check, work_tree):
    work_tree.commit({".github/prgate.yml": "format: off\n"})
    work_tree.write({"untracked.py": f"KEY = '{fake_secrets.stripe_key()}'"})
    done = check("--json", "--title", "stuff", "--gate", "format", "--gate", "secops")
    assert outcomes(done) == {"format": "changes_requested", "secops": "approved"}


def test_a_body_is_read_as_it_was_saved(check, work_tree, tmp_path):
    work_tree.commit({"a.txt": "a"})
    body = tmp_path / "body.md"
    body.write_bytes(shop.BODY.replace("\n", "\r\n").encode("utf-8-sig"))
    assert check("--gate", "format", "--title", shop.TITLE, "--body-file", body).returncode == 0
    assert check("--gate", "format", "--title", shop.TITLE, "--body-file", "-", stdin="No headings.").returncode == 1


def test_sarif_goes_to_a_file_or_alone_to_the_output(check, work_tree, tmp_path):
    work_tree.commit(shop.hard_coded(fake_secrets.stripe_key()))
    printed = check("--gate", "secops", "--sarif")
    check("--gate", "secops", "--sarif", tmp_path / "out.sarif")
    assert json.loads(printed.stdout) == json.loads((tmp_path / "out.sarif").read_text())
    assert (printed.returncode, len(json.loads(printed.stdout)["runs"][0]["results"])) == (1, 1)


def test_wrong_usage_and_an_invalid_policy_exit_2_with_the_cause(check, work_tree, prgate, tmp_path):
    work_tree.git("switch", "main")
    work_tree.commit({".github/prgate.yml": "corections: 1\n"})
    answers = {
        "Did you mean `corrections`?": check(),
        "`nowhere` names no commit": check("--base", "nowhere"),
        "needs --title": check("--body-file", "README.md"),
        "inside a git work tree": prgate("check", cwd=tmp_path),
    }
    for cause, done in answers.items():
        assert (done.returncode, done.stdout) == (2, "")
        assert cause in done.stderr


def test_a_required_scanner_that_is_absent_exits_3(check, work_tree, tmp_path):
    work_tree.git("switch", "main")
    work_tree.commit({".github/prgate.yml": "secops: {require: [gitleaks]}\n"})
    work_tree.branch("later")
    work_tree.commit({"a.txt": "a"})
    (tmp_path / "git").symlink_to(shutil.which("git"))
    done = check("--json", env={"PATH": str(tmp_path)})
    assert (done.returncode, outcomes(done)["secops"]) == (3, "error")


@pytest.mark.parametrize(("title", "loads"), [("fix: round a refund down", False), ("Rounded", True)])
def test_format_alone_loads_the_secret_scanner_only_to_mask_a_finding(check, work_tree, title, loads):
    work_tree.commit({".github/prgate.yml": "format: {commits: none, body: {headings: []}}\n"})
    done = check("--gate=format", "--base=HEAD", "--title", title, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (done.returncode, "kingfisher_sdk" in done.stderr) == (int(loads), loads)
