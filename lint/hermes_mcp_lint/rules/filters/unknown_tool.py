"""A filter entry or a `tool_costs` key matches none of the server's tools."""

import re

from hermes_mcp_lint.core.text import FuzzyMatcher, is_within_distance, normalize_name
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.filters import is_glob
from hermes_mcp_lint.hermes.naming import MAX_NAME_LENGTH, build_full_name, group_colliding_tools, strip_prefix
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.rules.filters.filter_lists import format_no_match
from hermes_mcp_lint.rules.filters.recorded_names import list_recorded_entries, suggest_recorded_name
from hermes_mcp_lint.rules.patches import RenameKey, SetValue, suggest_fix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Illustration, Problem, Problems, Requirement, Rule
from hermes_mcp_lint.tool_lists.catalog_lookup import find_catalog_entry
from hermes_mcp_lint.tool_lists.recorded import RecordedTools
from hermes_mcp_lint.tool_lists.tool_list import ToolList

_CATALOG_SIMILARITY_CUTOFF = 0.85
_EXACT_NAME_HELP = "use exact tool names; `tool_costs` does not support globs"
_TOOLS_COMMAND_HELP = "run `hermes-mcp-lint tools` to list the server's tool names"


def check_server(server: Server, deployment: Deployment) -> Problems:
    tool_list = deployment.get_tool_list(server)
    entries = [entry for entry in server.list_filter_strings() if entry.value not in ("", "*")]
    if tool_list:
        for entry in entries:
            if "${" not in entry.value and not tool_list.names.find_matches(entry.value):
                yield _describe_filter_entry(entry, tool_list)
    elif entries:
        yield from _check_without_tool_list(server, deployment, entries)
    for name in server.get_section("tool_costs"):
        yield from _check_cost_name(server, name, tool_list)


def _describe_filter_entry(entry: StringValue, tool_list: ToolList) -> Problem:
    cause = t"`{entry.raw:name}` matches none of the server's tools"
    consequence = format_no_match(entry)
    nearest = None if is_glob(entry.value) else tool_list.fuzzy_matcher.find_nearest(entry.value)
    if nearest is None:
        return Problem(entry.path, cause=cause, consequence=consequence, help=_TOOLS_COMMAND_HELP, severity="warning")
    is_certain = normalize_name(nearest) == normalize_name(entry.value)
    suggest = suggest_fix if is_certain else suggest_unsafe_fix
    return Problem(
        entry.path,
        cause=cause,
        consequence=t"{consequence:public}; did you mean `{nearest:name}`?",
        help="names must match exactly",
        severity="error" if is_certain else "warning",
        fixes=(suggest(t"Write `{nearest:name}`", SetValue(entry.path, nearest)),) if entry.raw == entry.value else (),
    )


def _check_without_tool_list(server: Server, deployment: Deployment, entries: list[StringValue]) -> Problems:
    """Prefer what Hermes recorded to the catalog, except that only the catalog's warning can fail a gate."""
    problems = {problem.path: problem for problem in _check_against_catalog(server, entries)}
    # The log omits tools whose sanitized names collide.
    colliding_names = {name for group in group_colliding_tools(list(set(server.filter.entries))) for name in group}
    for entry, recorded in list_recorded_entries(server, deployment):
        if server.filter.mode == "exclude":
            problem = _check_recorded_exclusion(entry, recorded)
        elif _find_recorded_matches(entry, recorded):
            problems.pop(entry.path, None)
            continue
        elif recorded.source == "log" and (entry.value in colliding_names or _may_be_renamed(server, entry)):
            continue
        else:
            is_current = recorded.source == "log" or _is_cache_current(server, deployment, recorded)
            problem = _describe_missing_inclusion(entry, recorded, is_current=is_current)
        if problem and (entry.path not in problems or problems[entry.path].severity == "info"):
            problems[entry.path] = problem
    yield from problems.values()


def _find_recorded_matches(entry: StringValue, recorded: RecordedTools) -> list[str]:
    """Return the recorded tools that `entry` matches, sanitizing its literal characters for the log."""
    pattern = entry.value
    if recorded.source == "log":
        pattern = "" if "[" in pattern else re.sub(r"[^A-Za-z0-9_*?]", "_", pattern)
    return recorded.tool_list.names.find_matches(pattern)


def _may_be_renamed(server: Server, entry: StringValue) -> bool:
    """Return whether the log can have a tool that `entry` matches under a name that it does not match."""
    return is_glob(entry.value) or len(build_full_name(server.name, entry.value, server.version)) > MAX_NAME_LENGTH


def _is_cache_current(server: Server, deployment: Deployment, recorded: RecordedTools) -> bool:
    """The fingerprint omits `env` and `headers`, which can select the tools of a server."""
    has_other_inputs = server.get_section("env") or server.get_section("headers")
    return not has_other_inputs or deployment.is_entry_unchanged_since(server, recorded.time)


def _describe_missing_inclusion(entry: StringValue, recorded: RecordedTools, *, is_current: bool) -> Problem:
    return Problem(
        entry.path,
        cause=t"`{entry.raw:name}` matches no tool in {recorded.describe_source():public}",
        consequence=format_no_match(entry) if is_current else "it allows no tool unless `env` or `headers` changed",
        help="run `hermes-mcp-lint tools --connect` to list the server's own tool names",
        severity="warning" if is_current else "info",
    )


def _check_recorded_exclusion(entry: StringValue, recorded: RecordedTools) -> Problem | None:
    """Report a recorded tool that `entry` nearly matches. A correct `entry` leaves its own tool out of `recorded`."""
    name = next(iter(_find_recorded_matches(entry, recorded)), None)
    is_certain = name is not None
    if name is None and not is_glob(entry.value):
        name = recorded.tool_list.fuzzy_matcher.find_nearest(entry.value)
        written, nearest = normalize_name(entry.value), normalize_name(name)
        # Two real tools can differ in one letter, as `get_x` and `set_x` or a plural do, but not in letter order.
        if name is None or written[:1] != nearest[:1] or not _is_typo(entry.value, name):
            return None
        is_certain = sorted(written) == sorted(nearest)
    if name is None:
        return None
    return Problem(
        entry.path,
        cause=t"`{entry.raw:name}` does not block `{recorded.logged_names.get(name, name):name}`, "
        t"which is in {recorded.describe_source():public}",
        help=t"if you meant that tool, write `{name:name}`"
        if recorded.source == "cache"
        else "write the server's own name, with its hyphens and dots; `hermes-mcp-lint tools --connect` lists it",
        severity="warning" if is_certain else "info",
        fixes=suggest_recorded_name(entry, name, recorded) if is_certain else (),
    )


def _check_against_catalog(server: Server, entries: list[StringValue]) -> Problems:
    """Report entries that nearly match a catalog tool. The catalog may be incomplete, so other names are accepted."""
    catalog_entry = find_catalog_entry(server)
    if catalog_entry is None or catalog_entry.tools is None:
        return
    known_names, source = catalog_entry.tools
    # A similar tool that is also listed shows that the entry is meant as another tool or as an alternative name.
    listed_names = {entry.value for entry in entries}
    matcher = FuzzyMatcher(known_names, cutoff=_CATALOG_SIMILARITY_CUTOFF)
    for entry in entries:
        if entry.value in known_names or is_glob(entry.value) or "${" in entry.raw:
            continue
        nearest = matcher.find_nearest(entry.value)
        if nearest is None or nearest in listed_names:
            continue
        # Only a list that was recorded from a running server is complete enough to support a warning.
        is_likely = _is_typo(entry.value, nearest) and source.kind == "run"
        yield Problem(
            entry.path,
            cause=t"`{entry.raw:name}` is not in the catalog's tool list for this server ({source.date:public})",
            consequence=t"it may match no tool; did you mean `{nearest:name}`?",
            help=t"write `{nearest:name}`, or run `hermes-mcp-lint snapshot` to verify the name",
            severity="warning" if is_likely else "info",
            fixes=(suggest_unsafe_fix(t"Write `{nearest:name}`", SetValue(entry.path, nearest)),) if is_likely else (),
            expected_in=Illustration.EXAMPLE,
        )


def _is_typo(name: str, expected_name: str) -> bool:
    """Return whether the names differ only in case, punctuation, one letter, or the order of two adjacent letters."""
    has_same_digits = re.findall(r"\d", name) == re.findall(r"\d", expected_name)
    return has_same_digits and is_within_distance(normalize_name(name), normalize_name(expected_name), 1)


def _check_cost_name(server: Server, name: object, tool_list: ToolList | None) -> Problems:
    """Check a key of `tool_costs`. Without `tool_list`, only a glob or a prefixed name is known to be invalid."""
    text = str(name)
    path = ("tool_costs", name)
    native_name = strip_prefix(text, server.name)
    if tool_list is None:
        if not native_name and not is_glob(text):
            return
    elif text in tool_list.tools:
        return
    else:
        native_name = tool_list.fuzzy_matcher.find_nearest(native_name or text)
    if is_glob(text):
        native_name = None
    yield Problem(
        path,
        cause=t"`{text:name}` in `tool_costs` is not the name of one of the server's tools",
        consequence="no call is counted against `spend_limit` for it",
        help=t"write `{native_name:name}`" if native_name else _EXACT_NAME_HELP,
        severity="warning",
        fixes=(suggest_unsafe_fix(t"Write `{native_name:name}`", RenameKey(path, native_name)),) if native_name else (),
        on_key=True,
    )


RULE = Rule(
    name="unknown-tool",
    summary="A filter entry or a `tool_costs` key matches none of the server's tools",
    reason="After a typo, or a rename on the server, an `exclude` entry blocks nothing, an `include` entry allows "
    "nothing, and a cost is not counted. Without a tool list, a filter entry is at most a warning: if it "
    "nearly matches a tool in the catalog, if it is in `include` and Hermes's cache or log lacks it, or if it is in "
    "`exclude` and they have a tool that nearly matches.",
    bad="command: files-mcp\ntools:\n  exclude: [delete_files]",
    good="command: files-mcp\ntools:\n  exclude: [delete_file]",
    check_server=check_server,
    requires=Requirement.TOOL_LIST,
    security_severity=6.5,
    example_tools=("read_file", "delete_file"),
)
