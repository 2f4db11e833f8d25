"""What every part of the policy shares."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, model_validator

Preset = Literal["conventional", "strict", "strict-ru"]
PresetValues = dict[Preset, dict[str, Any]]
"""For each preset, the keys of one section that differ from the model's defaults."""


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, use_attribute_docstrings=True, defer_build=True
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
