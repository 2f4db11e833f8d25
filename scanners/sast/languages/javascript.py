"""JavaScript and TypeScript."""

import re

from ast_grep_py import SgNode

from rules.secops import kinds
from rules.secops.weakness import Confidence
from scanners.sast.nodes import arguments
from scanners.sast.rule import LOCAL_NAME, Rule, Weight
from scanners.sast.weights import (
    NOT_A_LITERAL,
    SQL_WORD,
    always,
    built_condition,
    built_sql,
    hashed,
    injected,
    named,
    run_by_a_shell,
    unless_the_user_asks,
)

_CALL = "call_expression"
_MODULE = r"""["'](?:(?:node:)?child_process|shelljs)["']"""
_MODULE_NAMES = rf"([\w$]+)(?:\s*=\s*(?:require|await import)\(|(?:,\s*\{{[^{{}}]*\}})?\s+from\s+){_MODULE}"
_PROCESSES = rf"(?:(?:{LOCAL_NAME}|child_?[pP]rocess|require\({_MODULE}\))\s*\.)?"
_EXEC_NAMES = (
    r"\bexec(?:Sync)?\s+as\s+([\w$]+)|\bexec(?:Sync)?\s*:\s*([\w$]+)[^{}]*\}\s*=\s*require"
    rf"|([\w$]+)\s*=\s*[\w.]*promisify\((?:[\w$]+\.|require\({_MODULE}\)\.)?exec\)"
)
_STARTS_PROCESSES = "child_process|shelljs"
_WEAK_CIPHERS = r"des|rc[24]|bf|[\w-]+-ecb"
_SHELL_OPTION = re.compile(r"""\bshell\s*:\s*(?:true\b|["'])""")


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
        r"(?:\b(?:query|execute)|\.(?:exec|raw|run|all|get|each|prepare|unsafe|any|one|many|none|\w+OrNone)|RawUnsafe)"
        r"(?:<[^()]{0,80}>)?\(" + NOT_A_LITERAL,
        built_sql,
        needs=SQL_WORD,
    ),
    Rule(kinds.SQL_INJECTION, _CALL, r"\.(?:where|andWhere|orWhere|having)(?:Raw)?\(" + NOT_A_LITERAL, built_condition),
    Rule(
        kinds.SHELL_INJECTION,
        _CALL,
        rf"^{_PROCESSES}exec(?:Sync|Async)?\s*\(",
        injected(),
        needs=_STARTS_PROCESSES,
        names=_MODULE_NAMES,
    ),
    Rule(kinds.SHELL_INJECTION, _CALL, rf"^{LOCAL_NAME}\s*\(", injected(), needs=_STARTS_PROCESSES, names=_EXEC_NAMES),
    Rule(
        kinds.SHELL_INJECTION,
        _CALL,
        rf"^{_PROCESSES}(?:spawn|execFile)(?:Sync)?\s*\(",
        _spawned,
        needs=_STARTS_PROCESSES,
        names=_MODULE_NAMES,
    ),
    Rule(kinds.CODE_INJECTION, _CALL, r"^(?:(?:window|global|globalThis)\.)?eval\s*\(", injected()),
    Rule(kinds.CODE_INJECTION, _CALL, r"^vm\.runIn(?:This|New)?Context\s*\(", injected(confidence=Confidence.POSSIBLE)),
    Rule(kinds.CODE_INJECTION, "new_expression", r"^new\s+vm\.Script\s*\(", injected(confidence=Confidence.POSSIBLE)),
    Rule(kinds.CODE_INJECTION, "new_expression", r"^new\s+Function\s*\(", injected(-1)),
    Rule(kinds.CODE_INJECTION, _CALL, r"^\bFunction\s*\(", injected(-1)),
    Rule(kinds.CODE_INJECTION, _CALL, r"""^(?:window\.)?set(?:Timeout|Interval)\(\s*["'`]""", injected()),
    Rule(
        kinds.UNSAFE_DESERIALISATION,
        _CALL,
        r"\b(?:unserialize|deepDeserialize)\s*\(",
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
    Rule(kinds.TLS_UNVERIFIED, "assignment_expression", r"\.rejectUnauthorized\s*=\s*false$", unless_the_user_asks),
    Rule(
        kinds.TLS_UNVERIFIED,
        "pair",
        r"^checkServerIdentity\s*:\s*\([^()]*\)\s*=>\s*(?:undefined|null|\{\s*\})$",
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
        r"^(?:(?:\w+\.)?createCipher|CryptoJS\.(?:DES|TripleDES|RC4)\.encrypt)\(",
        always(Confidence.LIKELY),
    ),
    Rule(kinds.WEAK_CIPHER, _CALL, r"^(?:\w+\.)?createCipheriv\(", named(_WEAK_CIPHERS, always(Confidence.LIKELY))),
    # Old data has to be read before it can be encrypted anew.
    Rule(kinds.WEAK_CIPHER, _CALL, r"^(?:\w+\.)?createDecipheriv\(", named(_WEAK_CIPHERS, always(Confidence.POSSIBLE))),
    Rule(kinds.WEAK_HASH, _CALL, r"\bcreateHash\(", named(r"(?:md[45]|sha-?1)$", hashed)),
    Rule(kinds.WEAK_HASH, _CALL, r"^CryptoJS\.(?:MD5|SHA1)\(", hashed),
    Rule(kinds.WEAK_KEY, "pair", r"^modulusLength\s*:\s*(?:512|768|1024)$", always(Confidence.LIKELY)),
)
