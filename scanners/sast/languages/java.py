"""Java."""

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
    built_sql,
    fed_from_outside,
    hashed,
    injected,
    named,
    run_by_a_shell,
    text_around,
    unless_its_own_data,
    unless_the_user_asks,
)

_CALL = "method_invocation"
_NEW = "object_creation_expression"
_JUDGES_PEERS = re.compile(r"ostnameVerifier|TrustMaterial|TrustStrategy")
_ONLY_COMMENTS = r"(?:\s|//[^\n]*\n|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/)*"


def _executed(call: SgNode) -> Weight | None:
    """`Runtime.exec` splits one text into arguments, so a value in it can add more. A list is safe without a shell."""
    given = arguments(call)
    if not given or "array" in given[0].kind():
        return run_by_a_shell(call)
    declared_a_list = rf"(?:\[\]|\.\.\.)\s*{re.escape(given[0].text())}\b|\b{re.escape(given[0].text())}\[\]"
    is_list = ".toArray(" in given[0].text() or re.search(declared_a_list, text_around(call))
    return run_by_a_shell(call) if is_list else injected()(call)


def _accepts_any_peer(function: SgNode) -> Weight | None:
    """`(a, b) -> true` says what it is only by the method that takes it, or by its variable's type."""
    user = function.ancestors()[1]
    role = user.field("name") or user.field("type")
    return unless_the_user_asks(function) if role and _JUDGES_PEERS.search(role.text()) else None


def _unless_filtered(stream: SgNode) -> Weight:
    is_filtered = "setObjectInputFilter" in text_around(stream)
    return Weight(Confidence.POSSIBLE) if is_filtered else unless_its_own_data(stream)


RULES = (
    Rule(
        kinds.SQL_INJECTION,
        _CALL,
        r"\.(?:execute(?:Query|Update)?|prepare(?:Statement|Call)|addBatch|create(?:Native|SQL)?Query|query(?:For\w+)?|rawQuery|execSQL|update)\("
        + NOT_A_LITERAL,
        built_sql,
        needs=SQL_WORD,
    ),
    Rule(
        kinds.SHELL_INJECTION,
        _CALL,
        rf"(?:\bgetRuntime\(\)|\b{LOCAL_NAME})\s*\.exec\(",
        _executed,
        names=r"\bRuntime\s+(\w+)",
    ),
    Rule(kinds.SHELL_INJECTION, _NEW, r"^new\s+ProcessBuilder\(", run_by_a_shell),
    Rule(kinds.SHELL_INJECTION, _CALL, r"\.command\(", run_by_a_shell, needs="ProcessBuilder"),
    Rule(
        kinds.CODE_INJECTION,
        _CALL,
        r"\.(?:eval|evaluate|parseExpression)\(",
        injected(),
        needs="ScriptEngine|GroovyShell|SpelExpressionParser",
    ),
    Rule(kinds.UNSAFE_DESERIALISATION, _NEW, r"^new\s+(?:java\.io\.)?ObjectInputStream\(", _unless_filtered),
    Rule(kinds.UNSAFE_DESERIALISATION, _CALL, r"\.fromXML\(", fed_from_outside, needs="XStream"),
    Rule(
        kinds.UNSAFE_DESERIALISATION,
        _CALL,
        rf"^(?:new Yaml\(\)|{LOCAL_NAME})\.load(?:All)?\(",
        fed_from_outside,
        names=r"(\w+)\s*=\s*new Yaml\(\)",
    ),
    Rule(kinds.UNSAFE_DESERIALISATION, _NEW, r"^new\s+XMLDecoder\(", always(Confidence.LIKELY)),
    Rule(kinds.UNSAFE_DESERIALISATION, _CALL, r"^\w+\.enableDefaultTyping\(", always(Confidence.LIKELY)),
    Rule(
        kinds.TLS_UNVERIFIED,
        "method_declaration",
        rf"\bvoid\s+checkServerTrusted\([^()]*\)[\w\s,.]*\{{{_ONLY_COMMENTS}\}}$",
        unless_the_user_asks,
    ),
    Rule(
        kinds.TLS_UNVERIFIED,
        "method_declaration",
        r"\bboolean\s+verify\([^()]*SSLSession[^()]*\)\s*\{\s*return\s+true;\s*\}$",
        unless_the_user_asks,
    ),
    Rule(
        kinds.TLS_UNVERIFIED,
        "lambda_expression",
        r"^\([\w\s\[\]]+,[\w\s]+\)\s*->\s*(?:true|\{\s*return true;\s*\})$",
        _accepts_any_peer,
    ),
    Rule(
        kinds.TLS_UNVERIFIED,
        _NEW,
        r"^new\s+(?:(?:Noop|AllowAll)HostnameVerifier|TrustAllStrategy)\(",
        unless_the_user_asks,
    ),
    Rule(
        kinds.TLS_UNVERIFIED,
        "field_access",
        r"^(?:(?:NoopHostnameVerifier|TrustAllStrategy|InsecureTrustManagerFactory)\.INSTANCE|\w+\.ALLOW_ALL_HOST\w+)$",
        unless_the_user_asks,
    ),
    Rule(
        kinds.OLD_PROTOCOL,
        _CALL,
        r'^SSLContext\.getInstance\("(?:SSLv[23]|TLSv1|TLSv1\.1)"\)',
        always(Confidence.POSSIBLE),
    ),
    # With no mode named, Java's providers choose ECB.
    Rule(
        kinds.WEAK_CIPHER,
        _CALL,
        r"^(?:javax\.crypto\.)?Cipher\.getInstance\(",
        named("DES|RC[24]|ARCFOUR|Blowfish|AES(?:/ECB|$)", always(Confidence.LIKELY)),
    ),
    Rule(
        kinds.WEAK_HASH,
        _CALL,
        r"^(?:java\.security\.)?MessageDigest\.getInstance\(",
        named("(?:MD[25]|SHA-?1?)$", hashed),
    ),
    Rule(kinds.WEAK_HASH, _CALL, r"^DigestUtils\.(?:md5|sha1)\w*\(", hashed),
    Rule(
        kinds.WEAK_KEY, _CALL, r"\.initialize\((?:512|768|1024)\b", always(Confidence.LIKELY), needs="KeyPairGenerator"
    ),
)
