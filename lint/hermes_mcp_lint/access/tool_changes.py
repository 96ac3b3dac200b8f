"""The gained and lost tools of one server, regardless of platforms, as the `changes` report lists them."""

from typing import NamedTuple

from hermes_mcp_lint.access.glob_sets import ToolNameSet, find_witness
from hermes_mcp_lint.access.model import ServerAccess, ServerPair
from hermes_mcp_lint.access.tool_gains import (
    find_tool_gain,
    list_gained_tools,
    list_gained_utilities,
    select_tool_lists,
)
from hermes_mcp_lint.hermes.filters import is_glob


class ToolChange(NamedTuple):
    """`gained` and `lost` hold tool names if `is_exact`, else filter entries as written or a phrase. Unmasked."""

    gained: list[str]
    lost: list[str]
    is_exact: bool


def compute_tool_change(pair: ServerPair) -> ToolChange:
    before, after = pair
    if after:
        before_list, after_list = select_tool_lists(before, after)
    else:
        before_list, after_list = (before.tool_list if before else None), None
    is_exact = (before is None or before_list is not None) and (after is None or after_list is not None)
    if not is_exact:
        return ToolChange(_list_added_entries(before, after), _list_added_entries(after, before), is_exact=False)
    return ToolChange(_list_added_names(before, after), _list_added_names(after, before), is_exact=True)


def _list_added_names(before: ServerAccess | None, after: ServerAccess | None) -> list[str]:
    if after is None or not after.is_running:
        return []
    if before and not before.is_running:
        before, after = None, after._replace(tool_list=select_tool_lists(before, after)[1])
    return sorted(list_gained_tools(before, after).union(list_gained_utilities(before, after)))


def _list_added_entries(before: ServerAccess | None, after: ServerAccess | None) -> list[str]:
    """Return the filter entries that match a name which only `after` admits."""
    if after is None or not after.is_running:
        return []
    if before and not before.is_running:
        before = None
    if find_tool_gain(before, after) is None:
        return []
    old = before.tools if before else ToolNameSet(())
    new = after.tools
    if "*" in new.included and "*" not in old.included:
        return ["(every other tool)" if old.included or new.excluded else "(all tools)"]
    owner = after
    entries = new.included - old.included
    if before and "*" in new.included:
        owner = before
        entries = old.excluded - new.excluded
    written = owner.server.map_raw_filter_entries()
    return sorted(written.get(entry, entry) for entry in entries if _matches_added_name(entry, old, new))


def _matches_added_name(entry: str, old: ToolNameSet, new: ToolNameSet) -> bool:
    if is_glob(entry):
        return find_witness([ToolNameSet([entry]), new], [old]) is not None
    return new.contains(entry) and not old.contains(entry)
