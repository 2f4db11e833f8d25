"""Plain-text pieces that every kind of report shares."""

import re

from rules.verdict import Finding, MatrixRow, Severity

# Control characters less tab and newline, the marks that reorder text, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
LOG_LINES = 30


def printable(text: str) -> str:
    """The text with each character that could steer a terminal or a reader spelt out as its escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def size(text: str) -> int:
    """GitHub states its limits in characters, and enforces some of them in bytes."""
    return len(text.encode())


def shortened(text: str, limit: int) -> str:
    """At most `limit` bytes of UTF-8. The middle goes, since a failure's cause is as often at its end as its start."""
    data = text.encode(errors="backslashreplace")
    if len(data) <= limit:
        return text
    half = (limit - size(" … ")) // 2
    return f"{data[:half].decode(errors='ignore')} … {data[-half:].decode(errors='ignore')}"


def place(item: Finding | MatrixRow) -> str:
    return f"{item.path}:{item.line}" if item.path and item.line else item.path or ""


def by_urgency(findings: tuple[Finding, ...]) -> list[Finding]:
    return sorted(findings, key=lambda finding: list(Severity).index(finding.severity))


def log_end(log: str, most_bytes: int = 100_000) -> str:
    """The last lines, cut from the front, since a test runner says what went wrong last."""
    lines = "\n".join(printable(log).strip().splitlines()[-LOG_LINES:])
    return lines.encode()[-most_bytes:].decode(errors="ignore")
