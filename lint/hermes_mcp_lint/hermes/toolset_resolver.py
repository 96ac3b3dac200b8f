"""Resolves toolset lists to servers in Hermes's two steps: select toolset names, then expand each name."""

import ast
import warnings
from collections.abc import Set
from typing import Any

from hermes_mcp_lint.hermes import changes, toolsets
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.toolsets import ALL_TOOLSETS_NAMES
from hermes_mcp_lint.hermes.versions import VersionTracker

_PREFIX = "mcp-"


def _parse_list_literal(text: str) -> set[str] | None:
    """Return the items of `text` if it is a Python list literal."""
    if not text.strip().startswith("["):
        return None

    try:
        with warnings.catch_warnings(action="ignore"):  # An invalid escape sequence emits a SyntaxWarning.
            value = ast.literal_eval(text.strip())
        return toolsets.parse_toolset_names(value) if isinstance(value, list) else None
    except ValueError, SyntaxError, TypeError, MemoryError, RecursionError:
        return None


def parse_platform_list(value: Any, version: VersionTracker) -> set[str] | None:
    """Return the names in a `platform_toolsets` value, or None if Hermes uses the platform's default."""
    if isinstance(value, list):
        return toolsets.parse_toolset_names(value)
    names = _parse_list_literal(value) if isinstance(value, str) else None
    return names if names is not None and version.resolve_change(changes.TOOLSET_STRINGS_PARSED) else None


def parse_disabled_toolsets(value: Any, version: VersionTracker) -> set[str]:
    """Return the names in `agent.disabled_toolsets`.

    Older versions iterate over `value`: the characters of a string, or the keys of a mapping. Newer versions
    parse a string, trim each name and ignore a mapping.
    """
    if not isinstance(value, str | list | dict):
        return set()
    names = set(map(str, value))
    parsed_names = set() if isinstance(value, dict) else names
    if isinstance(value, str):
        literal_names = _parse_list_literal(value)
        parsed_names = {value} if literal_names is None else literal_names
    parsed_names = {name.strip() for name in parsed_names}
    return parsed_names if parsed_names != names and version.resolve_change(changes.TOOLSET_STRINGS_PARSED) else names


class ToolsetResolver:
    """Selects and expands toolset names for the loaded `servers`.

    `masked_names` are plugin servers that share a name with a non-mapping entry: they connect, but the
    selection does not count them as enabled. `empty_names` are the servers known to register no tool.
    """

    def __init__(
        self, servers: list[Server], version: VersionTracker, *, masked_names: Set[str], empty_names: Set[str]
    ) -> None:
        self._version = version
        self._empty_names = empty_names
        configured = [server for server in servers if server.is_mapping]
        connected = [server for server in configured if server.enabled]
        self._configured = {str(server.name) for server in configured}
        self._connected = {str(server.name): server for server in connected}
        # The selection reads `enabled: 0` as false even in versions that connect to such a server.
        self._enabled = {str(server.name) for server in connected if not _is_integer_zero(server.raw.get("enabled"))}
        self._enabled -= masked_names
        # Only a server that has the name of a built-in toolset depends on the built-in table.
        self._table = toolsets.select_table(self._configured, version)
        self._has_builtin_name = not self._configured.isdisjoint(self._table.static | self._table.reserved)

    def select_for_platform(self, names: Set[str] | None, platform: str) -> set[str]:
        """Return the toolset names that the list `names` selects on `platform`."""
        if names is None:
            return set(self._enabled)
        names = self._remove_server_prefixes(names)
        passthrough = set(names - self._table.reserved)
        selected = passthrough - self._enabled - {"no_mcp"}
        if self._has_builtin_name:
            selected |= toolsets.select_builtin_toolsets(names, platform)
        if "no_mcp" in names:
            return selected
        allowlist = passthrough & self._enabled
        if allowlist or (
            passthrough & self._configured and self._version.resolve_change(changes.DISABLED_SERVER_ALLOWLIST)
        ):
            return selected | allowlist
        return selected | self._enabled

    def select_for_job(self, names: Set[str]) -> set[str]:
        """Return the toolset names that a cron job's non-empty `enabled_toolsets` selects."""
        if "no_mcp" in names or not self._enabled.isdisjoint(names):
            return set(names - {"no_mcp"})
        return self._enabled | set(names)

    def _remove_server_prefixes(self, names: Set[str]) -> Set[str]:
        prefixed = {name for name in names - self._configured if name.removeprefix(_PREFIX) in self._configured}
        prefixed = {name for name in prefixed if name.removeprefix(_PREFIX) not in self._table.reserved}
        if prefixed and self._version.resolve_change(changes.PREFIXED_ALLOWLIST):
            return (names - prefixed) | {name.removeprefix(_PREFIX) for name in prefixed}
        return names

    def resolve_toolsets(self, names: Set[str]) -> frozenset[str]:
        """Return the servers whose tools the toolsets `names` contain."""
        included = {inner for name, inners in toolsets.INCLUDES.items() if name in names for inner in inners}
        resolved = (self._resolve_toolset(name) for name in (names | included) - ALL_TOOLSETS_NAMES)
        servers = frozenset(name for name in resolved if name is not None)
        if ALL_TOOLSETS_NAMES.isdisjoint(names):
            return servers
        if any(map(self._breaks_all_toolset, self._connected.values())):
            return frozenset()
        return servers | {name for name in self._connected if self._is_in_all_toolset(name)}

    def resolve_without_selection(self) -> frozenset[str]:
        """Return the servers of every toolset. Unlike `all`, this sorts no names, so a numeric name is included."""
        servers = self._connected.values()
        if any(server.name in ALL_TOOLSETS_NAMES and self._breaks_all_toolset(server) for server in servers):
            return frozenset()
        return frozenset(
            str(server.name)
            for server in servers
            if not isinstance(server.name, str) or self._is_in_all_toolset(server.name)
        )

    def selection_raises(self, names: Set[str] | None) -> bool:
        """The selection expands `all`, which can raise, unless `names` also has a configurable toolset."""
        if names is None or ALL_TOOLSETS_NAMES.isdisjoint(names) or names & toolsets.CONFIGURABLE:
            return False
        return any(map(self._breaks_all_toolset, self._connected.values()))

    def resolve_disabled(self, names: Set[str]) -> frozenset[str]:
        """Return the servers that disabling the toolsets `names` removes."""
        if not ALL_TOOLSETS_NAMES.isdisjoint(names):
            return frozenset(self._connected)
        return self.resolve_toolsets(names)

    def _has_toolset(self, server: Server) -> bool:
        """Hermes creates a server's toolset when the server registers its first tool."""
        return str(server.name) not in self._empty_names and server.starts

    def _breaks_all_toolset(self, server: Server) -> bool:
        """Expanding `all` sorts the server names, which raises for mixed types, and recurses into each name."""
        if server.name in ALL_TOOLSETS_NAMES:
            return self._has_toolset(server) and not self._version.resolve_change(changes.TOOLSET_NAME_SHARED)
        return bool(server.name) and not isinstance(server.name, str) and self._has_toolset(server)

    def disabling_raises(self, disabled_value: Any) -> bool:
        """Older versions call a string method on each item that names a toolset, which raises for a number."""
        if not isinstance(disabled_value, list | dict):
            return False
        numbers = {item for item in disabled_value if isinstance(item, int | float)}
        is_named = any(server.name in numbers and self._has_toolset(server) for server in self._connected.values())
        return is_named and not self._version.resolve_change(changes.TOOLSET_STRINGS_PARSED)

    def _is_in_all_toolset(self, name: str) -> bool:
        if name in ALL_TOOLSETS_NAMES:
            return False
        return name in self._table.static or self._resolve_toolset(name) == name

    def _resolve_toolset(self, name: str) -> str | None:
        """Return the server that the toolset `name` refers to: `mcp-<server>` has priority over a server's name."""
        owner = self._connected.get(name.removeprefix(_PREFIX)) if name.startswith(_PREFIX) else None
        if owner and (name not in self._connected or self._has_toolset(owner)):
            return str(owner.name)
        server = self._connected.get(name)
        if server is None or not isinstance(server.name, str) or name in self._table.registered:
            return None
        if name in self._table.static and not self._version.resolve_change(changes.TOOLSET_NAME_SHARED):
            return None
        return name


def _is_integer_zero(value: Any) -> bool:
    return type(value) is int and value == 0
