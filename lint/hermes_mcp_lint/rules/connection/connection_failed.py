from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import ValueKind, build_message, format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.schema import get_server_schema
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.hermes.versions import NEWEST, format_versions, parse_target
from hermes_mcp_lint.rules.credentials import list_secret_sources
from hermes_mcp_lint.rules.environment.missing_oauth_login import describe_missing_challenge
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule
from hermes_mcp_lint.tool_lists.incompatibility import CONNECTION_FAILS, Incompatibility
from hermes_mcp_lint.tool_lists.tool_list import ConnectionFailure, HandshakeRejection, ToolList


def check_server(server: Server, deployment: Deployment) -> Problems:
    result = deployment.connection_results.get(str(server.name))
    if isinstance(result, ConnectionFailure):
        yield _describe_failure(server, deployment, result)
    elif result:
        yield from _check_compatibility(server, result)
        for incompatibility in result.incompatibilities:
            yield from _check_incompatibility(server, deployment, incompatibility)
        if result.lacks_oauth_challenge:
            yield describe_missing_challenge("the server lists its tools without a token and returns no 401")


def _describe_failure(server: Server, deployment: Deployment, failure: ConnectionFailure) -> Problem:
    # Use the path of the precondition's own finding, so that the two are reported as one.
    path: KeyPath = ()
    if failure.was_not_tried and server.security_match:
        path = ("command",)
    elif failure.was_not_tried and server.fatal_defect:
        path = server.fatal_defect.path
    cause = build_message("the server's tools could not be checked: ", failure.cause)
    if not failure.was_not_tried and (sources := _list_required_secret_sources(server, deployment)):
        return Problem(
            path,
            cause=t"{cause}; the linter does not run {format_list(sources, ValueKind.NAME)}, which supplies variables",
            help=build_message(failure.help, "; if a variable is missing, reference it in the entry and export it"),
            severity="warning",
            on_key=True,
        )
    severity: Severity = "warning" if failure.is_inconclusive else "error"
    return Problem(path, cause=cause, help=failure.help, severity=severity, on_key=True)


def _list_required_secret_sources(server: Server, deployment: Deployment) -> list[str]:
    """Return the enabled `secrets` sources if Hermes would give `server` a value from them."""
    sources = list_secret_sources(deployment, server.version)
    if not sources or any(is_unresolved(value) for _, _, value in server.strings):
        return sources
    return sources if not server.is_http and server.version.resolve_change(changes.CHILD_GETS_SECRETS) else []


def _check_incompatibility(server: Server, deployment: Deployment, incompatibility: Incompatibility) -> Problems:
    """Report `incompatibility` on the target versions that it affects, or as info if only an upgrade is affected."""
    version_set, cause, help_text, consequence = incompatibility
    if server.version.resolve_set(version_set):
        severity: Severity = "error" if consequence == CONNECTION_FAILS else "warning"
        yield Problem((), cause=cause, consequence=consequence, help=help_text, severity=severity, on_key=True)
    elif not version_set & deployment.target.version_set and version_set & parse_target(NEWEST, "").version_set:
        outcome = t"{consequence:public} after an upgrade to Hermes {format_versions(version_set):public}"
        yield Problem((), cause=cause, consequence=outcome, help=help_text, severity="info", on_key=True)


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
    reason="The message names the cause: a missing command, an exit status with the error line of stderr, "
    "a timeout, a TLS or authentication error, or the wrong transport. An unchecked server never passes. "
    "Also reported: a server that works on only some Hermes versions, or that cannot start an OAuth login.",
    bad="command: flies-mcp",
    good="command: files-mcp",
    check_server=check_server,
    requires=Requirement.CONNECTION,
    example_tools=("read_file",),
)
