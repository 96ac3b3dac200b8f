"""Suggests the value that an invalid one most likely stands for, for `invalid-value`."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from hermes_mcp_lint.core.text import FuzzyMatcher
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath, Mapping, Node, Scalar, Sequence, walk_nodes
from hermes_mcp_lint.document.serialized_values import parse_serialized_value, split_command_line
from hermes_mcp_lint.hermes.schema import Schema, Violation, get_schema_at
from hermes_mcp_lint.hermes.server import BOOL_LIKE_WORDS, Server
from hermes_mcp_lint.rules.commands.command_with_arguments import suggest_command_split
from hermes_mcp_lint.rules.commands.word_splitting import is_ambiguous_split
from hermes_mcp_lint.rules.patches import (
    RemoveValue,
    RenameKey,
    SetValue,
    SuggestedFix,
    suggest_fix,
    suggest_unsafe_fix,
)

_BOOLEANS_BY_WORD = {
    **BOOL_LIKE_WORDS,
    **dict.fromkeys(("y", "enable", "enabled"), True),
    **dict.fromkeys(("n", "disable", "disabled", "none", "0.0"), False),
}
_SECONDS_BY_UNIT = {"": 1, "s": 1, "sec": 1, "ms": 0.001, "m": 60, "min": 60, "h": 3600}
_DURATION_KEY_SUFFIXES = ("timeout", "_interval", "_seconds")
_STRING_COLLECTION_KEYS = ("args", "env", "headers", "include", "exclude", "client_cert")
_FURTHER_PAIR = r"[,;] ?[\w-]++(?:=|: )| [A-Z_]++="
"""Text that may be either part of a value or the next pair."""
_SPLITTABLE_PATHS = ((), ("args",), ("env",), ("headers",))
"""Paths at which a string is split into a collection, which preserves its `${NAME}` references."""

type _Fixes = Iterator[SuggestedFix]


class LocatedValue(NamedTuple):
    """The expanded `value` at `path` in an entry. `node` and `key_node` belong to `document`, which decides it."""

    path: KeyPath
    value: Any
    schema: Schema
    on_key: bool
    document: Document
    node: Node | None
    key_node: Scalar | None

    def accepts_type(self, type_name: str) -> bool:
        return type_name in self.schema.get("type", ())

    @property
    def expects_string(self) -> bool:
        return self.schema.get("type") in ("string", ["string", "null"])

    @property
    def expects_number(self) -> bool:
        return self.accepts_type("number") or self.accepts_type("integer")


def locate_violation(server: Server, deployment: Deployment, violation: Violation) -> LocatedValue:
    document, key_path = deployment.locate_value(server.path + violation.path, server.version)
    location = document.find_node(key_path)
    node = location.node if location else None
    value: Any = server.expanded
    for step in violation.path:
        value = value[step]
    if not server.is_mapping:
        value = node.to_value() if node else None
    return LocatedValue(
        path=violation.path,
        value=value,
        schema=get_schema_at(violation.path) or {},
        on_key=violation.on_key,
        document=document,
        node=node,
        key_node=location.key if location else None,
    )


def guess_boolean(value: Any) -> bool | None:
    """Return the boolean that `value` suggests to a reader, whether or not Hermes recognizes it."""
    return None if value is None else _BOOLEANS_BY_WORD.get(str(value).strip().lower())


def suggest_value_fixes(server: Server, located: LocatedValue) -> _Fixes:
    node = located.node
    if node is None:
        return
    if located.on_key and located.key_node:
        yield suggest_fix("Quote the name", RenameKey(located.path, located.key_node.text))
    elif not isinstance(node, Scalar):
        yield from _suggest_collection_fixes(server, located, node)
    elif "${" not in node.text or located.path in _SPLITTABLE_PATHS or parse_serialized_value(node.text):
        yield from _suggest_scalar_fixes(located, node.text)


def _suggest_scalar_fixes(located: LocatedValue, text: str) -> _Fixes:
    path = located.path
    key = path[-1] if path else None
    is_string = isinstance(located.value, str)
    accepts_collection = located.accepts_type("array") or located.accepts_type("object")
    if is_string and accepts_collection and (collection := parse_serialized_value(text)):
        if key not in _STRING_COLLECTION_KEYS:
            yield suggest_fix("Deserialize the string", SetValue(path, collection.to_value()))
        elif not _contains_null(collection):
            yield suggest_fix("Deserialize the string", SetValue(path, collection.to_raw_value()))
    elif not path:
        yield from _suggest_entry_mapping(text, located.value)
    elif path in (("ssl_verify",), ("sampling",), ("elicitation",)) or (
        located.accepts_type("boolean") and key != "auth"
    ):
        yield from _suggest_boolean(path, located.value)
    elif located.expects_number:
        if is_string and (number := _parse_number(text, allows_unit=_is_duration(path))):
            yield suggest_fix("Convert to a number", SetValue(path, number))
    elif path in (("args",), ("tools",), ("env",), ("headers",)):
        yield from _suggest_split(path, text, located.value)
    else:
        yield from _suggest_string(located, text)


def _suggest_entry_mapping(text: str, value: Any) -> _Fixes:
    """Replace an entry that is a URL or a command line with a mapping, or remove an empty one."""
    if not value:
        yield suggest_unsafe_fix("Remove the entry", RemoveValue(()))
    elif isinstance(value, str) and guess_boolean(value) is None:
        words = split_command_line(text)
        if is_ambiguous_split(words):
            return
        is_url = re.match(r"\w+://", text)
        entry = {"url": text} if is_url else {"command": "".join(words[:1]), "args": words[1:]}
        yield suggest_unsafe_fix("Convert to a mapping", SetValue((), entry))


def _suggest_boolean(path: KeyPath, value: Any) -> _Fixes:
    boolean = guess_boolean(value)
    if path[-1] == "ssl_verify":
        suggest = suggest_fix if boolean else suggest_unsafe_fix
        yield suggest("Write `true`", SetValue(path, value=True))
    elif boolean is not None and path[-1] in ("sampling", "elicitation"):
        yield suggest_fix("Convert to a mapping", SetValue(path, {"enabled": boolean}))
    elif boolean is not None:
        is_guess = str(value).strip().lower() == "none"  # it may also mean "not set"
        suggest = suggest_unsafe_fix if is_guess else suggest_fix
        yield suggest(t"Write `{str(boolean).lower():public}`", SetValue(path, boolean))


def _suggest_split(path: KeyPath, text: str, value: Any) -> _Fixes:
    """Convert the scalar `text` to the collection that `path` expects."""
    match path[0]:
        case "args" if not isinstance(value, bool):
            words = [] if value is None else split_command_line(text)
            if not is_ambiguous_split(words):
                yield suggest_fix("Convert to a list", SetValue(path, words))
        case "tools" if isinstance(value, str) and guess_boolean(value) is None:
            yield suggest_unsafe_fix("Move to `tools.include`", SetValue(path, {"include": [text]}))
        case "env":
            yield from _suggest_mapping(path, split_command_line(text))
        case "headers":
            yield from _suggest_mapping(path, [text])


def _suggest_string(located: LocatedValue, text: str) -> _Fixes:
    if "examples" in located.schema:
        if nearest := FuzzyMatcher(located.schema["examples"]).find_nearest(located.value):
            yield suggest_unsafe_fix(t"Write `{nearest:public}`", SetValue(located.path, nearest))
    elif located.expects_string and not isinstance(located.value, str):
        if located.value is not None:
            yield suggest_fix("Quote the value", SetValue(located.path, text))
        elif not text:
            yield suggest_unsafe_fix("Write an empty string", SetValue(located.path, ""))


def _suggest_collection_fixes(server: Server, located: LocatedValue, node: Node) -> _Fixes:
    path = located.path
    raw_value = node.to_raw_value()
    has_null = _contains_null(node)
    is_list = isinstance(node, Sequence) and raw_value and not has_null
    is_string_list = is_list and all(isinstance(item, str) for item in raw_value)
    source_text = located.document.source.text[node.start : node.end]
    match path:
        case ("command",) if is_string_list:
            yield from suggest_command_split(server, raw_value)
        case ("tools",) if is_string_list:
            yield suggest_unsafe_fix("Move to `tools.include`", SetValue(path, {"include": raw_value}))
        case ("oauth", "scope") if is_string_list:
            yield suggest_fix("Join the scopes", SetValue(path, " ".join(raw_value)))
        case ("env" | "headers",) if not has_null:
            yield from _suggest_mapping(path, raw_value)
        case ("tools", "include" | "exclude") if isinstance(node, Mapping):
            yield from _suggest_name_list(path, node.to_value())
        case (_, _) if located.schema.get("type") == "string" and "\n" not in source_text and not node.is_alias:
            yield suggest_unsafe_fix("Quote the value", SetValue(path, source_text))


def _suggest_name_list(path: KeyPath, flags: dict[Any, Any]) -> _Fixes:
    """Convert `{name: true}` to a list, unless a value is neither boolean nor null and would be lost."""
    if all(flag is None or isinstance(flag, bool) for flag in flags.values()):
        names = [name for name, flag in flags.items() if flag is not False]
        yield suggest_unsafe_fix("Convert to a list", SetValue(path, names))


def _suggest_mapping(path: KeyPath, items: list[Any]) -> _Fixes:
    """Convert `items` to a mapping, unless one has an unknown form or a name repeats."""
    pairs = []
    for item in items:
        item_pairs = _parse_pairs(item)
        if item_pairs is None:
            return
        pairs += item_pairs
    mapping = dict(pairs)
    if len(mapping) == len(pairs):
        is_guess = any(isinstance(item, str) and re.search(_FURTHER_PAIR, item) for item in items)
        suggest = suggest_unsafe_fix if is_guess else suggest_fix
        yield suggest("Convert to a mapping", SetValue(path, mapping))


def _parse_pairs(item: Any) -> list[tuple[str, Any]] | None:
    """Parse `NAME=value`, `Name: value`, `[NAME, value]`, `{NAME: value}` or Kubernetes's `{name: ..., value: ...}`."""
    match item:
        case {"name": name, "value": value, **other_fields} if not other_fields:
            return [(str(name), value)]
        case {"name": _} if len(item) > 1:  # such as `valueFrom`
            return None
        case dict():
            return list(item.items())
        case [str(name), str(value)]:
            return [(name, value)]
        case str() if pair := re.fullmatch(r"([\w.-]++)(?:=|: *+)(.*)", item):
            return [(pair[1], pair[2])]
        case _:
            return None


def _is_duration(path: KeyPath) -> bool:
    return path[0] != "tool_costs" and str(path[-1]).endswith(_DURATION_KEY_SUFFIXES)


def _contains_null(collection: Node) -> bool:
    """Return whether `collection` has a null, which a conversion to strings would turn into text."""
    return any(isinstance(node, Scalar) and node.value is None for _, node in walk_nodes(collection))


def _parse_number(text: str, *, allows_unit: bool) -> float | None:
    """Parse a decimal number. With `allows_unit`, convert a duration such as `2m` to seconds."""
    match = re.fullmatch(r"(\d{1,9}(?:\.\d{1,9})?(?:e\d)?)\s*+([a-z]*+)", text.strip())
    if not match or match[2] not in _SECONDS_BY_UNIT or (match[2] and not allows_unit):
        return None
    number = float(match[1]) * _SECONDS_BY_UNIT[match[2]]
    return int(number) if number.is_integer() else number
