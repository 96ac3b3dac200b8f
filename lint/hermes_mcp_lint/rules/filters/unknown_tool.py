"""A filter entry or a `tool_costs` key matches none of the server's tools."""

import re

from hermes_mcp_lint.core.text import FuzzyMatcher, is_within_distance, normalize_name
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.filters import is_glob
from hermes_mcp_lint.hermes.naming import strip_prefix
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.rules.filters.filter_lists import format_no_match
from hermes_mcp_lint.rules.patches import RenameKey, SetValue, suggest_fix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Illustration, Problem, Problems, Requirement, Rule
from hermes_mcp_lint.tool_lists.catalog_lookup import find_catalog_entry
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
        yield from _check_against_catalog(server, entries)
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
    "nothing, and a cost is not counted. Without a tool list, a filter entry is reported only if it nearly matches "
    "a tool that the catalog records for the server, and at most as a warning.",
    bad="command: files-mcp\ntools:\n  exclude: [delete_files]",
    good="command: files-mcp\ntools:\n  exclude: [delete_file]",
    check_server=check_server,
    requires=Requirement.TOOL_LIST,
    security_severity=6.5,
    example_tools=("read_file", "delete_file"),
)
