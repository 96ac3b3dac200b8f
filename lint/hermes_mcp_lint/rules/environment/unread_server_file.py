"""Servers in a file beside `config.yaml`, which Hermes does not read."""

import os
import tomllib

from hermes_mcp_lint.core.message import format_list
from hermes_mcp_lint.core.text import normalize_name
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.host.environment import parse_config
from hermes_mcp_lint.host.home import get_config_path
from hermes_mcp_lint.host.selection import read_server_names
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_SECTION_KEYS = ("mcp_servers", "mcpServers", "servers")


def check_file(deployment: Deployment, _version: VersionTracker) -> Problems:
    host = deployment.host
    if not host.server_files or host.directory is None or deployment.path is None or deployment.is_partial:
        return
    config_path = get_config_path(host.directory)
    is_home_config = host.is_same_file(os.path.abspath(deployment.path), config_path)
    if is_home_config:
        server_names = [entry.name for entry in deployment.checked_entries]
    elif host.home and host.runs_hermes:
        server_names = read_server_names(host.directory, host)
    else:
        return
    loaded_names = set(map(normalize_name, server_names))
    for file_name, text in host.server_files.items():
        if host.is_same_file(os.path.join(host.directory, file_name), config_path):
            continue
        names = [name for name in _list_server_names(file_name, text) if normalize_name(name) not in loaded_names]
        if names and (is_home_config or file_name == os.path.basename(deployment.path)):
            yield Problem(
                (SECTION,),
                cause=t"only `{file_name:name}` defines {format_list(names)}, and Hermes does not read that file",
                consequence="the entries are not loaded",
                help="move the entries to `mcp_servers` in `config.yaml`",
                # Other MCP clients read `.mcp.json` from their working directory.
                severity="info" if file_name == ".mcp.json" else "warning",
                on_key=True,
                affects_all_servers=True,
            )


def _list_server_names(file_name: str, text: str) -> list[str]:
    """Return the servers in a section of `text` or, if `file_name` contains "mcp", also at its top level."""
    try:
        values = tomllib.loads(text) if file_name.endswith(".toml") else parse_config(text)
    except ValueError, RecursionError:
        return []
    sections = [values.get(key) for key in _SECTION_KEYS]
    if "mcp" in file_name.lower():
        sections.append(values)
    return [
        str(name)
        for section in sections
        if isinstance(section, dict)
        for name, entry in section.items()
        if isinstance(entry, dict) and entry.keys() & {"command", "url"}
    ]


RULE = Rule(
    "unread-server-file",
    "Servers are defined in a file that Hermes does not read",
    "Hermes loads servers only from `config.yaml`, the managed overlay and plugins. It ignores `mcp.json`, even that "
    "of a profile distribution, and files such as `config.yml`, `config.toml` and `mcp_servers.yaml`. The rule runs "
    "in a Hermes home, in a `.hermes` directory, beside a `distribution.yaml` or `SOUL.md`, and anywhere with "
    "`--host`.",
    bad="mcp_servers: {}",
    good="mcp_servers:\n  files:\n    command: files-mcp",
    check_file=check_file,
    example_files=(
        ("mcp.json", '{"mcpServers": {"files": {"command": "files-mcp"}}}\n'),
        ("distribution.yaml", "name: files\n"),
    ),
)
