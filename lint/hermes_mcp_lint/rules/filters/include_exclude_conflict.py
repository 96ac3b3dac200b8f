"""`include` overrides `exclude`."""

from hermes_mcp_lint.core.message import format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.filters import ToolFilter, ToolNameIndex, is_glob, parse_filter_entries
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.filters.filter_lists import EXCLUDE_PATH, INCLUDE_PATH
from hermes_mcp_lint.rules.patches import RemoveValue, SetValue, SuggestedFix, suggest_manual_fix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    excluded_entries = list(filter(None, parse_filter_entries(server.get_section("tools").get("exclude"))))
    if not excluded_entries or server.filter.mode != "include" or not server.filter.entries:
        return
    include_document, exclude_document = (
        deployment.locate_value(server.path + path, server.version)[0] for path in (INCLUDE_PATH, EXCLUDE_PATH)
    )
    if exclude_document is deployment.inputs.overlay and include_document is not exclude_document:
        return  # The user cannot remove a managed `exclude`.
    exposed_names = _find_exposed_exclusions(server, deployment, ToolFilter("exclude", excluded_entries, globs=True))
    if exposed_names:
        # Quote `${VAR}` references instead of their values.
        raw_names = {string.value: string.raw for string in server.strings if string.path[0] == "tools"}
        consequence = t"Hermes still exposes {format_list(raw_names.get(name, name) for name in exposed_names)}"
        fixes = _suggest_alternatives(server, deployment, set(exposed_names))
    else:
        consequence = t"`exclude` has no effect"
        fixes = (suggest_unsafe_fix("Remove `exclude`", RemoveValue(EXCLUDE_PATH)),)
    yield Problem(
        EXCLUDE_PATH,
        cause="`include` overrides `exclude`",
        consequence=consequence,
        help="keep one list: either the allowed tools in `include`, or the blocked tools in `exclude`",
        severity="error" if exposed_names else "warning",
        fixes=fixes,
        on_key=True,
        related=((INCLUDE_PATH, "only this list applies"),),
    )


def _find_exposed_exclusions(server: Server, deployment: Deployment, exclusion: ToolFilter) -> list[str]:
    """Return the exposed tools that match `exclusion`. Without a tool list, use the entries of both filters."""
    tool_list = deployment.get_tool_list(server)
    names = tool_list.names if tool_list else ToolNameIndex([*exclusion.entries, *server.filter.effective_entries])
    excluded_names = exclusion.match_names(names)
    return [
        name
        for name in server.filter.list_exposed(names)
        if name in excluded_names and (server.filter.globs or not is_glob(name))
    ]


def _suggest_alternatives(server: Server, deployment: Deployment, exposed_names: set[str]) -> tuple[SuggestedFix, ...]:
    removal = RemoveValue(EXCLUDE_PATH)
    keep_exposed = suggest_manual_fix("Keep the tools exposed and remove `exclude`", removal)
    include_document, _ = deployment.locate_value(server.path + INCLUDE_PATH, server.version)
    if include_document is not deployment.document or any(map(is_glob, server.filter.entries)):
        return (keep_exposed,)
    remaining = [entry.raw for entry in server.list_filter_strings() if entry.value not in exposed_names] or [""]
    block = suggest_manual_fix("Remove the excluded tools from `include`", SetValue(INCLUDE_PATH, remaining), removal)
    return block, keep_exposed


RULE = Rule(
    name="include-exclude-conflict",
    summary="`include` overrides `exclude`",
    reason="If `include` is not empty, Hermes does not read `exclude`. A tool in both lists is exposed, and "
    '`include: ["*"]` exposes every tool. `hermes tools disable` edits only `exclude`.',
    bad="command: files-mcp\ntools:\n  include: [read_file, delete_file]\n  exclude: [delete_file]",
    good="command: files-mcp\ntools:\n  include: [read_file]",
    check_server=check_server,
    supersedes=("invalid-variable", "unsupported-variable"),
    fails_open_from="warning",
    security_severity=7.5,
)
