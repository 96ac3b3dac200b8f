"""Finds the widenings between two `Access` values for one assignment of their variables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hermes_mcp_lint.access.glob_sets import WILDCARD_TEXT
from hermes_mcp_lint.access.model import DEFAULT_PLATFORM, Access, AccessKind, Cause, ServerAccess, ServerPair, Widening
from hermes_mcp_lint.access.pairing import align_cron_jobs
from hermes_mcp_lint.access.setting_changes import find_setting_changes
from hermes_mcp_lint.access.tool_causes import (
    SelectionExplainer,
    explain_filter_gain,
    explain_start,
    explain_utility_gain,
)
from hermes_mcp_lint.access.tool_gains import ToolGain, find_tool_gain, list_gained_utilities, select_tool_lists
from hermes_mcp_lint.core.message import Text, build_message
from hermes_mcp_lint.hermes.server_entries import SECTION


class WideningFinder:
    def __init__(self, before: Access, after: Access) -> None:
        before = align_cron_jobs(before, after)
        self._before = before
        self._after = after
        self._explainer = SelectionExplainer(before, after)
        idle_jobs = {job.platform for job in (*before.config.cron_jobs, *after.config.cron_jobs)}
        idle_jobs -= {job.platform for job in after.config.cron_jobs if job.runs_agent}
        platforms = [name for name in {**after.platforms, **before.platforms} if name not in idle_jobs]
        self._platforms = sorted(platforms, key=lambda name: name == DEFAULT_PLATFORM)

    def find_widenings(self, pairs: list[ServerPair]) -> Iterator[Widening]:
        for old, new in pairs:
            if new is None or not new.is_running:
                continue
            platforms = [name for name in self._platforms if new.name in self._after.get_offered_servers(name)]
            if old and old.is_running:
                yield from self._compare_tools(old, new, platforms)
            else:
                yield from self._compare_started_server(old, new, platforms)
            if old:
                yield from self._compare_settings(old, new, platforms)

    def _compare_settings(self, old: ServerAccess, new: ServerAccess, platforms: list[str]) -> Iterator[Widening]:
        """For a server that did not run, yield only deleted protections: its start implies the rest."""
        for kind, cause, consequence, is_certain in find_setting_changes(old, new):
            if old.is_running or not cause.is_explicit:
                widening = build_widening(self._after, kind, new.name, platforms, cause, consequence)
                yield widening._replace(is_certain=is_certain)

    def _compare_started_server(
        self, old: ServerAccess | None, new: ServerAccess, platforms: list[str]
    ) -> Iterator[Widening]:
        start_cause = explain_start(self._before, self._after, old, new)
        gain = _find_any_tool(old, new) if platforms else None
        if gain is None:
            # The server connects, and receives its variables, even if no platform is offered a tool.
            consequence = t"Hermes connects to `{new.name:name}`"
            yield build_widening(self._after, AccessKind.ENDPOINT, new.name, (), start_cause, consequence)
            return
        platforms_by_cause = defaultdict(list)
        for platform in platforms:
            list_edit = self._explainer.find_list_edit(platform, new.name)
            platforms_by_cause[list_edit if list_edit and not list_edit.is_explicit else start_cause].append(platform)
        for cause, names in platforms_by_cause.items():
            yield self._build_tool_widening(new, names, cause, gain)

    def _compare_tools(self, old: ServerAccess, new: ServerAccess, platforms: list[str]) -> Iterator[Widening]:
        kept_platforms = [name for name in platforms if old.name in self._before.get_offered_servers(name)]
        if kept_platforms:
            if gain := find_tool_gain(old, new):
                yield self._build_tool_widening(new, kept_platforms, explain_filter_gain(old, new, gain), gain)
            utilities_by_cause = defaultdict(list)
            for utility in list_gained_utilities(old, new):
                utilities_by_cause[explain_utility_gain(old, new, utility)].append(utility)
            for cause, names in utilities_by_cause.items():
                utility_gain = ToolGain(names[0], known_tools=tuple(names))
                yield self._build_tool_widening(new, kept_platforms, cause, utility_gain)
        new_offers = self._group_new_offers(old, new)
        if new_offers and (gain := _find_any_tool(old, new)):
            for (cause, is_certain), names in new_offers.items():
                offered_gain = gain._replace(is_certain=is_certain and gain.is_certain)
                yield self._build_tool_widening(new, names, cause, offered_gain)

    def _group_new_offers(self, old: ServerAccess, new: ServerAccess) -> dict[tuple[Cause, bool], list[str]]:
        """Return the platforms that newly get the server, by cause and by whether the offer is certain."""
        groups = defaultdict(list)
        for platform in self._platforms:
            was_offered = old.name in self._before.get_offered_servers(platform)
            is_offered = new.name in self._after.get_offered_servers(platform)
            if is_offered and not was_offered:
                groups[self._explainer.explain_offer(platform, new.name), True].append(platform)
            elif unknown_cause := self._explainer.find_unknown_cause(platform):
                groups[unknown_cause, False].append(platform)
        return groups

    def _build_tool_widening(
        self, new: ServerAccess, platforms: Sequence[str], cause: Cause, gain: ToolGain
    ) -> Widening:
        verb = "exposes" if gain.is_certain else "may expose"
        consequence = t"`{new.name:name}` {verb:public} more tools"
        if gain.example not in (None, WILDCARD_TEXT):
            consequence += t" (such as `{gain.example:name}`)"
        widening = build_widening(self._after, AccessKind.TOOLS, new.name, platforms, cause, consequence)
        return widening._replace(is_certain=gain.is_certain, example=gain.example, gained_tools=gain.known_tools)


def build_widening(
    after: Access, kind: AccessKind, server_name: str, platforms: Sequence[str], cause: Cause, consequence: Text
) -> Widening:
    """Build the widening at the file that decides `cause`; for a deleted top-level key, at `mcp_servers`."""
    if cause.document:
        document, key_path = cause.document, cause.key_path
    else:
        document, key_path = after.config.locate(cause.key_path)
        if not document.find_node(key_path[:1]):
            document, key_path = after.config.locate((SECTION,))
    description, effect = build_message(cause.description), build_message(consequence)
    return Widening(kind, server_name, tuple(platforms), document, key_path, description, effect, cause.is_explicit)


def _find_any_tool(old: ServerAccess | None, new: ServerAccess) -> ToolGain | None:
    """Return what a platform gains when it is first offered `new`: its tools and its utilities."""
    new = new._replace(tool_list=select_tool_lists(old, new)[1])
    gain = find_tool_gain(None, new)
    utilities = tuple(list_gained_utilities(None, new))
    if gain is None:
        return ToolGain(utilities[0], known_tools=utilities) if utilities else None
    return gain._replace(known_tools=gain.known_tools + utilities) if new.tool_list else gain
