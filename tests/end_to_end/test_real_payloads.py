import json
import uuid

import pytest
import requests

from bot.signature import signature
from bot.webhooks.events import EVENTS
from tests import fake_secrets
from tests.openapi import PACKAGES, needs_openapi, request_problems
from tests.pulls import GOOD_TITLE, open_pull, result

EXAMPLES = PACKAGES / "webhooks-examples/api.github.com/index.json"


@pytest.mark.skipif(not EXAMPLES.exists(), reason="needs @octokit/webhooks-examples")
def test_no_example_payload_crashes_the_receiver_or_a_job(deploy):
    server = deploy(PRGATE_RETRY_SECONDS="600")
    server.serve()
    repository = server.github.create_repository("acme/shop", {".github/prgate.yml": "format: {issues: {check: true}}"})
    repository.open_issue("stuff")
    pull = open_pull(repository)
    # Each is sent again as if from this repository, or its job would end at the unknown installation.
    ours = {"installation": {"id": server.app.installation.id}, "repository": repository.json()}
    refused, sent = [], 0
    with requests.Session() as session:
        for event in json.loads(EXAMPLES.read_text()):
            for payload in event["examples"] + [each | ours for each in event["examples"] if event["name"] in EVENTS]:
                body = json.dumps(payload).encode()
                headers = {
                    "X-GitHub-Event": event["name"],
                    "X-GitHub-Delivery": str(uuid.uuid4()),
                    "X-Hub-Signature-256": signature(server.app.webhook_secret, body),
                }
                answer = session.post(f"{server.url}/webhook", body, headers=headers)
                refused += [] if answer.status_code == 202 else [(event["name"], answer.text)]
                sent += 1
    server.settle()
    assert (refused, sent > 300) == ([], True)
    assert "Traceback" not in server.log
    assert result(pull) == "success"


@needs_openapi
def test_what_the_server_sends_fits_githubs_description(deploy):
    server = deploy(PRGATE_CATCH_UP_SECONDS="1")
    server.serve()
    repository = server.github.create_repository("acme/shop", {".github/prgate.yml": "format: {issues: {check: true}}"})
    issue = repository.open_issue("stuff")
    secrets = {"keys.py": "".join(f'KEY_{n} = "{fake_secrets.github_token(n)}"\n' for n in range(60))}
    pull = open_pull(repository, secrets, "stuff", f"Closes #{issue.number}")
    server.settle()
    pull.comment(f"/gate retitle {GOOD_TITLE}\n/gate status")
    server.settle()
    pull.enqueue()
    server.settle()
    assert len(pull.checks()["prgate / secops"].annotations) == 60
    assert request_problems(server.github.requests) == []
