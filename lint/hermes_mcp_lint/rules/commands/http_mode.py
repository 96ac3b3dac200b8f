"""A stdio entry that starts its server as an HTTP listener."""

from collections.abc import Iterator

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.launchers import (
    Launch,
    get_argument_path,
)
from hermes_mcp_lint.hermes.screening import get_program_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.commands.arguments import get_checkable_launch, iterate_option_values
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_HTTP_TRANSPORTS = frozenset("http sse streamable-http streamablehttp streamable_http streamable httpstream".split())
_TRANSPORT_OPTIONS = ("--transport", "--transport-type", "--mcp-transport", "--mode", "-t")
_HTTP_FLAGS = ("--http", "--sse", "--streamable-http")
_TRANSPORT_SUFFIXES = ("TRANSPORT", "TRANSPORT_TYPE", "TRANSPORT_MODE", "MCP_MODE")
_HTTP_PROGRAMS = ("uvicorn", "gunicorn", "hypercorn", "mcpo")
_LOGIN_OPTIONS = ("--user", "--username", "--password", "--database", "--db", "--dbname")
_BIND_ADDRESSES = ("0.0.0.0", "127.0.0.1", "localhost", "::", "::1")
_SERVICE_PORTS = frozenset("22 587 993 1433 1521 1883 3306 5432 5672 6379 7687 9042 9092 9200 11211 27017".split())
"""The default ports of SSH, mail, databases and message brokers."""

type Evidence = tuple[KeyPath, Severity]


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    if launch is None or deployment.get_tool_list(server):
        return
    evidence = next(_iterate_bridge_evidence(launch) if launch.bridge else _iterate_evidence(server, launch), None)
    if evidence is None:
        return
    path, severity = evidence
    yield Problem(
        path,
        cause=t"this value {'selects' if severity == 'warning' else 'may select':public} an HTTP transport, "
        t"but Hermes uses stdio for an entry with `command`",
        consequence="the connection times out" if severity == "warning" else "",
        help="select the server's stdio transport, or run it separately and replace `command` with `url`",
        severity=severity,
    )


def _iterate_bridge_evidence(launch: Launch) -> Iterator[Evidence]:
    """`supergateway --stdio COMMAND` publishes a stdio server over HTTP."""
    if launch.bridge == "supergateway" and "stdio" not in launch.argument_texts:
        for argument in launch.server_arguments:
            if argument.text == "--stdio":
                yield get_argument_path(argument.index), "warning"


def _iterate_evidence(server: Server, launch: Launch) -> Iterator[Evidence]:
    texts = launch.argument_texts
    if any("stdio" in text.lower() for text in texts):
        return
    program = launch.target or launch.program
    if get_program_name(program.text) in _HTTP_PROGRAMS:
        yield get_argument_path(program.index), "warning"
    if any(text.startswith(("http://", "https://")) for text in texts):
        return  # In a bridge, the options describe the outgoing connection.
    yield from _iterate_argument_evidence(launch, may_be_bridge=_may_be_bridge(server))
    yield from _iterate_variable_evidence(server, launch)
    for argument in launch.server_arguments:
        if argument.text.partition("=")[0] == "--port" and not _is_outgoing_port(launch):
            yield get_argument_path(argument.index), "info"


def _is_outgoing_port(launch: Launch) -> bool:
    """Return whether `--port` belongs to a service that the server connects to, such as a database."""
    if any(text.partition("=")[0] in _LOGIN_OPTIONS for text in launch.argument_texts):
        return True
    if any(host.text not in _BIND_ADDRESSES for host in iterate_option_values(launch, lambda name: name == "--host")):
        return True
    return any(port.text in _SERVICE_PORTS for port in iterate_option_values(launch, lambda name: name == "--port"))


def _iterate_variable_evidence(server: Server, launch: Launch) -> Iterator[Evidence]:
    for name, value in server.get_section("env").items():
        if _selects_http(str(name), value):
            yield ("env", name), "info"
    for variable in launch.variables:
        if _selects_http(variable.name, variable.value):
            yield get_argument_path(variable.index), "info"


def _selects_http(variable_name: str, value: object) -> bool:
    return variable_name.endswith(_TRANSPORT_SUFFIXES) and str(value).lower() in _HTTP_TRANSPORTS


def _may_be_bridge(server: Server) -> bool:
    """Return whether an unknown program may connect to a remote server, judging by its name and inputs."""
    text = " ".join(string.raw for string in server.strings if string.path[0] in ("command", "args", "env")).lower()
    return any(word in text for word in ("proxy", "bridge", "remote", "url}", "=http", "/sse"))


def _iterate_argument_evidence(launch: Launch, *, may_be_bridge: bool) -> Iterator[Evidence]:
    previous_text = ""
    for argument in launch.server_arguments:
        option, separator, value = argument.text.partition("=")
        if not separator:
            option = previous_text
            value = argument.text
        previous_text = argument.text
        if option in _TRANSPORT_OPTIONS and value.lower() in _HTTP_TRANSPORTS:
            is_certain = "transport" in option and not may_be_bridge
            yield get_argument_path(argument.index), "warning" if is_certain else "info"
        elif argument.text in _HTTP_FLAGS:
            yield get_argument_path(argument.index), "info"


RULE = Rule(
    "http-mode",
    "A stdio entry starts its server in HTTP mode",
    "With `command`, Hermes sends requests to the program's stdin. A server started with `--transport http` or "
    "`--port` listens on a socket instead, so Hermes waits until `connect_timeout` expires.",
    bad="command: files-mcp\nargs: [--transport, streamable-http]",
    good="command: files-mcp\nargs: [--transport, stdio]",
    check_server=check_server,
)
