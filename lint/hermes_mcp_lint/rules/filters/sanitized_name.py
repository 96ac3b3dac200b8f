"""A filter uses Hermes's name for a tool instead of the server's."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.filters import ToolNameIndex, is_glob
from hermes_mcp_lint.hermes.naming import sanitize_name, strip_prefix
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.rules.filters.filter_lists import format_no_match
from hermes_mcp_lint.rules.filters.recorded_names import list_recorded_entries, suggest_recorded_name
from hermes_mcp_lint.rules.patches import SetValue, SuggestedFix, suggest_fix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.tool_lists.catalog_lookup import find_known_tools


def check_server(server: Server, deployment: Deployment) -> Problems:
    problems = list(_check_against_known_tools(server, deployment))
    yield from problems
    reported_paths = {problem.path for problem in problems}
    yield from (problem for problem in _check_against_cache(server, deployment) if problem.path not in reported_paths)


def _check_against_cache(server: Server, deployment: Deployment) -> Problems:
    """Report an `exclude` entry whose tool Hermes cached under another spelling, and therefore did not block."""
    for entry, recorded in list_recorded_entries(server, deployment) if server.filter.mode == "exclude" else ():
        tools = recorded.tool_list.names
        if recorded.source != "cache" or "_" not in entry.value or tools.find_matches(entry.value):
            continue
        if native_name := _find_native_name(entry.value, tools):
            yield Problem(
                entry.path,
                cause=t"the server writes `{entry.raw:name}` as `{native_name:name}` "
                t"({recorded.describe_source():public})",
                consequence="the entry does not block it",
                help=t"write `{native_name:name}`; filters compare the server's own names",
                severity="warning",
                fixes=suggest_recorded_name(entry, native_name, recorded),
            )


def _check_against_known_tools(server: Server, deployment: Deployment) -> Problems:
    candidates = [entry for entry in server.list_filter_strings() if "_" in entry.value]
    if not candidates:
        return
    tool_list = deployment.get_tool_list(server)
    tools = tool_list.names if tool_list else find_known_tools(server) or ToolNameIndex(())
    for entry in candidates:
        unprefixed_name = strip_prefix(entry.value, server.name)
        if not (unprefixed_name or tools.all) or tools.find_matches(entry.value):
            continue
        if native_name := _find_native_name(unprefixed_name or entry.value, tools):
            yield _describe_entry(entry, native_name, is_certain=True)
        elif unprefixed_name is not None:
            # Each `_` may stand for a hyphen or dot; removing the prefix would then only hide the finding.
            is_certain = "_" not in unprefixed_name
            cached = None if is_certain else deployment.get_cached_tools(server)
            native_name = _find_native_name(unprefixed_name, cached.tool_list.names) if cached else None
            yield _describe_entry(entry, native_name or unprefixed_name, is_certain=is_certain)


def _describe_entry(entry: StringValue, native_name: str, *, is_certain: bool) -> Problem:
    fixes: tuple[SuggestedFix, ...] = ()
    help_text = t"use the server's own name, without the prefix and with its hyphens and dots"
    if entry.raw == entry.value:
        suggest = suggest_fix if is_certain else suggest_unsafe_fix
        fixes = (suggest(t"Write `{native_name:name}`", SetValue(entry.path, native_name)),)
        help_text = t"write `{native_name:name}`"
        if not is_certain:
            help_text += t", with the server's own hyphens and dots"
    return Problem(
        entry.path,
        cause=t"`{entry.raw:name}` is Hermes's name for a tool, but filters compare the server's own names",
        consequence=format_no_match(entry),
        help=help_text,
        fixes=fixes,
    )


def _find_native_name(name: str, tools: ToolNameIndex) -> str | None:
    """Return the server's spelling of the sanitized name or glob `name`."""
    if not is_glob(name):
        return name if name in tools.all else tools.by_sanitized.get(sanitize_name(name))
    intended_names = {tools.by_sanitized[match] for match in tools.sanitized.find_matches(name)}
    if not intended_names:
        return None
    globs = [name.replace("_", separator) for separator in "_-.?"]
    return next((glob for glob in globs if intended_names <= set(tools.find_matches(glob))), None)


RULE = Rule(
    name="sanitized-name",
    summary="A filter uses Hermes's name for a tool instead of the server's",
    reason="Hermes registers `mcp__files__drop_table`, but filters compare the native name `drop-table`. A wrong "
    "name in `exclude` leaves the tool exposed. The prefix is always detected. An underscore for a hyphen or dot "
    "is detected with a tool list, with Hermes's schema cache, or for a server in the catalog.",
    bad="command: files-mcp\ntools:\n  exclude: [mcp__files__delete_file]",
    good="command: files-mcp\ntools:\n  exclude: [delete_file]",
    check_server=check_server,
    supersedes=("ineffective-filter",),
    security_severity=7.5,
)
