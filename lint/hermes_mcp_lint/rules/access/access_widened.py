"""Converts the widenings since the `--since` revision into one problem for each cause."""

from collections import defaultdict
from collections.abc import Mapping

from hermes_mcp_lint.access.comparison import diff_deployments, find_previous_deployment, is_deployment_unchanged
from hermes_mcp_lint.access.model import AccessKind, ServerAccess, Widening, format_platforms
from hermes_mcp_lint.core.text import format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.naming import UTILITIES
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.access.allowlist_removed import find_removed_filter
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule

_IGNORE_HELP = "revert the change; if it is intended, add `# hermes-mcp-lint: ignore[access-widened]` to this line"
_REVIEW_HELP = "`tools --since REV` lists what each platform gains and loses"


def find_widening_problems(deployment: Deployment, version: VersionTracker) -> Problems:
    previous = find_previous_deployment(deployment)
    diff = diff_deployments(previous, deployment, version)
    servers = {new.name: new for _, new in diff.pairs if new}
    groups: dict[object, list[Widening]] = defaultdict(list)
    for widening in diff.widenings:
        if deployment.is_server_selected(widening.server) and not _is_removed_allowlist(widening, servers, deployment):
            groups[widening.document, widening.key_path, widening.cause].append(widening)
    for widenings in groups.values():
        yield _build_problem(widenings, is_new_file=previous is None)
    deleted_names = [old.name for old, new in diff.pairs if old and not new and deployment.is_server_selected(old.name)]
    if deleted_names and not (deployment.is_partial or deployment.get_effective_config(version).is_config_discarded):
        yield Problem(
            (SECTION,),
            cause=f"this change deletes {format_list(deleted_names)} from the MCP servers",
            help=_REVIEW_HELP,
            severity="info",
            on_key=True,
        )


def _is_removed_allowlist(widening: Widening, servers: Mapping[str, ServerAccess], deployment: Deployment) -> bool:
    """Return whether `allowlist-removed` reports the cause of `widening`."""
    if widening.server not in servers:
        return False
    server = servers[widening.server].server
    if widening.key_path[:3] != (*server.path, "tools"):
        return False
    is_separate_edit = widening.key_path[-1] in UTILITIES and "tools" in server.raw
    return not is_separate_edit and find_removed_filter(server, deployment) is not None


def _build_problem(widenings: list[Widening], *, is_new_file: bool) -> Problem:
    first = widenings[0]
    is_info = is_new_file or all(widening.is_explicit for widening in widenings)
    return Problem(
        first.key_path,
        cause=first.cause,
        consequence=_describe_consequence(widenings),
        help=_REVIEW_HELP if is_info else _IGNORE_HELP,
        severity="info" if is_info else "warning",
        on_key=True,
        document=first.document,
        affects_all_servers=True,
    )


def _describe_consequence(widenings: list[Widening]) -> str:
    names = list(dict.fromkeys(widening.server for widening in widenings))
    if len(names) == 1:
        return " and ".join(dict.fromkeys(widening.scoped_consequence for widening in widenings))
    is_certain = all(widening.is_certain for widening in widenings)
    if all(widening.kind is AccessKind.APPROVAL for widening in widenings):
        return f"the tools of {format_list(names)} {'run' if is_certain else 'may run'} without approval"
    if all(widening.kind is AccessKind.VARIABLES for widening in widenings):
        return f"{format_list(names)} {'receive' if is_certain else 'may receive'} other values"
    platforms = list(dict.fromkeys(platform for widening in widenings for platform in widening.platforms))
    if not (platforms or is_certain):
        return f"{format_list(names)} may grant more access"
    if not platforms:
        return f"Hermes connects to {format_list(names)}"
    return (
        f"{format_list(names)} {'expose' if is_certain else 'may expose'} more tools on {format_platforms(platforms)}"
    )


_EXAMPLE = "platform_toolsets:\n  telegram: [{}]\nmcp_servers:\n  files:\n    command: files-mcp"


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    if deployment.previous is None or deployment.document.root is None or deployment.document.kind == "snippet":
        return

    if any(is_deployment_unchanged(previous, deployment) for previous in deployment.previous):
        return

    yield from find_widening_problems(deployment, version)


RULE = Rule(
    "access-widened",
    "A change grants more access",
    "This rule compares the whole deployment with `--since REV`: the tools on each platform, approval, sampling, "
    "elicitation, TLS verification, the endpoint or command, and the variables that a server receives. It is a "
    "warning if the change deletes a protection or exposes a server that the edit does not name. It is info if "
    "the edit names what it grants, and for a deleted server.",
    bad=_EXAMPLE.format("web"),
    good=_EXAMPLE.format("web, todo, no_mcp"),
    check_file=check_file,
    requires=Requirement.HISTORY,
    security_severity=6.0,
    example_before=_EXAMPLE.format("web, no_mcp"),
)
