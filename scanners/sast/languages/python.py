"""Python: the injections, which ruff reports without asking where the text came from."""

from ast_grep_py import SgNode

from rules.secops import kinds
from scanners.sast.rule import (
    NOT_A_LITERAL,
    SQL_WORD,
    Rule,
    Weight,
    built_sql,
    fed_from_outside,
    injected,
    run_by_a_shell,
)
from scanners.sast.values import arguments


def _with_shell(call: SgNode) -> Weight | None:
    uses_shell = any("".join(each.text().split()) == "shell=True" for each in arguments(call))
    return injected()(call) if uses_shell else run_by_a_shell(call)


RULES = (
    Rule(
        kinds.SQL_INJECTION,
        "call",
        r"(?:execute(?:many|script)?|\.raw|read_sql(?:_query)?|\.fetch(?:row|val)?)\(" + NOT_A_LITERAL,
        built_sql,
        needs=SQL_WORD,
    ),
    Rule(
        kinds.SHELL_INJECTION,
        "call",
        r"^(?:os\.(?:system|popen)|subprocess\.get(?:status)?output|asyncio\.create_subprocess_shell)\s*\(",
        injected(),
    ),
    Rule(
        kinds.SHELL_INJECTION,
        "call",
        r"^(?:\w+\.)?(?:run|call|check_call|check_output|Popen)\s*\(",
        _with_shell,
        needs="subprocess",
    ),
    Rule(kinds.CODE_INJECTION, "call", r"^(?:eval|exec)\s*\(", injected()),
    Rule(kinds.UNSAFE_DESERIALISATION, "call", r"^(?:pickle|dill|marshal)\.loads?\s*\(", fed_from_outside),
)
