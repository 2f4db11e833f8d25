"""The memory of an idle `prgate serve`, all its processes together, over 5,000 runs.

A run is a push of a new blob to one of 40 pull requests, judged by all three gates and posted. After each 1,000 the
pull requests are closed and others opened. At the end come 20 pull requests of 5,000 files each, which fill the
scanners' cache and make every thread allocate. Memory is the resident size that Linux reports, pages shared between the
processes counted once (PSS).
"""

import os
import sys
import time
from pathlib import Path

from benchmarks.measure import table
from benchmarks.served import served
from tests.pulls import GOOD_TITLE, open_pull, result

RUNS, PULLS, STAGE = 5000, 40, 1000
LARGE_PULLS, LARGE_FILES = 20, 5000


def megabytes(group):
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if os.getpgid(int(process.name)) == group:
                total += int((process / "smaps_rollup").read_text().split("\nPss:")[1].split()[0])
        except OSError:
            continue  # it ended meanwhile
    return f"{total / 1024:.0f} MB"


def main() -> None:
    with served() as server:
        repositories = [server.github.create_repository(f"acme/shop-{n}") for n in range(8)]
        time.sleep(15)  # until the secret rules are loaded
        sizes, began = {0: megabytes(server.processes[0].pid)}, time.monotonic()
        print(f"At start: {sizes[0]}", file=sys.stderr, flush=True)
        for done in range(STAGE, RUNS + 1, STAGE):
            pulls = [open_pull(repositories[n % len(repositories)]) for n in range(PULLS)]
            for turn in range(STAGE // PULLS):
                for number, pull in enumerate(pulls):
                    pull.push({"work.py": f"RUN = ({done}, {turn}, {number})\n"}, GOOD_TITLE)
                server.settle(600)
                assert {result(pull) for pull in pulls} == {"success"}
            for pull in pulls:
                pull.close()
            server.settle()
            sizes[done] = megabytes(server.processes[0].pid)
            print(f"{done:,} runs: {sizes[done]}", file=sys.stderr, flush=True)
        rate = RUNS / (time.monotonic() - began)
        for turn in range(LARGE_PULLS):
            files = {f"shop/{n // 100}/module_{n}.py": f"RUN = ({turn}, {n})\n" for n in range(LARGE_FILES)}
            pull = open_pull(repositories[0], files)
            server.settle(600)
            assert result(pull) == "success"
        at_last = megabytes(server.processes[0].pid)
    header = ["Runs so far", *(f"{runs:,}" for runs in sizes), "After the large changes"]
    table("An idle server's memory", header, [["Memory", *sizes.values(), at_last]])
    print(f"\n{rate:.1f} runs a second, with the stand-in on the same processors.")


if __name__ == "__main__":
    main()
