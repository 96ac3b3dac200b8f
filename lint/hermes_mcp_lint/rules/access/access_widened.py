"""Converts the widenings since the `--since` revision into one problem for each cause."""

from collections import defaultdict

from hermes_mcp_lint.access.acceptance import is_widening_ignored
from hermes_mcp_lint.access.comparison import diff_deployments, find_previous_deployment
from hermes_mcp_lint.access.model import AccessKind, Widening, format_platforms
from hermes_mcp_lint.core.message import Text, format_list, join_texts
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule

_IGNORE_HELP = "revert the change; if it is intended, add `# hermes-mcp-lint: ignore[access-widened]` to this line"
_REVIEW_HELP = "`tools --since REV` lists what each platform gains and loses"
_EXAMPLE = "platform_toolsets:\n  telegram: [{}]\nmcp_servers:\n  files:\n    command: files-mcp"


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    if deployment.document.root is None or deployment.document.kind == "snippet":
        return
    if deployment.is_unchanged and not deployment.connection_results:
        return
    previous = find_previous_deployment(deployment)
    diff = diff_deployments(previous, deployment, version)
    groups: dict[object, list[Widening]] = defaultdict(list)
    for widening in diff.widenings:
        if deployment.is_server_selected(widening.server) and not is_widening_ignored(deployment, widening):
            groups[widening.document, widening.key_path, widening.cause].append(widening)
    for widenings in groups.values():
        yield _build_problem(widenings, is_new_file=previous is None)
    deleted_names = [old.name for old, new in diff.pairs if old and not new and deployment.is_server_selected(old.name)]
    if deleted_names and not (deployment.is_partial or deployment.get_effective_config(version).is_config_discarded):
        yield Problem(
            (SECTION,),
            cause=t"this change deletes {format_list(deleted_names)} from the MCP servers",
            help=_REVIEW_HELP,
            severity="info",
            on_key=True,
        )


def _build_problem(widenings: list[Widening], *, is_new_file: bool) -> Problem:
    first = widenings[0]
    is_info = is_new_file or all(widening.is_explicit for widening in widenings)
    return Problem(
        _get_edited_path(first),
        cause=first.cause,
        consequence=_describe_consequence(widenings),
        help=_REVIEW_HELP if is_info else _IGNORE_HELP,
        severity="info" if is_info else "warning",
        on_key=True,
        document=first.document,
        affects_all_servers=True,
    )


def _get_edited_path(widening: Widening) -> KeyPath:
    """Return the key path of `widening`; if the edit deleted the whole `tools` section, that of the section."""
    section_path = widening.key_path[:3]
    is_deleted = section_path[::2] == (SECTION, "tools") and not widening.document.find_node(section_path)
    return section_path if is_deleted else widening.key_path


def _describe_consequence(widenings: list[Widening]) -> Text:
    servers = dict.fromkeys(widening.server for widening in widenings)
    if len(servers) == 1:
        return join_texts(" and ", dict.fromkeys(widening.scoped_consequence for widening in widenings))
    names = format_list(servers)
    modal = "" if all(widening.is_certain for widening in widenings) else "may "
    kinds = {widening.kind for widening in widenings}
    if kinds == {AccessKind.APPROVAL}:
        return t"the tools of {names} {modal:public}run without approval"
    if kinds == {AccessKind.VARIABLES}:
        return t"{names} {modal:public}receive other values"
    if platforms := list(dict.fromkeys(platform for widening in widenings for platform in widening.platforms)):
        return t"{names} {modal:public}expose more tools on {format_platforms(platforms)}"
    return t"{names} may grant more access" if modal else t"Hermes connects to {names}"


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
    ignore_expires=True,
    security_severity=6.0,
    example_before=_EXAMPLE.format("web, no_mcp"),
)
