"""A server exposes tools that Hermes has no recorded call of."""

import re

from hermes_mcp_lint.core.message import Text, format_list
from hermes_mcp_lint.core.text import format_count
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.filters import ToolNameIndex, is_glob
from hermes_mcp_lint.hermes.naming import strip_prefix
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.usage import CallHistory, ServerUsage, attribute_calls
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.host.usage import read_call_history
from hermes_mcp_lint.rules.filters.include_fix import suggest_include_fix
from hermes_mcp_lint.rules.patches import Disposition, SuggestedFix
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule
from hermes_mcp_lint.tool_lists.tool_list import ToolList

MIN_HISTORY_DAYS = 14


def check_server(server: Server, deployment: Deployment) -> Problems:
    history = read_call_history(deployment.host)
    tool_list = _find_tool_list(server, deployment) if server.is_mapping and server.starts else None
    if tool_list is None:
        return
    usage = _attribute_server_calls(server, deployment, history, tool_list)
    exposed_names = server.filter.list_exposed(tool_list.names)
    unused_names = [name for name in exposed_names if name not in usage.calls]
    day_count = _count_history_days(server, deployment, history, usage)
    if not unused_names or day_count < MIN_HISTORY_DAYS:
        return

    used_names = [name for name in exposed_names if name in usage.calls]
    help_text: Text = "list only the called tools in `tools.include`"
    fixes: tuple[SuggestedFix, ...] = ()
    if unknown_names := _list_unknown_names(server, deployment, usage):
        help_text = t"{help_text:public}; there is no fix, since the calls of {format_list(unknown_names)} match no "
        help_text += t"listed tool and may belong to a renamed one"
    elif used_names:
        # The fix cannot write such a name, so it would block a called tool.
        if not any(is_glob(name) or is_unresolved(name) for name in used_names):
            fixes = suggest_include_fix(server, deployment, omitted_names=set(unused_names), tool_list=tool_list)
    elif usage.calls.keys() & server.list_utilities():
        help_text = 'only the utility tools were called; `tools.include: [""]` keeps only those'
    else:
        help_text = "no exposed tool was called; disable the server with `enabled: false`"

    unused_names.sort(key=lambda name: bool(tool_list.tools[name].read_only))
    share = f"{len(unused_names)} of {format_count(len(exposed_names), 'exposed tool')}"
    yield Problem(
        ("tools",),
        cause=t"Hermes recorded no call in {day_count:public} days for {share:public}: {format_list(unused_names)}",
        help=help_text,
        severity="info",
        fixes=tuple(fix._replace(disposition=Disposition.UNSAFE) for fix in fixes),
        on_key=True,
    )


def _find_tool_list(server: Server, deployment: Deployment) -> ToolList | None:
    """The log has only sanitized names, which `include` does not match."""
    if tool_list := deployment.get_tool_list(server):
        return tool_list
    recorded = deployment.get_recorded_tools(server)
    return recorded.tool_list if recorded and recorded.source == "cache" else None


def _attribute_server_calls(
    server: Server, deployment: Deployment, history: CallHistory, tool_list: ToolList
) -> ServerUsage:
    """The other servers matter only for an unmatched name: `mcp_git_hub_search` may belong to `git_hub`."""
    name = str(server.name)
    usage = attribute_calls(history, {name: tool_list.tools})[name]
    if not usage.unmatched:
        return usage
    tools_by_server = {
        str(other.name): other_list.tools
        for other in deployment.list_servers(server.version)
        if other.is_mapping and (other_list := _find_tool_list(other, deployment))
    }
    unmatched_history = history._replace(records=usage.unmatched)
    unmatched = attribute_calls(unmatched_history, tools_by_server | {name: tool_list.tools})[name].unmatched
    return usage._replace(unmatched=unmatched)


def _count_history_days(server: Server, deployment: Deployment, history: CallHistory, usage: ServerUsage) -> int:
    """Count from the start of the database, or from the later addition of `server`, to the last message."""
    if (start_time := history.start_time) is None or history.end_time is None:
        return 0
    logs = deployment.logs
    if addition_time := logs.get_addition_time(str(server.name)):
        # An earlier call proves that the server is older than the log.
        call_times = [record.first_time for records in usage.calls.values() for record in records]
        start_time = max(start_time, min([addition_time, *filter(None, call_times)]))
    return (history.end_time - start_time).days


def _list_unknown_names(server: Server, deployment: Deployment, usage: ServerUsage) -> list[str]:
    """Return the recorded names of no listed tool, except blocked ones if the list is cached, which omits those."""
    names = {record.name: strip_prefix(record.name, server.name) or record.name for record in usage.unmatched}
    if deployment.get_tool_list(server):
        return list(names)
    sanitized_entries = [re.sub(r"[^A-Za-z0-9_*?\[\]!]", "_", entry) for entry in server.filter.entries]
    admitted = set(server.filter._replace(entries=sanitized_entries).list_exposed(ToolNameIndex(names.values())))
    return [name for name, tool in names.items() if tool in admitted]


RULE = Rule(
    name="unused-tool",
    summary="A server exposes tools that the agent has not called",
    reason="Each exposed tool is access that the model can misuse. With a tool list and at least 14 days of history "
    "in Hermes's `state.db`, the fix writes the called tools to `include`. It is unsafe, since a rarely used tool "
    "stops working. In the examples, only `read_file` was called.",
    bad="command: files-mcp",
    good="command: files-mcp\ntools:\n  include: [read_file]",
    check_server=check_server,
    requires=Requirement.USAGE,
    is_default=False,
    example_tools=("read_file", "write_file"),
)
