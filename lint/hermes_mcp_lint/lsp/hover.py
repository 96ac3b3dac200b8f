"""Hover on a key, a server or a filter entry."""

import json
from copy import replace
from typing import NamedTuple

from lsprotocol import types

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.server_views import build_server_views, map_platforms
from hermes_mcp_lint.core.escaping import escape_terminal_text, format_markdown_code
from hermes_mcp_lint.core.message import Value, ValueKind
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath, Mapping, Node, Scalar
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.filters import is_glob
from hermes_mcp_lint.hermes.schema import Schema, get_schema_at
from hermes_mcp_lint.hermes.server_entries import SECTION, ServerEntry
from hermes_mcp_lint.hermes.variables import expand_variables
from hermes_mcp_lint.hermes.versions import OLDEST
from hermes_mcp_lint.lsp.buffer import Buffer
from hermes_mcp_lint.report.tools import render_tools_markdown, render_tools_text

FILTER_PATHS = (("tools", "include"), ("tools", "exclude"))
MAX_DESCRIPTION_LENGTH = 500
_MAX_TOOLS_SHOWN = 60


class _HoverTarget(NamedTuple):
    path: KeyPath
    node: Scalar
    is_key: bool


def compute_hover(buffer: Buffer, offset: int, markup_kind: types.MarkupKind) -> types.Hover | None:
    """Return the hover for the scalar at `offset`, formatted as `markup_kind`."""
    deployment = buffer.find_deployment(offset)
    if not (buffer.file and deployment and deployment.document.root):
        return None
    target = _find_target(deployment.document.root, offset, ())
    if target is None or not (text := _describe_target(buffer.file, deployment, target, markup_kind)):
        return None
    return types.Hover(types.MarkupContent(markup_kind, text), buffer.get_range(target.node.start, target.node.end))


def describe_key(schema: Schema) -> str:
    text: str = schema["description"]
    if "x-since" not in schema and "x-unread" not in schema:
        text += f" Since Hermes {OLDEST} or earlier."
    if "default" in schema:
        text += f"\n\nDefault: `{json.dumps(schema['default'])}`."
    return text


def _find_target(node: Node, offset: int, path: KeyPath) -> _HoverTarget | None:
    """Return the key or scalar value at `offset` inside `node`, whose key path is `path`."""
    if isinstance(node, Scalar):
        return _HoverTarget(path, node, is_key=False)
    if isinstance(node, Mapping):
        for key, _ in node.written:
            if key.start <= offset <= key.end:
                return _HoverTarget((*path, key.value), key, is_key=True)
    for segment, child in node.iterate_children():
        if child.start <= offset <= child.end:
            return _find_target(child, offset, (*path, segment))
    return None


def _describe_target(
    file: ConfigFile, deployment: Deployment, target: _HoverTarget, markup_kind: types.MarkupKind
) -> str | None:
    is_in_entry = len(target.path) > 1 and target.path[0] == SECTION
    entry = deployment.loaded_entries.get(target.path[1]) if is_in_entry else None
    if entry is None:
        return None
    entry_path = target.path[2:]
    if not target.is_key:
        is_filter_item = entry_path[:2] in FILTER_PATHS
        return _describe_matches(file, deployment, entry, target.node.text, markup_kind) if is_filter_item else None
    if not entry_path:
        return _describe_server(file, deployment, entry, markup_kind)
    schema = get_schema_at(entry_path) or {}
    if "description" not in schema:
        return None
    heading = f"**{entry_path[-1]}**" if markup_kind is types.MarkupKind.Markdown else entry_path[-1]
    return f"{heading}\n\n{describe_key(schema)}"


def _describe_server(
    file: ConfigFile, deployment: Deployment, entry: ServerEntry, markup_kind: types.MarkupKind
) -> str:
    deployment = replace(deployment, selected_servers=(str(entry.name),))
    views = [
        view._replace(tools=view.tools[:_MAX_TOOLS_SHOWN])
        for view in build_server_views(deployment, file.masker, map_platforms(deployment))
    ]
    if markup_kind is types.MarkupKind.Markdown:
        return render_tools_markdown(views)
    return render_tools_text(views, deployment.target.description)


def _describe_matches(
    file: ConfigFile, deployment: Deployment, entry: ServerEntry, pattern: str, markup_kind: types.MarkupKind
) -> str:
    server = deployment.build_server(entry, deployment.target.track_newest())
    tool_list = deployment.get_tool_list(server) if server else None
    if server is None or tool_list is None:
        return "The server's tool list is unknown; run `hermes-mcp-lint snapshot` to save it."
    expanded_pattern = str(expand_variables(pattern, server.lookup, server.version))
    names = tool_list.names.find_matches(expanded_pattern, globs=server.version.resolve_change(changes.GLOBS))
    if not names:
        return "Matches none of the server's tools."
    escape = format_markdown_code if markup_kind is types.MarkupKind.Markdown else escape_terminal_text
    lines = [f"Matches {len(names)} of {len(tool_list.tools)} tools:", ""]
    lines += [f"- {escape(file.masker.mask_name(name))}" for name in names[:_MAX_TOOLS_SHOWN]]
    if not is_glob(pattern) and (description := tool_list.tools[names[0]].description):
        masked_description = file.masker.mask_value(Value(description, ValueKind.OUTPUT))
        lines += ["", escape(" ".join(masked_description.split())[:MAX_DESCRIPTION_LENGTH])]
    return "\n".join(lines)
