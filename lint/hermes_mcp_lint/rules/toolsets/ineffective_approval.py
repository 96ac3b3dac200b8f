"""The prompt of `trust: untrusted` is skipped or cannot be answered."""

from hermes_mcp_lint.core.message import format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import Mapping
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.rules.toolsets.toolset_lists import find_named_servers, parse_platform_lists

_UNATTENDED_PLATFORMS = ("cron", "webhook", "msgraph_webhook", "api_server")
_APPROVAL_API_NOTE = "; on `api_server`, only a `/v1/runs` client can approve"


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    config = deployment.get_edited_config(version)
    entries = [
        entry for entry in config.entries.values() if isinstance(entry.node, Mapping) and entry.node.get("trust")
    ]
    servers = [config.build_server(entry, version) for entry in entries]
    servers = [server for server in servers if server.enabled and _may_require_approval(server, deployment)]
    if not servers:
        return
    if config.are_approvals_off(version) and version.resolve_change(changes.APPROVALS_SKIP_TRUST):
        for server in servers:
            yield Problem(
                (*server.path, "trust"),
                cause="approvals are off (`approvals.mode` or HERMES_YOLO_MODE)",
                consequence="`trust: untrusted` prompts for no tool call",
                help="turn approvals on, or restrict the server with `tools.include`",
                severity="warning",
                related=((("approvals", "mode"), "the approval mode"),),
            )
    elif deployment.is_complete:
        yield from _check_unattended_platforms(deployment, version, servers)


def _may_require_approval(server: Server, deployment: Deployment) -> bool:
    """Return whether `server` is untrusted and exposes a tool that is not known to be read-only."""
    if not server.is_untrusted or is_unresolved(server.effective_config["trust"]):
        return False
    tool_list = deployment.get_tool_list(server)
    if tool_list is None:
        return server.filter.extent != "none"
    return not all(tool_list.tools[name].read_only for name in server.filter.list_exposed(tool_list.names))


def _check_unattended_platforms(deployment: Deployment, version: VersionTracker, servers: list[Server]) -> Problems:
    config = deployment.get_edited_config(version)
    platform_lists = parse_platform_lists(deployment, version)
    toolsets = {platform: platform_lists[platform] for platform in _UNATTENDED_PLATFORMS if platform in platform_lists}
    for job in config.cron_jobs:
        if job.runs_agent and job.toolsets is None:
            toolsets.setdefault("cron", set())
        elif job.runs_agent and job.toolsets:
            toolsets.setdefault(job.platform, set()).update(job.toolsets)
    if not toolsets:
        return
    offered = config.list_platforms(version, ["cron"])
    named = {platform: find_named_servers(names, offered[platform]) for platform, names in toolsets.items()}
    for server in servers:
        name = str(server.name)
        naming_platforms = [platform for platform in toolsets if name in named[platform]]
        platforms = naming_platforms or [platform for platform in toolsets if name in offered[platform]]
        if not platforms:
            continue
        help_text = "remove the server from that platform, or set `trust: full` and restrict it with `tools.include`"
        yield Problem(
            (*server.path, "trust"),
            cause=t"no user can answer an approval prompt on {format_list(platforms)}",
            consequence="Hermes declines every call there to a tool of this untrusted server that is not read-only",
            help=help_text + _APPROVAL_API_NOTE if "api_server" in platforms else help_text,
            severity="warning" if naming_platforms else "info",
        )


_SERVERS = "mcp_servers:\n  files:\n    command: files-mcp\n    trust: untrusted"

RULE = Rule(
    "ineffective-approval",
    "The prompt of `trust: untrusted` is skipped or cannot be answered",
    "An untrusted server needs approval for each call to a tool that is not read-only. Cron jobs and webhooks "
    "decline such a call, since no user is present. On 0.23.5, `approvals.mode: off` skips the prompt.",
    bad=f"_config_version: 50\nplatform_toolsets:\n  cron: [files]\n{_SERVERS}",
    good=f"_config_version: 50\nplatform_toolsets:\n  cron: [no_mcp]\n{_SERVERS}",
    check_file=check_file,
    security_severity=5.0,
)
