"""The policy file's JSON Schema, for editors. It is made from the model, and widened to what the loader takes."""

import json
from typing import Any

from rules.policy.model import POLICY_PATH, Policy
from rules.verdict import Gate

# An editor reads YAML 1.2, in which `off` is a word; the loader reads it as false.
_SWITCH = ({"type": "boolean"}, {"enum": ["on", "off"]})


def schema_text() -> str:
    schema = Policy.model_json_schema()
    for section in (schema, *schema["$defs"].values()):
        for name, key in section.get("properties", {}).items():
            key.pop("title", None)
            if key.get("type") == "boolean" or (section is schema and name in list(Gate)):
                _allow(key, *_SWITCH)
            if name not in section.get("required", ()):
                _allow(key, {"type": "null"})  # a key left empty keeps its default
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": POLICY_PATH}
    return json.dumps(schema | header | {"type": ["object", "null"]}, indent=2, sort_keys=True)


def _allow(key: dict[str, Any], *forms: dict[str, Any]) -> None:
    own = {word: key.pop(word) for word in list(key) if word not in ("description", "default")}
    present = own.get("anyOf", [own])
    key["anyOf"] = [*present, *(form for form in forms if form not in present)]
