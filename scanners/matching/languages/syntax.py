"""Reads a syntax tree with ast-grep, and outlines the statements that the languages have in common."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from scanners.matching.languages.expressions import acts, variables
from scanners.matching.languages.outline import Binding, Outline, Span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_COMMON_KINDS = ("return_statement", "if_statement")
_BLOCKS = ("block", "statement_block", "statement_list")


def walk(source: str, grammar: str, kinds: Iterable[str], found: Outline) -> "Iterator[tuple[str, SgNode]]":
    """One pass over the file. Comments, imports and dead code go into `found`; the rest of `kinds` is the caller's."""
    from ast_grep_py import SgRoot  # loaded only once a test file has to be read

    for node in SgRoot(source, grammar).root().find_all(any=[{"kind": kind} for kind in (*kinds, *_COMMON_KINDS)]):
        kind = node.kind()
        if kind.endswith("comment"):
            found.comments.append(span(node))
        elif kind.startswith("import"):
            found.imports.append(node.text())
        elif kind == "return_statement":
            found.muted += _after_return(node)
        elif kind == "if_statement":
            found.muted += _never_taken(node)
        else:
            yield kind, node


def span(node: "SgNode") -> Span:
    place = node.range()
    return Span(place.start.index, place.end.index)


def text_of(node: "SgNode", field_name: str) -> str:
    child = node.field(field_name)
    return child.text() if child else ""


def arguments_of(call: "SgNode") -> "list[SgNode]":
    arguments = call.field("arguments")
    return [each for each in arguments.named_children() if "comment" not in each.kind()] if arguments else []


def owner_of(statement: "SgNode") -> "SgNode | None":
    """The function, branch or loop in whose own block the statement stands."""
    owner = statement.parent()
    while owner and owner.kind() in _BLOCKS:
        owner = owner.parent()
    return owner


def bindings(node: "SgNode", names_field: str, value_field: str) -> list[Binding]:
    value = text_of(node, value_field)
    if not value or acts(value):
        return []
    names = text_of(node, names_field).replace(",", " ").split()
    is_plain = all(name.isidentifier() for name in names)
    return [Binding(span(node).start, name, variables(value)) for name in names] if is_plain else []


def _after_return(statement: "SgNode") -> list[Span]:
    """What follows a `return` in its own block, or in the block around an `if true` that holds it."""
    owner = owner_of(statement)
    if owner and _condition(owner) in ("true", "True", "1"):
        branch = span(owner.field("consequence") or owner)
        block = (owner if span(statement).start < branch.end else statement).parent()
    else:
        block = statement.parent()
    return [Span(span(statement).end, span(block).end)] if block and block.kind() in _BLOCKS else []


def _never_taken(statement: "SgNode") -> list[Span]:
    return (
        [span(statement.field("consequence") or statement)] if _condition(statement) in ("false", "False", "0") else []
    )


def _condition(statement: "SgNode") -> str:
    return text_of(statement, "condition").strip("() ") if statement.kind() == "if_statement" else ""
