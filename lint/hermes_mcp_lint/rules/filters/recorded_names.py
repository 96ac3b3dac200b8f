"""What the tools that Hermes recorded prove about the entries of a filter."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.filters import is_glob
from hermes_mcp_lint.hermes.naming import strip_prefix
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.rules.patches import SetValue, SuggestedFix, suggest_unsafe_fix
from hermes_mcp_lint.tool_lists.recorded import UTILITY_NAMES, RecordedTools


def list_recorded_entries(server: Server, deployment: Deployment) -> list[tuple[StringValue, RecordedTools]]:
    """Pair each filter entry that only a recorded list can verify with that list."""
    entries = [
        entry
        for entry in server.list_filter_strings()
        if entry.value not in ("", "*", *UTILITY_NAMES)
        and "${" not in entry.value
        and (server.filter.globs or not is_glob(entry.value))
        and not strip_prefix(entry.value, server.name)
    ]
    recorded = deployment.get_recorded_tools(server) if entries and not deployment.get_tool_list(server) else None
    return [(entry, recorded) for entry in entries] if recorded else []


def suggest_recorded_name(entry: StringValue, name: str, recorded: RecordedTools) -> tuple[SuggestedFix, ...]:
    """The fix is unsafe, since `entry` may also block a tool that `recorded` omits. The log has no native `name`."""
    if recorded.source == "log" or entry.raw != entry.value:
        return ()
    return (suggest_unsafe_fix(t"Write `{name:name}`", SetValue(entry.path, name)),)
