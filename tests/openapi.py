"""Checks the stand-in's recorded traffic against GitHub's own OpenAPI description.

@needs_openapi
def test_something(github):
    ...
    assert request_problems(github.requests) == []
"""

import functools
import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match

PACKAGES = Path(__file__).parent.parent / ".tools/node/node_modules/@octokit"
DESCRIPTION = PACKAGES / "openapi/generated/api.github.com.json"

needs_openapi = pytest.mark.skipif(not DESCRIPTION.exists(), reason="needs @octokit/openapi")


def request_problems(requests):
    """Unknown operations, query parameters and keys, and values that the description does not allow."""
    distinct = {json.dumps([it.method, it.path, it.query, it.body]): it for it in requests}
    return [f"{it.method} {it.path}: {problem}" for it in distinct.values() for problem in _request_problems(it)]


def answer_problems(requests):
    """The stand-in may leave fields out, but those that it sends must be GitHub's. Needs `keep_answers`."""
    problems = []
    for request in (it for it in requests if it.status and it.status < 400 and it.status != 307):
        response = operation(request.method, request.path)["responses"].get(str(request.status))
        if response is None:
            problems.append(f"{request.method} {request.path}: status {request.status} is not described")
        elif request.status < 300 and (schema := _json_schema(response)):
            found = _mismatches(request.answer, schema, partial=True)
            problems += [f"{request.method} {request.path}: {problem}" for problem in found]
    return problems


def operation(method, path):
    # Not described, but it is where GitHub's own redirects and Link headers lead.
    path = re.sub(r"^/repositories/\d+", "/repos/owner/name", path)
    matches = (item.get(method.lower()) for pattern, item in _paths() if pattern.fullmatch(path))
    return next(filter(None, matches), None)


def examples(method, path):
    """The description's own examples of a successful answer."""
    for status, response in operation(method, path)["responses"].items():
        if status.startswith("2"):
            content = _resolved(response)["content"]["application/json"]
            yield from map(_example, content["examples"].values())


def _example(node):
    value = _resolved(node)["value"]
    return _example(value) if "$ref" in value else value


@functools.cache
def _description():
    return json.loads(DESCRIPTION.read_bytes())


@functools.cache
def _paths():
    """As patterns, the most literal first: a ref may hold slashes, but /commits/{ref}/check-runs is no commit."""
    paths = []
    for template, item in sorted(
        _description()["paths"].items(), key=lambda entry: -len(re.sub("{.*?}", "", entry[0]))
    ):
        pattern = re.escape(template)
        for parameter in (it for method in item.values() for it in _parameters(method, "path").values()):
            text = ".+" if parameter.get("x-multi-segment") else "[^/]+"
            value = r"\d+" if parameter["schema"].get("type") == "integer" else text
            pattern = pattern.replace(re.escape(f"{{{parameter['name']}}}"), value)
        paths.append((re.compile(pattern), item))
    return paths


def _parameters(described, place):
    return {it["name"]: it for it in map(_resolved, described.get("parameters", ())) if it["in"] == place}


def _request_problems(request):
    described = operation(request.method, request.path)
    if not described:
        yield "no such operation"
        return
    parameters = _parameters(described, "query")
    for name, value in request.query.items():
        if name not in parameters:
            yield f"unknown query parameter {name}"
        else:
            schema = _resolved(parameters[name]["schema"])
            typed = int(value) if schema.get("type") == "integer" and value.isdigit() else value
            yield from (f"{name}: {problem}" for problem in _mismatches(typed, schema))
    yield from (
        f"{name} is missing" for name, it in parameters.items() if it.get("required") and name not in request.query
    )
    body = described.get("requestBody")
    if request.body is not None:
        yield from _mismatches(request.body, _json_schema(body)) if body else ["it takes no body"]
    elif body and body.get("required"):
        yield "the body is missing"


def _json_schema(message):
    return _resolved(message).get("content", {}).get("application/json", {}).get("schema")


def _resolved(node):
    while "$ref" in node:
        node = functools.reduce(dict.get, node["$ref"].split("/")[1:], _description())
    return node


def _mismatches(value, schema, partial=False):
    for error in _validator(json.dumps(schema), partial).iter_errors(value):
        cause = best_match([error])
        yield f"{cause.json_path}: {cause.message[:200]}"
    yield from (f"unknown key {key}" for key in _unknown_keys(value, [schema]))


@functools.cache
def _validator(schema, partial):
    return Draft7Validator(_converted(json.loads(schema), partial))


def _converted(schema, partial):
    """OpenAPI 3.0's dialect as plain JSON Schema. If `partial`, no field is required."""
    schema = dict(_resolved(schema))
    if partial:
        schema.pop("required", None)
        if "oneOf" in schema:  # with nothing required, several alternatives can fit
            schema["anyOf"] = schema.pop("oneOf")
    if "properties" in schema:
        schema["properties"] = {name: _converted(it, partial) for name, it in schema["properties"].items()}
    if "items" in schema:
        schema["items"] = _converted(schema["items"], partial)
    for keyword in schema.keys() & {"oneOf", "anyOf", "allOf"}:
        schema[keyword] = [_converted(it, partial) for it in schema[keyword]]
    return {"anyOf": [schema, {"type": "null"}]} if schema.get("nullable") else schema


def _alternatives(schemas):
    for schema in map(_resolved, schemas):
        yield schema
        yield from _alternatives(it for keyword in ("oneOf", "anyOf", "allOf") for it in schema.get(keyword, ()))


def _unknown_keys(value, schemas):
    """The description allows any further key almost everywhere, which would let a misspelt one pass."""
    schemas = list(_alternatives(schemas))
    if isinstance(value, list):
        for item in value:
            yield from _unknown_keys(item, [it["items"] for it in schemas if "items" in it])
    elif isinstance(value, dict):
        is_map = any(isinstance(it.get("additionalProperties"), dict) for it in schemas)
        for key, item in value.items():
            if known := [it["properties"][key] for it in schemas if key in it.get("properties", ())]:
                yield from (f"{key}.{inner}" for inner in _unknown_keys(item, known))
            elif not is_map:
                yield key
