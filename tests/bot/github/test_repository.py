import logging
import zipfile
from datetime import UTC, datetime, timedelta, timezone
from io import BytesIO

import pytest

from bot.github.errors import GitHubError, NotFoundError
from bot.github.grants import REQUIRED
from bot.github.models import Annotation, CheckRunDraft
from bot.github.repository import RepositoryClient

NOTE = Annotation(path="refunds.py", start_line=1, end_line=1, annotation_level="failure", message="No test")


def draft(pull, conclusion=None, **fields):
    status = "completed" if conclusion else "in_progress"
    given = {"name": "prgate", "head_sha": pull.head_sha, "title": "QA", "summary": "Running"} | fields
    return CheckRunDraft(status=status, conclusion=conclusion, **given)


@pytest.fixture
def as_dev(github, shop):
    return RepositoryClient.with_token(github.api_url, github.token("dev"), "acme/shop")


def test_a_pull_request_is_read_through_its_life(client, pull):
    read = client.pull(pull.number)
    assert (read.state, read.body, read.is_fork, read.merged) == ("open", "", False, False)
    assert (read.head.sha, read.head.ref, read.base.ref) == (pull.head_sha, "feat/refunds", "main")
    assert client.open_pulls() == (read,)
    pull.merge()
    assert (client.pull(pull.number).merged, client.open_pulls()) == (True, ())


def test_the_required_permissions_are_enough_for_all_that_the_app_does_to_a_pull_request(app, client, shop, pull):
    app.installation.permissions = {grant.permission: grant.level for grant in REQUIRED}
    issue, start = shop.open_issue("Refunds"), datetime(2020, 1, 1, tzinfo=UTC)
    assert client.issue(issue.number) in client.issues_since(start)
    assert client.open_pulls() == (client.pull(pull.number),)
    assert (client.permission("dev"), client.file("README.md")) == ("write", b"# shop\n")
    comment = client.edit_comment(client.create_comment(pull.number, "One").id, "Two")
    assert client.comments_since(start) == client.comments(pull.number) == (client.comment(comment.id),)
    client.react(comment.id, "+1")
    client.add_label(pull.number, "prgate:blocked")
    client.remove_label(pull.number, "prgate:blocked")
    client.retitle(pull.number, "feat: refund")
    run = client.update_check_run(client.create_check_run(draft(pull)).id, draft(pull, "success"))
    assert client.check_runs(pull.head_sha) == (run,)


def test_a_repository_with_pull_requests_turned_off_has_none_and_one_that_is_gone_is_not_found(client, shop):
    shop.has_pull_requests = False
    assert client.open_pulls() == ()
    shop.delete()
    with pytest.raises(NotFoundError):
        client.open_pulls()


def test_a_deleted_fork_is_still_a_fork(client, shop):
    fork = shop.fork("guest")
    fork.push("fix", {"a": "1"})
    pull = shop.open_pull("guest:fix", "fix: a", author="guest")
    assert client.pull(pull.number).is_fork
    fork.delete()
    assert (client.pull(pull.number).head.repo, client.pull(pull.number).is_fork) == (None, True)


def test_a_user_opens_a_pull_request_once_and_finds_it_by_its_head(as_dev, shop, pull):
    shop.push("fix/a#1+b", {"a": "1"})
    created = as_dev.create_pull(title="fix: a", body="Почему", head="fix/a#1+b", base="main")
    assert (created.user.login, created.body) == ("dev", "Почему")
    assert [it.number for it in as_dev.open_pulls("acme:fix/a#1+b")] == [created.number]
    assert as_dev.branch_head("fix/a#1+b") == created.head.sha
    assert as_dev.retitle(created.number, "fix: b").title == "fix: b"
    with pytest.raises(GitHubError, match="already exists for acme:fix"):
        as_dev.create_pull(title="fix: a", body="", head="fix/a#1+b", base="main")
    with pytest.raises(ValueError, match="owner:branch"):
        as_dev.open_pulls("fix")


def test_a_missing_branch_has_no_head(github, client):
    github.create_repository("acme/empty", {})
    assert client.branch_head("mai") is None
    assert RepositoryClient.with_token(github.api_url, github.token(), "acme/empty").branch_head("main") is None


def test_merge_settings_show_only_to_those_who_may_write_contents(client, as_dev):
    assert client.details().squash_merge_commit_title is None
    assert as_dev.details().squash_merge_commit_title == "COMMIT_OR_PR_TITLE"


def test_an_issue_is_told_from_a_pull_request(as_dev, pull):
    issue = as_dev.create_issue(title="Refunds", body="", labels=["bug"])
    assert (as_dev.issue(issue.number).is_pull, as_dev.issue(pull.number).is_pull) == (False, True)
    assert issue.labels == as_dev.labels() == ("bug",)


def test_a_deleted_or_moved_issue_is_not_found(github, client, shop):
    shop.open_issue("Deleted").delete()
    shop.open_issue("Moved").transfer(github.create_repository("acme/vault", private=True))
    for number in (1, 2, 3):
        with pytest.raises(NotFoundError):
            client.issue(number)


@pytest.mark.parametrize("label", ["prgate: awaiting qa", "gate/qa", "100% ?#", "ждёт 👀"])
def test_a_label_is_added_and_removed_whatever_its_name(client, pull, label):
    pull.add_label("other")
    client.add_label(pull.number, label)
    assert client.pull(pull.number).labels == ("other", label)
    client.remove_label(pull.number, label)
    client.remove_label(pull.number, label)
    assert pull.labels == ["other"]


def test_comments_are_written_edited_and_reacted_to(client, pull):
    comment = client.create_comment(pull.number, "One")
    assert (comment.user.is_bot, comment.issue_number) == (True, pull.number)
    assert client.edit_comment(comment.id, "Two").body == "Two"
    client.react(comment.id, "+1")
    client.react(comment.id, "+1")
    assert pull.comments[0].reactions == ["+1"]


def test_comments_since_a_time_include_that_second_in_any_zone(client, pull):
    pull.comment("Old").updated_at = "2020-01-01T00:00:00Z"
    written = client.create_comment(pull.number, "New").updated_at.astimezone(timezone(timedelta(hours=3)))
    assert [comment.body for comment in client.comments_since(written)] == ["New"]
    assert client.comments_since(written + timedelta(seconds=1)) == ()


def test_permissions_are_githubs_four(github, client, shop):
    shop.collaborators |= {"lead": "maintain", "helper": "triage", "boss": "admin"}
    github.user("guest")
    logins = ["boss", "LEAD", "helper", "guest", "nobody", "renovate[bot]"]
    assert list(map(client.permission, logins)) == ["admin", "write", "read", "none", "none", "none"]


def test_a_file_is_its_bytes_and_a_large_one_is_never_taken_for_empty(client, shop):
    shop.push("main", {".github/prgate.yml": b"\xef\xbb\xbfa: 1\r\n" * 20, "empty": "", "large": "x" * (2**20 + 1)})
    assert client.file(".github/prgate.yml") == b"\xef\xbb\xbfa: 1\r\n" * 20
    assert [client.file(path) for path in ("empty", ".github", "absent")] == [b"", None, None]
    with pytest.raises(GitHubError, match="over 1 MB"):
        client.file("large")


def test_an_update_adds_annotations_and_clears_old_text(client, pull):
    run = client.create_check_run(draft(pull, text="Log", external_id="7"), [NOTE] * 50)
    run = client.update_check_run(run.id, draft(pull, "failure"), [NOTE])
    assert (run.conclusion, run.external_id, run.output.annotations_count, run.output.text) == ("failure", "7", 51, "")


def test_a_green_run_that_github_would_not_reopen_is_an_error(client, pull):
    run = client.create_check_run(draft(pull, "success"))
    with pytest.raises(GitHubError, match="stays success"):
        client.update_check_run(run.id, draft(pull))


def test_the_newest_run_of_each_name_and_app_is_listed(github, app, client, shop, pull):
    client.create_check_run(draft(pull, "success"))
    newest = client.create_check_run(draft(pull))
    other = shop.checks.create(github.create_app(name="other"), {"name": "prgate", "head_sha": pull.head_sha})
    assert {run.id for run in client.check_runs(pull.head_sha)} == {newest.id, other.id}
    assert client.check_runs(pull.head_sha, app_id=app.id) == (newest,)


@pytest.mark.parametrize(
    ("status", "conclusion"), [("completed", None), ("queued", "success"), ("completed", "skipped")]
)
def test_a_draft_cannot_pass_by_accident(status, conclusion):
    with pytest.raises(ValueError, match="conclusion"):
        CheckRunDraft(name="prgate", head_sha="a", status=status, conclusion=conclusion, title="", summary="")


def test_a_workflow_run_leads_to_its_artifact_and_no_address_is_logged(client, shop, pull, caplog):
    caplog.set_level(logging.INFO)
    started = pull.run_workflow(path=".github/workflows/ci.yml@main", conclusion="failure")
    started.rerun()
    started.finish("success", {"junit": {"report.xml": "<testsuite/>"}})
    (run,) = client.workflow_runs(pull.head_sha)
    assert (run.attempt, run.conclusion, run.path) == (2, "success", ".github/workflows/ci.yml")
    assert run.pull_requests[0].base_sha == shop.branches["main"]
    (artifact,) = client.artifacts(run.id)
    assert zipfile.ZipFile(BytesIO(client.download_artifact(artifact.id))).read("report.xml") == b"<testsuite/>"
    assert "sig=" not in caplog.text


def test_an_artifact_past_the_limit_or_expired_is_refused_for_good(client, pull):
    (artifact,) = pull.run_workflow(artifacts={"large": bytes(1000)}).artifacts
    assert len(client.download_artifact(artifact.id, limit=1000)) == 1000
    for artifact.expired, status in ((False, 413), (True, 410)):
        with pytest.raises(GitHubError) as raised:
            client.download_artifact(artifact.id, limit=999)
        assert (raised.value.status, raised.value.transient) == (status, False)
