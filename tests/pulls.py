"""Short ways to open a pull request on the stand-in, and to say what it shows."""

from rules.events import Judged
from rules.verdict import Severity

GOOD_TITLE = "feat(cart): keep coupons"
GATES = ("prgate", "prgate / format", "prgate / qa", "prgate / secops")


def open_pull(repository, files=None, title=GOOD_TITLE, body=None, *, branch=None, **options):
    branch = branch or f"work-{len(repository.issues)}"
    repository.push(branch, files or {f"{branch}.txt": "Some work.\n"}, GOOD_TITLE, parent=options.get("base"))
    return repository.open_pull(branch, title, body, **options)


def result(pull, name="prgate"):
    run = pull.checks().get(name)
    return run and (run.conclusion or run.status)


def results(pull):
    return tuple(result(pull, name) for name in GATES)


def said(pull, kind=""):
    """prgate's comments of one kind: summary, rejection, secrets, blocked, refusal or reply."""
    return [each.body for each in pull.comments if each.author.type == "Bot" and f"<!-- prgate:{kind}" in each.body]


def verdicts(ledger, *gates):
    """Those on the timeline, without the confirmations."""
    judged = (event for event in ledger.events if isinstance(event, Judged) and not event.confirmation)
    return [(each.verdict.gate, each.verdict.outcome()) for each in judged if each.verdict.gate in gates]


def blocks(ledger):
    return ledger.standing.current.verdict.open(Severity.BLOCK) if ledger.standing.current else ()


def writes(github, since=0):
    return [f"{each.method} {each.path}" for each in github.requests[since:] if each.method != "GET"]
