"""Go."""

import re

from ast_grep_py import SgNode

from rules.secops import kinds
from rules.secops.weakness import Confidence
from scanners.sast.rule import Rule, Weight
from scanners.sast.weights import (
    NOT_A_LITERAL,
    SQL_WORD,
    always,
    built_condition,
    built_sql,
    fed_from_outside,
    hashed,
    run_by_a_shell,
    unless_the_user_asks,
)

_CALL = "call_expression"
_OWN_CHECK = re.compile(r"\bVerify(?:PeerCertificate|Connection)\s*[:=]")


def _unless_checked_otherwise(setting: SgNode) -> Weight:
    """Go's way to check a certificate by one's own rules is to skip the usual check and give a callback."""
    scope = next((each for each in setting.ancestors() if each.kind() in ("literal_value", "block")), setting)
    return Weight(Confidence.POSSIBLE) if _OWN_CHECK.search(scope.text()) else unless_the_user_asks(setting)


RULES = (
    Rule(
        kinds.SQL_INJECTION,
        _CALL,
        r"\.(?:(?:Query(?:Row)?x?|(?:Must)?Exec|Preparex?|Select|Get)(?:Context)?|Raw)\(" + NOT_A_LITERAL,
        built_sql,
        needs=SQL_WORD,
    ),
    Rule(kinds.SQL_INJECTION, _CALL, r"\.(?:Where|Having)\(" + NOT_A_LITERAL, built_condition),
    Rule(kinds.SHELL_INJECTION, _CALL, r"^exec\.Command(?:Context)?\(", run_by_a_shell),
    Rule(
        kinds.CODE_INJECTION,
        _CALL,
        r"^\w+\.(?:RunString|DoString|Eval)\(",
        fed_from_outside,
        needs="goja|gopher-lua|yaegi|/otto",
    ),
    Rule(
        kinds.UNSAFE_DESERIALISATION,
        _CALL,
        r"^gob\.NewDecoder\((?:r|req|request)\.Body\)$",
        always(Confidence.POSSIBLE),
    ),
    Rule(kinds.TLS_UNVERIFIED, "keyed_element", r"^InsecureSkipVerify\s*:\s*true", _unless_checked_otherwise),
    Rule(kinds.TLS_UNVERIFIED, "assignment_statement", r"\.InsecureSkipVerify\s*=\s*true$", _unless_checked_otherwise),
    Rule(kinds.HOST_KEY_UNVERIFIED, _CALL, r"^ssh\.InsecureIgnoreHostKey\(", unless_the_user_asks),
    Rule(
        kinds.OLD_PROTOCOL,
        "keyed_element",
        r"^MinVersion\s*:\s*tls\.Version(?:SSL30|TLS1[01])",
        always(Confidence.POSSIBLE),
    ),
    Rule(kinds.WEAK_CIPHER, _CALL, r"^(?:des\.New(?:TripleDES)?Cipher|rc4\.NewCipher)\(", always(Confidence.LIKELY)),
    Rule(kinds.WEAK_HASH, _CALL, r"^(?:md[45]|sha1)\.(?:New|Sum)\(", hashed),
    Rule(kinds.WEAK_KEY, _CALL, r"^rsa\.GenerateKey\([\w.]+,\s*(?:512|768|1024)\)", always(Confidence.LIKELY)),
)
