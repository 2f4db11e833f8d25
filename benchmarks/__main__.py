"""`make bench`: every benchmark in turn, or those named, as in `make bench ARGS="lint burst"`."""

import subprocess
import sys

ALL = [
    "verdict",
    "burst",
    "footprint",
    "pages",
    "lint",
    "secops",
    "secops_scale",
    "suite",
    "matrix",
    "secret_accuracy",
]

# Each gets a process of its own, so that none inherits another's memory or caches.
failed = [name for name in sys.argv[1:] or ALL if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"])]
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
