"""Writes what `prgate init` adds, and overwrites nothing."""

import json
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from bot.cli.exit_status import ExitStatus
from bot.report.text import printable
from bot.tools.answer import Answer, answering
from bot.tools.checkout import Checkout
from bot.tools.init.agents import AGENTS, ConflictError, Settings, SettingsFile, merged
from bot.tools.init.proposal import proposed_policy
from rules.policy.model import POLICY_PATH


@answering
def init(folder: Path, hook: bool, agents: Sequence[str]) -> Answer:
    checkout = Checkout.around(folder)
    lines = []
    try:
        lines.append(_add_policy(checkout))
        if hook:
            lines.append(_add_hook(checkout))
        for agent in dict.fromkeys(agents):
            lines += (_add_settings(checkout.root, file) for file in AGENTS[agent])
    except OSError as error:
        lines.append(f"Could not go on: {error}")
        return Answer(printable("\n".join(lines)), ExitStatus.COULD_NOT_JUDGE, failed=True)
    if agents and not shutil.which("prgate"):
        lines.append("The agent starts `prgate` by name, and it is not on your PATH yet.")
    return Answer(printable("\n".join(lines)))


def _add_policy(checkout: Checkout) -> str:
    path = checkout.root / POLICY_PATH
    if _is_taken(path):
        return f"Kept {POLICY_PATH}, which exists."
    policy = proposed_policy(checkout)
    _write(path, policy)
    return f"{policy}\nWrote {POLICY_PATH}. Read it over; it takes effect once it is on the base branch."


def _add_hook(checkout: Checkout) -> str:
    root, git = checkout.root, checkout.repository.line
    path = root / git("rev-parse", "--git-path", "hooks/commit-msg")
    program = "prgate" if shutil.which("prgate") else shlex.quote(str(Path(sys.argv[0]).absolute()))
    line = f'{program} lint commit "$1"'
    if _is_taken(path):
        has_it = path.is_file() and b"lint commit" in path.read_bytes()
        return f"Kept {path}, which exists." + ("" if has_it else f" Add this line to it:\n  {line} || exit")
    own_folders = (root, root / git("rev-parse", "--git-common-dir"))
    if not any(path.resolve().is_relative_to(folder.resolve()) for folder in own_folders):
        return f"Added no hook, since other repositories may share {path.parent}. The line for it is:\n  {line}"
    _write(path, f"#!/bin/sh\nexec {line}\n")
    path.chmod(0o755)
    return f"Wrote {path}."


def _add_settings(root: Path, file: SettingsFile) -> str:
    name = next((name for name in file.names if _is_taken(root / name)), file.names[0])
    path, exists = root / name, _is_taken(root / name)
    present: Settings = {}
    try:
        if not path.resolve().is_relative_to(root.resolve()):
            raise ConflictError("it is a link out of the repository")
        present = _read_settings(path) if exists else {}
        settings = merged(present, file.wanted(present))
    except ConflictError as error:
        return f"Kept {name}: {error}. Add this to it yourself:\n{json.dumps(file.wanted(present), indent=2)}"
    if settings == present:
        return f"Kept {name}, which has all that is needed."
    _write(path, json.dumps(settings, indent=2, ensure_ascii=False) + "\n")
    return f"Added to {name}." if exists else f"Wrote {name}."


def _read_settings(path: Path) -> Settings:
    try:
        settings = json.loads(path.read_bytes().strip() or b"{}")
    except ValueError as error:
        raise ConflictError(f"it is not plain JSON ({error})") from None
    if not isinstance(settings, dict):
        raise ConflictError("it does not hold a JSON object")
    return settings


def _is_taken(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _write(path: Path, text: str) -> None:
    data = text.encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
