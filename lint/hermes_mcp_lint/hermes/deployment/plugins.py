"""Loads the MCP servers of the enabled portable plugins."""

import os
import re
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from hermes_mcp_lint.core.message import ValueKind, format_list
from hermes_mcp_lint.core.text import compute_sha256
from hermes_mcp_lint.document.document import Document, build_node
from hermes_mcp_lint.document.nodes import KeyPath, Node
from hermes_mcp_lint.hermes.defects import HEADER_NAME
from hermes_mcp_lint.hermes.deployment.json_files import SideFileError, parse_json_object
from hermes_mcp_lint.hermes.deployment.records import PluginFiles, SideFileDefect, SideFileKind
from hermes_mcp_lint.hermes.urls import is_loopback_host

_SCHEMA_URL = "https://agent-plugins.org/schemas/1.0.0/{}.schema.json"
_PLUGIN_NAME = r"(?!.*(?:--|\.\.))[a-z0-9](?:[a-z0-9.-]{0,62}[a-z0-9])?"
_STRING_FIELDS = ("version", "description", "homepage", "repository", "license")
_ALLOWED_KEYS = {"stdio": ("type", "command", "args", "env", "cwd"), "streamable-http": ("type", "url", "headers")}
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
        raise SideFileError(t"`$schema` must be {expected_url:public}", ("$schema",))


def _parse_manifest(document: Document) -> dict[str, Any]:
    manifest = parse_json_object(document)
    _check_schema_url(manifest, "plugin")
    name = manifest.get("name")
    if not isinstance(name, str) or not re.fullmatch(_PLUGIN_NAME, name):
        cause = "`name` must be 1 to 64 lowercase letters and digits, with single `.` or `-` separators"
        raise SideFileError(cause, ("name",))
    for field in _STRING_FIELDS:
        if not isinstance(manifest.get(field, ""), str):
            raise SideFileError(t"`{field:public}` must be a string", (field,))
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


def slugify_name(name: str) -> str:
    return re.sub(r"[^a-z0-9_-]", "-", name.lower()).strip("-_") or "plugin"


def translate_server(server: Any, path: KeyPath, plugin: PluginFiles) -> dict[str, Any]:
    """Return the entry for `server`, which is at `path` in `mcp.json`, or raise `SideFileError`."""
    if not isinstance(server, dict) or not path[-1]:
        raise SideFileError("a server must be a JSON object with a non-empty name", path)
    transport = server.get("type")
    if not isinstance(transport, str) or transport not in _ALLOWED_KEYS:
        raise SideFileError("`type` must be `stdio` or `streamable-http`", (*path, "type"))
    for key in server:
        if key not in _ALLOWED_KEYS[transport]:
            allowed_keys = format_list(_ALLOWED_KEYS[transport], ValueKind.PUBLIC, max_count=5)
            raise SideFileError(t"a {transport:public} server allows only the keys {allowed_keys}", (*path, key))
    return _translate_stdio(server, path, plugin) if transport == "stdio" else _translate_http(server, path)


def is_string_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def is_string_mapping(value: Any) -> bool:
    return isinstance(value, dict) and is_string_list(list(value.values()))


def _get_data_directory(plugin: PluginFiles) -> str:
    home = os.path.join(plugin.directory, *[os.pardir] * (plugin.key.count("/") + 2))
    digest = compute_sha256(os.fsencode(plugin.key))[:8]
    return os.path.normpath(os.path.join(home, "plugin-data", f"agent-plugin-{slugify_name(plugin.key)}-{digest}"))


def _translate_stdio(server: dict[str, Any], path: KeyPath, plugin: PluginFiles) -> dict[str, Any]:
    variables = {"PLUGIN_ROOT": plugin.directory, "PLUGIN_DATA": _get_data_directory(plugin)}

    def expand_placeholders(text: str) -> str:
        return re.sub(r"\$\{(PLUGIN_ROOT|PLUGIN_DATA)\}", lambda match: variables[match[1]], text)

    command = _resolve_command(server.get("command"), (*path, "command"), variables)
    args = server.get("args", [])
    if not is_string_list(args):
        raise SideFileError("`args` must be an array of strings", (*path, "args"))
    env = server.get("env", {})
    if not is_string_mapping(env) or env.keys() & variables:
        cause = "`env` must map names other than PLUGIN_ROOT and PLUGIN_DATA to strings"
        raise SideFileError(cause, (*path, "env"))
    cwd = server.get("cwd")
    return {
        "command": command,
        "args": [expand_placeholders(argument) for argument in args],
        "env": {name: expand_placeholders(value) for name, value in env.items()} | variables,
        "cwd": plugin.directory if cwd is None else _resolve_scoped_path(cwd, (*path, "cwd"), variables),
    }


def _resolve_command(command: Any, path: KeyPath, variables: dict[str, str]) -> str:
    if isinstance(command, str) and "\0" not in command:
        if command.startswith("./"):
            return _resolve_scoped_path(command, path, variables)
        if re.fullmatch(r"[^\s/\\]+", command) and command not in (".", ".."):
            return command
    raise SideFileError("`command` must be one program name, or a path that starts with `./`", path)


def _resolve_scoped_path(value: Any, path: KeyPath, variables: dict[str, str]) -> str:
    """Return the absolute path for `value`, which must stay inside the plugin's root or data directory."""
    roots = {f"${{{name}}}": directory for name, directory in variables.items()} | {".": variables["PLUGIN_ROOT"]}
    prefix, _, relative_path = str(value).partition("/")
    if prefix not in roots or value == ".":
        raise SideFileError(t"`{path[-1]:public}` must start with `./`, `${{PLUGIN_ROOT}}` or `${{PLUGIN_DATA}}`", path)
    root = os.path.normpath(roots[prefix])
    resolved = os.path.normpath(os.path.join(root, relative_path))
    if resolved != root and not resolved.startswith(root + os.sep):
        raise SideFileError(t"`{path[-1]:public}` resolves to a path outside the plugin's directory", path)
    return resolved


def _translate_http(server: dict[str, Any], path: KeyPath) -> dict[str, Any]:
    if not _is_allowed_url(server.get("url")):
        cause = "`url` must be an https or loopback http URL without user information or a fragment"
        raise SideFileError(cause, (*path, "url"))
    entry = {"url": server["url"], "strict_redirect_headers": True}
    headers = server.get("headers")
    if headers is not None and not _are_valid_headers(headers):
        raise SideFileError("`headers` must map distinct header names to single-line strings", (*path, "headers"))
    return entry | {"headers": headers} if headers else entry


def _is_allowed_url(url: Any) -> bool:
    if not isinstance(url, str):
        return False
    try:
        parts = urlsplit(url)
        if parts.username is not None or parts.fragment or not parts.hostname:
            return False
        if parts.scheme == "http":
            return is_loopback_host(parts.hostname)
    except ValueError:
        return False
    return parts.scheme == "https"


def _are_valid_headers(headers: Any) -> bool:
    if not is_string_mapping(headers) or len({name.lower() for name in headers}) < len(headers):
        return False
    return all(
        re.fullmatch(HEADER_NAME, name, re.ASCII) and not re.search(r"[\r\n]", value) for name, value in headers.items()
    )
