"""A real MCP client, talking to `prgate mcp` over standard input and output."""

import json
import os
import re

import anyio
from mcp import Client, StdioServerParameters

from bot.tools.init.files import init
from tests.conftest import PRGATE


def session(folder, conversation, **variables):
    async def run():
        server = StdioServerParameters(command=PRGATE, args=["mcp"], cwd=folder, env=os.environ | variables)
        async with Client(server) as client:
            await conversation(client)

    anyio.run(run)


def corrected(refusal):
    """A title, a body and labels, made from nothing but the refusal's text."""
    text = refusal.content[0].text
    rules = text.partition("Rules in force:")[2]
    headings = re.findall(r"`(?:#+ )?([^`]+)`", "".join(line for line in rules.splitlines() if "heading" in line))
    return {
        "title": re.search(r"→ (\w+\(.*)", text)[1],
        "body": "\n\n".join(f"## {heading}\nCoupons stay in the cart." for heading in headings),
        "labels": re.findall(r"no label .* Did you mean `(.+)`\?", text),
    }


def test_a_client_corrects_each_bad_call_from_the_answer_alone(clone):
    async def conversation(client):
        clone.write({"total.py": "TOTAL = 1\n"})
        clone.git("add", "total.py")
        refusal = await client.call_tool("commit", {"message": "Fix(cart) : round totals"})
        assert refusal.is_error
        assert clone.git("status", "--short") == "A  total.py"
        done = await client.call_tool("commit", {"message": corrected(refusal)["title"]})
        assert (done.is_error, done.content[0].text) == (False, "Committed: fix(cart): round totals")

        bad = {"title": "feat!(cart): keep coupons", "body": "It keeps them.", "labels": ["bugs"]}
        refusal = await client.call_tool("create-pr", bad)
        assert refusal.is_error
        assert not clone.hosted.issues
        clone.git(*re.search(r"Run `git (.+)`", refusal.content[0].text)[1].split())
        done = await client.call_tool("create-pr", corrected(refusal))
        assert done.content[0].text == f"PR created: {clone.hosted.issues[1].html_url}"

        refusal = await client.call_tool("create-issue", bad)
        assert refusal.is_error
        assert len(clone.hosted.issues) == 1
        done = await client.call_tool("create-issue", corrected(refusal))
        assert done.content[0].text == f"Issue created: {clone.hosted.issues[2].html_url}"
        assert list(clone.hosted.issues[2].labels) == ["Bug"]

    session(clone.path, conversation)


def test_the_reading_tools_work_in_the_work_tree_that_the_caller_names(clone, tmp_path):
    async def conversation(client):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["commit", "create-pr", "create-issue", "status", "wait", "check"]
        assert (await client.call_tool("status", {})).is_error
        for tool in ("status", "wait"):
            answer = await client.call_tool(tool, {"worktree": str(clone.path)})
            assert (answer.is_error, answer.structured_content["next_action"]) == (False, "push")
        answer = await client.call_tool("check", {"worktree": str(clone.path), "gates": ["format"], "title": "stuff"})
        assert (answer.is_error, answer.structured_content["status"]) == (False, "awaiting_format")

    session(tmp_path, conversation)


def test_a_server_that_cursor_starts_outside_the_project_works_in_the_project(clone, tmp_path):
    async def conversation(client):
        assert (await client.call_tool("status", {})).structured_content["next_action"] == "push"

    init(clone.path, False, ("cursor",))
    variables = json.loads((clone.path / ".cursor/mcp.json").read_text())["mcpServers"]["prgate"]["env"]
    filled = {name: value.replace("${workspaceFolder}", str(clone.path)) for name, value in variables.items()}
    session(tmp_path, conversation, **filled)
