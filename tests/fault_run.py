"""A seeded run of many pull requests through three processes, while all that can fail does.

Processes are killed outright; deliveries are dropped, doubled and reordered; a fifth of GitHub's calls fail, half of
those after they took effect. `python -m tests.fault_run` makes the full run, and the tests make a short one.
"""

import argparse
import os
import random
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from bot.demo import shop
from bot.demo.deployment import Deployment
from bot.demo.github import StandIn
from tests import fake_secrets
from tests.postgres import Postgres
from tests.pulls import open_pull, result, said

SETTINGS = {
    "PRGATE_RETRY_SECONDS": "0.05",
    "PRGATE_TAKEOVER_SECONDS": "15",
    "PRGATE_CATCH_UP_SECONDS": "10",
    "PRGATE_THREADS": "3",
    "PRGATE_SUITES": "1",
    "PRGATE_EXTERNAL_SCANNERS": "false",
}
# Each step is what the author does next, and the status, corrections used and check that must follow.
PLOTS = [
    [("clean", "awaiting_user", 0, "success")],
    [("clean", "awaiting_user", 0, "success"), ("bad title", "awaiting_format", 0, "failure")],
    [("secret", "awaiting_secops", 1, "failure"), ("secret", "awaiting_secops", 2, "failure")],
    [("secret", "awaiting_secops", 1, "failure"), ("no secret", "awaiting_user", 0, "action_required")],
    [("broken", "awaiting_qa", 1, "failure"), ("mended", "awaiting_user", 0, "success")],
    [*(("broken", "awaiting_qa", used, "failure") for used in (1, 2, 3)), ("broken", "blocked", 4, "action_required")],
]
WEIGHTS = [6, 4, 3, 3, 3, 1]


@dataclass(eq=False)
class Author:
    repository: object
    plot: list
    seed: int
    pull: object = None
    step: int = -1

    def act(self):
        self.step += 1
        action = self.plot[self.step][0]
        seed = self.seed * 10 + self.step
        files = {
            "secret": {"keys.py": f'KEY = "{fake_secrets.github_token(seed)}"\n'},
            "no secret": {"keys.py": "KEY = None\n"},
            "broken": shop.broken_refunds(seed + 1),
        }.get(action, shop.broken_refunds(0) | {"work.txt": str(seed)})
        if self.pull is None:
            self.pull = open_pull(self.repository, files, shop.TITLE, shop.BODY)
        elif action == "bad title":
            self.pull.edit(title="stuff")
        else:
            self.pull.push(files)

    def seen(self, server):
        """What prgate says of the latest step, once it has said it all."""
        ledger = server.ledger(self.pull)
        row = ledger and ledger.pull
        if not row or (row.head, row.title) != (self.pull.head_sha, self.pull.title) or row.next_action == "run":
            return None
        if not row.revision == row.checks_revision == row.comments_revision:
            return None
        return row.status, sum(gate.corrections_used for gate in ledger.standing.gates), result(self.pull)


def doubled(pull):
    """Each comment's marker names what it is for, and each finding has one annotation."""
    markers = Counter(body.rpartition("<!--")[2] for body in said(pull))
    notes = Counter((run.id, str(each)) for run in pull.repository.checks.on(pull.head_sha) for each in run.annotations)
    return [each for each, count in (markers + notes).items() if count > 1]


def pending(repositories):
    return [run for each in repositories for run in list(each.checks.by_id.values()) if run.status != "completed"]


def fault_run(server, pulls, kills, seed, seconds):
    """Returns what went wrong."""
    chance, github = random.Random(seed), server.github
    # The first has a suite, and gets the plots that break it.
    repositories = [github.create_repository("acme/shop", shop.START)]
    repositories += [
        github.create_repository(f"acme/plain-{n}", {"keys.py": "", ".github/prgate.yml": "{}"}) for n in range(3)
    ]
    commands = [("serve", "--port", str(server.port)), ("worker",), ("worker",)]
    processes = [server.serve(), server.start("worker"), server.start("worker")]
    github.deliveries.disturb(drop=0.1, duplicate=0.2, reorder=0.3, seed=seed)
    github.fail(probability=0.07, seed=seed)
    github.fail(probability=0.03, seed=seed + 1, kind="drop")
    github.fail(probability=0.11, seed=seed + 2, after=True)
    github.fail(probability=0.05, seed=seed + 3, git=True)

    plots = [*PLOTS, *chance.choices(PLOTS, WEIGHTS, k=pulls - len(PLOTS))]
    waiting = [
        Author(repositories[0 if plot[0][0] == "broken" else 1 + n % 3], plot, n) for n, plot in enumerate(plots)
    ]
    everyone, active, wrong = list(waiting), [], []
    kill_at = set(chance.sample(range(sum(len(each.plot) for each in everyone)), kills))
    steps, deadline = 0, time.monotonic() + seconds
    while (waiting or active) and time.monotonic() < deadline:
        starting = [waiting.pop() for _ in range(min(len(waiting), 40 - len(active)))]
        active += starting
        for author in list(active):
            if author not in starting:
                if (seen := author.seen(server)) is None:
                    continue
                if seen != author.plot[author.step][1:]:
                    wrong.append(f"{author.pull.html_url}: {seen} after {author.plot[: author.step + 1]}")
                if author.step + 1 == len(author.plot):
                    active.remove(author)
                    continue
            author.act()
            if steps in kill_at:
                time.sleep(chance.random() * 0.3)
                victim = chance.randrange(3)
                server.kill(processes[victim])
                processes[victim] = server.start(*commands[victim])
            steps += 1
        time.sleep(1)
    while pending(repositories) and time.monotonic() < deadline:
        time.sleep(0.5)
    wrong += [f"no answer to step {author.step} of {author.plot}" for author in waiting + active]
    wrong += [f"left pending: {run}" for run in pending(repositories)]
    return wrong + [fault for author in everyone if author not in waiting + active for fault in at_the_end(author)]


def at_the_end(author):
    pull, rejections = author.pull, sum(check == "failure" for *_, check in author.plot)
    yield from (f"{pull.html_url}: doubled {each}" for each in doubled(pull))
    if (result(pull), len(said(pull, "rejection"))) != (author.plot[-1][-1], rejections):
        yield f"{pull.html_url}: ended {result(pull)}, with {len(said(pull))} comments"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", choices=["sqlite", "postgresql"])
    parser.add_argument("--pulls", type=int, default=500)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with ExitStack() as stack:
        folder, began = Path(tempfile.mkdtemp(prefix="prgate-faults-")), time.monotonic()
        settings = dict(SETTINGS)
        if options.database == "postgresql":
            settings["PRGATE_DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
        github = stack.enter_context(StandIn(folder / "github"))
        server = stack.enter_context(Deployment(github, folder / "prgate", settings))
        print(f"The log is {server.log_file}")
        wrong = fault_run(server, options.pulls, options.kills, options.seed, seconds=3600)
        failed = sum(fault.count for fault in github.faults if not fault.git)
        print(*wrong, sep="\n")
        print(f"{options.pulls} pull requests, {options.kills} kills, {failed} of {len(github.requests)} calls failed,")
        print(f"{time.monotonic() - began:.0f} seconds: {len(wrong)} faults")
    raise SystemExit(bool(wrong))


if __name__ == "__main__":
    main()
