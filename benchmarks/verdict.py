"""From a push's webhook to its format and SecOps checks, beside commitlint, gitleaks and semgrep one after another.

Each push edits 10 generated Python files of about 200 lines, whose blobs the warm server has not seen. The clock runs
from the moment that the stand-in sends the delivery until it has received both completed checks, so it includes the
queue, the API calls and the git fetch, all on loopback. The peers get the files in a folder, and post nothing; semgrep
has the rules of `benchmarks.secops`. The same push is then made in a repository of 50,000 files, once that is cloned.
"""

import json
import statistics
import time
from itertools import count

from benchmarks.lint import COMMITLINT_SETTINGS
from benchmarks.measure import ms, peer, table
from benchmarks.secops import Bench, generated_rules, module, output
from benchmarks.served import served
from bot.demo import shop
from tests.pulls import GOOD_TITLE, open_pull, result, writes

ROUNDS = 9
FILES = {f"shop/module_{number}.py": module(number) for number in range(10)}
_edits = count()


def edited():
    return {path: f"{text}EDIT = {next(_edits)}\n" for path, text in FILES.items()}


def pushed(server, pull):
    """The seconds to the two checks, and the API calls until all is quiet."""
    github = server.github
    before, sent = len(github.requests), len(github.deliveries.sent)
    pull.push(edited(), GOOD_TITLE)
    time.sleep(2.5)  # asking whether it is done would take the server's processor time
    server.settle()
    assert result(pull) == "success", server.log[-2000:]
    (delivery,) = (each for each in github.deliveries.sent[sent:] if each.action == "synchronize")
    calls = github.requests[before:]
    names = ("prgate / format", "prgate / secops")
    posted = [each.at for each in calls if each.body and each.body.get("name") in names and each.body.get("conclusion")]
    assert len(posted) == 2
    return max(posted) - delivery.at, len(calls)


def opened(server, name, files):
    pull = open_pull(server.github.create_repository(f"acme/{name}", FILES | files), edited(), body=shop.BODY)
    server.settle(600)
    pushed(server, pull)
    return pull


def peers_on(folder):
    rules = folder / "rules.json"
    rules.write_text(json.dumps({"rules": generated_rules()}))
    (folder / "commitlint.json").write_text(json.dumps(COMMITLINT_SETTINGS))
    bench = Bench(folder / "peers", len(FILES), rules)

    def run():
        start = time.perf_counter()
        output([peer("commitlint"), "--config", folder / "commitlint.json", "--from", "main"], bench.tree.path)
        assert bench.peers()
        return time.perf_counter() - start

    run()
    return run


def main() -> None:
    with served() as server:
        peers = peers_on(server.folder)
        filler = {f"lib/part_{n // 100}/file_{n}.py": f"VALUE = {n}\n" for n in range(50_000 - len(FILES))}
        small, large = opened(server, "small", {}), opened(server, "large", filler)
        rounds = [(peers(), pushed(server, small)[0], pushed(server, large)[0]) for _ in range(ROUNDS)]
        theirs, ours, in_large = map(statistics.median, zip(*rounds, strict=True))
        calls, with_suite = pushed(server, small)[1], pushed(server, opened(server, "tested", shop.START))[1]
        before = len(server.github.requests)
        small.announce("synchronize", None)
        server.settle()
        repeated = len(server.github.requests) - before, len(writes(server.github, before))
    table(
        "From webhook to the format and SecOps checks, 10 changed files",
        ["commitlint, gitleaks, semgrep", "prgate", "Sooner by", "prgate, among 50,000 files", "Against the small one"],
        [[ms(theirs), ms(ours), f"{theirs / ours:.1f}×", ms(in_large), f"{in_large / ours:.2f}×"]],
    )
    table(
        "GitHub API calls",
        ["A clean push", "The same, with a suite", "An event that changes nothing", "Of those, writes"],
        [[calls, with_suite, *repeated]],
    )


if __name__ == "__main__":
    main()
