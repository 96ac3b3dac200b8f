"""Translates one server of a plugin's `mcp.json` into an `mcp_servers` entry, with Hermes's validation."""

import hashlib
import os
import re
from typing import Any
from urllib.parse import urlsplit

from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.defects import HEADER_NAME
from hermes_mcp_lint.hermes.deployment.inputs import PluginFiles
from hermes_mcp_lint.hermes.deployment.json_files import SideFileError
from hermes_mcp_lint.hermes.urls import is_loopback_host

_ALLOWED_KEYS = {"stdio": ("type", "command", "args", "env", "cwd"), "streamable-http": ("type", "url", "headers")}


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
            allowed_keys = ", ".join(f"`{name}`" for name in _ALLOWED_KEYS[transport])
            raise SideFileError(f"a {transport} server allows only the keys {allowed_keys}", (*path, key))
    return _translate_stdio(server, path, plugin) if transport == "stdio" else _translate_http(server, path)


def is_string_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def is_string_mapping(value: Any) -> bool:
    return isinstance(value, dict) and is_string_list(list(value.values()))


def _get_data_directory(plugin: PluginFiles) -> str:
    home = os.path.join(plugin.directory, *[os.pardir] * (plugin.key.count("/") + 2))
    digest = hashlib.sha256(os.fsencode(plugin.key)).hexdigest()[:8]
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
        raise SideFileError(f"`{path[-1]}` must start with `./`, `${{PLUGIN_ROOT}}` or `${{PLUGIN_DATA}}`", path)
    root = os.path.normpath(roots[prefix])
    resolved = os.path.normpath(os.path.join(root, relative_path))
    if resolved != root and not resolved.startswith(root + os.sep):
        raise SideFileError(f"`{path[-1]}` resolves to a path outside the plugin's directory", path)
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
