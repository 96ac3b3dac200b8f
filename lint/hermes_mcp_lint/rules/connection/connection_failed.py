from hermes_mcp_lint.core.message import build_message
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.schema import get_server_schema
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule
from hermes_mcp_lint.tool_lists.tool_list import ConnectionFailure, HandshakeRejection, ToolList


def check_server(server: Server, deployment: Deployment) -> Problems:
    result = deployment.connection_results.get(str(server.name))
    if isinstance(result, ConnectionFailure):
        yield _describe_failure(server, result)
    elif result:
        yield from _check_compatibility(server, result)


def _describe_failure(server: Server, failure: ConnectionFailure) -> Problem:
    # Use the path of the precondition's own finding, so that the two are reported as one.
    path: KeyPath = ()
    if failure.was_not_tried and server.security_match:
        path = ("command",)
    elif failure.was_not_tried and server.fatal_defect:
        path = server.fatal_defect.path
    cause = build_message("the server's tools could not be checked: ", failure.cause)
    return Problem(path, cause=cause, help=failure.help, on_key=True)


def _check_compatibility(server: Server, tool_list: ToolList) -> Problems:
    """Report a fallback that `tool_list` required and that the target version of Hermes does not perform."""
    if tool_list.needed_sse_fallback and not server.version.resolve_change(changes.SSE_FALLBACK):
        yield Problem(
            (),
            cause="the server supports only the SSE transport",
            consequence="the connection fails",
            help="add `transport: sse`",
            on_key=True,
        )
    if tool_list.handshake_rejection is None:
        return
    cause = "the server supports only the stateless MCP protocol (2026-07-28)"
    if server.get_ignore_reason("protocol", get_server_schema()["properties"]["protocol"]):
        yield Problem((), cause=cause, consequence="the handshake fails", help="upgrade Hermes", on_key=True)
    elif tool_list.handshake_rejection is HandshakeRejection.UNRECOGNIZED:
        yield Problem(
            (),
            cause=t"{cause:public} and returns an `initialize` error that Hermes does not recognize",
            consequence="Hermes does not select that protocol",
            help="add `protocol: stateless`",
            severity="warning",
            on_key=True,
        )


RULE = Rule(
    name="connection-failed",
    summary="`--connect` could not list a server's tools",
    reason="The message names the cause: a missing command, an exit status with the last lines of stderr, "
    "a timeout, a TLS or authentication error, or the wrong transport. An unchecked server never passes.",
    bad="command: flies-mcp",
    good="command: files-mcp",
    check_server=check_server,
    requires=Requirement.CONNECTION,
    example_tools=("read_file",),
)
