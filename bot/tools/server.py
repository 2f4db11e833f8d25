"""The tools over MCP. Each function's docstring and fields are what the agent reads about it."""

import os
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from bot.tools import check as check_tool
from bot.tools import commit as commit_tool
from bot.tools import create_issue as create_issue_tool
from bot.tools import create_pr as create_pr_tool
from bot.tools import status as status_tool
from bot.tools.answer import Answer
from rules.verdict import Gate

INSTRUCTIONS = (
    "Use `commit`, `create-pr` and `create-issue` in place of git's and gh's own. They act only when all is well, and "
    "otherwise answer with every problem and the rules in force: correct the call and repeat it. After each push, "
    "call `wait`. While `next_action` is `correct`, fix the findings with new commits on the same branch."
)

Worktree = Annotated[str, Field(description="Your git work tree, where it is not the server's own folder.")]
Title = Annotated[str, Field(description="A Conventional Commits line, such as `fix(cart): keep coupons`.")]
Body = Annotated[str, Field(description="Markdown, with the headings that the repository requires.")]
Labels = Annotated[tuple[str, ...], Field(description="Labels that the repository already has.")]
Base = Annotated[str | None, Field(description="The branch that the work goes into. By default, the main one.")]


def commit(message: str, worktree: Worktree = ".") -> CallToolResult:
    """Commit the staged files, if the message follows the repository's rules and nothing staged is a secret."""
    return _result(commit_tool.commit(_folder(worktree), message))


def create_pr(
    title: Title,
    body: Body,
    issue: Annotated[int | None, Field(ge=1, description="The number of the issue that it closes.")] = None,
    labels: Labels = (),
    base: Base = None,
    draft: bool = False,
    worktree: Worktree = ".",
) -> CallToolResult:
    """Open a pull request for the current branch, if it is pushed and the title and body follow the rules."""
    return _result(create_pr_tool.create_pr(_folder(worktree), title, body, issue, labels, base, draft))


def create_issue(title: Title, body: Body, labels: Labels = (), worktree: Worktree = ".") -> CallToolResult:
    """Open an issue, if the title and body follow the repository's rules."""
    return _result(create_issue_tool.create_issue(_folder(worktree), title, body, labels))


def status(worktree: Worktree = ".") -> CallToolResult:
    """Get the verdict on your pushed head as it stands now, with the findings and the next action."""
    return _result(status_tool.status(_folder(worktree)))


def wait(
    # The default is under the minute after which many clients give up on a call.
    timeout: Annotated[float, Field(ge=0, le=3600, description="The most seconds to wait.")] = 50,
    worktree: Worktree = ".",
) -> CallToolResult:
    """Wait for the verdict on your pushed head. If the answer says `timed_out`, call it again."""
    return _result(status_tool.wait(_folder(worktree), timeout))


def check(
    base: Base = None,
    gates: Annotated[tuple[Gate, ...], Field(description="By default, all three.")] = (),
    title: Annotated[str | None, Field(description="Without one, neither title nor body is judged.")] = None,
    body: Body = "",
    worktree: Worktree = ".",
) -> CallToolResult:
    """Run the gates here on the committed HEAD, before you push. It runs the tests, and costs no correction."""
    return _result(check_tool.check(_folder(worktree), base, gates, title, body))


def server() -> MCPServer:
    mcp = MCPServer("prgate", instructions=INSTRUCTIONS, version=version("prgate"), log_level="WARNING")
    for tool in (commit, create_pr, create_issue, status, wait, check):
        hints = ToolAnnotations(read_only_hint=tool in (status, wait), destructive_hint=False)
        mcp.add_tool(tool, name=tool.__name__.replace("_", "-"), annotations=hints)
    return mcp


def _folder(worktree: str) -> Path:
    """Cursor may start a server outside the project, and so names it. A client that fills in no name is passed over."""
    project = Path(os.environ.get("PRGATE_WORKTREE", ""))
    return project / worktree if project.is_dir() else Path(worktree)


def _result(answer: Answer) -> CallToolResult:
    data = answer.json
    return CallToolResult(content=[TextContent(text=data["message"])], structured_content=data, is_error=answer.failed)
