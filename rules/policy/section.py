"""What every part of the policy shares."""

import ast
import inspect
from itertools import pairwise
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, model_validator

Preset = Literal["conventional", "strict", "strict-ru"]
PresetValues = dict[Preset, dict[str, Any]]
"""For each preset, the keys of one section that differ from the model's defaults."""


def _describe_keys(schema: dict[str, Any], model: type[BaseModel]) -> None:
    """Puts each key's docstring in the JSON Schema.

    pydantic's `use_attribute_docstrings` would read every section's source on import, a tenth of `prgate lint`'s time.
    """
    for section in reversed(model.__mro__[: model.__mro__.index(Section)]):
        definition = ast.parse(inspect.getsource(section)).body[0]
        for statements in pairwise(ast.iter_child_nodes(definition)):
            match statements:
                case ast.AnnAssign(target=ast.Name(id=key)), ast.Expr(value=ast.Constant(value=str(docstring))):
                    name = model.model_fields[key].alias or key
                    schema["properties"][name]["description"] = inspect.cleandoc(docstring)


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, json_schema_extra=_describe_keys, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_keys_keep_their_defaults(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {key: item for key, item in value.items() if item is not None or key not in cls.model_fields}


class GateSection(Section):
    enabled: bool = True
    """`format: off`, `qa: off` and `secops: off` are short for `enabled: false`."""
