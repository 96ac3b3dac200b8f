"""Detects the servers and cron jobs that a change renames."""

from collections.abc import Mapping

from hermes_mcp_lint.hermes.deployment import CronJob
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.tool_lists.identity import compute_identity


def map_previous_names(before: Mapping[str, Server], after: Mapping[str, Server]) -> dict[str, str]:
    """Map each name in `after` to its name in `before`: by name, by endpoint, then by package. Each is used once."""
    previous_names = {name: name for name in after if name in before}
    deleted = {name: server for name, server in before.items() if name not in after}
    for get_key in (_get_endpoint, _get_identity, _get_package_name):
        added_names = [name for name in after if name not in previous_names]
        if not (added_names and deleted):
            break
        candidates: dict[str | None, list[str]] = {}
        for name, server in reversed(deleted.items()):
            if key := get_key(server):
                candidates.setdefault(key, []).append(name)
        for name in added_names:
            if names := candidates.get(get_key(after[name])):
                previous_names[name] = names.pop()
                del deleted[previous_names[name]]
    return previous_names


def pair_cron_jobs(before: list[CronJob], after: list[CronJob]) -> list[tuple[CronJob | None, CronJob]]:
    """Return each job of `after` with the job of `before` that has its ID, else its name, else None."""
    by_platform = {job.platform: job for job in before}
    by_id = {job.job_id: job for job in before if job.job_id}
    return [(by_id.get(job.job_id) or by_platform.get(job.platform), job) for job in after]


def _get_endpoint(server: Server) -> str:
    if server.is_http:
        return str(server.expanded["url"]).strip()
    command = server.expanded.get("command")
    return " ".join([str(command), *server.arguments]) if command else ""


def _get_identity(server: Server) -> str:
    """Return the endpoint as written, without secrets, which a rename may rotate."""
    return _get_endpoint(server) and repr(compute_identity(server).endpoint)


def _get_package_name(server: Server) -> str | None:
    """A container image identifies no server, since one image can run many."""
    package = server.launch.package if server.launch else None
    return package.name if package and package.ecosystem != "image" else None
