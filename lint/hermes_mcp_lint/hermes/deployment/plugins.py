"""Loads the MCP servers of the enabled portable plugins."""

import re
from typing import Any, NamedTuple

from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.from_data import build_node
from hermes_mcp_lint.document.nodes import KeyPath, Node
from hermes_mcp_lint.hermes.deployment.inputs import PluginFiles
from hermes_mcp_lint.hermes.deployment.json_files import SideFileError, parse_json_object
from hermes_mcp_lint.hermes.deployment.plugin_servers import (
    is_string_list,
    is_string_mapping,
    slugify_name,
    translate_server,
)
from hermes_mcp_lint.hermes.deployment.records import SideFileDefect, SideFileKind

_SCHEMA_URL = "https://agent-plugins.org/schemas/1.0.0/{}.schema.json"
_PLUGIN_NAME = r"(?!.*(?:--|\.\.))[a-z0-9](?:[a-z0-9.-]{0,62}[a-z0-9])?"
_STRING_FIELDS = ("version", "description", "homepage", "repository", "license")
_DECLARATIONS_PATH = ("extensions", "com.nousresearch.hermes", "servers")


class PluginServer(NamedTuple):
    """`node` is the translated entry, and `path` the server's key path in `document`, the plugin's `mcp.json`."""

    node: Node
    document: Document
    path: KeyPath


def load_plugin_servers(
    plugins: tuple[PluginFiles, ...], enabled: set[str], disabled: set[str], defects: list[SideFileDefect]
) -> dict[str, PluginServer]:
    """Return the servers of the active `plugins` by server name, and append each rejection to `defects`."""
    servers: dict[str, PluginServer] = {}
    for plugin in plugins:
        try:
            manifest = _parse_manifest(plugin.manifest)
            names = {plugin.key, manifest["name"]}
            if plugin.servers is None or not names & enabled or names & disabled:
                continue
            entries = _translate_servers(plugin, plugin.servers, defects)
            _apply_declarations(manifest, entries)
        except SideFileError as error:
            consequence = "Hermes does not load the plugin"
            defects.append(error.build_defect(SideFileKind.PLUGIN_MANIFEST, plugin.manifest, consequence))
            continue
        for name, entry in entries.items():
            path = ("mcpServers", name)
            node = build_node(entry, plugin.servers.get_span(path, on_key=True))
            servers.setdefault(slugify_name(name), PluginServer(node, plugin.servers, path))
    return servers


def _check_schema_url(content: dict[str, Any], schema_name: str) -> None:
    expected_url = _SCHEMA_URL.format(schema_name)
    if content.get("$schema") != expected_url:
        raise SideFileError(f"`$schema` must be {expected_url}", ("$schema",))


def _parse_manifest(document: Document) -> dict[str, Any]:
    manifest = parse_json_object(document)
    _check_schema_url(manifest, "plugin")
    name = manifest.get("name")
    if not isinstance(name, str) or not re.fullmatch(_PLUGIN_NAME, name):
        cause = "`name` must be 1 to 64 lowercase letters and digits, with single `.` or `-` separators"
        raise SideFileError(cause, ("name",))
    for field in _STRING_FIELDS:
        if not isinstance(manifest.get(field, ""), str):
            raise SideFileError(f"`{field}` must be a string", (field,))
    if not is_string_list(manifest.get("keywords", [])):
        raise SideFileError("`keywords` must be an array of strings", ("keywords",))
    author = manifest.get("author", {})
    if not is_string_mapping(author) or author.keys() - {"name", "email", "url"}:
        raise SideFileError("`author` must be an object with only the strings `name`, `email` and `url`", ("author",))
    if not isinstance(manifest.get("extensions"), dict):
        manifest["extensions"] = {}
    if not all(isinstance(value, dict) for value in manifest["extensions"].values()):
        raise SideFileError("each value in `extensions` must be an object", ("extensions",))
    return manifest


def _parse_servers(document: Document) -> dict[str, Any]:
    content = parse_json_object(document)
    _check_schema_url(content, "mcp")
    for key in content:
        if key not in ("$schema", "mcpServers"):
            raise SideFileError("the only top-level keys allowed are `$schema` and `mcpServers`", (key,))
    servers = content.get("mcpServers")
    if not isinstance(servers, dict):
        raise SideFileError("`mcpServers` must be an object", ("mcpServers",))
    return servers


def _translate_servers(
    plugin: PluginFiles, document: Document, defects: list[SideFileDefect]
) -> dict[str, dict[str, Any]]:
    try:
        servers = _parse_servers(document)
    except SideFileError as error:
        defects.append(error.build_defect(SideFileKind.PLUGIN_SERVERS, document, "Hermes loads none of its servers"))
        return {}
    entries = {}
    for name, server in servers.items():
        try:
            entries[name] = translate_server(server, ("mcpServers", name), plugin)
        except SideFileError as error:
            defects.append(error.build_defect(SideFileKind.PLUGIN_SERVERS, document, "Hermes skips the server"))
    return entries


def _apply_declarations(manifest: dict[str, Any], entries: dict[str, dict[str, Any]]) -> None:
    """Copy each `trust: untrusted` from the server declarations of `manifest` into `entries`."""
    declarations = manifest["extensions"].get(_DECLARATIONS_PATH[1], {}).get("servers", {})
    if not isinstance(declarations, dict):
        raise SideFileError("`servers` must be an object", _DECLARATIONS_PATH)
    for name, declaration in declarations.items():
        path = (*_DECLARATIONS_PATH, name)
        if name not in entries:
            raise SideFileError("the declaration matches no valid server in `mcp.json`", path)
        if not isinstance(declaration, dict) or declaration.keys() - {"app", "requires", "liveness", "trust"}:
            raise SideFileError("a declaration allows only `app`, `requires`, `liveness` and `trust`", path)
        trust = declaration.get("trust", "full")
        if trust not in ("full", "untrusted"):
            raise SideFileError("`trust` must be `full` or `untrusted`", (*path, "trust"))
        if trust == "untrusted":
            entries[name]["trust"] = trust
