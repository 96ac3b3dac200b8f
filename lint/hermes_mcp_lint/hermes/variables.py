"""How Hermes replaces `${VAR}`: in every string value, never in keys, and the result stays a string."""

import re
from collections.abc import Callable
from typing import Any

from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.versions import VersionTracker

Lookup = Callable[[str], str | None]
"""Returns the value of a variable, or None if it is unset or unknown."""

REFERENCE = re.compile(r"\$\{([^}]{1,300}+)\}")
FOREIGN_REFERENCE = (
    r"(?<![^\s=:/,;@\"'])\$(?:env:)?([A-Z_][A-Z0-9_]{2,})(?![\w$])"
    r"|(?<![\w%'])%([A-Z][A-Z0-9_]{2,}|AppData|LocalAppData|UserProfile)%(?![0-9A-F]{2})"
    r"|(?<!\$)\{env:(\w+)\}|(?:^|(?<=Bearer ))\{([A-Z][A-Z0-9_]{2,})\}$"
    r"|(?<![^\s=])\$\((?:([A-Z][A-Z0-9_]{2,})|[a-z][^()]{0,200})\)"
)
"""Unexpanded syntax: `$NAME`, `%NAME%`, `{env:NAME}`, `{NAME}` and `$(...)`. Its last group is the name."""
CONTEXT_NAMES = frozenset(["userHome", "workspaceFolder", "workspaceFolderBasename", "pathSeparator", "/"])


def parse_variable_name(inside_braces: str, version: VersionTracker) -> str | None:
    """Return the variable that `${inside_braces}` reads, or None if `version` does not expand that syntax."""
    name = inside_braces.strip().removeprefix("env:").strip()
    if name != inside_braces and not version.resolve_change(changes.ENV_PREFIX):
        return None
    if name in CONTEXT_NAMES and not version.resolve_change(changes.CONTEXT_VARIABLES):
        return None
    return name


def expand_variables(value: Any, lookup: Lookup, version: VersionTracker) -> Any:
    """Expand a value inside a server entry. The config loader and then the MCP loader each make one pass."""

    def replace_reference(match: re.Match[str]) -> str:
        replacement = _lookup_reference(match, lookup, version)
        if replacement is None:
            return match[0]
        if (not replacement or "${" in replacement) and _is_read_by_config_loader(match[1], version):
            return REFERENCE.sub(lambda inner: _lookup_reference(inner, lookup, version) or inner[0], replacement)
        return replacement or match[0]

    return _substitute_references(value, replace_reference)


def expand_config_value(value: Any, lookup: Lookup, version: VersionTracker) -> Any:
    """Expand a value outside `mcp_servers`, over which only the config loader makes a pass."""

    def replace_reference(match: re.Match[str]) -> str:
        replacement = _lookup_reference(match, lookup, version)
        return replacement if replacement is not None and _is_read_by_config_loader(match[1], version) else match[0]

    return _substitute_references(value, replace_reference)


def _substitute_references(value: Any, replace: Callable[[re.Match[str]], str]) -> Any:
    if isinstance(value, str):
        return REFERENCE.sub(replace, value) if "${" in value else value
    if isinstance(value, dict):
        return {key: _substitute_references(item, replace) for key, item in value.items()}
    if isinstance(value, list):
        return [_substitute_references(item, replace) for item in value]
    return value


def _lookup_reference(match: re.Match[str], lookup: Lookup, version: VersionTracker) -> str | None:
    name = parse_variable_name(match[1], version)
    return lookup(name) if name else None


def _is_read_by_config_loader(inside_braces: str, version: VersionTracker) -> bool:
    name = parse_variable_name(inside_braces, version)
    return name not in CONTEXT_NAMES and (name == inside_braces or version.resolve_change(changes.EMPTY_ENV_PREFIX))


def is_unresolved(value: object) -> bool:
    """Return whether `value` contains a reference, so that its content at run time is unknown."""
    return isinstance(value, str) and "${" in value
