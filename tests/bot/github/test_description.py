"""The client and the stand-in, against what GitHub itself publishes."""

import json
from datetime import UTC, datetime

import pytest

from bot.demo.github.faults import Request
from bot.github import models
from bot.github.app import GitHubApp
from bot.github.repository import RepositoryClient
from bot.github.user import UserClient
from tests.openapi import PACKAGES, answer_problems, examples, needs_openapi, request_problems

pytestmark = needs_openapi

WEBHOOK_EXAMPLES = PACKAGES / "webhooks-examples/api.github.com/index.json"


class Watched:
    """Notes which methods of a client are used."""

    def __init__(self, client):
        self.client, self.used = client, set()

    def __getattr__(self, name):
        self.used.add(name)
        return getattr(self.client, name)


def use_app(client, app, shop):
    installation = app.installation.id
    client.identity()
    client.installations()
    client.installation(installation)
    assert client.deliveries()
    client.repositories(installation)
    client.repository(installation, "acme/shop")
    client.git_token(installation, shop.id)
    client.drop_git_token(installation, shop.id)


def use_repository(client, shop, pull):
    client.details()
    client.permission("dev")
    client.branch_head("feat/refunds")
    client.file("README.md")
    shop.push("fix", {"a": "1"})
    client.create_pull(title="fix: a", body="", head="fix", base="main", draft=True, head_repo="acme/shop")
    client.retitle(pull.number, "feat: refund")
    client.add_label(pull.number, "gate/qa")
    client.pull(pull.number)
    client.open_pulls()
    client.open_pulls("acme:fix")
    client.issue(pull.number)
    client.create_issue(title="Refunds", body="", labels=["bug"])
    client.labels()
    client.remove_label(pull.number, "gate/qa")
    comment = client.create_comment(pull.number, "One")
    client.edit_comment(comment.id, "Two")
    client.react(comment.id, "eyes")
    for number in range(100):
        pull.comment(str(number))
    client.comments(pull.number)
    client.comments_since(datetime.now(UTC))
    client.comment(pull.comments[0].id)
    client.issues_since(datetime.now(UTC))
    output = {"name": "prgate", "head_sha": pull.head_sha, "title": "QA", "summary": "Done"}
    note = models.Annotation(path="a", start_line=1, end_line=2, annotation_level="notice", message="m", title="t")
    links = {"details_url": shop.html_url, "external_id": "1", "text": "Log"}
    done = models.CheckRunDraft(status="completed", conclusion="success", **output, **links)
    client.update_check_run(client.create_check_run(models.CheckRunDraft(status="queued", **output)).id, done, [note])
    client.create_check_run(done, [note])
    client.check_runs(pull.head_sha, app_id=comment.user.id)
    client.check_runs(pull.head_sha)
    pull.run_workflow(artifacts={"junit": {"report.xml": ""}})
    client.download_artifact(client.artifacts(client.workflow_runs(pull.head_sha)[0].id)[0].id)


def test_every_request_that_the_client_can_make_and_its_answer_are_as_described(
    github, app, app_client, client, shop, pull
):
    github.keep_answers = True
    app.webhook_url = f"{github.url}/nowhere"
    pull.comment("Hello")
    github.deliveries.wait()
    watched = {
        GitHubApp: Watched(app_client),
        RepositoryClient: Watched(client),
        UserClient: Watched(UserClient(github.api_url, app.user_token("dev"))),
    }
    use_app(watched[GitHubApp], app, shop)
    app.webhook_url = None
    use_repository(watched[RepositoryClient], shop, pull)
    watched[UserClient].user()
    assert watched[UserClient].repository_ids(watched[UserClient].installations()[0].id) == {shop.id}
    watched[UserClient].permission(shop.id)
    for kind, it in watched.items():
        assert it.used == {name for name in vars(kind) if not name.startswith("_")} - {"with_token"}
    assert request_problems(github.requests) == []
    assert answer_problems(github.requests) == []


RUN = {"name": "prgate", "head_sha": "a"}


@pytest.mark.parametrize(
    ("method", "path", "query", "body", "problem"),
    [
        ("PUT", "check-runs", {}, RUN, "no such operation"),
        ("GET", "pulls/one", {}, None, "no such operation"),
        ("GET", "pulls", {"sate": "open"}, None, "unknown query parameter sate"),
        ("GET", "pulls", {"state": "merged"}, None, "'merged' is not one of"),
        ("GET", "pulls", {}, {}, "takes no body"),
        ("POST", "check-runs", {}, None, "body is missing"),
        ("POST", "check-runs", {}, {"name": "prgate"}, "'head_sha' is a required"),
        ("POST", "check-runs", {}, RUN | {"conclusion": None}, "None is not"),
        ("POST", "check-runs", {}, RUN | {"output": {"title": "", "summary": "", "txt": ""}}, "unknown key output.txt"),
    ],
)
def test_the_validator_refuses_what_is_not_described(method, path, query, body, problem):
    assert problem in " ".join(request_problems([Request(method, f"/repos/a/b/{path}", query, body)]))


def test_the_validator_refuses_an_answer_that_is_not_described():
    request = Request("GET", "/repos/a/b/pulls/1", {}, None, 200, {"number": "1", "colour": "red"})
    assert len(answer_problems([request])) == 2


@pytest.mark.parametrize(
    ("model", "path", "key"),
    [
        (models.AppIdentity, "/app", None),
        (models.Installation, "/app/installations", None),
        (models.Installation, "/user/installations", "installations"),
        (models.RepositoryName, "/user/installations/1/repositories", "repositories"),
        (models.Delivery, "/app/hook/deliveries", None),
        (models.Account, "/user", None),
        (models.RepositoryDetails, "/installation/repositories", "repositories"),
        (models.RepositoryDetails, "/repos/a/b", None),
        (models.Pull, "/repos/a/b/pulls", None),
        (models.Pull, "/repos/a/b/pulls/1", None),
        (models.Issue, "/repos/a/b/issues/1", None),
        (models.Comment, "/repos/a/b/issues/comments", None),
        (models.CheckRun, "/repos/a/b/commits/c/check-runs", "check_runs"),
        (models.WorkflowRun, "/repos/a/b/actions/runs", "workflow_runs"),
        (models.Artifact, "/repos/a/b/actions/runs/1/artifacts", "artifacts"),
    ],
)
def test_the_models_read_githubs_own_examples(model, path, key):
    answers = [example[key] if key else example for example in examples("GET", path)]
    items = [item for answer in answers for item in (answer if isinstance(answer, list) else [answer])]
    assert items
    assert all(map(model.model_validate, items))


@pytest.mark.skipif(not WEBHOOK_EXAMPLES.exists(), reason="needs @octokit/webhooks-examples")
def test_the_stand_ins_webhooks_have_only_fields_that_real_ones_have(github, app, shop):
    def fields(value, path=""):
        if isinstance(value, dict):
            kept = {key: it for key, it in value.items() if key != "permissions"}
            return {path} | {field for key, it in kept.items() for field in fields(it, f"{path}.{key}")}
        return {path}.union(*(fields(it, path) for it in value)) if isinstance(value, list) else {path}

    real = {event["name"]: fields(event["examples"]) for event in json.loads(WEBHOOK_EXAMPLES.read_bytes())}
    app.webhook_url = github.url
    github.deliveries.hold()
    shop.push("fix", {"a": "1"})
    pull = shop.open_pull("fix", "fix: a")
    pull.push({"a": "2"})
    pull.add_label("bug")
    shop.open_issue("Refunds").comment("Hello")
    shop.checks.create(app, {"name": "prgate", "head_sha": pull.head_sha})
    pull.run_workflow()
    pull.enqueue()
    shop.rename("store")
    app.installation.remove_repository(shop)
    app.installation.remove()
    app.revoke("dev")
    unknown = {it.event + field for it in github.deliveries.held for field in fields(it.payload) - real[it.event]}
    assert len({it.event for it in github.deliveries.held}) == 11
    newer_than_the_examples = (".client_id", ".app_slug", "workflow_run.installation", "workflow_run.installation.id")
    assert {field for field in unknown if not field.endswith(newer_than_the_examples)} == set()
