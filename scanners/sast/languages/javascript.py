"""JavaScript and TypeScript."""

import re

from ast_grep_py import SgNode

from rules.secops import kinds
from rules.secops.weakness import Confidence
from scanners.sast.rule import (
    NOT_A_LITERAL,
    SQL_WORD,
    Rule,
    Weight,
    always,
    built_sql,
    injected,
    run_by_a_shell,
    unless_the_user_asks,
)
from scanners.sast.values import arguments

_CALL = "call_expression"
_PROCESSES = r"""(?:(?:child_?[pP]rocess|cp|require\(["'](?:node:)?child_process["']\))\.)?"""
_SHELL_OPTION = re.compile(r"\bshell\s*:\s*true\b")


def _spawned(call: SgNode) -> Weight | None:
    given = arguments(call)
    if len(given) < 2 or not _SHELL_OPTION.search(given[-1].text()):
        return run_by_a_shell(call)
    # The option is mostly set so that Windows finds `npm.cmd`, with arguments that are the program's own.
    return injected()(call) or (injected(1, Confidence.POSSIBLE)(call) if len(given) > 2 else None)


RULES = (
    Rule(
        kinds.SQL_INJECTION,
        _CALL,
        r"\.(?:query|execute|exec|raw|run|all|get|prepare|unsafe|\$(?:query|execute)RawUnsafe)(?:<[^()]{0,80}>)?\("
        + NOT_A_LITERAL,
        built_sql,
        needs=SQL_WORD,
    ),
    Rule(kinds.SHELL_INJECTION, _CALL, rf"^{_PROCESSES}exec(?:Sync|Async)?\s*\(", injected(), needs="child_process"),
    Rule(
        kinds.SHELL_INJECTION, _CALL, rf"^{_PROCESSES}(?:spawn|execFile)(?:Sync)?\s*\(", _spawned, needs="child_process"
    ),
    Rule(kinds.CODE_INJECTION, _CALL, r"^(?:(?:window|global|globalThis)\.)?eval\s*\(", injected()),
    Rule(kinds.CODE_INJECTION, _CALL, r"^vm\.runIn(?:This|New)?Context\s*\(", injected(confidence=Confidence.POSSIBLE)),
    Rule(kinds.CODE_INJECTION, "new_expression", r"^new\s+Function\s*\(", injected(-1)),
    Rule(
        kinds.UNSAFE_DESERIALISATION,
        _CALL,
        r"^(?:[\w$]+\.)?(?:unserialize|deepDeserialize)\s*\(",
        injected(),
        needs="node-serialize|funcster",
    ),
    Rule(
        kinds.TLS_UNVERIFIED,
        "pair",
        r"""^["']?(?:rejectUnauthorized|strictSSL)["']?\s*:\s*false""",
        unless_the_user_asks,
    ),
    Rule(
        kinds.TLS_UNVERIFIED,
        "assignment_expression",
        r"""^process\.env\W{1,2}NODE_TLS_REJECT_UNAUTHORIZED\W{0,2}\s*=\s*["']?0""",
        unless_the_user_asks,
    ),
    Rule(
        kinds.OLD_PROTOCOL,
        "pair",
        r"""^(?:minVersion|secureProtocol)\s*:\s*["'](?:SSLv|TLSv1(?:[._]1)?(?:_method)?["'])""",
        always(Confidence.POSSIBLE),
    ),
    Rule(
        kinds.WEAK_CIPHER,
        _CALL,
        r"""^(?:\w+\.)?createCipher(?:\(|iv\(\s*["'`](?i:des|rc[24]|bf|[\w-]+-ecb))""",
        always(Confidence.LIKELY),
    ),
    Rule(
        kinds.WEAK_HASH,
        _CALL,
        r"""^(?:\w+\.)?createHash\(\s*["'`](?i:md[45]|sha-?1)["'`]\s*\)$""",
        always(Confidence.POSSIBLE),
    ),
    Rule(kinds.WEAK_KEY, "pair", r"^modulusLength\s*:\s*(?:512|768|1024)$", always(Confidence.LIKELY)),
)
