"""Attributes the tool calls that Hermes recorded to servers and tools."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from hermes_mcp_lint.hermes import naming

_UTILITY_NAMES = (*naming.UTILITIES["resources"], *naming.UTILITIES["prompts"], *naming.EVENT_UTILITIES)


class CallRecord(NamedTuple):
    """The calls of the registered `name` in the sessions whose `source` is `platform`."""

    name: str
    platform: str
    call_count: int
    last_time: datetime | None
    first_time: datetime | None
    """Both times are None if no call has a valid timestamp."""


class CallHistory(NamedTuple):
    """The MCP calls in one database. The times are those of its first and last message; None without messages."""

    records: list[CallRecord]
    start_time: datetime | None
    end_time: datetime | None


class ServerUsage(NamedTuple):
    calls: dict[str, list[CallRecord]]
    """The records of each called tool or utility. An ambiguous record is listed under every tool that it could be."""
    ambiguous: dict[str, list[str]]
    """For each recorded name that several tools have, on this server or on another, its tools on this server."""
    unmatched: list[CallRecord]
    """The records that have the prefix of this server, and the name of no known tool of any server."""


def attribute_calls(history: CallHistory, tools_by_server: Mapping[str, Iterable[str]]) -> dict[str, ServerUsage]:
    """Return the usage of each key of `tools_by_server`, whose value is empty if the tool list is unknown."""
    owners: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for server, tools in tools_by_server.items():
        for tool in dict.fromkeys([*tools, *_UTILITY_NAMES]):
            for name in naming.list_recorded_names(server, tool):
                owners[name].append((server, tool))

    usages = {server: ServerUsage({}, {}, []) for server in tools_by_server}
    prefixes = {server: naming.list_recorded_prefixes(server) for server in tools_by_server}
    for record in history.records:
        candidates = owners.get(record.name, [])
        for server, tool in candidates:
            usages[server].calls.setdefault(tool, []).append(record)
            if len(candidates) > 1:
                usages[server].ambiguous[record.name] = [name for owner, name in candidates if owner == server]
        if not candidates:
            for server, usage in usages.items():
                if record.name.startswith(prefixes[server]):
                    usage.unmatched.append(record)
    return usages
