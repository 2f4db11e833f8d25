"""What each coding agent's settings need: prgate's MCP server, and a ban on the commands that go around it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Settings = dict[str, Any]

_RAW = ("git commit", "gh pr create", "gh issue create")
_SERVER = {"type": "stdio", "command": "prgate", "args": ["mcp"]}


@dataclass(frozen=True)
class SettingsFile:
    names: tuple[str, ...]
    """Those that it may have, the usual one first."""
    wanted: Callable[[Settings], Settings]
    """What it is to hold, given what it holds."""


def _claude_server(_: Settings) -> Settings:
    return {"mcpServers": {"prgate": _SERVER}}


def _claude_ban(_: Settings) -> Settings:
    return {"permissions": {"deny": [f"Bash({command}:*)" for command in _RAW]}}


def _cursor_server(_: Settings) -> Settings:
    return {"mcpServers": {"prgate": {**_SERVER, "env": {"PRGATE_WORKTREE": "${workspaceFolder}"}}}}


def _cursor_ban(_: Settings) -> Settings:
    return {"permissions": {"allow": [], "deny": [f"Shell({command.replace(' ', ':', 1)}*)" for command in _RAW]}}


def _opencode(present: Settings) -> Settings:
    """Version 2 reads version 1's form too, but in a file with both, one form's rules can displace the other's."""
    server = {"prgate": {"type": "local", "command": ["prgate", "mcp"]}}
    patterns = [pattern for command in _RAW for pattern in (command, f"{command} *")]
    if "permissions" not in present:
        return {"mcp": server, "permission": {"bash": dict.fromkeys(patterns, "deny")}}
    rules = [{"action": "shell", "resource": pattern, "effect": "deny"} for pattern in patterns]
    return {"mcp": {"servers": server}, "permissions": rules}


AGENTS = {
    "claude": (SettingsFile((".mcp.json",), _claude_server), SettingsFile((".claude/settings.json",), _claude_ban)),
    "opencode": (SettingsFile(("opencode.json", "opencode.jsonc"), _opencode),),
    "cursor": (SettingsFile((".cursor/mcp.json",), _cursor_server), SettingsFile((".cursor/cli.json",), _cursor_ban)),
}


class ConflictError(Exception):
    """The settings already say something else."""


def merged(present: Any, wanted: Any, key: str = "") -> Any:
    """`present` with what it lacks of `wanted`. No value of its own changes, nor a `prgate` entry that it has."""
    if key == "prgate" or present == wanted:
        return present
    if isinstance(present, dict) and isinstance(wanted, dict):
        return present | {name: merged(present.get(name, value), value, name) for name, value in wanted.items()}
    if isinstance(present, list) and isinstance(wanted, list):
        return present + [item for item in wanted if item not in present]
    raise ConflictError(f"`{key}` is set to something else")
