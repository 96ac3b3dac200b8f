"""The names under which Hermes registers a server's tools."""

import re
from collections import defaultdict

from hermes_mcp_lint.core.text import compute_sha256
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.versions import VersionTracker

UTILITIES = {"resources": ("list_resources", "read_resource"), "prompts": ("list_prompts", "get_prompt")}
"""Tools that Hermes adds itself, by the server capability (and the `tools` key) that enables them."""

EVENT_UTILITIES = ("list_event_types", "subscribe_event", "unsubscribe_event")
"""Tools that `events: true` adds regardless of filters and capabilities."""

MAX_NAME_LENGTH = 64
_TRUNCATED_LENGTH = 55


def sanitize_name(name: object) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", str(name or ""))


def build_full_name(server: object, tool: str, version: VersionTracker) -> str:
    separator = "__" if version.resolve_change(changes.DOUBLE_UNDERSCORE) else "_"
    return separator.join(["mcp", sanitize_name(server), sanitize_name(tool)])


def build_registered_name(server: object, tool: str, version: VersionTracker) -> str:
    name = build_full_name(server, tool, version)
    if len(name) > MAX_NAME_LENGTH and version.resolve_change(changes.NAMES_CLAMPED):
        return _truncate_name(name)
    return name


def _truncate_name(name: str) -> str:
    return f"{name[:_TRUNCATED_LENGTH]}_{compute_sha256(name.encode())[:8]}"


def list_recorded_names(server: object, tool: str) -> list[str]:
    """Return the registered names of `tool` on all releases, since a database outlives upgrades."""
    old_name, name = (separator.join(["mcp", sanitize_name(server), sanitize_name(tool)]) for separator in ("_", "__"))
    return [old_name, name, _truncate_name(name)] if len(name) > MAX_NAME_LENGTH else [old_name, name]


def list_recorded_prefixes(server: object) -> tuple[str, str]:
    """Return prefixes such that each result of `list_recorded_names` for `server` has one."""
    return f"mcp_{sanitize_name(server)}_", f"mcp__{sanitize_name(server)}__"[:_TRUNCATED_LENGTH]


def strip_prefix(name: str, server: object) -> str | None:
    """Return the tool in `mcp_<server>_<tool>` or `mcp__<any server>__<tool>`, or None for any other `name`."""
    if not name.startswith("mcp_"):
        return None
    for server_name in (sanitize_name(server), str(server)):
        for prefix in (f"mcp__{server_name}__", f"mcp_{server_name}_"):
            if name.startswith(prefix):
                return name.removeprefix(prefix) or None
    if not name.startswith("mcp__"):
        return None
    return name.removeprefix("mcp__").partition("__")[2] or None


def group_colliding_tools(tools: list[str]) -> list[list[str]]:
    """Return each group of `tools` that share a sanitized name."""
    groups = defaultdict(list)
    for tool in tools:
        groups[sanitize_name(tool)].append(tool)
    return [group for group in groups.values() if len(group) > 1]


def drops_shadowed_utility(version: VersionTracker) -> bool:
    return version.resolve_change(changes.ALIKE_TOOLS_DROPPED) and not version.resolve_change(
        changes.NATIVE_BEATS_UTILITY
    )


def register_tools(server: object, tools: list[str], utilities: list[str], version: VersionTracker) -> dict[str, str]:
    """Return the registered name of each of `tools` and `utilities` that no name collision drops."""
    dropped_names = set()
    for group in group_colliding_tools(tools):
        dropped_names.update(group if version.resolve_change(changes.ALIKE_TOOLS_DROPPED) else group[:-1])
    for tool in tools:
        if sanitize_name(tool) in utilities and drops_shadowed_utility(version):
            dropped_names.update([tool, sanitize_name(tool)])
    return {
        tool: build_registered_name(server, tool, version) for tool in tools + utilities if tool not in dropped_names
    }
