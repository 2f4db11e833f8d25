"""What each coding agent's settings need: prgate's MCP server, and a ban on the commands that go around it."""

from typing import Any

Settings = dict[str, Any]

_RAW = ("git commit", "gh pr create", "gh issue create")
_SERVER = {"mcpServers": {"prgate": {"type": "stdio", "command": "prgate", "args": ["mcp"]}}}

AGENTS: dict[str, dict[tuple[str, ...], Settings]] = {
    "claude": {
        (".mcp.json",): _SERVER,
        (".claude/settings.json",): {"permissions": {"deny": [f"Bash({command}:*)" for command in _RAW]}},
    },
    # This is version 1's form, which version 2 reads too.
    "opencode": {
        ("opencode.json", "opencode.jsonc"): {
            "mcp": {"prgate": {"type": "local", "command": ["prgate", "mcp"]}},
            "permission": {"bash": {pattern: "deny" for command in _RAW for pattern in (command, f"{command} *")}},
        },
    },
    "cursor": {
        (".cursor/mcp.json",): _SERVER,
        (".cursor/cli.json",): {
            "permissions": {"allow": [], "deny": [f"Shell({command.replace(' ', ':', 1)}*)" for command in _RAW]}
        },
    },
}
"""For each agent, the names that a file may have, the usual one first, and what it is to hold."""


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
    raise ConflictError(f"`{key}` is set to something else" if key else "it does not hold a JSON object")
