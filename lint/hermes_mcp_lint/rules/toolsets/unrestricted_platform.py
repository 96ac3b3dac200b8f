"""A platform or cron job gets servers that its list omits."""

from collections.abc import Set
from typing import Any

from hermes_mcp_lint.core.message import format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.hermes.deployment import CronJob
from hermes_mcp_lint.hermes.toolsets import ALL_TOOLSETS_NAMES
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.patches import InsertItems, SuggestedFix, suggest_manual_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.rules.toolsets.toolset_lists import (
    NO_MCP,
    PLATFORM_SECTION,
    find_named_servers,
    parse_platform_lists,
)

_HELP = "add `no_mcp` to this list, or name the servers that it needs"


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    if not deployment.is_complete:
        return
    config = deployment.get_edited_config(version)
    platform_lists = parse_platform_lists(deployment, version)
    jobs = [job for job in config.cron_jobs if job.toolsets]
    if not (platform_lists or jobs):
        return
    server_names = set(map(str, config.entries))
    named_servers = {platform: find_named_servers(names, server_names) for platform, names in platform_lists.items()}
    if not (jobs or any(named_servers.values())):
        return
    offered = config.list_platforms(version, ["cron"])
    for platform, names in platform_lists.items():
        if not (named_servers[platform] or names & {NO_MCP, *ALL_TOOLSETS_NAMES} or any(map(is_unresolved, names))):
            yield from _check_platform(deployment, version, platform, offered[str(platform)], named_servers)
    for job in jobs:
        assert deployment.inputs.cron_jobs
        yield from _check_job(deployment.inputs.cron_jobs, job, offered[job.platform], offered["cron"])


def _check_platform(
    deployment: Deployment,
    version: VersionTracker,
    platform: Any,
    offered_names: Set[str],
    named_servers: dict[Any, set[str]],
) -> Problems:
    """Report the list of `platform`, which names no server, if it offers a server that another list names."""
    other_platform = next((other for other, names in named_servers.items() if names & offered_names), None)
    if other_platform is None:
        return
    path = (PLATFORM_SECTION, platform)
    value = deployment.get_value(path, version)
    # Hermes's own template gives each platform its bundle, which is no evidence of an intended restriction.
    is_default_list = isinstance(value, list) and len(value) == 1 and str(value[0]).startswith("hermes-")
    fixes: tuple[SuggestedFix, ...] = ()
    if isinstance(value, list):
        fixes = (suggest_manual_fix("Add `no_mcp`", InsertItems((*path, len(value)), [NO_MCP])),)
    servers = format_list(sorted(named_servers[other_platform] & offered_names))
    yield Problem(
        path,
        cause=t"the list of `{platform:name}` names no server",
        consequence=t"it offers all of them, including {servers}, which the list of `{other_platform:name}` names",
        help=_HELP,
        severity="info" if is_default_list else "warning",
        fixes=fixes,
        related=(((PLATFORM_SECTION, other_platform), "named in this list"),),
    )


def _check_job(document: Document, job: CronJob, offered_names: Set[str], cron_names: Set[str]) -> Problems:
    """`cron_names` are the servers of a job without its own list."""
    toolsets = job.toolsets or frozenset()
    is_explicit = bool(toolsets & {NO_MCP, *ALL_TOOLSETS_NAMES} or toolsets & offered_names)
    if is_explicit and not toolsets & ALL_TOOLSETS_NAMES:
        offered_names = find_named_servers(toolsets, offered_names)  # Jobs that share a name share a platform.
    if extra_names := offered_names - cron_names:
        cause = t"the list of cron job `{job.name:name}` replaces `platform_toolsets.cron`"
        consequence = t"the job gets {format_list(sorted(extra_names))}, which `cron` does not offer"
    elif offered_names and not is_explicit:
        cause = t"the list of cron job `{job.name:name}` has neither a server name nor `no_mcp`"
        consequence = t"the job gets every server: {format_list(sorted(offered_names))}"
    else:
        return
    yield Problem(
        (*job.path, "enabled_toolsets"),
        cause=cause,
        consequence=consequence,
        help="if that is not intended, list only `no_mcp` and built-in toolsets" if is_explicit else _HELP,
        severity="warning" if extra_names and job.runs_agent and not is_explicit else "info",
        document=document,
        on_key=True,
    )


_SERVERS = "mcp_servers:\n  files:\n    command: files-mcp"

RULE = Rule(
    "unrestricted-platform",
    "A platform or cron job gets servers that its list omits",
    "A toolset list that names no server offers all of them, so omitting a server does not remove it. "
    "The `enabled_toolsets` of a job in `cron/jobs.json` replaces `platform_toolsets.cron`, including its `no_mcp`.",
    bad=f"platform_toolsets:\n  cli: [web, files]\n  telegram: [web]\n{_SERVERS}",
    good=f"platform_toolsets:\n  cli: [web, files]\n  telegram: [web, no_mcp]\n{_SERVERS}",
    check_file=check_file,
    security_severity=6.0,
)
