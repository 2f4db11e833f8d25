import json

from tests.fake_secrets import github_token

TOKEN = github_token()


def history(tree):
    tree.commit({"a.md": "a"}, "docs: add a page (#1)")
    tree.branch()
    tree.commit({"a.py": f'token = "{TOKEN}"\n'}, "wip")
    tree.commit({"a.py": "token = None\n"}, "wip")
    tree.git("switch", "-q", "main")
    tree.git("merge", "--no-ff", "feature", "-m", "Merge pull request #2 from acme/feature\n\nfeat: add a token")
    tree.commit({"b.js": "eval(a)\n"}, f"stuff {TOKEN}")
    return tree.path


def test_each_change_is_judged_as_the_pull_request_that_it_was(work_tree, prgate):
    done = prgate("replay", "--last", 10, "--json", cwd=history(work_tree))
    result = json.loads(done.stdout)
    assert done.returncode == 0
    assert [each["subject"] for each in result["changes"]] == [
        "docs: add a page",
        "feat: add a token",
        "stuff [masked]",
    ]
    assert [[verdict["outcome"] for verdict in each["verdicts"]] for each in result["changes"]] == [
        ["approved", "approved"],
        ["approved", "approved"],
        ["changes_requested", "changes_requested"],
    ]
    assert {"rule": "secops/secret-in-history", "severity": "signoff", "changes": 1, "findings": 1} in result["rules"]
    assert TOKEN not in done.stdout + done.stderr


def test_the_summary_counts_by_rule_under_the_work_trees_policy(work_tree, prgate):
    history(work_tree)
    work_tree.write({".github/prgate.yml": "format: off\n"})
    lines = prgate("replay", "main", "--last", 1, cwd=work_tree.path).stdout.splitlines()
    assert ["secops/code-injection", "block", "1", "1"] in [line.split() for line in lines]
    assert lines[-2:] == ["Replayed 1 change.", "  SecOps would have returned 1."]


def test_an_unknown_branch_is_wrong_usage(work_tree, prgate):
    done = prgate("replay", "nowhere", cwd=work_tree.path)
    assert (done.returncode, "`nowhere` names no commit" in done.stderr) == (2, True)
