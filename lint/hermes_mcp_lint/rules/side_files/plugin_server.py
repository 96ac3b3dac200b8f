from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.deployment import EntryOrigin
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_SCHEMA_URL = "https://agent-plugins.org/schemas/1.0.0"


def check_server(server: Server, deployment: Deployment) -> Problems:
    if not deployment.inputs.plugins or not server.enabled:
        return
    config = deployment.get_edited_config(server.version)
    entry = config.entries.get(server.name)
    if entry is None or entry.path != server.path:
        return
    has_transport = server.is_http or "command" in server.raw
    if entry.origin is EntryOrigin.PLUGIN:
        yield Problem(
            (),
            cause=t"the plugin server `{server.name:name}` cannot have a tool filter",
            consequence="all of its tools are exposed",
            help=t"define it with a filter as `mcp_servers.{server.name:name}`, or set `enabled: false` there",
            severity="info",
            on_key=True,
        )
    elif server.name in config.replaced_plugin_names and deployment.is_complete and not has_transport:
        yield Problem(
            (),
            cause="this entry replaces the plugin server of the same name and has neither `command` nor `url`",
            consequence="the server fails to start",
            help="copy `command` and `args`, or `url`, from the plugin's `mcp.json`; Hermes does not merge the two",
            on_key=True,
        )


RULE = Rule(
    "plugin-server",
    "A plugin adds a server that no filter applies to",
    "The `mcp.json` of an enabled plugin adds servers, and allows no `tools` key. An entry of the same name in "
    "`mcp_servers` replaces the plugin's completely, so it needs its own `command` or `url`.",
    bad="tools:\n  include: [read_file]",
    good="command: files-mcp\ntools:\n  include: [read_file]",
    check_server=check_server,
    supersedes=("missing-transport",),
    example_files=(
        (".hermes-mcp-lint.toml", 'managed-dir = "managed"\nhermes-version = "0.22.2"\n'),
        ("managed/config.yaml", "plugins:\n  enabled: [kit]\n"),
        ("plugins/kit/plugin.json", f'{{"$schema": "{_SCHEMA_URL}/plugin.schema.json", "name": "kit"}}\n'),
        (
            "plugins/kit/mcp.json",
            f'{{"$schema": "{_SCHEMA_URL}/mcp.schema.json",\n'
            ' "mcpServers": {"files": {"type": "stdio", "command": "files-mcp"}}}\n',
        ),
    ),
)
