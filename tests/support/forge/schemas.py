"""GitHub's published descriptions of its REST and GraphQL APIs, which `.ci/node-tools` downloads."""

import json
import os
import re
from functools import cache
from pathlib import Path

import graphql
import jsonschema

from tests.support.parts import missing

_BLANKS = {"integer": 1, "number": 1, "boolean": False, "array": []}


def schema_folder():
    folder = Path(os.environ.get("TEST_NODE_MODULES", "/nowhere")).parent / "github-schemas"
    return folder if folder.is_dir() else missing("GitHub's API descriptions (see .ci/node-tools)")


@cache
def rest_description():
    return json.loads((schema_folder() / "api.github.com.json").read_bytes(), object_hook=_with_null_as_a_type)


@cache
def graphql_schema():
    introspection = json.loads((schema_folder() / "schema.json").read_bytes())
    return graphql.build_client_schema(introspection.get("data", introspection), assume_valid=True)


def filled(name, /, **fields):
    """An object of the named schema, with a blank for each required field that is not given."""
    return _blank({"$ref": f"#/components/schemas/{name}"}, may_be_null=False) | fields


def violations(method, path, query, body, status, reply):
    """How a request or its reply departs from the description."""
    operation = _operation(method.lower(), path)
    if not operation:
        return [f"{method} {path} is not in the description"]
    known = {_resolved(parameter)["name"] for parameter in operation.get("parameters", [])}
    found = [f"unknown parameter {name}" for name in query.keys() - known]
    if body:
        schema = _json_schema(operation["requestBody"])
        found += _errors(body, schema) + [f"unknown field {name}" for name in body.keys() - schema["properties"].keys()]
    if str(status) not in operation["responses"]:
        return [*found, f"unknown status {status}"]
    return found + _errors(reply, _json_schema(operation["responses"][str(status)]))


def _with_null_as_a_type(node):
    """OpenAPI 3.0 says `nullable` where JSON Schema has the type null."""
    if node.get("nullable") is not True:
        return node
    rest = {key: value for key, value in node.items() if key != "nullable"}
    return {"anyOf": [rest, {"type": "null"}], "nullable": True}


@cache
def _operation(method, path):
    paths = rest_description()["paths"]
    similar = [template for template in paths if template.count("/") == path.count("/") and method in paths[template]]
    matching = [template for template in similar if re.fullmatch(re.sub(r"\{.*?\}", "[^/]+", template), path)]
    return paths[min(matching, key=lambda template: template.count("{"))][method] if matching else None


def _resolved(node):
    while "$ref" in node:
        _, _, section, name = node["$ref"].split("/")
        node = rest_description()["components"][section][name]
    return node


def _json_schema(message):
    schema = _resolved(_resolved(message)["content"]["application/json"]["schema"])
    return schema["anyOf"][0] if schema.get("nullable") else schema


def _errors(value, schema):
    validator = jsonschema.Draft7Validator(schema | {"components": rest_description()["components"]})
    return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value)]


def _blank(schema, may_be_null=True):
    schema = _resolved(schema)
    if schema.get("nullable") and may_be_null:
        return None
    if options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return _blank(options[0])
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type", "object") == "object":
        return {name: _blank(schema["properties"][name]) for name in schema.get("required", [])}
    return _BLANKS.get(schema["type"], "2026-01-01T00:00:00Z" if schema.get("format") == "date-time" else "x")
