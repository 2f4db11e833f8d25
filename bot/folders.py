"""Where the command line keeps what it can rebuild."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    folder = Path(os.environ.get("PRGATE_CACHE_DIR") or platformdirs.user_cache_dir("prgate"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
