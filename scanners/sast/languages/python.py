"""Python: the injections, which ruff reports without asking where the text came from, and what ruff lacks."""

import re

from ast_grep_py import SgNode

from rules.secops import kinds
from rules.secops.weakness import Confidence
from scanners.sast.nodes import arguments
from scanners.sast.rule import Rule, Weight
from scanners.sast.weights import (
    NOT_A_LITERAL,
    SQL_WORD,
    always,
    built_condition,
    built_sql,
    fed_from_outside,
    injected,
    run_by_a_shell,
    unless_its_own_data,
    unless_the_user_asks,
)

_CHECK_OFF = r"\b(?:verify(?:_ssl|_certs)?|ssl_verify)\s*=\s*False\b"
_SAFE_LOADER = re.compile(r"Safe|BaseLoader")


def _with_shell(call: SgNode) -> Weight | None:
    uses_shell = any("".join(each.text().split()) == "shell=True" for each in arguments(call))
    return injected()(call) if uses_shell else run_by_a_shell(call)


def _unverified(call: SgNode) -> Weight | None:
    return unless_the_user_asks(call) if any(re.match(_CHECK_OFF, each.text()) for each in arguments(call)) else None


def _unless_safe_loader(call: SgNode) -> Weight | None:
    return None if _SAFE_LOADER.search(call.text()) else Weight(Confidence.LIKELY)


RULES = (
    Rule(
        kinds.SQL_INJECTION,
        "call",
        r"(?:execute(?:many|script)?|exec_driver_sql|\.raw|\.query|read_sql(?:_query)?|\.fetch(?:row|val)?|\.scalars?)\("
        + NOT_A_LITERAL,
        built_sql,
        needs=SQL_WORD,
    ),
    Rule(kinds.SQL_INJECTION, "call", r"\.extra\(", built_condition),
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
    Rule(kinds.CODE_INJECTION, "call", r"^(?:flask\.)?render_template_string\(", injected(0, Confidence.POSSIBLE)),
    Rule(kinds.UNSAFE_DESERIALISATION, "call", r"^(?:c?[pP]ickle|dill|marshal)\.load\s*\(", fed_from_outside),
    Rule(
        kinds.UNSAFE_DESERIALISATION,
        "call",
        r"^(?:(?:c?[pP]ickle|cloudpickle|dill|marshal)\.loads|jsonpickle\.decode)\s*\(",
        unless_its_own_data,
    ),
    Rule(
        kinds.UNSAFE_DESERIALISATION,
        "call",
        r"^yaml\.(?:unsafe_load(?:_all)?|load_all)\s*\(",
        _unless_safe_loader,
        needs=r"import (?:[\w.]+, *)*yaml\b",
    ),
    Rule(
        kinds.TLS_UNVERIFIED,
        "call",
        r"(?:\.(?:get|post|put|patch|delete|head|request|send|client|resource)|Client|Session|Connector|search)\(",
        _unverified,
        needs=_CHECK_OFF,
    ),
    Rule(
        kinds.TLS_UNVERIFIED,
        "assignment",
        r"^[\w.]+\.(?:verify\s*=\s*False|verify_mode\s*=\s*[\w.]*CERT_NONE|\w+\s*=\s*ssl\._create_unverified_context)$",
        unless_the_user_asks,
    ),
    Rule(kinds.TLS_UNVERIFIED, "keyword_argument", r"^\w*cert_reqs\s*=.{0,9}CERT_NONE", unless_the_user_asks),
    Rule(kinds.TLS_UNVERIFIED, "call", r"^(?:aiohttp\.)?TCPConnector\([^()]*\bssl\s*=\s*False", unless_the_user_asks),
    Rule(
        kinds.OLD_PROTOCOL,
        "call",
        r"^(?:ssl\.)?SSLContext\([\w.=]*PROTOCOL_(?:SSLv[23]|TLSv1|TLSv1_1)\)",
        always(Confidence.LIKELY),
    ),
    Rule(
        kinds.WEAK_CIPHER,
        "call",
        r"^(?:(?:DES3?|ARC[24]|Blowfish)\.new\(|algorithms\.TripleDES\(|AES\.new\(.*MODE_ECB)",
        always(Confidence.LIKELY),
    ),
)
