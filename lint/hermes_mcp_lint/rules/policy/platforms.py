"""Finds the servers that each `[policy.platforms.NAME]` table applies to, and checks `allowed-servers`."""

from collections import defaultdict
from collections.abc import Iterable
from copy import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from hermes_mcp_lint.access.compute import compute_access
from hermes_mcp_lint.access.model import CRON_PLATFORM, Access, format_platforms
from hermes_mcp_lint.deployment import Deployment, pair_cron_jobs
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath, Scalar, Sequence
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.deployment import EffectiveConfig
from hermes_mcp_lint.hermes.deployment.generic_changes import ListOverride, iterate_list_overrides
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.extent import Extent
from hermes_mcp_lint.rules.policy.problems import build_unverifiable, update_extent
from hermes_mcp_lint.rules.rule import Problem, Problems
from hermes_mcp_lint.settings.policy import ALL_PLATFORMS, Policy, Restrictions

_NO_LIST_HELP = "a platform without a list gets every server: list allowed servers or `no_mcp` in `platform_toolsets`"


class PlatformScope(NamedTuple):
    """`restrictions`, a platform that they cover, and the names of the servers offered on that platform."""

    restrictions: Restrictions
    platform: str
    server_names: frozenset[str]
    unknown_servers: frozenset[str]
    """The members of `server_names` that are offered only for some values of an unknown variable."""
    override: ListOverride | None = None
    """The input that may offer `server_names` in place of the platform's toolset list."""


def matches_server_name(names: Iterable[str], patterns: tuple[str, ...]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for name in names for pattern in patterns)


def list_platform_scopes(policy: Policy, deployment: Deployment, version: VersionTracker) -> list[PlatformScope]:
    if not policy.platforms:
        return []
    config = deployment.get_effective_config(version)
    named_platforms = [name for name in policy.platforms if not name.startswith(f"{CRON_PLATFORM}:")]
    overrides = list(iterate_list_overrides(config, version))
    named_platforms += dict.fromkeys(override.platform for override in overrides)
    access = compute_access(config, version, extra_platforms=[*named_platforms, CRON_PLATFORM], assume_started=True)
    all_servers = frozenset(name for name, server in access.servers.items() if server.is_running)
    job_tables = _map_job_tables(deployment, version)
    scopes = []
    for platform, offered_servers in access.platforms.items():
        is_unknown = _depends_on_variable(access, platform, version)
        unknown_servers = all_servers - offered_servers if is_unknown else frozenset()
        for name, restrictions in policy.platforms.items():
            if name in (ALL_PLATFORMS, platform, platform.partition(":")[0]) or name in job_tables[platform]:
                scopes.append(PlatformScope(restrictions, platform, offered_servers | unknown_servers, unknown_servers))
                for override in overrides:
                    if override.platform == platform:
                        added_servers = _select_override_servers(override, all_servers) - offered_servers
                        scopes.append(PlatformScope(restrictions, platform, added_servers, frozenset(), override))
    return scopes


def _select_override_servers(override: ListOverride, all_servers: frozenset[str]) -> frozenset[str]:
    """Return an upper bound of the servers that `override` offers."""
    names = override.toolsets
    is_restricted = "no_mcp" in names or not names.isdisjoint(all_servers)
    if not is_restricted or names & {"all", "*"} or any(map(is_unresolved, names)):
        return all_servers
    selected_names = {name.removeprefix("mcp-") for name in names if name.startswith("mcp-")}
    return all_servers & (selected_names if "no_mcp" in names else selected_names | names)


def _map_job_tables(deployment: Deployment, version: VersionTracker) -> dict[str, set[str]]:
    """Map each cron platform to the table names of its jobs: by name, by ID, and by name at the `--since` revision."""
    jobs = deployment.get_effective_config(version).cron_jobs
    previous_jobs = [job for item in deployment.previous or () for job in item.get_effective_config(version).cron_jobs]
    tables: dict[str, set[str]] = defaultdict(set)
    for previous_job, job in pair_cron_jobs(previous_jobs, jobs):
        names = [name for item in (previous_job, job) if item for name in (item.name, item.stored_name, item.job_id)]
        tables[CRON_PLATFORM if job.toolsets is None else job.platform] |= {f"{CRON_PLATFORM}:{name}" for name in names}
    return tables


def _depends_on_variable(access: Access, platform: str, version: VersionTracker) -> bool:
    """Return whether an unknown variable can make the toolset list of `platform` select further servers."""
    names = access.toolset_lists.by_platform.get(platform, frozenset())
    is_job = platform.startswith(f"{CRON_PLATFORM}:")
    if not is_job and any(map(is_unresolved, names)):
        return True
    listed_servers = [access.servers[name].server for name in names if name in access.servers]
    enabled_servers = [server for server in listed_servers if server.enabled]
    if "no_mcp" in names or not enabled_servers or not all(map(_has_unknown_switch, enabled_servers)):
        return False
    return is_job or not version.resolve_change(changes.DISABLED_SERVER_ALLOWLIST)


def _has_unknown_switch(server: Server) -> bool:
    return any(is_unresolved(server.expanded.get(key)) for key in ("enabled", "disabled"))


def check_allowed_servers(server_name: str, scopes: list[PlatformScope], config: EffectiveConfig) -> Problems:
    """Yield a problem for each table and toolset list of `scopes` that offers `server_name` without allowing it."""
    groups = defaultdict(list)
    for scope in scopes:
        patterns = scope.restrictions.allowed_servers
        if patterns is not None and not matches_server_name([server_name], patterns):
            location = scope.override.location if scope.override else config.find_toolset_list(scope.platform)
            groups[scope.restrictions, location, server_name in scope.unknown_servers].append(scope)
    for (_, location, _), group in groups.items():
        problem = _report_server(server_name, group[0], location)
        yield update_extent(problem, platforms=frozenset(scope.platform for scope in group))


def _report_server(server_name: str, scope: PlatformScope, location: tuple[Document, KeyPath] | None) -> Problem:
    """`location` is the toolset list of the platform, if it has one."""
    setting = f"{scope.restrictions.table_name}.allowed-servers"
    platform = format_platforms((scope.platform,))
    problem = Problem(
        (),
        cause=t"`{server_name:name}` is offered on {platform} but is not in `{setting:name}`",
        help="make this a list with an allowed, enabled server or `no_mcp`; otherwise it selects every server",
        extent=Extent(setting),
    )
    if scope.override:
        cause = t"{scope.override.description:public} may offer `{server_name:name}` on `{scope.platform:name}`"
        help_text = "remove this setting, which replaces the platform's toolset list"
        if scope.override.toolsets:
            help_text = "list only allowed servers here; if there is none, add `no_mcp`"
        problem = build_unverifiable(setting, (), cause=cause, help=help_text)
    elif server_name in scope.unknown_servers:
        cause = t"an unknown variable decides whether `{server_name:name}` is offered on `{scope.platform:name}`"
        help_text = "write the list and its servers' `enabled` literally, or set the variable and pass --host"
        problem = build_unverifiable(setting, (), cause=cause, help=help_text)
    elif location is None:
        problem = replace(problem, help=_NO_LIST_HELP, on_key=True)
    elif item_path := _find_list_item(*location, server_name):
        problem = replace(problem, help="remove it from this list; if no server remains, add `no_mcp`")
        location = location[0], item_path
    return replace(problem, document=location[0], span=location[0].get_span(location[1])) if location else problem


def _find_list_item(document: Document, list_path: KeyPath, server_name: str) -> KeyPath | None:
    """Return the key path of the item that selects `server_name` in the toolset list at `list_path`."""
    location = document.find_node(list_path)
    if location and isinstance(location.node, Sequence):
        for index, item in enumerate(location.node.items):
            if isinstance(item, Scalar) and item.value in (server_name, f"mcp-{server_name}", "all", "*"):
                return (*list_path, index)
    return None
