"""What the benchmarks share: fair timing, the peers' programs, and tables."""

import os
import shutil
import statistics
import sys
import time
from pathlib import Path

from tests.repositories import GIT_ENVIRONMENT

ROOT = Path(__file__).parent.parent
NODE_MODULES = ROOT / ".tools/node/node_modules"
PRGATE = str(Path(sys.executable).with_name("prgate"))

os.environ["PATH"] = os.pathsep.join([str(ROOT / ".tools/bin"), os.environ["PATH"]])
os.environ.update(GIT_ENVIRONMENT)
# Without cached bytecode every Python program, prgate and its peers alike, starts far more slowly than users see.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def peer(program):
    return shutil.which(program) or sys.exit(f"{program} is not installed. Run .ci/install first.")


def side_by_side(runs, rounds=5):
    """The median seconds of each named callable. They take turns, after one round that is not counted."""
    seconds = {name: [] for name in runs}
    for _ in range(rounds + 1):
        for name, run in runs.items():
            start = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


def ms(seconds):
    return f"{seconds * 1000:,.0f} ms"


def table(title, header, rows):
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
