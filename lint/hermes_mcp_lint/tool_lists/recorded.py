"""The tool lists that Hermes recorded in its schema cache and its log."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from hermes_mcp_lint.hermes.deployment.lazy import list_fields, matches_fingerprint
from hermes_mcp_lint.hermes.naming import EVENT_UTILITIES, UTILITIES, strip_prefix
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.tool_lists.tool_list import MAX_TOOLS, Tool, ToolList, measure_definition

UTILITY_NAMES = frozenset(EVENT_UTILITIES).union(*UTILITIES.values())


class RecordedTools(NamedTuple):
    """The tools of one server after its filter.

    The list proves that a name exists. It is incomplete, so the comparison, the policy and fix safety never use it.
    """

    source: Literal["cache", "log"]
    time: datetime
    tool_list: ToolList
    """Has native names and descriptions from the cache, but only sanitized names from the log."""
    utilities: list[str]
    logged_names: dict[str, str]
    """The registered name of each tool and utility; empty for the cache."""

    def describe_source(self) -> str:
        return f"Hermes's {self.source} of {self.time.astimezone():%Y-%m-%d %H:%M}"


def parse_cache_record(record: Any, server: Server, file_time: datetime) -> RecordedTools | None:
    """Return the tools in the schema cache `record`; None if it is malformed or belongs to another entry."""
    if not matches_fingerprint(record, server):
        return None
    items = record.get("tools")
    if not isinstance(items, list) or len(items) > MAX_TOOLS or len(list_fields(items, "name")) != len(items):
        return None
    time = file_time
    with suppress(KeyError, TypeError, ValueError, OverflowError, OSError):
        time = min(file_time, datetime.fromtimestamp(record["written_at"], UTC))
    try:
        tool_list = ToolList([_parse_cached_tool(item) for item in items], ())
    except RecursionError:
        return None
    return RecordedTools("cache", time, tool_list, list_fields(record.get("utility_tools"), "handler_key"), {})


def _parse_cached_tool(item: dict[str, Any]) -> Tool:
    """Hermes also writes `readOnlyHint: false` for a missing hint, and some versions write empty schemas."""
    description = str(item.get("description") or "")
    annotations = item.get("annotations")
    is_read_only = isinstance(annotations, dict) and annotations.get("readOnlyHint") is True
    schema = item.get("inputSchema")
    return Tool(
        item["name"],
        description=description,
        destructive=False if is_read_only else None,
        read_only=is_read_only or None,
        definition_size=measure_definition(item["name"], description, schema) if schema else None,
    )


def parse_logged_names(registered_names: Iterable[str], server: Server, time: datetime) -> RecordedTools | None:
    """Return the tools of a "registered" log line; None if one of `registered_names` has an unknown format."""
    logged_names = {strip_prefix(name, server.name) or "": name for name in registered_names}
    if "" in logged_names or len(logged_names) > MAX_TOOLS:
        return None
    tools = [Tool(name) for name in logged_names if name not in UTILITY_NAMES]
    utilities = [name for name in logged_names if name in UTILITY_NAMES]
    return RecordedTools("log", time, ToolList(tools, ()), utilities, logged_names)
