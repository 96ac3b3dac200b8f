import math

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.evidence.attribution import MAX_START_DURATION
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule
from hermes_mcp_lint.tool_lists.tool_list import ToolList

_DEFAULT_TIMEOUT_SECONDS = 1.5


def check_server(server: Server, deployment: Deployment) -> Problems:
    if not (server.is_mapping and server.enabled) or server.effective_config.get("lazy"):
        return
    result = deployment.connection_results.get(str(server.name))
    if isinstance(result, ToolList) and result.start_seconds is not None:
        seconds, source = result.start_seconds, "measured"
    else:
        seconds, source = _read_start_seconds(server, deployment), "last logged"
    timeout = _get_timeout(server, deployment)
    if round(seconds, 1) > timeout:
        duration, limit = f"{seconds:.1f} s", f"{timeout:g} s"
        yield Problem(
            (),
            cause=t"the {source:public} start took {duration:public}, and `mcp_discovery_timeout` is {limit:public}",
            consequence="the first turn of a session may lack this server's tools",
            help=t"set the top-level `mcp_discovery_timeout` to {math.ceil(seconds * 1.5)} (Hermes 0.19.0 or later)",
            severity="info",
            on_key=True,
        )


def _read_start_seconds(server: Server, deployment: Deployment) -> float:
    """Return a lower bound of the time from the last launch of a stdio server to its registration, or 0."""
    if server.is_http or not deployment.has_evidence:
        return 0
    logs = deployment.logs
    history = logs.servers.get(str(server.name))
    if history is None or history.registration is None or history.failure:
        return 0
    time = history.registration.time
    launches = logs.stderr.list_launches(str(server.name), time - MAX_START_DURATION, time)
    return (time - launches[-1].time - launches[-1].resolution).total_seconds() if launches else 0


def _get_timeout(server: Server, deployment: Deployment) -> float:
    """Hermes uses the default unless the value is a positive number."""
    try:
        timeout = float(deployment.get_value(("mcp_discovery_timeout",), server.version))
    except TypeError, ValueError, OverflowError:
        return _DEFAULT_TIMEOUT_SECONDS
    return timeout if timeout > 0 else _DEFAULT_TIMEOUT_SECONDS


RULE = Rule(
    name="slow-start",
    summary="A server takes longer to start than a session waits for it",
    reason="A session waits `mcp_discovery_timeout` seconds, 1.5 by default, for its servers. The tools of a slower "
    "server reach the model on a later turn.",
    bad="command: files-mcp\nargs: [--reindex]",
    good="command: files-mcp",
    check_server=check_server,
    requires=Requirement.START_TIME,
    example_files=(
        (
            "logs/agent.log",
            "2026-11-02 09:30:09,000 INFO tools.mcp_tool: "
            "MCP server 'files' (stdio): registered 1 tool(s): mcp__files__read_file\n",
        ),
        ("logs/mcp-stderr.log", "2026-11-02 09:30:01,000 ===== starting MCP server 'files' =====\n"),
    ),
)
