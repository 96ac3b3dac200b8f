"""Pairs the servers and cron jobs of two deployments, following renames."""

from hermes_mcp_lint.access.model import Access, ServerPair
from hermes_mcp_lint.deployment import map_previous_names, pair_cron_jobs


def pair_servers(before: Access, after: Access) -> list[ServerPair]:
    """Return a pair for each server of `after`, then one for each deleted server."""
    old_servers, new_servers = ({name: item.server for name, item in side.servers.items()} for side in (before, after))
    matches = {name: before.servers[old] for name, old in map_previous_names(old_servers, new_servers).items()}
    kept_names = {access.name for access in matches.values()}
    pairs = [ServerPair(matches.get(name), access) for name, access in after.servers.items()]
    return pairs + [ServerPair(access, None) for name, access in before.servers.items() if name not in kept_names]


def align_cron_jobs(before: Access, after: Access) -> Access:
    """Return `before` with a platform for each job of `after` that was renamed, or that ran no agent and now does."""
    known_platforms = {job.platform for job in before.config.cron_jobs}
    platforms = dict(before.platforms)
    lists = dict(before.toolset_lists.by_platform)
    pairs = [(old, new) for old, new in pair_cron_jobs(before.config.cron_jobs, after.config.cron_jobs) if old]
    for old, new in pairs:
        if new.platform not in known_platforms and old.platform in lists:
            platforms[new.platform] = before.get_offered_servers(old.platform)
            lists[new.platform] = lists[old.platform]
    platforms |= dict.fromkeys(list_resumed_jobs(before, after), frozenset())
    return before._replace(platforms=platforms, toolset_lists=before.toolset_lists._replace(by_platform=lists))


def list_resumed_jobs(before: Access, after: Access) -> set[str]:
    """Return the platform of each cron job that runs an agent only in `after`."""
    old_jobs, new_jobs = before.config.cron_jobs, after.config.cron_jobs
    running_before = {(job.job_id, job.platform) for job in old_jobs if job.runs_agent}
    return {
        new.platform
        for old, new in pair_cron_jobs(old_jobs, new_jobs)
        if old and not old.runs_agent and new.runs_agent and (new.job_id, new.platform) not in running_before
    }
