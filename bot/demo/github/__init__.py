"""A stand-in for GitHub on loopback: its REST API, git over HTTP, webhooks and the pages that set up an App.

    with StandIn(folder) as github:
        app = github.create_app(webhook_url=...)
        repository = github.create_repository("acme/shop", {"README.md": "# shop"})
        repository.push("refunds", {"refunds.py": "..."}, "feat: add refunds")
        pull = repository.open_pull("refunds", "feat: add refunds")
        pull.checks()["prgate"].conclusion

The objects are GitHub's state, and their methods do what a person would do there, with the webhooks that follow.
They ask for no permission; `routes/` does, for whoever comes over HTTP.
"""

from bot.demo.github.faults import WRITES
from bot.demo.github.stand_in import StandIn

__all__ = ["WRITES", "StandIn"]
