"""Applies the toolset lists of the platforms and cron jobs to the loaded servers."""

from collections.abc import Iterable
from typing import Any

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.defects import get_mapping
from hermes_mcp_lint.hermes.deployment.records import CronJob
from hermes_mcp_lint.hermes.toolset_resolver import ToolsetResolver, parse_disabled_toolsets, parse_platform_list
from hermes_mcp_lint.hermes.versions import VersionTracker

MAX_TOOLSET_LISTS = 200
"""The limit on listed platforms, and on distinct lists of cron jobs: each list is applied to every server."""


class PlatformResolver:
    """Returns the offered server names. `settings` holds the values of `platform_toolsets`, `agent` and `cron`."""

    def __init__(self, toolsets: ToolsetResolver, settings: dict[str, Any], version: VersionTracker) -> None:
        self._version = version
        self._lists = get_mapping(settings, "platform_toolsets")
        self._toolsets = toolsets
        # Hermes calls `.get` on both sections, so any non-empty value other than a mapping raises.
        self._lists_raise = bool(settings["platform_toolsets"]) and not self._lists
        self._agent_raises = bool(settings["agent"]) and not isinstance(settings["agent"], dict)

        disabled_value = get_mapping(settings, "agent").get("disabled_toolsets")
        self._disabled = parse_disabled_toolsets(disabled_value, version)
        self._denied = self._toolsets.resolve_disabled(self._disabled)
        self._disabling_raises = toolsets.disabling_raises(disabled_value)
        cron_disabled = {name.strip() for name in self._disabled} | _list_cron_restrictions(settings)
        self._cron_denied = self._toolsets.resolve_disabled(cron_disabled)

    def resolve_all(self, jobs: list[CronJob], extra_platforms: Iterable[str]) -> dict[str, frozenset[str]]:
        job_lists = {job.toolsets for job in jobs if job.toolsets is not None}
        if len(self._lists) > MAX_TOOLSET_LISTS:
            raise CannotCheck(f"has too many platforms in `platform_toolsets`: the limit is {MAX_TOOLSET_LISTS}")
        if len(job_lists) > MAX_TOOLSET_LISTS:
            raise CannotCheck(f"has too many distinct cron `enabled_toolsets`: the limit is {MAX_TOOLSET_LISTS}")
        names = dict.fromkeys(["cli", *self._lists, *extra_platforms, "*"])
        platforms = {str(name): self._resolve_platform(name) for name in names}
        offered_by_list = {toolsets: self._resolve_job(toolsets) for toolsets in job_lists}
        for job in jobs:
            if job.toolsets is not None:
                offered = offered_by_list[job.toolsets]
                # Job names are not unique: the platform of a repeated name is the union over its jobs.
                platforms[job.platform] = platforms[job.platform] | offered if job.platform in platforms else offered
        return platforms

    def _resolve_list(self, platform: str) -> frozenset[str]:
        names = parse_platform_list(self._lists.get(platform), self._version)
        return self._toolsets.resolve_toolsets(self._toolsets.select_for_platform(names, platform) - self._disabled)

    def _resolve_platform(self, platform: str) -> frozenset[str]:
        if platform == "cron":
            return self._resolve_job(None)
        if self._lists_raise or self._agent_raises or self._disabling_raises:
            return frozenset()
        return self._resolve_list(platform) - self._denied

    def _resolve_job(self, toolsets: frozenset[str] | None) -> frozenset[str]:
        if self._agent_raises:
            return frozenset()
        if toolsets:
            offered = self._toolsets.resolve_toolsets(self._toolsets.select_for_job(toolsets))
        elif toolsets is not None and self._version.resolve_change(changes.CRON_FAILS_CLOSED):
            offered = frozenset()
        else:
            offered = self._resolve_cron_list()
        return offered - self._cron_denied

    def _resolve_cron_list(self) -> frozenset[str]:
        """If the selection raises, older versions run the job with every toolset."""
        names = parse_platform_list(self._lists.get("cron"), self._version)
        if not (self._lists_raise or self._toolsets.selection_raises(names)):
            return self._resolve_list("cron")
        if self._version.resolve_change(changes.CRON_FAILS_CLOSED):
            return frozenset()
        return self._toolsets.resolve_without_selection()


def _list_cron_restrictions(settings: dict[str, Any]) -> set[str]:
    """Return the toolsets that Hermes disables in every cron run."""
    interactive = {"messaging", "clarify"}
    return interactive if get_mapping(settings, "cron").get("allow_agent_scheduling") else interactive | {"cronjob"}
