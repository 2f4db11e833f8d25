"""The parts of a syntax tree, under one name for every language."""

import re

from ast_grep_py import SgNode

STRINGS = {"string", "template_string", "interpreted_string_literal", "raw_string_literal", "string_literal"}
CALLS = {"call", "call_expression", "method_invocation", "object_creation_expression"}
_FUNCTION = re.compile(r"function|method_de|func_literal|lambda|constructor_decl|^class_|decorated_definition")


def parts(node: SgNode) -> list[SgNode]:
    return [child for child in node.named_children() if "comment" not in child.kind()]


def field_text(node: SgNode, name: str) -> str:
    field = node.field(name)
    return field.text() if field else ""


def is_function(node: SgNode) -> bool:
    """Or a class, whose names are its own too."""
    return bool(_FUNCTION.search(node.kind()))


def function_around(node: SgNode) -> SgNode | None:
    return next(filter(is_function, node.ancestors()), None)


def callee(call: SgNode) -> str:
    """The whole name that stands before the bracket."""
    function = call.field("function") or call.field("type")
    return function.text() if function else f"{field_text(call, 'object')}.{field_text(call, 'name')}"


def receiver(call: SgNode) -> SgNode | None:
    """What a method is called on."""
    function = call.field("function") or call.field("type")
    return function.field("object") or function.field("operand") if function else call.field("object")


def arguments(call: SgNode) -> list[SgNode]:
    """Empty for a tagged template, whose tag decides what becomes of its values."""
    listed = call.field("arguments")
    if listed is None or listed.kind() in STRINGS:
        return []
    return [listed] if listed.kind() == "generator_expression" else parts(listed)


def target(assignment: SgNode) -> str:
    return field_text(assignment, "left") or field_text(assignment, "name")


def assigned(assignment: SgNode) -> SgNode | None:
    value = assignment.field("right") or assignment.field("value")
    return parts(value)[0] if value and value.kind() == "expression_list" and len(parts(value)) == 1 else value
