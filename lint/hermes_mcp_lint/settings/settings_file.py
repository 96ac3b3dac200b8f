"""Finds and parses the settings file."""

import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import iterate_ancestors, read_bytes
from hermes_mcp_lint.core.message import format_suggestion
from hermes_mcp_lint.settings.options import Settings
from hermes_mcp_lint.settings.validation import validate_settings

SETTINGS_FILE_NAME = ".hermes-mcp-lint.toml"
PYPROJECT_FILE_NAME = "pyproject.toml"
_FILE_NAMES = (SETTINGS_FILE_NAME, PYPROJECT_FILE_NAME)
_LOADING_KEYS = ("hermes-version", "host", "exclude", "managed-dir", "partial-configs")


class _ValueType(NamedTuple):
    description: str
    accepts: Callable[[Any], bool]


def _is_string_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_string_table(value: Any) -> bool:
    return isinstance(value, dict) and _is_string_list(list(value.values()))


def _is_list_table(value: Any) -> bool:
    return isinstance(value, dict) and all(map(_is_string_list, value.values()))


_STRING = _ValueType("a string", lambda value: isinstance(value, str))
_STRING_LIST = _ValueType("a list of strings", _is_string_list)
_RULE_LIST_TABLE = _ValueType("a table of lists of rule names", _is_list_table)
_KEY_TYPES = {
    "hermes-version": _STRING,
    "select": _STRING_LIST,
    "extend-select": _STRING_LIST,
    "ignore": _STRING_LIST,
    "fail-level": _STRING,
    "host": _ValueType("true or false", lambda value: isinstance(value, bool)),
    "exclude": _STRING_LIST,
    "allowed-keys": _STRING_LIST,
    "severity": _ValueType("a table of rule names and severities", _is_string_table),
    "per-file-ignores": _RULE_LIST_TABLE,
    "per-server-ignores": _RULE_LIST_TABLE,
    "managed-dir": _STRING,
    "partial-configs": _STRING_LIST,
    "policy": _ValueType("a table", lambda value: isinstance(value, dict)),
}


def iterate_settings_paths(directory: str) -> Iterator[str]:
    """Yield every path at which a settings file for `directory` can be, the nearest first."""
    for parent in iterate_ancestors(directory):
        yield from (os.path.join(parent, name) for name in _FILE_NAMES)


def find_settings(directory: str, *, explicit: Settings | None = None) -> Settings:
    """Return `explicit`, else the nearest settings in `directory` or its ancestors, else the defaults.

    `enclosing` holds every other file with a policy up to the repository root; without git, in any ancestor.
    """
    nearest = explicit
    enclosing = []
    is_above_root = False
    for parent in iterate_ancestors(directory):
        for path in (os.path.join(parent, name) for name in _FILE_NAMES):
            if is_above_root and nearest:
                break
            settings = read_settings(path) if os.path.isfile(path) else None
            if nearest is None:
                nearest = settings
            elif settings and settings.policy:
                enclosing.append(settings)
        is_above_root = is_above_root or os.path.exists(os.path.join(parent, ".git"))
    return (nearest or Settings())._replace(enclosing=tuple(enclosing))


def read_settings(path: str) -> Settings | None:
    """Return the validated settings in `path`, or None if the file has no table for this tool."""
    try:
        table = _decode_table(read_bytes(path), path)
        return None if table is None else _parse_table(table, os.path.dirname(path))
    except (CannotCheck, ValueError, RecursionError) as error:
        raise CannotCheck(f"settings in {path}: {error}") from None


def parse_loading_settings(content: bytes, path: str) -> Settings | None:
    """Return only the settings that decide what is loaded, or None if `content` has no table for this tool."""
    table = _decode_table(content, path)
    if not isinstance(table, dict):
        return None
    return _parse_table({key: table[key] for key in _LOADING_KEYS if key in table}, os.path.dirname(path))


def has_settings_table(content: bytes, path: str) -> bool:
    """Return whether `content` has a table for this tool, or an error that can hide one."""
    try:
        return _decode_table(content, path) is not None
    except CannotCheck, ValueError, RecursionError:
        return True


def _decode_table(content: bytes, path: str) -> Any:
    text = content.decode("utf-8-sig")
    is_pyproject = os.path.basename(path) == PYPROJECT_FILE_NAME
    if is_pyproject and "hermes-mcp-lint" not in text.replace("_", "-"):
        return None
    import tomllib

    table = tomllib.loads(text)
    if not is_pyproject and "tool" not in table:
        return table
    tool_tables = table.get("tool")
    if not isinstance(tool_tables, dict):
        return None
    if "hermes_mcp_lint" in tool_tables:
        raise CannotCheck("unknown table `tool.hermes_mcp_lint`; did you mean `tool.hermes-mcp-lint`?")
    return tool_tables.get("hermes-mcp-lint")


def _parse_table(table: Any, directory: str) -> Settings:
    if not isinstance(table, dict):
        raise CannotCheck("`tool.hermes-mcp-lint` must be a table")
    fields: dict[str, Any] = {"folder": directory}
    for key, value in table.items():
        if key == "connect":
            raise CannotCheck("`connect` runs the config's commands, so only the command line can enable it")
        if key not in _KEY_TYPES:
            raise CannotCheck(f"unknown setting `{key}`{format_suggestion(key, _KEY_TYPES)}")
        if not _KEY_TYPES[key].accepts(value):
            raise CannotCheck(f"`{key}` must be {_KEY_TYPES[key].description}")
        fields[key.replace("-", "_")] = tuple(value) if isinstance(value, list) else value
    settings = Settings(**fields)
    validate_settings(settings)
    return settings
