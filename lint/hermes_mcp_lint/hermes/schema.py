"""Loads the JSON Schema, which defines the keys, types, defaults and first versions, and validates values with it."""

import json
import operator
import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from hermes_mcp_lint.document.nodes import KeyPath

type Schema = dict[str, Any]

_ANNOTATIONS = ("x-", "description", "default", "examples", "doNotSuggest")
_NULL_KEY = object()
"""Replaces a null key, which jsonschema would omit from the path of an error."""
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "minimum": operator.ge,
    "exclusiveMinimum": operator.gt,
    "maximum": operator.le,
    "minItems": operator.ge,
    "maxItems": operator.le,
}
_JSON_TYPES: dict[type, str] = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}


class Violation(NamedTuple):
    path: KeyPath
    on_key: bool = False
    """True if the last key of `path` is invalid, as opposed to its value."""


def read_schema_text() -> str:
    directory = import_module("hermes_mcp_lint.schemas").__path__[0]
    with open(os.path.join(directory, "hermes-config.schema.json"), encoding="utf-8") as file:
        return file.read()


@cache
def get_server_schema() -> Schema:
    """Return the schema of one entry, with each `$ref` resolved."""
    references: list[Schema] = []

    def collect_reference(subschema: Schema) -> Schema:
        if "$ref" in subschema:
            references.append(subschema)
        return subschema

    definitions = json.loads(read_schema_text(), object_hook=collect_reference)["definitions"]
    for subschema in references:
        subschema |= definitions[subschema.pop("$ref").rpartition("/")[2]] | subschema
    server: Schema = definitions["server"]
    return server


def get_schema_at(path: KeyPath) -> Schema | None:
    """Return the schema of the value at `path` in an entry, or None if `path` contains an unknown key."""
    schema: Any = get_server_schema()
    for step in path:
        property_schema = schema.get("properties", {}).get(step)
        schema = property_schema or schema.get("additionalProperties") or (type(step) is int and schema.get("items"))
        if not schema:
            return None
    result: Schema = schema
    return result


def get_supported_keys(schema: Schema) -> dict[str, Schema]:
    """Return the properties of `schema` that at least one Hermes version reads."""
    return {
        key: subschema
        for key, subschema in schema.get("properties", {}).items()
        if "x-unread" not in subschema or "x-since" in subschema
    }


def find_violations(value: Any, schema: Schema, path: KeyPath = ()) -> Iterator[Violation]:
    """Yield each location in `value` that jsonschema rejects, prefixed with `path`. Unknown keys are allowed."""
    if is_certainly_valid(value, schema):
        return
    from jsonschema import Draft7Validator  # The import takes about as long as the check of a valid config.

    for error in Draft7Validator(schema).iter_errors(_replace_null_keys(value)):
        if error.validator == "additionalProperties":
            continue
        on_key = "propertyNames" in error.relative_schema_path
        steps = [*error.path, error.instance] if on_key else error.path
        yield Violation((*path, *(None if step is _NULL_KEY else step for step in steps)), on_key=on_key)


def _replace_null_keys(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {_NULL_KEY if key is None else key: _replace_null_keys(item) for key, item in value.items()}


def is_certainly_valid(value: Any, schema: Schema) -> bool:
    """Return True only if jsonschema would accept `value`, apart from unknown keys. False means undecided."""
    return all(_satisfies_keyword(value, keyword, schema) for keyword in _list_assertions(tuple(schema)))


@cache
def _list_assertions(keywords: tuple[str, ...]) -> list[str]:
    return [keyword for keyword in keywords if not keyword.startswith(_ANNOTATIONS)]


def _satisfies_keyword(value: Any, keyword: str, schema: Schema) -> bool:
    """Return False for a keyword that is not listed here, which leaves the decision to jsonschema."""
    argument = schema[keyword]
    match keyword:
        case "type":
            return _JSON_TYPES.get(type(value), "unknown") in argument or (type(value) is int and "number" in argument)
        case "pattern":
            return not isinstance(value, str) or bool(re.search(argument, value))
        case "minimum" | "exclusiveMinimum" | "maximum":
            return not isinstance(value, int | float) or _COMPARISONS[keyword](value, argument)
        case "minItems" | "maxItems":
            return not isinstance(value, list) or _COMPARISONS[keyword](len(value), argument)
        case "items":
            return not isinstance(value, list) or all(is_certainly_valid(item, argument) for item in value)
        case "propertyNames":
            return not isinstance(value, dict) or all(is_certainly_valid(key, argument) for key in value)
        case "properties":
            keys = value.keys() & argument if isinstance(value, dict) else ()
            return all(is_certainly_valid(value[key], argument[key]) for key in keys)
        case "additionalProperties":
            keys = value.keys() - schema.get("properties", ()) if isinstance(value, dict) and argument else ()
            return all(is_certainly_valid(value[key], argument) for key in keys)
        case "not":
            return argument.get("type") == "string" and not isinstance(value, str)
    return False
