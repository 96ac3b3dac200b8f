"""A server has no allowlist."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.filters.include_fix import suggest_include_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    if not server.is_mapping or "include" in server.get_section("tools"):
        return

    help_text = "list the tools in `tools.include`"
    if deployment.get_tool_list(server) is None:
        help_text += " (after `hermes-mcp-lint snapshot`, --fix writes the list)"
    versions_without_globs = deployment.target.version_set - changes.GLOBS.version_set
    if not versions_without_globs:
        help_text += ', or write `["*"]` to allow all explicitly'
    yield Problem(
        ("tools",),
        cause="this server has no `include` list",
        consequence="Hermes also exposes every tool that the server adds later",
        help=help_text,
        severity="warning",
        fixes=suggest_include_fix(server, deployment),
        on_key=True,
    )


RULE = Rule(
    "unfiltered-server",
    "A server has no allowlist",
    "Without `include`, a server update can expose new tools without review. With a tool list, the fix writes the "
    "currently exposed tools to `include`.",
    bad="command: files-mcp",
    good="command: files-mcp\ntools:\n  include: [read_file]",
    check_server=check_server,
    is_default=False,
    security_severity=4.0,
)
