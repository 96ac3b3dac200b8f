import os

from hermes_mcp_lint.core.text import format_list, normalize_name
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.host.home import get_config_path, is_same_file
from hermes_mcp_lint.host.selection import read_server_names
from hermes_mcp_lint.host.unread_files import iterate_unread_server_files
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule


def check_file(deployment: Deployment, _version: VersionTracker) -> Problems:
    host = deployment.host
    if not host.runs_hermes or host.directory is None or deployment.path is None or deployment.is_partial:
        return

    is_home_config = is_same_file(os.path.abspath(deployment.path), get_config_path(host.directory))
    if not (is_home_config or host.home):
        return
    server_names = [entry.name for entry in deployment.checked_entries]
    loaded_names = set(map(normalize_name, server_names if is_home_config else read_server_names(host.directory)))
    for file_name, names in iterate_unread_server_files(host.directory):
        unread_names = [name for name in names if normalize_name(name) not in loaded_names]
        if unread_names and (is_home_config or file_name == os.path.basename(deployment.path)):
            yield Problem(
                (SECTION,),
                cause=f"only `{file_name}` defines {format_list(unread_names)}, and Hermes does not read that file",
                consequence="the entries are not loaded",
                help="move the entries to `mcp_servers` in `config.yaml`",
                # Other MCP clients read `.mcp.json` from their working directory.
                severity="info" if file_name == ".mcp.json" else "warning",
                on_key=True,
                affects_all_servers=True,
            )


RULE = Rule(
    "unread-server-file",
    "Servers are defined in a file that Hermes does not read",
    "Hermes loads servers only from `config.yaml`, the managed overlay and plugins. It ignores `mcp.json`, even that "
    "of a profile distribution, and files such as `config.yml`, `config.toml` and `mcp_servers.yaml`.",
    bad="mcp_servers: {}",
    good="mcp_servers:\n  files:\n    command: files-mcp",
    check_file=check_file,
    requires=Requirement.HOST,
    example_files=(("mcp.json", '{"mcpServers": {"files": {"command": "files-mcp"}}}\n'),),
)
