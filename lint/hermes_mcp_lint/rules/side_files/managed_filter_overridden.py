from hermes_mcp_lint.access.compute import compute_server_access
from hermes_mcp_lint.access.tool_gains import find_tool_gain
from hermes_mcp_lint.core.message import Message, build_message
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    overlay = deployment.inputs.overlay
    if overlay is None or server.filter.mode != "include" or "exclude" not in server.get_section("tools"):
        return
    include_document, include_path = deployment.locate_value((*server.path, "tools", "include"), server.version)
    exclude_document, _ = deployment.locate_value((*server.path, "tools", "exclude"), server.version)
    managed_entry = server.raw | {"tools": {"exclude": server.raw["tools"]["exclude"]}}
    managed = Server(server.name, managed_entry, server.version, server.lookup, server.path)
    if exclude_document is not overlay or include_document is overlay or not managed.filter.entries:
        return
    extra_tool = _describe_extra_tool(managed, server, deployment)
    # The key path is that of `include-exclude-conflict`, which this problem supersedes.
    yield Problem(
        ("tools", "exclude"),
        cause="Hermes ignores the managed `exclude` when `include` is set",
        consequence=t"the server exposes {extra_tool} despite the managed overlay" if extra_tool else "",
        help="keep the excluded tools out of `include`; to enforce a filter, set `include` in the overlay",
        severity="error" if extra_tool else "info",
        document=include_document,
        span=include_document.get_span(include_path, on_key=True),
    )


def _describe_extra_tool(managed: Server, server: Server, deployment: Deployment) -> Message | None:
    """Return a phrase for a tool that `server` exposes and `managed` blocks, or None if there is none."""
    config = deployment.get_edited_config(server.version)
    tool_list = deployment.get_tool_list(server)
    gain = find_tool_gain(*(compute_server_access(config, side, tool_list) for side in (managed, server)))
    if gain is None:
        return None
    is_real_name = gain.known_tools or gain.witness in (*managed.filter.entries, *server.filter.entries)
    return build_message(t"`{gain.example:name}`" if gain.example and is_real_name else "tools")


RULE = Rule(
    "managed-filter-overridden",
    "A user's `include` overrides a managed `exclude`",
    "The managed overlay is merged into the entry key by key, and Hermes reads `exclude` only when there is no "
    "`include`. Only a managed `include` cannot be widened by the user's config.",
    bad="command: files-mcp\ntools:\n  include: [read_file, delete_file]",
    good="command: files-mcp\ntools:\n  include: [read_file]",
    check_server=check_server,
    supersedes=("ambiguous-include", "include-exclude-conflict"),
    security_severity=8.0,
    example_files=(
        (".hermes-mcp-lint.toml", 'managed-dir = "managed"\n'),
        ("managed/config.yaml", "mcp_servers:\n  files:\n    tools:\n      exclude: [delete_file]\n"),
    ),
)
