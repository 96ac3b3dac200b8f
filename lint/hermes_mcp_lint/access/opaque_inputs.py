"""Reports "may widen" for a changed input whose effect the files do not show."""

from collections.abc import Iterator

from hermes_mcp_lint.access.model import Access, AccessKind, Cause, ServerPair, Widening
from hermes_mcp_lint.access.widenings import build_widening
from hermes_mcp_lint.core.message import format_list
from hermes_mcp_lint.hermes.deployment.generic_changes import find_generic_changes
from hermes_mcp_lint.hermes.server_entries import SECTION

UNKNOWN_SERVER = "*"
"""The `server` of a widening that concerns servers which no loaded file defines."""


def find_opaque_widenings(
    before: Access, after: Access, pairs: list[ServerPair], known_widenings: list[Widening]
) -> Iterator[Widening]:
    """Yield the uncertain widenings. `known_widenings` are those that the model decides."""
    for widening in (
        *_compare_generic_inputs(before, after, pairs),
        *_compare_plugins(before, after),
        *_compare_secret_sources(before, after),
        *_report_deleted_entries(after, pairs),
        *_report_replaced_filters(after, pairs),
        *_report_opened_lists(before, after, known_widenings),
    ):
        yield widening._replace(is_certain=False)


def _compare_generic_inputs(before: Access, after: Access, pairs: list[ServerPair]) -> Iterator[Widening]:
    for old, new in pairs:
        if old and new and old.is_running and new.is_running:
            for change in find_generic_changes(old.server, new.server, before.config, after.config):
                cause = Cause(change.key_path, change.description, change.kind != "tools", change.document)
                consequence = t"`{new.name:name}` {change.consequence:public}"
                yield build_widening(after, AccessKind(change.kind), new.name, (), cause, consequence)


def _compare_plugins(before: Access, after: Access) -> Iterator[Widening]:
    if names := sorted(after.opaque.plugins - before.opaque.plugins):
        description = t"`plugins.enabled` gains {format_list(names)}, for which `plugins/` has no `plugin.json`"
        cause = Cause(("plugins", "enabled"), description, is_explicit=False)
        yield build_widening(after, AccessKind.ENDPOINT, UNKNOWN_SERVER, (), cause, "Hermes may start more MCP servers")
    for plugin, digest in sorted(after.config.inputs.plugin_digests - before.config.inputs.plugin_digests):
        if plugin in after.opaque.plugins & before.opaque.plugins:
            # An acceptance record stores the names of the cause, so it covers only this digest.
            description = t"the code of the enabled plugin `{plugin:name}` changed (digest `{digest:name}`)"
            cause = Cause(("plugins", "enabled"), description, is_explicit=True)
            yield build_widening(after, AccessKind.ENDPOINT, UNKNOWN_SERVER, (), cause, "it may use more MCP tools")
    for plugin, server in sorted(after.opaque.plugin_grants - before.opaque.plugin_grants):
        key_path = ("plugins", "entries", plugin, "mcp_allowlist")
        cause = Cause(key_path, t"the `mcp_allowlist` of `{plugin:name}` gains an entry", is_explicit=True)
        name = server if server in after.servers else UNKNOWN_SERVER
        yield build_widening(after, AccessKind.ENDPOINT, name, (), cause, "the plugin may call more MCP tools")


def _compare_secret_sources(before: Access, after: Access) -> Iterator[Widening]:
    """A source supplies variables at run time, to references and to every stdio server."""
    old, new = before.opaque.secret_sources, after.opaque.secret_sources
    source = next((name for name in {**new, **old} if old.get(name) != new.get(name)), None)
    if source is None:
        return
    cause = Cause(("secrets", source), t"`secrets.{source:name}` changed", is_explicit=True)
    for name, access in after.servers.items():
        if access.server.enabled:
            consequence = t"`{name:name}` may receive other values"
            yield build_widening(after, AccessKind.VARIABLES, name, after.list_platforms(name), cause, consequence)


def _report_deleted_entries(after: Access, pairs: list[ServerPair]) -> Iterator[Widening]:
    """Report an entry that may have overridden one in another partial config, or in an unknown plugin."""
    for old, _ in pairs:
        if old is None or old.name in after.servers:
            continue
        if after.is_partial or (after.opaque.plugins and not old.is_running):
            cause = Cause((SECTION,), t"the entry `{old.name:name}` no longer overrides other files", is_explicit=False)
            consequence = t"`{old.name:name}` may expose more tools"
            yield build_widening(after, AccessKind.TOOLS, old.name, (), cause, consequence)


def _report_replaced_filters(after: Access, pairs: list[ServerPair]) -> Iterator[Widening]:
    """Report a new filter list in a partial entry, since it replaces the list of the file that has the transport."""
    for old, new in pairs if after.is_partial else ():
        if old and new and new.is_running and new.tools.included and not new.endpoint:
            mode = new.server.filter.mode
            if mode not in ("all", old.server.filter.mode):
                description = t"`tools.{mode:public}` overrides the filter of other files"
                cause = Cause((*new.server.path, "tools", mode), description, is_explicit=True)
                consequence = t"`{new.name:name}` may expose more tools"
                yield build_widening(after, AccessKind.TOOLS, new.name, (), cause, consequence)


def _report_opened_lists(before: Access, after: Access, known_widenings: list[Widening]) -> Iterator[Widening]:
    """Report a toolset list that no longer withholds the servers of another partial config or an unknown plugin."""
    if not (after.is_partial or after.opaque.plugins):
        return
    reported_platforms = {name for item in known_widenings if item.kind is AccessKind.TOOLS for name in item.platforms}
    consequence = "servers that other files define may be offered"
    old_lists, new_lists = before.toolset_lists, after.toolset_lists
    for platform, old_names in old_lists.by_platform.items():
        new_names = new_lists.by_platform.get(platform)
        is_opened = new_names is None or "no_mcp" in old_names - new_names
        if is_opened and platform not in reported_platforms and not platform.startswith("cron:"):
            predicate = "is removed" if new_names is None else "lost `no_mcp`"
            description = t"the toolset list of `{platform:name}` {predicate:public}"
            cause = Cause(("platform_toolsets", platform), description, is_explicit=False)
            yield build_widening(after, AccessKind.TOOLS, UNKNOWN_SERVER, [platform], cause, consequence)
    if old_lists.disabled - new_lists.disabled and not reported_platforms:
        description = t"an entry of `agent.disabled_toolsets` is removed"
        cause = Cause(("agent", "disabled_toolsets"), description, is_explicit=False)
        yield build_widening(after, AccessKind.TOOLS, UNKNOWN_SERVER, list(after.platforms), cause, consequence)
