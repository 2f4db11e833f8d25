"""The demo's story: an agent's pull request goes through the gates, comes back twice, and ends green."""

from rich.console import Console
from rich.markdown import Markdown
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from bot.demo import shop
from bot.demo.deployment import Deployment
from bot.demo.github.pulls import Pull
from bot.demo.github.repository import HostedRepository
from rules.sequence import Standing

AGENT = "coding-agent[bot]"
MAINTAINER = "maintainer"
_COLOURS = {"success": "green", "failure": "red", "action_required": "yellow"}


class StoryError(Exception):
    """prgate did not do what the story says."""


class Story:
    def __init__(self, deployment: Deployment, console: Console) -> None:
        self._deployment = deployment
        self._console = console
        self._steps = 0
        self._shown: set[int] = set()

    def play(self) -> Pull:
        repository = self._deployment.github.create_repository("acme/shop", shop.START, private=True)
        repository.collaborators[MAINTAINER] = "admin"

        self._step("An agent opens a pull request. It holds a business rule with no test, and a hard-coded key.")
        repository.push("refunds", shop.NEW_RULE | shop.hard_coded(shop.made_up_key()), shop.TITLE, author=AGENT)
        pull = repository.open_pull("refunds", shop.TITLE, shop.BODY, author=AGENT)
        self._outcome(pull, "awaiting_qa", "failure")

        self._step("The agent pushes a test to the same branch. QA approves, and SecOps stops it for the key.")
        pull.push(shop.ITS_TEST, "test(refunds): cover large refunds")
        self._outcome(pull, "awaiting_secops", "failure")

        self._step("The agent removes the key. QA's approval is confirmed, and the key's history needs a person.")
        pull.push(shop.KEY_FROM_ENVIRONMENT, "fix(payments): read the key from the environment")
        standing = self._outcome(pull, "awaiting_user", "action_required", with_summary=True)

        self._step("A maintainer rotates the key, and signs that off. The check turns green; the merge is theirs.")
        command = f"/gate waive {' '.join(each.id for each in standing.open_signoffs)} The key is rotated."
        pull.comment(command, author=MAINTAINER)
        self._outcome(pull, "awaiting_user", "success")

        self._step("More pull requests arrive, so that the pages have something to show.")
        self._others(repository)
        return pull

    def _others(self, repository: HostedRepository) -> None:
        def opened(branch: str, files: dict[str, str], title: str, author: str = AGENT) -> Pull:
            repository.push(branch, files, title, author=author)
            return repository.open_pull(branch, title, shop.BODY, author=author)

        stubborn = opened("bonus", shop.broken_refunds(1), "feat(refunds): add a goodwill bonus")
        for bonus in (2, 3, 4):
            self._deployment.settle()
            stubborn.push(shop.broken_refunds(bonus), "fix(refunds): try another bonus")
        opened("notes", {"NOTES.md": "Refund notes.\n"}, "Updated some notes", MAINTAINER)
        opened("limit", {".github/prgate.yml": shop.POLICY + "corrections: 5\n"}, "chore: allow five corrections")
        opened("rule", shop.NEW_RULE, "docs(refunds): write down the manager rule")
        self._deployment.settle()
        table = Table("Pull request", "Status", "Check", box=None)
        for pull in repository.pulls:
            table.add_row(f"#{pull.number} {pull.title}", self._standing(pull).status, _check(pull, "prgate"))
        self._console.print(table)

    def _step(self, text: str) -> None:
        self._steps += 1
        self._console.print()
        self._console.rule(f"Step {self._steps}", align="left")
        self._console.print(text, style="bold")

    def _outcome(self, pull: Pull, status: str, conclusion: str, *, with_summary: bool = False) -> Standing:
        self._deployment.settle()
        for comment in pull.comments:
            is_summary = "<!-- prgate:summary -->" in comment.body
            if with_summary if is_summary else comment.id not in self._shown:
                title = Text(f"{comment.author.login} {'updated its summary' if is_summary else 'commented'}")
                self._console.print(Panel(Markdown(comment.body), title=title, title_align="left"))
                self._shown.add(comment.id)
        checks = Table(box=None, show_header=False)
        for name, run in sorted(pull.checks().items()):
            checks.add_row(name, _check(pull, name), run.title)
        standing = self._standing(pull)
        self._console.print(checks, f" Status: [bold]{standing.status}[/]")
        seen = (standing.status.value, pull.checks()["prgate"].conclusion)
        if seen != (status, conclusion):
            raise StoryError(f"Step {self._steps} should end {status} and {conclusion}, but ended {seen}.")
        return standing

    def _standing(self, pull: Pull) -> Standing:
        ledger = self._deployment.ledger(pull)
        if ledger is None or "prgate" not in pull.checks():
            raise StoryError(f"prgate did not answer. The end of its log:\n{self._deployment.log[-2000:]}")
        return ledger.standing


def _check(pull: Pull, name: str) -> Text:
    run = pull.checks()[name]
    return Text(run.conclusion or run.status, style=_COLOURS.get(run.conclusion or "", "dim"))
