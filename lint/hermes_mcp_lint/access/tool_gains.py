"""Finds the tools that one server exposes on the later side only."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from hermes_mcp_lint.access.glob_sets import ToolNameSet, Undecided, find_example, find_witness
from hermes_mcp_lint.access.model import ServerAccess
from hermes_mcp_lint.hermes import naming
from hermes_mcp_lint.hermes.filters import is_glob
from hermes_mcp_lint.hermes.variables import REFERENCE, is_unresolved
from hermes_mcp_lint.tool_lists.catalog_lookup import find_catalog_entry
from hermes_mcp_lint.tool_lists.tool_list import ToolList

_SEPARATORS = frozenset(',| "')


class ToolGain(NamedTuple):
    """`example` is printable. `witness` is the name behind it, which may hold the value of a variable."""

    example: str | None
    witness: str | None = None
    known_tools: tuple[str, ...] = ()
    is_certain: bool = True


def select_tool_lists(before: ServerAccess | None, after: ServerAccess) -> tuple[ToolList | None, ToolList | None]:
    """Return the tool list of each side. If both start the same server, a tool in either list exists in `after`."""
    old, new = before.tool_list if before else None, after.tool_list
    if before is None or old is new:
        return old, new
    is_same_launch = before.endpoint == after.endpoint and before.variables == after.variables
    if old is None or new is None:
        return (old or new, old or new) if is_same_launch else (old, new)
    if is_same_launch or (old.identity and old.identity == new.identity):
        capabilities = tuple(dict.fromkeys(new.capabilities + old.capabilities))
        return old, ToolList(list((old.tools | new.tools).values()), capabilities)
    return old, new


def _list_registered_tools(access: ServerAccess, tool_list: ToolList) -> set[str]:
    """Return the names in `tool_list` that the filter admits and that survive name collisions."""
    server = access.server
    exposed = server.filter.list_exposed(tool_list.names) if access.tools.included else []
    utilities = _list_utilities(access, tool_list)
    return naming.register_tools(server.name, exposed, sorted(utilities), server.version).keys() & set(exposed)


def _list_utilities(access: ServerAccess, tool_list: ToolList | None) -> frozenset[str]:
    """Return the enabled utilities, except those whose capability `tool_list` lacks."""
    if tool_list is None:
        return access.utilities
    return access.utilities.intersection(access.server.list_utilities(tool_list.capabilities))


def list_gained_utilities(before: ServerAccess | None, after: ServerAccess) -> list[str]:
    """Without a tool list for `after`, its capabilities are unknown, so only the switches are compared."""
    before_list, after_list = select_tool_lists(before, after)
    old_utilities = _list_utilities(before, after_list and before_list) if before else frozenset()
    return sorted(_list_utilities(after, after_list) - old_utilities)


def list_gained_tools(before: ServerAccess | None, after: ServerAccess) -> set[str]:
    """Return the native tools in a tool list that only `after` registers."""
    before_list, after_list = select_tool_lists(before, after)
    if after_list is None:
        return set()
    # Each list is registered separately, since names from two lists can collide.
    tool_lists = {after_list, after.tool_list or after_list}
    gained = {name for tool_list in tool_lists for name in _list_registered_tools(after, tool_list)}
    return gained - _list_registered_tools(before, before_list or after_list) if before else gained


def find_tool_gain(before: ServerAccess | None, after: ServerAccess) -> ToolGain | None:
    """Return a native tool that `after` admits and `before` does not; None for `before` admits nothing."""
    _, after_list = select_tool_lists(before, after)
    before_tools = before.tools if before else ToolNameSet(())
    if after_list and (gained := list_gained_tools(before, after)):
        return _build_gain(_select_example(gained, after_list), before, after, known_tools=gained)
    if before_tools == after.tools:
        return None
    known_names = after_list.tools if after_list else _list_catalog_tools(after)
    nonexistent = ToolNameSet(_list_nonexistent_names(before, after, known_names, is_complete=bool(after_list)))
    before_lower, before_upper = _compute_bounds(before_tools, after.tools)
    after_lower, after_upper = _compute_bounds(after.tools, before_tools)
    if not after_list:
        gained = {name for name in known_names if after_lower.contains(name) and not before_upper.contains(name)}
        if gained:
            return _build_gain(min(gained), before, after, known_tools=gained)
    witness = find_example([after_lower], [before_upper, nonexistent])
    if isinstance(witness, str):
        return _build_gain(witness, before, after)
    if witness is None and (before_lower != before_upper or after_lower != after_upper):
        witness = find_witness([after_upper], [before_lower, nonexistent])
    if witness is None:
        return None
    return ToolGain(None, None if witness is Undecided.BUDGET_EXCEEDED else witness, is_certain=False)


def _select_example(names: set[str], tool_list: ToolList) -> str:
    """Return the first of `names` that can delete, else the first that can write, else the first."""
    writing_names = [name for name in names if not tool_list.tools[name].read_only]
    destructive_names = [name for name in writing_names if tool_list.tools[name].may_be_destructive]
    return min(destructive_names or writing_names or names)


def _compute_bounds(tools: ToolNameSet, other: ToolNameSet) -> tuple[ToolNameSet, ToolNameSet]:
    """Return a subset and a superset of `tools` for any value of its unknown variables.

    An unknown entry that `other` shares has the same effect on both sides, so it is omitted.
    """
    unknown_included = set(filter(is_unresolved, tools.included))
    unknown_excluded = set(filter(is_unresolved, tools.excluded))
    if not (unknown_included or unknown_excluded):
        return tools, tools
    included = tools.included - unknown_included
    excluded = tools.excluded - unknown_excluded
    lower = ToolNameSet(included, excluded | _convert_to_globs(unknown_excluded - other.excluded))
    return lower, ToolNameSet(included | _convert_to_globs(unknown_included - other.included), excluded)


def _convert_to_globs(entries: Iterable[str]) -> set[str]:
    return {REFERENCE.sub("*", entry) for entry in entries}


def _list_nonexistent_names(
    before: ServerAccess | None, after: ServerAccess, known_names: Collection[str], *, is_complete: bool
) -> list[str]:
    """Return the literal filter entries that name no tool. Only a current live list or snapshot `is_complete`."""
    excluded = before.tools.excluded if before else frozenset()
    literals = [entry for entry in excluded | after.tools.included if not is_glob(entry) and entry not in known_names]
    if is_complete:
        return literals
    sanitized_names = set(map(naming.sanitize_name, known_names))
    return [
        entry
        for entry in literals
        if entry in sanitized_names or (entry in excluded and _is_malformed_name(entry, after.name))
    ]


def _is_malformed_name(entry: str, server_name: str) -> bool:
    """Return whether `entry` is a registered name, several joined names or a serialized list."""
    return bool(naming.strip_prefix(entry, server_name)) or not _SEPARATORS.isdisjoint(entry)


def _list_catalog_tools(access: ServerAccess) -> Collection[str]:
    """Return names that exist. The server can have others, depending on its version and settings."""
    entry = find_catalog_entry(access.server)
    return entry.tools.read_only_hints if entry and entry.tools else ()


def _build_gain(
    witness: str, before: ServerAccess | None, after: ServerAccess, *, known_tools: Iterable[str] = ()
) -> ToolGain:
    """Build the gain for `witness`. If it matches an entry with a variable, the example is that entry as written."""
    example = witness
    for access in filter(None, (before, after)):
        for text in access.server.list_filter_strings():
            if text.raw != text.value and ToolNameSet([text.value]).contains(witness):
                example = text.raw
    return ToolGain(example, witness, tuple(sorted(known_tools)))
