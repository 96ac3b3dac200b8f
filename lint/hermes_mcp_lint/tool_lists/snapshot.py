"""Reads and writes the snapshot, the lock file that stores tool lists next to a config."""

import json
import os
import sys
from collections.abc import Callable
from types import NoneType
from typing import Any, NamedTuple

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import MEGABYTE
from hermes_mcp_lint.hermes.naming import UTILITIES
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.tool_lists.identity import Identity, LegacyIdentity, compute_identity, normalize_entry
from hermes_mcp_lint.tool_lists.legacy_identity import compute_legacy_identity
from hermes_mcp_lint.tool_lists.tool_list import MAX_TOOLS, Tool, ToolList

FORMAT_VERSION = 3
SIZE_LIMIT = 64 * MEGABYTE

Snapshot = dict[str, ToolList]


def get_snapshot_path(config_path: str) -> str:
    return os.path.splitext(config_path)[0] + ".mcp-lock.json"


def matches_server(tool_list: ToolList, server: Server) -> bool:
    """Return whether `tool_list` was recorded for `server`, as far as the list's format can tell."""
    return not list_changed_keys(tool_list, server)


def list_changed_keys(tool_list: ToolList, server: Server) -> list[str]:
    """Return the keys of `server` whose digests differ. In formats 1 and 2, `command` and `args` share a digest."""
    saved = tool_list.identity
    if not isinstance(saved, LegacyIdentity):
        digests = zip(Identity._fields, saved, compute_identity(server), strict=True)
        return [key for key, saved_digest, digest in digests if saved_digest != digest]

    # These formats depend on the YAML loader of the target version with which they were written.
    node = server.node if server.is_mapping else None
    entries = [node.to_value(), node.to_value(lambda: True)] if node else [server.raw]
    candidates = [item for item in map(compute_legacy_identity, entries) if item.endpoint == saved.endpoint]
    if not candidates:
        return ["url"] if server.is_http else ["command", "args"]
    return [] if saved.env in (None, *(item.env for item in candidates)) else ["env"]


def is_outdated_by_change(
    tool_list: ToolList, server: Server, previous_list: ToolList | None, previous_server: Server
) -> bool:
    """Return whether the entry changed and its saved list did not, which covers the changes that no digest shows."""
    if previous_list is None or previous_list.identity != tool_list.identity:
        return False
    is_recorded_again = isinstance(tool_list.identity, LegacyIdentity) and tool_list.tools != previous_list.tools
    return not is_recorded_again and normalize_entry(server) != normalize_entry(previous_server)


class SavedSnapshot(NamedTuple):
    tool_lists: Snapshot
    content: bytes | None
    """The bytes that `tool_lists` was parsed from; None if there is no snapshot."""


def load_snapshot(path: str, read_file: Callable[[str, int], bytes | None]) -> SavedSnapshot:
    """Load the snapshot at `path`. `read_file` takes a path and a size limit, and returns None for no file."""
    try:
        content = read_file(path, SIZE_LIMIT)
        return SavedSnapshot({} if content is None else parse_snapshot(content), content)
    except CannotCheck as error:
        raise CannotCheck(f"its snapshot {os.path.basename(path)} {error}") from None


def parse_snapshot(content: bytes) -> Snapshot:
    try:
        stored = json.loads(content)
        version = _require_type(stored["version"], int)
        if version > FORMAT_VERSION:
            raise CannotCheck(f"has format version {version}, which needs a newer hermes-mcp-lint")
        return {name: _parse_listing(server) for name, server in stored["servers"].items()}
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        location = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise CannotCheck(f"is corrupt{location}; restore it, or delete it and run `snapshot` again") from None


def _require_type(value: Any, *allowed_types: type) -> Any:
    if type(value) not in allowed_types:
        raise TypeError
    return value


def _parse_listing(record: dict[str, Any]) -> ToolList:
    if len(record["tools"]) > MAX_TOOLS:
        raise CannotCheck(f"lists more than the limit of {MAX_TOOLS:,} tools for one server")
    return ToolList(
        [_parse_tool(name, tool) for name, tool in record["tools"].items()],
        tuple(kind for kind in UTILITIES if kind in _require_type(record["capabilities"], list)),
        _parse_identity(record),
    )


def _parse_identity(record: dict[str, Any]) -> Identity | LegacyIdentity:
    """A format 3 file keeps the digests of formats 1 and 2 for a server that was not listed again."""
    identity = record["identity"]
    if isinstance(identity, str):
        return LegacyIdentity(identity, _require_type(record.get("env_identity"), str, NoneType))
    return Identity(**{key: _require_type(digest, str) for key, digest in identity.items()})


def _parse_tool(name: str, record: dict[str, Any]) -> Tool:
    definition_size = _require_type(record.get("definition_size"), int, NoneType)
    if not 0 <= (definition_size or 0) <= sys.maxsize:
        raise ValueError
    return Tool(
        name,
        description=_require_type(record["description"], str),
        destructive=_require_type(record["destructive"], bool, NoneType),
        input_digest=_require_type(record["input"], str),
        read_only=_require_type(record.get("read_only"), bool, NoneType),
        definition_size=definition_size,
    )


def serialize_snapshot(snapshot: Snapshot) -> bytes:
    """Return sorted ASCII JSON without a timestamp, so that a diff shows every change and no invisible character."""
    servers = {
        name: {
            **_serialize_identity(tool_list.identity),
            "capabilities": sorted(tool_list.capabilities),
            "tools": {tool.name: _serialize_tool(tool) for tool in tool_list.tools.values()},
        }
        for name, tool_list in snapshot.items()
    }
    return (json.dumps({"version": FORMAT_VERSION, "servers": servers}, indent=2, sort_keys=True) + "\n").encode()


def _serialize_identity(identity: Identity | LegacyIdentity) -> dict[str, object]:
    if isinstance(identity, LegacyIdentity):
        return {"identity": identity.endpoint, "env_identity": identity.env}
    return {"identity": {key: digest for key, digest in identity._asdict().items() if digest}}


def _serialize_tool(tool: Tool) -> dict[str, object]:
    return {
        "description": tool.description,
        "destructive": tool.destructive,
        "input": tool.input_digest,
        "read_only": tool.read_only,
        "definition_size": tool.definition_size,
    }
