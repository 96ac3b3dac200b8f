"""Reports a server that lost its filter or allowlist since the `--since` revision."""

from hermes_mcp_lint.access.acceptance import is_tool_gain_ignored
from hermes_mcp_lint.access.compute import compute_server_access
from hermes_mcp_lint.access.tool_gains import find_tool_gain
from hermes_mcp_lint.core.message import format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    old_server = _find_removed_filter(server, deployment)
    if old_server is None or is_tool_gain_ignored(deployment, str(server.name)):
        return
    entries = [text.raw for text in old_server.list_filter_strings() if text.raw]
    effect = "allowed only" if old_server.filter.mode == "include" else "blocked"
    removed = (
        t"the list that {effect:public} {format_list(entries)}" if entries else t"the filter that blocked every tool"
    )
    is_unfiltered = server.filter.extent == "all"
    yield Problem(
        ("tools",),
        cause=t"this change removes {removed}",
        consequence="every tool is exposed" if is_unfiltered else "every tool that `exclude` does not name is exposed",
        help='restore the filter; if the change is intended, write `include: ["*"]` (Hermes 0.20.0 and later) '
        "or add `# hermes-mcp-lint: ignore[allowlist-removed]` to the server's line",
        severity="error" if is_unfiltered else "warning",
        on_key=True,
    )


def _find_removed_filter(server: Server, deployment: Deployment) -> Server | None:
    """Return `server` at the `--since` revision if it has since lost its filter or allowlist and gained a tool."""
    if not server.is_mapping or server.filter.mode == "include":
        return None
    match = deployment.find_previous_server(server)
    if match is None:
        return None
    old_deployment, old_server = match
    if old_server.filter.extent == "all" or (server.filter.extent != "all" and old_server.filter.mode != "include"):
        return None

    before, after = (
        compute_server_access(owner.get_effective_config(server.version), entry, owner.get_tool_list(entry))
        for owner, entry in ((old_deployment, old_server), (deployment, server))
    )
    return old_server if find_tool_gain(before, after) else None


RULE = Rule(
    "allowlist-removed",
    "A change removes a server's filter",
    "Deleting `include: []` exposes every tool, as does a local `tools` that overrides an inherited one. "
    "This rule compares with `--since REV`, and follows renamed files and servers.",
    bad="command: files-mcp",
    good="command: files-mcp\ntools:\n  include: [read_file, list_files]",
    check_server=check_server,
    supersedes=("access-widened", "ambiguous-include", "include-exclude-conflict", "unknown-key"),
    requires=Requirement.HISTORY,
    fails_open_from="warning",
    ignore_expires=True,
    security_severity=8.0,
    example_before="command: files-mcp\ntools:\n  include: [read_file]",
)
