"""Java."""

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
    fed_from_outside,
    injected,
    run_by_a_shell,
    unless_the_user_asks,
)
from scanners.sast.values import arguments

_CALL = "method_invocation"
_NEW = "object_creation_expression"
_ONLY_COMMENTS = r"(?:\s|//[^\n]*\n|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/)*"


def _executed(call: SgNode) -> Weight | None:
    """`Runtime.exec` splits one text into arguments, so a value in it can add more. A list is safe without a shell."""
    given = arguments(call)
    if not given or "array" in given[0].kind():
        return run_by_a_shell(call)
    weight = injected()(call)
    # A bare variable may as well hold a list.
    is_text = any(
        "+" in each.text() and "[]" not in each.text() for each in (given[0], *(weight.sources if weight else ()))
    )
    return weight if is_text else fed_from_outside(call) if weight else None


def _accepts_any_host(given: SgNode) -> Weight | None:
    method = given.prev()
    return unless_the_user_asks(given) if method and method.text().endswith("ostnameVerifier") else None


RULES = (
    Rule(
        kinds.SQL_INJECTION,
        _CALL,
        r"\.(?:execute(?:Query|Update)?|prepare(?:Statement|Call)|addBatch|create(?:Native|SQL)?Query|query(?:For\w+)?|rawQuery|execSQL|update)\("
        + NOT_A_LITERAL,
        built_sql,
        needs=SQL_WORD,
    ),
    Rule(kinds.SHELL_INJECTION, _CALL, r"^(?:Runtime\.getRuntime\(\)|runtime|rt)\s*\.exec\(", _executed),
    Rule(kinds.SHELL_INJECTION, _NEW, r"^new\s+ProcessBuilder\(", run_by_a_shell),
    Rule(
        kinds.CODE_INJECTION,
        _CALL,
        r"^\w+\.(?:eval|evaluate|parseExpression)\(",
        injected(),
        needs="ScriptEngine|GroovyShell|SpelExpressionParser",
    ),
    Rule(kinds.UNSAFE_DESERIALISATION, _NEW, r"^new\s+(?:java\.io\.)?ObjectInputStream\(", fed_from_outside),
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
        "argument_list",
        r"^\(\s*\(\w+,\s*\w+\)\s*->\s*true\s*\)$",
        _accepts_any_host,
        needs="ostnameVerifier",
    ),
    Rule(
        kinds.TLS_UNVERIFIED,
        "field_access",
        r"^(?:NoopHostnameVerifier|TrustAllStrategy|InsecureTrustManagerFactory)\.INSTANCE$",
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
        r'^(?:javax\.crypto\.)?Cipher\.getInstance\(\s*"(?i:DES|RC[24]|ARCFOUR|Blowfish|AES(?:/ECB|"))',
        always(Confidence.LIKELY),
    ),
    Rule(
        kinds.WEAK_HASH,
        _CALL,
        r'^(?:java\.security\.)?MessageDigest\.getInstance\(\s*"(?i:MD[25]|SHA-?1?)"\s*\)$',
        always(Confidence.POSSIBLE),
    ),
)
