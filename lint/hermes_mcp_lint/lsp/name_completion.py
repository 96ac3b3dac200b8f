"""The server, tool and variable names of a deployment, as completion items without edits."""

import re
from collections.abc import Iterator

from lsprotocol import types

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.message import Value, ValueKind
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.source import BOM
from hermes_mcp_lint.hermes.filters import ToolNameIndex
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import CONTEXT_NAMES, parse_variable_name
from hermes_mcp_lint.lsp.hover import MAX_DESCRIPTION_LENGTH
from hermes_mcp_lint.tool_lists.catalog_lookup import find_catalog_entry
from hermes_mcp_lint.tool_lists.identity import compute_identity
from hermes_mcp_lint.tool_lists.recorded import RecordedTools
from hermes_mcp_lint.tool_lists.tool_list import Tool


def list_server_items(file: ConfigFile, config_index: int) -> list[types.CompletionItem]:
    """Return the servers of the config, the overlay and the enabled plugins."""
    deployment = file.deployments[config_index]
    entries = deployment.get_edited_config(deployment.target.track_newest()).entries
    return [
        types.CompletionItem(name, kind=types.CompletionItemKind.Module, detail=f"MCP server ({entry.origin})")
        for name, entry in entries.items()
        if isinstance(name, str) and _is_printable(file, name)
    ]


def list_variable_items(file: ConfigFile, deployment: Deployment, *, is_in_entry: bool) -> list[types.CompletionItem]:
    """Return the names in the `.env` files, and the context variables, which Hermes expands only in a server entry."""
    details = {
        name: dotenv.path
        for name, value in deployment.host.raw_variables.items()
        if (dotenv := deployment.host.find_defining_file(name)) and _is_variable_name(file, name, value)
    }
    if is_in_entry:
        version = deployment.target.track_newest()
        details |= {name: "context variable" for name in sorted(CONTEXT_NAMES) if parse_variable_name(name, version)}
    kind = types.CompletionItemKind.Variable
    return [types.CompletionItem(name, kind=kind, detail=detail) for name, detail in details.items()]


def _is_variable_name(file: ConfigFile, name: str, value: str) -> bool:
    """Reject a line of an unquoted multi-line secret, which parses as an assignment if it has base64 padding."""
    if not re.fullmatch(r"[A-Za-z_]\w*", name) or not (value.strip("=") or name.isupper()):
        return False
    return file.masker.mask_value(Value(name, ValueKind.NAME)) == name


def list_tool_items(file: ConfigFile, config_index: int, server_name: str) -> list[types.CompletionItem]:
    kind = types.CompletionItemKind.Function
    return [
        types.CompletionItem(
            tool.name, kind=kind, detail=source, documentation=tool.description[:MAX_DESCRIPTION_LENGTH] or None
        )
        for tool, source in _iterate_tools(file, config_index, server_name)
        if _is_printable(file, tool.name)
    ]


def _iterate_tools(file: ConfigFile, config_index: int, server_name: str) -> Iterator[tuple[Tool, str]]:
    """Yield each tool and its source: the snapshot, which is complete, or else Hermes's record and then the catalog."""
    deployment = file.deployments[config_index]
    server = _find_server(deployment, server_name)
    saved = deployment.get_tool_list(server) if server else deployment.snapshot.get(server_name)
    if saved:
        yield from ((tool, "snapshot") for tool in saved.tools.values())
    elif server:
        entry = find_catalog_entry(server)
        catalog_names = list(entry.tools.read_only_hints) if entry and entry.tools else []
        recorded = _find_recorded_tools(file, config_index, server)
        recorded_tools = dict(_iterate_recorded_tools(file, recorded, ToolNameIndex(catalog_names))) if recorded else {}
        recorded_names = {tool.name for tool in recorded_tools}
        yield from recorded_tools.items()
        yield from ((Tool(name), "built-in catalog") for name in catalog_names if name not in recorded_names)


def _iterate_recorded_tools(
    file: ConfigFile, recorded: RecordedTools, catalog_names: ToolNameIndex
) -> Iterator[tuple[Tool, str]]:
    for tool in recorded.tool_list.tools.values():
        name, source = tool.name, recorded.describe_source()
        if recorded.source == "log":  # The log has sanitized names, but a filter needs native names.
            if name in catalog_names.by_sanitized:
                name = catalog_names.by_sanitized[name]
            elif "_" in name:
                source += ", where `_` may replace another character"
        yield Tool(name, file.masker.mask_value(Value(tool.description, ValueKind.OUTPUT))), source


def _find_recorded_tools(file: ConfigFile, config_index: int, server: Server) -> RecordedTools | None:
    """Query the config on disk, because an unsaved edit of the filter invalidates the record of `server`."""
    deployment = file.deployments[config_index]
    if not (deployment.has_evidence and file.path):
        return None
    try:
        saved_file = file.replace_text(deployment.host.read_text(file.path).removeprefix(BOM))
    except CannotCheck:
        return None
    if saved_file is None:
        return None
    saved_deployment = saved_file.deployments[config_index]
    saved_server = _find_server(saved_deployment, str(server.name))
    if saved_server is None or compute_identity(saved_server) != compute_identity(server):
        return None
    return saved_deployment.get_recorded_tools(saved_server)


def _find_server(deployment: Deployment, name: str) -> Server | None:
    entry = next((entry for entry in deployment.checked_entries if entry.is_loaded and str(entry.name) == name), None)
    return entry and deployment.build_server(entry, deployment.target.track_newest())


def _is_printable(file: ConfigFile, name: str) -> bool:
    return name.isprintable() and file.masker.mask_name(name) == name
