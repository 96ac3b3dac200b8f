"""The fix that restricts a server to an explicit `tools.include` list."""

from collections.abc import Set

from hermes_mcp_lint.core.text import format_count
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.filters import is_glob
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.rules.filters.filter_lists import EXCLUDE_PATH, INCLUDE_PATH
from hermes_mcp_lint.rules.patches import Patch, RemoveValue, SetList, SuggestedFix, suggest_fix, suggest_unsafe_fix
from hermes_mcp_lint.tool_lists.tool_list import ToolList


def suggest_include_fix(
    server: Server, deployment: Deployment, *, omitted_names: Set[str] = frozenset(), tool_list: ToolList | None = None
) -> tuple[SuggestedFix, ...]:
    """Suggest an `include` of the tools that `server` exposes, without `omitted_names`.

    The list holds only literal names, which every Hermes version reads alike. There is no fix without a tool
    list, or if the list would be empty and a target version reads an empty list as no filter. The fix is unsafe
    if it blocks a tool only because its name is not literal. `tool_list` defaults to the live or saved list.
    """
    tool_list = tool_list or deployment.get_tool_list(server)
    if tool_list is None or is_unresolved(str(server.raw.get("tools"))):
        return ()
    exposed_names = server.filter.list_exposed(tool_list.names)
    kept_names = [name for name in exposed_names if name not in omitted_names]
    names = sorted(name for name in kept_names if not (is_glob(name) or is_unresolved(name)))
    if not names and deployment.target.version_set - changes.EMPTY_INCLUDE_BLOCKS.version_set:
        return ()
    title = t"Set `tools.include` to {format_count(len(names), 'tool'):public}"
    suggest = suggest_fix if len(names) == len(kept_names) else suggest_unsafe_fix
    return (suggest(title, *_build_patches(server, names)),)


def _build_patches(server: Server, names: list[str]) -> list[Patch]:
    """Write `names` and remove `exclude`, which Hermes ignores beside `include`."""
    section = server.get_section("tools")
    if "exclude" not in section:
        return [SetList(INCLUDE_PATH, names)]
    if "include" not in section:
        return [SetList(EXCLUDE_PATH, names, new_key="include")]
    return [SetList(INCLUDE_PATH, names), RemoveValue(EXCLUDE_PATH)]
