"""Reads a policy file, and says where it is wrong."""

import difflib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from rules.format import policy as format_policy
from rules.policy.model import POLICY_PATH, Policy
from rules.qa import policy as qa_policy
from rules.secops import policy as secops_policy

MAX_BYTES = 256 * 1024
MAX_VALUES = 50_000
MISNAMED_PATH = ".github/prgate.yaml"
RENAME = f"prgate reads only `{POLICY_PATH}`. Rename the file."
_GATE_PRESETS = {"format": format_policy.PRESETS, "qa": qa_policy.PRESETS, "secops": secops_policy.PRESETS}


@dataclass(frozen=True)
class PolicyProblem:
    line: int
    message: str


class InvalidPolicyError(Exception):
    def __init__(self, source: str, *problems: PolicyProblem) -> None:
        super().__init__("\n".join(f"{source}, line {each.line}: {each.message}" for each in problems))
        self.source = source
        self.problems = problems


class _Loader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, dropping a setting in silence, and lets aliases multiply without end."""

    def __init__(self, text: bytes | str) -> None:
        super().__init__(text)
        self._sizes: dict[int, int] = {}

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"`{key.value}` is set twice", problem_mark=key.start_mark)
                seen.add(key.value)
        self._measure(node, [part for pair in node.value for part in pair])
        return node

    def compose_sequence_node(self, anchor: Any) -> yaml.SequenceNode:
        node = super().compose_sequence_node(anchor)
        self._measure(node, node.value)
        return node

    def _measure(self, node: yaml.Node, parts: list[yaml.Node]) -> None:
        self._sizes[id(node)] = size = 1 + sum(self._sizes.get(id(part), 1) for part in parts)
        if size > MAX_VALUES:
            raise yaml.MarkedYAMLError(problem=f"it holds over {MAX_VALUES:,} values", problem_mark=node.start_mark)


def load_policy(text: bytes | str | None, source: str = POLICY_PATH) -> Policy:
    """The policy that `text` states; the defaults where there is no file. `source` names it in errors."""
    if text and len(text) > MAX_BYTES:
        raise InvalidPolicyError(source, PolicyProblem(1, f"the file is over {MAX_BYTES // 1024} KB."))
    root, values = _parse(text or "", source)
    if not isinstance(values, dict):
        raise InvalidPolicyError(source, PolicyProblem(1, "expected keys and values, such as `preset: strict`."))
    try:
        return Policy.model_validate(_with_preset(values))
    except ValidationError as error:
        problems = [PolicyProblem(_line(root, each["loc"]), _explain(each)) for each in error.errors()[:20]]
        raise InvalidPolicyError(source, *sorted(problems, key=lambda each: each.line)) from None


def find_policy(read: Callable[[str], bytes | None], where: str = "") -> Policy | None:
    """The policy among the files that `read` gives, or None. `where` goes before its path in errors."""
    if (text := read(POLICY_PATH)) is not None:
        return load_policy(text, where + POLICY_PATH)
    if read(MISNAMED_PATH) is not None:  # to pass over it would drop every rule that it states
        raise InvalidPolicyError(where + MISNAMED_PATH, PolicyProblem(1, RENAME))
    return None


def _parse(text: bytes | str, source: str) -> tuple[yaml.Node | None, object]:
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        values = None if root is None else loader.construct_document(root)
        return root, {} if values is None else values
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        has_odd_space = mark is not None and "\N{NO-BREAK SPACE}" in (mark.buffer or "")
        hint = " The file holds a no-break space, which YAML does not take for a space." * has_odd_space
        problem = PolicyProblem(mark.line + 1 if mark else 1, f"this is not valid YAML: {error.problem}.{hint}")
    except yaml.reader.ReaderError as error:
        problem = PolicyProblem(1, f"the file is not plain UTF-8 text ({error.reason}). Save it as UTF-8.")
    except Exception as error:  # PyYAML lets out many kinds for odd tags, escapes and depths
        problem = PolicyProblem(1, f"this is not valid YAML: {error}.")
    raise InvalidPolicyError(source, problem)


def _with_preset(values: dict[str, Any]) -> dict[str, Any]:
    preset: Any = named.strip() if isinstance(named := values.get("preset"), str) else "conventional"
    gates = {}
    for gate, presets in _GATE_PRESETS.items():
        section = values.get(gate)
        if isinstance(section, bool) or section in ("on", "off"):
            section = {"enabled": section}
        gates[gate] = _merged(presets.get(preset, {}), section)
    return values | gates


def _merged(defaults: Any, stated: Any) -> Any:
    if isinstance(defaults, dict) and isinstance(stated, dict):
        return defaults | {key: _merged(defaults.get(key), value) for key, value in stated.items()}
    return defaults if stated is None else stated


def _line(node: yaml.Node | None, place: Sequence[int | str]) -> int:
    line = 0
    for step in place:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == str(step):
                    line, node = key.start_mark.line, value
                    break
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line
    return line + 1


def _explain(error: ErrorDetails) -> str:
    key = ".".join(str(step) for step in error["loc"])
    if error["type"] in ("extra_forbidden", "invalid_key"):
        return f"`{key}` is not a key. Did you mean `{_nearest_key(error['loc'])}`?"
    expected = {"tuple_type": "expected a list, such as `[a, b]`", "model_type": "expected keys and values"}
    message = expected.get(error["type"], error["msg"].removeprefix("Value error, "))
    return f"`{key}`: {message.rstrip('.')}."


def _nearest_key(place: Sequence[int | str]) -> str:
    """The valid key most like the last step, preferring its own section, so a misplaced key is found too."""
    *section, typed = (str(step).casefold() for step in place if not isinstance(step, int) or step == place[-1])

    def likeness(key: tuple[str, ...]) -> float:
        return difflib.SequenceMatcher(None, typed, key[-1]).ratio() + 0.25 * (list(key[:-1]) == section)

    return ".".join(max(_keys(Policy), key=likeness))


def _keys(annotation: Any) -> Iterator[tuple[str, ...]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield (name,)
            yield from ((name, *below) for below in _keys(field.annotation))
    for argument in get_args(annotation):
        yield from _keys(argument)
