"""`diff_access`: what one `Access` grants that another does not."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import product

from hermes_mcp_lint.access.model import Access, AccessDiff, AccessKind, Cause, Narrowing, ServerPair, Widening
from hermes_mcp_lint.access.opaque_inputs import find_opaque_widenings
from hermes_mcp_lint.access.pairing import pair_servers
from hermes_mcp_lint.access.widenings import WideningFinder, build_widening
from hermes_mcp_lint.core.message import build_message, format_list
from hermes_mcp_lint.hermes.server_entries import SECTION

MAX_UNKNOWN_SWITCHES = 4
"""Every assignment of up to this many unknown variables in switches is compared."""
_SWITCH_KEYS = ("enabled", "disabled", "events", "trust", "tools")
_SYMMETRIC_KINDS = (AccessKind.ENDPOINT, AccessKind.VARIABLES)


def diff_access(before: Access, after: Access) -> AccessDiff:
    """Return what `after` grants and `before` does not, and the reverse."""
    pairs = pair_servers(before, after)
    return AccessDiff(find_widenings(before, after), list(_find_narrowings(before, after, pairs)), pairs)


def find_widenings(before: Access, after: Access) -> list[Widening]:
    """Return `diff_access(before, after).widenings` without computing the narrowings."""
    widenings = _compare_all_assignments(before, after)
    return [*widenings, *find_opaque_widenings(before, after, pair_servers(before, after), widenings)]


def _compare_all_assignments(before: Access, after: Access) -> list[Widening]:
    switches = {**before.unknown_switches, **after.unknown_switches}
    if not switches:
        return _compare_assigned(before, after)
    if len(switches) > MAX_UNKNOWN_SWITCHES:
        widenings = _compare_assigned(before, after)
        return widenings + list(_report_undecided_switches(before, after, widenings))
    results = []
    for values in product(*switches.values()):
        assignment = dict(zip(switches, values, strict=True))
        results.append(_compare_assigned(before.assign_variables(assignment), after.assign_variables(assignment)))
    certain_keys = set.intersection(*({get_merge_key(widening) for widening in result} for result in results))
    references = format_list("${" + name + "}" for name in switches)
    return [
        widening
        if get_merge_key(widening) in certain_keys
        else widening._replace(
            is_certain=False, consequence=build_message(t"for some value of {references}, {widening.consequence}")
        )
        for widening in merge_widenings(widening for result in results for widening in result)
    ]


def merge_widenings(widenings: Iterable[Widening]) -> list[Widening]:
    """Merge the `widenings` that share a kind, server and cause. The first supplies the message and example."""
    merged: dict[Hashable, Widening] = {}
    for widening in widenings:
        key = get_merge_key(widening)
        first = merged.setdefault(key, widening)
        if first is not widening:
            merged[key] = first._replace(
                platforms=tuple(dict.fromkeys(first.platforms + widening.platforms)),
                gained_tools=tuple(dict.fromkeys(first.gained_tools + widening.gained_tools)),
            )
    return list(merged.values())


def get_merge_key(widening: Widening) -> Hashable:
    return widening.kind, widening.server, widening.document, widening.key_path, widening.cause


def _compare_assigned(before: Access, after: Access) -> list[Widening]:
    return list(WideningFinder(before, after).find_widenings(pair_servers(before, after)))


def _report_undecided_switches(before: Access, after: Access, widenings: list[Widening]) -> Iterator[Widening]:
    """Yield "may widen" for each server whose switches changed, and for all if the selection may have changed."""
    old_switches, new_switches = (
        {name: [access.server.raw.get(key) for key in _SWITCH_KEYS] for name, access in side.servers.items()}
        for side in (before, after)
    )
    listed_names = set().union(*after.toolset_lists.by_platform.values())
    is_selection_changed = before.toolset_lists != after.toolset_lists or any(
        old_switches.get(name) != new_switches.get(name) for name in listed_names
    )
    reported_names = {widening.server for widening in widenings if widening.kind is AccessKind.TOOLS}
    cause = Cause((SECTION,), t"over {MAX_UNKNOWN_SWITCHES} unknown variables control switches", is_explicit=False)
    for name, access in after.servers.items():
        is_changed = is_selection_changed or old_switches.get(name) != new_switches[name]
        if is_changed and access.is_running and name not in reported_names:
            consequence = t"`{name:name}` may expose more tools"
            widening = build_widening(after, AccessKind.TOOLS, name, list(after.platforms), cause, consequence)
            yield widening._replace(is_certain=False)


def _find_narrowings(before: Access, after: Access, pairs: list[ServerPair]) -> Iterator[Narrowing]:
    deleted_names = {old.name for old, new in pairs if old and new is None}
    reversed_pairs = [ServerPair(new, old) for old, new in pairs]
    for loss in WideningFinder(after, before).find_widenings(reversed_pairs):
        is_deleted = loss.server in deleted_names
        if is_deleted and after.is_partial:
            continue  # Another file may still define the server.
        if is_deleted or (loss.kind not in _SYMMETRIC_KINDS and (loss.is_certain or loss.kind is AccessKind.TOOLS)):
            yield Narrowing(loss.kind, loss.server, loss.platforms, loss.example, loss.gained_tools, is_deleted)
