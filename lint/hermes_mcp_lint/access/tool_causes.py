"""Attributes gained tools to the edit that grants them."""

from functools import cache

from hermes_mcp_lint.access.glob_sets import ToolNameSet
from hermes_mcp_lint.access.model import CRON_PLATFORM, Access, Cause, ServerAccess
from hermes_mcp_lint.access.pairing import list_resumed_jobs
from hermes_mcp_lint.access.tool_gains import ToolGain
from hermes_mcp_lint.core.message import format_list
from hermes_mcp_lint.hermes import naming
from hermes_mcp_lint.hermes.deployment import EntryOrigin, StatusReason
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.toolsets import ALL_TOOLSETS_NAMES
from hermes_mcp_lint.hermes.variables import is_unresolved

_DISABLED_PATH = ("agent", "disabled_toolsets")
_DEPLOYMENT_FAILURES = {
    StatusReason.SAFE_MODE: "HERMES_SAFE_MODE no longer applies",
    StatusReason.INVALID_AGENT_SECTION: "the `agent` section now loads",
    StatusReason.BAD_ENTRY: "a non-mapping entry no longer stops every server",
    StatusReason.LAZY_FINGERPRINT_CRASH: "a malformed `lazy` entry no longer stops every server",
}


def explain_filter_gain(before: ServerAccess, after: ServerAccess, gain: ToolGain) -> Cause:
    """Return why the filter of `after` admits `gain`."""
    server = after.server
    path = (*server.path, "tools")
    if gain.witness and before.tools.contains(gain.witness) and gain.is_certain:
        return Cause(server.path, "the server registers more tools", is_explicit=True)
    mode = server.filter.mode
    if before.server.raw.get("tools") == server.raw.get("tools"):
        cause = "the unchanged filter has a different effect"
        return Cause(path if mode == "all" else (*path, mode), cause, is_explicit=False)
    if mode == "include":
        for text in server.list_filter_strings():
            if gain.witness and ToolNameSet([text.value]).contains(gain.witness):
                return Cause((*server.path, *text.path), t"`tools.include` lists `{text.raw:name}`", is_explicit=True)
        return Cause((*path, mode), "`tools.include` changed", is_explicit=True)
    if mode == "exclude" and before.server.filter.mode == "exclude":
        return Cause((*path, mode), "`tools.exclude` blocks fewer tools", is_explicit=False)
    return Cause(path, "the tool filter no longer applies", is_explicit=False)


def explain_utility_gain(before: ServerAccess, after: ServerAccess, utility: str) -> Cause:
    """Return why `after` registers `utility`."""
    server = after.server
    if utility in before.utilities:
        return Cause(server.path, "the server declares more capabilities", is_explicit=True)
    switch = next((kind for kind, names in naming.UTILITIES.items() if utility in names), None)
    if switch is None:
        return Cause((*server.path, "events"), "`events` is on", is_explicit=True)
    is_explicit = server.get_section("tools").get(switch) is not None
    return Cause((*server.path, "tools", switch), t"`tools.{switch:public}` is no longer off", is_explicit=is_explicit)


def explain_start(before: Access, after: Access, old: ServerAccess | None, new: ServerAccess) -> Cause:
    """Return why `new` runs although `old` is absent or does not."""
    server = new.server
    if old is None:
        entry = after.config.entries.get(server.path[-1])
        before_plugins = [plugin.key for plugin in before.config.inputs.plugins]
        # No plugin file is loaded for a config without `plugins.enabled`.
        has_same_plugins = before_plugins in ([], [plugin.key for plugin in after.config.inputs.plugins])
        if entry and entry.origin is EntryOrigin.PLUGIN and has_same_plugins:
            plugin_settings = [side.config.get_value(("plugins",), server.version) for side in (before, after)]
            if plugin_settings[0] != plugin_settings[1]:
                return Cause(("plugins", "enabled"), "a plugin with MCP servers is enabled", is_explicit=False)
        if before.config.inputs.config.is_always_discarded:
            reason = "the earlier config is invalid YAML, whose restrictions cannot be compared"
            return Cause(server.path, reason, is_explicit=False)
        return Cause(server.path, t"the server `{new.name:name}` is new", is_explicit=True)
    if description := _DEPLOYMENT_FAILURES.get(old.status.reason):
        return Cause((SECTION,), description, is_explicit=False)
    if old.status.reason is StatusReason.DISCARDED_FILE:
        return Cause((SECTION,), "Hermes no longer discards the file", is_explicit=True)
    if old.status.reason is StatusReason.DISABLED:
        return Cause((*server.path, "enabled"), t"`{new.name:name}` is no longer disabled", is_explicit=True)
    return Cause(server.path, t"`{new.name:name}` now starts", is_explicit=True)


class SelectionExplainer:
    """Explains why the toolset lists of `after` offer a server that those of `before` did not."""

    def __init__(self, before: Access, after: Access) -> None:
        self._before = before
        self._after = after
        self._undenied_names = before.toolset_lists.disabled - after.toolset_lists.disabled
        self._resumed_jobs = list_resumed_jobs(before, after)
        self._explain_opened_list = cache(self._find_opened_list_cause)
        self.find_unknown_cause = cache(self._find_unknown_cause)

    def find_list_edit(self, platform: str, name: str) -> Cause | None:
        """Return the deleted protection, or the added name, that offers the server `name` on `platform`."""
        spellings = {name, f"mcp-{name}", *ALL_TOOLSETS_NAMES}
        if spellings & self._undenied_names:
            return Cause(_DISABLED_PATH, "an entry of `agent.disabled_toolsets` is removed", is_explicit=False)
        old_names = _get_toolset_names(self._before, platform)
        new_names = _get_toolset_names(self._after, platform)
        if (spellings & new_names) - old_names:
            return self._build_list_cause(platform, "gains an entry", is_explicit=True)
        if "no_mcp" in old_names and "no_mcp" not in new_names:
            return self._build_list_cause(platform, "no longer has `no_mcp`", is_explicit=False)
        return None

    def explain_offer(self, platform: str, name: str) -> Cause:
        """Return why `platform` is offered the server `name`, which runs on both sides."""
        if platform in self._resumed_jobs:
            config = self._after.config
            job = next(job for job in config.cron_jobs if job.platform == platform and job.runs_agent)
            description = t"`{platform:name}` now runs an agent"
            return Cause(job.path, description, is_explicit=False, document=config.inputs.cron_jobs)
        return self.find_list_edit(platform, name) or self._explain_opened_list(platform)

    def _find_opened_list_cause(self, platform: str) -> Cause:
        old_names = _get_toolset_names(self._before, platform)
        new_names = _get_toolset_names(self._after, platform)
        for name in sorted(old_names & new_names):
            old = self._before.servers.get(name)
            new = self._after.servers.get(name)
            if old and old.server.enabled and new and not new.server.enabled:
                description = t"`{name:name}` is disabled and a toolset list names no other enabled server"
                return Cause((*new.server.path, "enabled"), description, is_explicit=False)
        if platform not in self._after.toolset_lists.by_platform:
            return self._build_list_cause(platform, "is removed", is_explicit=False)
        if any(access.server.enabled for name in new_names if (access := self._after.servers.get(name))):
            return self._build_list_cause(platform, "selects more servers", is_explicit=False)
        return self._build_list_cause(platform, "names no enabled server", is_explicit=False)

    def _find_unknown_cause(self, platform: str) -> Cause | None:
        """Return the list edit whose effect on `platform` depends on an unknown variable."""
        if unknown_names := sorted(filter(is_unresolved, self._undenied_names)):
            description = t"`agent.disabled_toolsets` no longer has {format_list(unknown_names)}"
            return Cause(_DISABLED_PATH, description, is_explicit=False)
        if _get_unknown_names(self._before, platform) != _get_unknown_names(self._after, platform):
            return self._build_list_cause(platform, "changes an entry with an unknown variable", is_explicit=False)
        return None

    def _build_list_cause(self, platform: str, predicate: str, *, is_explicit: bool) -> Cause:
        config = self._after.config
        had_list = platform in self._before.toolset_lists.by_platform
        owner = platform if had_list else _find_list_owner(self._after, platform)
        description = t"the toolset list of `{owner:name}` {predicate:public}"
        if location := config.find_toolset_list(owner):
            return Cause(location[1], description, is_explicit, location[0])
        if job := next((job for job in config.cron_jobs if job.platform == owner), None):
            return Cause(job.path, description, is_explicit, config.inputs.cron_jobs)
        return Cause(("platform_toolsets", owner), description, is_explicit)


def _find_list_owner(access: Access, platform: str) -> str:
    """Return the platform whose list applies to `platform`: a cron job without a list uses that of `cron`."""
    is_job = platform.startswith(f"{CRON_PLATFORM}:")
    return CRON_PLATFORM if is_job and platform not in access.toolset_lists.by_platform else platform


def _get_toolset_names(access: Access, platform: str) -> frozenset[str]:
    return access.toolset_lists.by_platform.get(_find_list_owner(access, platform), frozenset())


def _get_unknown_names(access: Access, platform: str) -> set[str]:
    """Return the entries with an unknown variable. Hermes expands no variable in the list of a cron job."""
    if _find_list_owner(access, platform).startswith(f"{CRON_PLATFORM}:"):
        return set()
    return set(filter(is_unresolved, _get_toolset_names(access, platform)))
