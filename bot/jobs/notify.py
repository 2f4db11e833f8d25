"""The operator's outgoing webhook: tells an agent's runner what to do next."""

import json

import requests

from bot.jobs.kinds import Notify
from bot.jobs.queue import Ticket
from bot.jobs.repositories import Hosted
from bot.jobs.reviews import review_of
from bot.report.result import result_json
from bot.resources import Resources
from bot.signature import signature
from bot.store.ledger import Ledger
from bot.store.posts import Posts
from rules.sequence import Action
from rules.verdict import digest


class NotifyError(Exception):
    """It names no address, since the operator's may hold a token."""


def notify(resources: Resources, job: Notify, _: Ticket) -> None:
    settings = resources.settings
    with resources.database.read() as session:
        ledger = Ledger.find(session, job.place.repository_id, job.number)
    if not (ledger and settings.notify_url and settings.notify_secret) or ledger.pull.state != "open":
        return
    review = review_of(ledger, Hosted.at(resources, job.place).place.name, resources)
    if review.observe or review.standing.next_action is Action.RUN:
        return
    fields = ("repository", "number", "head", "branch", "author", "draft", "page_url")
    body = json.dumps({name: getattr(review, name) for name in fields} | result_json(review.standing))
    posts = Posts.of_issue(resources.database, job.place.repository_id, job.number)
    row = posts["notify"]
    if row.content == digest(body):
        return
    # The same for every try of one message, so that the receiver can drop a repeat.
    delivery = digest(row.token, body)[:32]
    headers = {
        "Content-Type": "application/json",
        "X-Prgate-Delivery": delivery,
        "X-Prgate-Signature-256": signature(settings.notify_secret.get_secret_value(), body.encode()),
    }
    try:
        with requests.post(
            settings.notify_url, body, headers=headers, timeout=10, allow_redirects=False, stream=True
        ) as answer:
            status = answer.status_code
    except requests.RequestException as error:
        raise NotifyError(f"PRGATE_NOTIFY_URL could not be reached ({type(error).__name__})") from None
    if not 200 <= status < 300:
        raise NotifyError(f"PRGATE_NOTIFY_URL answered {status}")
    row.content, row.token = digest(body), delivery
    posts.save(row)
