"""Models `lazy: true`: the fingerprint of an entry, and registration from the schema cache."""

import json
from typing import Any

from hermes_mcp_lint.core.text import compute_sha256
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.deployment.records import CachedTools
from hermes_mcp_lint.hermes.server import Server, parse_bool_like

_FINGERPRINT_KEYS = ("command", "url", "transport")


def is_lazy(server: Server) -> bool:
    """Return whether Hermes computes the fingerprint of `server` before it connects to any server."""
    is_set = parse_bool_like(server.effective_config.get("lazy"), server.version)
    return bool(is_set) and server.enabled and not server.is_dropped


def _serialize_value(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def find_fingerprint_error(entry: dict[Any, Any]) -> KeyPath | None:
    """Return the key path, relative to `entry`, of the value for which the fingerprint raises."""
    tools = entry.get("tools") or {}
    if not isinstance(tools, dict):
        return ("tools",)
    for key in ("include", "exclude"):
        try:
            _serialize_value(sorted(tools.get(key) or []))
        except TypeError:
            return "tools", key
    for key in (*_FINGERPRINT_KEYS, "args"):
        try:
            _serialize_value(entry.get(key))
        except TypeError, ValueError:
            return (key,)
    return None


def compute_fingerprint(entry: dict[Any, Any]) -> str:
    """Return the schema cache key of an expanded `entry` for which `find_fingerprint_error` is None."""
    tools = entry.get("tools") or {}
    payload = {key: entry.get(key) for key in _FINGERPRINT_KEYS}
    payload["args"] = entry.get("args") or []
    payload |= {f"tools_{key}": sorted(tools.get(key) or []) for key in ("include", "exclude")}
    return compute_sha256(_serialize_value(payload).encode())[:16]


def matches_fingerprint(record: Any, server: Server) -> bool:
    """Return whether the schema cache `record` was written for the current endpoint and filter of `server`."""
    if not isinstance(record, dict) or find_fingerprint_error(server.expanded):
        return False
    return record.get("fingerprint") == compute_fingerprint(server.expanded)


def read_cached_tools(record: Any, server: Server, timestamp: float) -> CachedTools | None:
    """Return the tools in the cache `record` if it matches `server` and has not expired at `timestamp`."""
    if (
        record is None
        or not is_lazy(server)
        or not matches_fingerprint(record, server)
        or _is_expired(record, timestamp)
    ):
        return None
    tools = list_fields(record.get("tools"), "name")
    utilities = list_fields(record.get("utility_tools"), "handler_key")
    return CachedTools(tools, utilities)


def _is_expired(record: dict[str, Any], timestamp: float) -> bool:
    """A `record` without numeric `ttl_ms` and `written_at` never expires."""
    try:
        return bool((timestamp - record["written_at"]) * 1000 >= record["ttl_ms"])
    except KeyError, TypeError, OverflowError:
        return False


def list_fields(records: Any, field: str) -> list[str]:
    if not isinstance(records, list):
        return []
    return [record[field] for record in records if isinstance(record, dict) and isinstance(record.get(field), str)]
