"""A server starts, but lists no tools."""

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    if not server.enabled:
        return
    tool_list = deployment.get_tool_list(server)
    if tool_list and not tool_list.tools and not tool_list.incompatibilities:
        yield _describe_server("the server lists no tools")
    elif tool_list is None and server.filter.mode == "all":
        # The cache proves nothing here: `include: []` has the same fingerprint as no filter.
        recorded = deployment.get_logged_tools(server)
        if recorded and not recorded.tool_list.tools:
            cause = t"the server has no tools in {recorded.describe_source():public}"
            yield _describe_server(cause)


def _describe_server(cause: Text) -> Problem:
    return Problem(
        (),
        cause=cause,
        consequence="the model gets at most its resources and prompts",
        help="check the credentials and options that enable the server's tools, or disable the server",
        severity="info",
        on_key=True,
    )


RULE = Rule(
    name="empty-tool-list",
    summary="A server starts, but lists no tools",
    reason="Hermes reports such a server as connected. Some servers list no tools until they get a credential or "
    "an option; others offer only resources or prompts. The list comes from `--connect`, the snapshot or Hermes's log.",
    bad="command: files-mcp",
    good="command: files-mcp\nenabled: false",
    check_server=check_server,
    requires=Requirement.TOOL_LIST,
    example_before="command: files-mcp",
)
