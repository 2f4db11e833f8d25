import pytest

from bot.commands.parse import Invocation, commands_in

RECHECK = (Invocation("recheck", ""),)


@pytest.mark.parametrize(
    "body",
    [
        "/gate recheck",
        "\ufeff/gate recheck\r\n",
        "  /Gate\u00a0RECHECK  ",
        "The runner was down.\r\n/gate recheck\r\nThanks",
        "> /gate unblock\n\n/gate recheck",
        "```\n/gate unblock\n```\n/gate recheck",
        "<!-- a note -->\n/gate recheck",
        "- the runner was down\n/gate recheck",
        "/gate recheck\n--\nSent from my phone",
        "a lone ` tick\n/gate recheck",
    ],
)
def test_a_line_that_starts_with_gate_is_a_command(body):
    assert commands_in(body) == RECHECK


@pytest.mark.parametrize(
    "body",
    [
        "",
        "try /gate recheck",
        "/gateway recheck",
        "`/gate recheck`",
        "    /gate recheck",
        "\t/gate recheck",
        "~~~\n/gate recheck",
        "````\n```\n/gate recheck\n```\n````",
        "some `code that\n/gate recheck\ngoes on`",
        "> /gate recheck",
        "> they said\n/gate recheck",
        "<!--\n/gate recheck\n-->",
        "<!--\n\n/gate recheck",
        "text <!-- hidden\n/gate recheck\n--> text",
        "<pre>\n/gate recheck\n</pre>",
        "<blockquote>\n\n/gate recheck\n\n</blockquote>",
        '[a]: /b "title\n/gate recheck\n"',
        "&#xe000;2 \ue0002\n```\n/gate recheck\n```",
    ],
)
def test_code_quotes_and_hidden_text_hold_no_command(body):
    assert commands_in(body) == ()


def test_a_bare_gate_asks_for_help():
    assert commands_in("/gate") == (Invocation("help", ""),)


def test_each_command_keeps_its_arguments_as_typed():
    assert commands_in("/gate retitle fix(cart): keep `A&B`  *twice*\r\n/gate waive 12ab rotated") == (
        Invocation("retitle", "fix(cart): keep `A&B`  *twice*"),
        Invocation("waive", "12ab rotated"),
    )
