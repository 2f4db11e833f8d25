import io
import json
import uuid
from urllib.parse import urlencode

import pytest

from app import create_app
from bot.settings import Settings
from bot.signature import signature
from bot.webhooks.receiver import MAX_BYTES

SECRET = "It's a Secret to Everybody"
OPENED = {
    "action": "opened",
    "installation": {"id": 1},
    "repository": {"id": 2**40, "full_name": "acme/shop"},
    "pull_request": {"number": 7, "title": "private words", "head": {"sha": "a" * 40}},
}


class Receiver:
    def __init__(self, folder, **settings):
        (folder / "key.pem").touch()
        self.app = create_app(Settings(app_id=1, private_key_file=folder / "key.pem", data_dir=folder, **settings))
        self.queued = self.app.extensions["prgate"].queue.backlog

    def send(self, body=OPENED, event="pull_request", delivery=None, content_type="application/json", **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        usual = {"X-GitHub-Event": event, "X-GitHub-Delivery": delivery or str(uuid.uuid4())}
        headers = usual | {"X-Hub-Signature-256": headers.get("signed", signature(SECRET, body))}
        headers = {name: value for name, value in headers.items() if value is not None}
        return (
            self.app.test_client().post("/webhook", data=body, headers=headers, content_type=content_type).status_code
        )


@pytest.fixture(scope="module")
def receiver(tmp_path_factory, new_database):
    url = new_database().get("PRGATE_DATABASE_URL")
    return Receiver(tmp_path_factory.mktemp("receiver"), webhook_secret=SECRET, database_url=url)


def test_the_signature_is_the_one_that_github_documents():
    assert signature(SECRET, b"Hello, World!").endswith(
        "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    )


def test_a_delivery_is_stored_before_its_answer_and_its_duplicate_changes_nothing(receiver):
    before = receiver.queued()
    assert [(receiver.send(delivery="same"), receiver.queued() - before) for _ in range(2)] == [(202, 1), (202, 1)]


def test_a_form_body_is_accepted_too(receiver):
    before = receiver.queued()
    body = urlencode({"payload": json.dumps(OPENED)}).encode()
    assert receiver.send(body, content_type="application/x-www-form-urlencoded") == 202
    assert receiver.queued() == before + 1


@pytest.mark.parametrize(
    ("status", "request_parts"),
    [
        (401, {"signed": None}),
        (401, {"signed": "sha256=é"}),
        (401, {"signed": signature("another secret", json.dumps(OPENED).encode())}),
        (401, {"signed": signature(SECRET, json.dumps(OPENED, indent=1).encode())}),
        (400, {"body": b"{not json"}),
        (400, {"body": b"\xff\xfe"}),
        (400, {"body": b"[" * 100_000}),
        (400, {"body": [], "event": "something_new"}),
        (400, {"body": OPENED | {"pull_request": None}}),
        (400, {"body": OPENED | {"pull_request": {"number": 7, "head": {"sha": "--upload-pack=x"}}}}),
        (400, {"event": None}),
        (202, {"event": "something_new"}),
        (202, {"event": "ping", "body": {"zen": "Keep it simple."}}),
        (202, {"body": OPENED | {"action": "something_new"}}),
        (202, {"body": OPENED | {"installation": None}}),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_is_refused_or_of_no_use_queues_nothing(receiver, status, request_parts):
    before = receiver.queued()
    assert (receiver.send(**request_parts), receiver.queued()) == (status, before)


def test_the_limit_is_25_mb_with_or_without_a_stated_length(receiver):
    assert receiver.send(b"{}".ljust(MAX_BYTES), event="ping") == 202
    assert receiver.send(b"{}".ljust(MAX_BYTES + 1), event="ping") == 413
    chunked = {"wsgi.input_terminated": True, "wsgi.input": io.BytesIO(b" " * (MAX_BYTES + 9)), "CONTENT_LENGTH": ""}
    assert receiver.app.test_client().post("/webhook", environ_overrides=chunked).status_code == 413


def test_with_no_secret_nothing_is_accepted(tmp_path):
    receiver = Receiver(tmp_path)
    assert [receiver.send(signed=each) for each in (None, signature("", json.dumps(OPENED).encode()))] == [401, 401]


def test_a_stored_delivery_holds_ids_only(tmp_path):
    assert Receiver(tmp_path, webhook_secret=SECRET).send() == 202
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("prgate.db*"))
    assert b"acme/shop" in stored
    assert b"private words" not in stored
