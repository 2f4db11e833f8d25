"""What one of prgate's own code rules is made of."""

from collections.abc import Callable
from dataclasses import dataclass

from ast_grep_py import SgNode

from rules.secops.kinds import Kind
from rules.secops.weakness import Confidence, Weakness
from scanners.sast.source import Source

LOCAL_NAME = "<local name>"


@dataclass(frozen=True)
class Weight:
    confidence: Confidence
    sources: tuple[SgNode, ...] = ()


Weigh = Callable[[SgNode], Weight | None]
"""None for a match that is harmless."""


@dataclass(frozen=True)
class Rule:
    kind: Kind
    node: str
    """The kind of syntax node that it looks at."""
    text: str
    """A regular expression for the node's text. One with `^` matches where the node starts."""
    weigh: Weigh
    needs: str = ""
    """A regular expression that the file must match too, such as an import."""
    names: str = ""
    """A regular expression whose groups are the file's own names for a thing. They replace `LOCAL_NAME` in `text`."""


def weakness_at(node: SgNode, weight: Weight, kind: Kind, scanner: str, source: Source) -> Weakness:
    sources = [(lines_of(each), each.text()) for each in weight.sources]
    return source.weakness(kind, weight.confidence, scanner, lines_of(node), node.text(), sources)


def lines_of(node: SgNode) -> range:
    span = node.range()
    return range(span.start.line + 1, span.end.line + 2)
