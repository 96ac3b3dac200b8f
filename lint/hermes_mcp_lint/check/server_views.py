"""The state, tools and platforms of each server, as masked text for the `tools` report."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum, auto
from functools import partial
from typing import NamedTuple

from hermes_mcp_lint.access.compute import compute_access, map_registered_names
from hermes_mcp_lint.core.message import Text, build_message, format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes import changes, naming
from hermes_mcp_lint.hermes.deployment import EffectiveEntry, EntryOrigin, ServerState, ServerStatus, StatusReason
from hermes_mcp_lint.hermes.filters import ToolFilter
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.tool_search import Delivery, resolve_delivery
from hermes_mcp_lint.hermes.versions import VersionTracker, format_versions, group_versions
from hermes_mcp_lint.secrets.masker import SecretMasker
from hermes_mcp_lint.tool_lists.recorded import RecordedTools
from hermes_mcp_lint.tool_lists.tool_list import ConnectionFailure, Tool, ToolList

CHARACTERS_PER_TOKEN = 4
"""The ratio that Hermes itself uses to budget tool definitions."""
_MAX_FILTER_ENTRIES_SHOWN = 12
_WRITING_UTILITIES = ("subscribe_event", "unsubscribe_event")
_REASON_DESCRIPTIONS = {
    StatusReason.DISCARDED_FILE: "Hermes discards the whole file",
    StatusReason.SAFE_MODE: "HERMES_SAFE_MODE is set",
    StatusReason.INVALID_AGENT_SECTION: "`agent` is not a mapping, so the config does not load",
    StatusReason.BAD_ENTRY: "an entry that is not a mapping stops every server",
    StatusReason.LAZY_FINGERPRINT_CRASH: "a malformed `lazy` entry stops every server",
    StatusReason.DISABLED: "the server is disabled",
    StatusReason.DROPPED: "Hermes's security check rejects the entry",
    StatusReason.FATAL_FAULT: "the server fails to start; run `check` for the cause",
}


class ToolListSource(StrEnum):
    LIVE = auto()
    SNAPSHOT = auto()
    CACHE = auto()
    """The schema cache of Hermes. Like the log, it has only the tools that passed the filter."""
    LOG = auto()


class ToolView(NamedTuple):
    name: str
    registered_name: str | None
    """None if Hermes does not register the tool."""
    reason: str
    filter_entry: str | None = None
    """The filter entry that matches the tool."""
    destructive: bool | None = None
    read_only: bool | None = None
    definition_size: int | None = None
    is_utility: bool = False


class Variant(NamedTuple):
    """The behavior of one server on a subset of the target versions."""

    state: ServerState
    exposure: str
    registered_names: tuple[str, ...] | None
    """None if the tool list is unknown."""
    versions: str = ""


class ServerView(NamedTuple):
    """One server on the newest target version. `older_variants` holds the versions that differ."""

    name: str
    path: str
    transport: str
    origin: EntryOrigin
    state: ServerState
    exposure: str
    source: ToolListSource | None
    recorded_time: datetime | None
    """When Hermes wrote the list, if `source` is the cache or the log."""
    delivery: Delivery
    error: str | None
    registered_names: tuple[str, ...] | None
    tools: list[ToolView]
    platforms: list[str]
    older_variants: list[Variant]


def build_server_views(
    deployment: Deployment, masker: SecretMasker, platforms: dict[str, frozenset[str]]
) -> list[ServerView]:
    """Return a view of each selected server of `deployment`. `platforms` is the result of `map_platforms`."""
    entries = deployment.get_effective_config(deployment.target.track_newest()).entries.values()
    delivery = _resolve_delivery(deployment)
    return [
        _build_server_view(deployment, entry, masker, platforms, delivery)
        for entry in entries
        if deployment.is_server_selected(entry.name)
    ]


def _resolve_delivery(deployment: Deployment) -> Delivery:
    version = deployment.target.track_newest()
    config = deployment.get_effective_config(version)
    character_count = 0
    for server in config.list_servers(version):
        recorded = _find_recorded_tools(deployment, server)
        if tool_list := recorded.tool_list if recorded else _find_tool_list(deployment, server)[0]:
            registered = _register_tools(deployment, server) or {}
            character_count += sum(
                tool.definition_size or 0 for tool in tool_list.tools.values() if tool.name in registered
            )
    setting = config.get_value(("tools", "tool_search"), version)
    context_length = config.get_value(("model", "context_length"), version)
    return resolve_delivery(setting, context_length, character_count // CHARACTERS_PER_TOKEN, version)


def map_platforms(deployment: Deployment) -> dict[str, frozenset[str]]:
    """Map each platform to the running servers that it is offered on the newest target version."""
    version = deployment.target.track_newest()
    config = deployment.get_effective_config(version)
    return dict(compute_access(config, version, lambda server: _find_tool_list(deployment, server)[0]).platforms)


def describe_exposure(server: Server, status: ServerStatus) -> Text:
    """Return a description of the tools that `server` exposes."""
    if status.state is not ServerState.ON:
        return t"none: {_REASON_DESCRIPTIONS[status.reason]:public}"
    raw_entries = server.map_raw_filter_entries()
    entries = [raw_entries.get(entry, entry) for entry in dict.fromkeys(server.filter.effective_entries)]
    entry_list = format_list(entries, max_count=_MAX_FILTER_ENTRIES_SHOWN)
    descriptions: dict[str, Text] = {
        "all": "all tools",
        "none": "none",
        "only": t"only these: {entry_list}",
        "except": t"all tools but {entry_list}",
    }
    return descriptions[server.filter.extent]


def _get_server_status(deployment: Deployment, server: Server) -> ServerStatus:
    """Return the status of `server`, which fails if it needed an SSE fallback that its version lacks."""
    status = deployment.get_effective_config(server.version).get_server_status(server)
    connection_result = deployment.connection_results.get(str(server.name))
    needs_fallback = isinstance(connection_result, ToolList) and connection_result.needed_sse_fallback
    if status.state is ServerState.ON and needs_fallback and not server.version.resolve_change(changes.SSE_FALLBACK):
        return ServerStatus(ServerState.FAILS, StatusReason.FATAL_FAULT)
    return status


def _find_tool_list(deployment: Deployment, server: Server) -> tuple[ToolList, ToolListSource] | tuple[None, None]:
    """Return the list that Hermes registers the tools of `server` from. A failed connection discards the snapshot."""
    connection_result = deployment.connection_results.get(str(server.name))
    tool_list = deployment.get_tool_list(server)
    if cached := deployment.get_effective_config(server.version).find_cached_tools(server):
        known_tools = tool_list.tools if tool_list else {}
        return ToolList([known_tools.get(name, Tool(name)) for name in cached.tools], ()), ToolListSource.CACHE
    if tool_list is None or isinstance(connection_result, ConnectionFailure):
        return None, None
    return tool_list, ToolListSource.LIVE if tool_list is connection_result else ToolListSource.SNAPSHOT


def _find_recorded_tools(deployment: Deployment, server: Server) -> RecordedTools | None:
    """Return what Hermes recorded for `server`, if there is no other tool list and no failed connection."""
    if str(server.name) in deployment.connection_results or _find_tool_list(deployment, server)[0]:
        return None
    return deployment.get_recorded_tools(server)


def find_listed_tools(deployment: Deployment, server: Server) -> list[str]:
    """Return the unmasked names in the tool list that the report shows for `server`; empty if it is unknown."""
    recorded = _find_recorded_tools(deployment, server)
    tool_list = recorded.tool_list if recorded else _find_tool_list(deployment, server)[0]
    return list(tool_list.tools) if tool_list else []


def _register_tools(deployment: Deployment, server: Server) -> dict[str, str] | None:
    """Return the registered name of each tool and utility of `server`; None if its tool list is unknown."""
    if _get_server_status(deployment, server).state is not ServerState.ON:
        return {}
    if recorded := _find_recorded_tools(deployment, server):
        if recorded.source == "log":
            return recorded.logged_names
        utilities = [name for name in server.list_utilities() if name in recorded.utilities]
        exposed_names = server.filter.list_exposed(recorded.tool_list.names)
        return naming.register_tools(server.name, exposed_names, utilities, server.version)
    tool_list, _ = _find_tool_list(deployment, server)
    return map_registered_names(deployment.get_effective_config(server.version), server, tool_list)


def _build_server_view(
    deployment: Deployment,
    entry: EffectiveEntry,
    masker: SecretMasker,
    platforms: dict[str, frozenset[str]],
    delivery: Delivery,
) -> ServerView:
    name = str(entry.name)
    version = deployment.target.track_newest()
    server = deployment.get_effective_config(version).build_server(entry, version)
    variants = group_versions(deployment.target.evaluate_versions(partial(_compute_variant, deployment, entry, masker)))
    newest, *older_variants = (item._replace(versions=format_versions(versions)) for item, versions in variants.items())
    is_on = newest.state is ServerState.ON
    tool_list, source = _find_tool_list(deployment, server)
    if recorded := _find_recorded_tools(deployment, server):
        tool_list, source = recorded.tool_list, ToolListSource(recorded.source)
    elif source is ToolListSource.CACHE:
        recorded = deployment.get_cached_tools(server)
    failure = deployment.connection_results.get(name)
    error = build_message(failure.cause, "; ", failure.help) if isinstance(failure, ConnectionFailure) else None
    return ServerView(
        name=masker.mask_name(name),
        path=deployment.document.source.name,
        transport=server.transport,
        origin=entry.origin,
        state=newest.state,
        exposure=newest.exposure,
        source=source,
        recorded_time=recorded.time if recorded else None,
        delivery=delivery,
        error=masker.mask_message(error) if error else None,
        registered_names=newest.registered_names,
        tools=list(_iterate_tool_views(deployment, server, tool_list, source, masker)) if tool_list and is_on else [],
        platforms=[masker.mask_name(platform) for platform, names in platforms.items() if is_on and name in names],
        older_variants=older_variants,
    )


def _compute_variant(
    deployment: Deployment, entry: EffectiveEntry, masker: SecretMasker, version: VersionTracker
) -> Variant:
    effective_config = deployment.get_effective_config(version)
    if entry.name not in effective_config.entries:
        return Variant(ServerState.OFF, "none: this version does not load the entry", registered_names=())
    server = effective_config.build_server(effective_config.entries[entry.name], version)
    status = _get_server_status(deployment, server)
    registered = _register_tools(deployment, server)
    names = None if registered is None else tuple(sorted(map(masker.mask_name, set(registered.values()))))
    return Variant(status.state, masker.mask_message(describe_exposure(server, status)), registered_names=names)


def _iterate_tool_views(
    deployment: Deployment, server: Server, tool_list: ToolList, source: ToolListSource | None, masker: SecretMasker
) -> Iterator[ToolView]:
    registered = {name: masker.mask_name(value) for name, value in (_register_tools(deployment, server) or {}).items()}
    raw_entries = server.map_raw_filter_entries()
    # The log has the sanitized names that passed the filter, so the filter does not apply to them.
    tool_filter = ToolFilter("all", []) if source is ToolListSource.LOG else server.filter
    matches = tool_filter.match_names(tool_list.names)
    for name, tool in sorted(tool_list.tools.items()):
        filter_entry = masker.mask_name(raw_entries.get(matches[name], matches[name])) if name in matches else None
        registered_name = None
        if (filter_entry is not None) != (tool_filter.mode == "include"):
            reason = f"excluded by `{filter_entry}`" if filter_entry else "not in `include`"
        elif registered_name := registered.get(name):
            reason = f"included by `{filter_entry}`" if filter_entry else ""
        else:
            reason = "its name collides"
        yield ToolView(
            masker.mask_name(name),
            registered_name,
            reason,
            filter_entry=filter_entry,
            destructive=tool.destructive,
            read_only=tool.read_only,
            definition_size=tool.definition_size,
        )
    for name, registered_name in registered.items():
        if name not in tool_list.tools:
            is_read_only = name not in _WRITING_UTILITIES
            yield ToolView(
                masker.mask_name(name),
                registered_name,
                "utility",
                destructive=False,
                read_only=is_read_only,
                is_utility=True,
            )
