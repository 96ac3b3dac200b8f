"""Endpoints and packages that the catalog records as retired or deprecated."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.launchers import get_argument_path
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.rules.patches import Patch, RemoveValue, SetValue, SuggestedFix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.tool_lists.catalog import Deprecation
from hermes_mcp_lint.tool_lists.catalog_lookup import find_catalog_entry


def check_server(server: Server, deployment: Deployment) -> Problems:
    entry = find_catalog_entry(server)
    if entry is None or entry.deprecation is None or deployment.get_tool_list(server):
        return
    deprecation = entry.deprecation
    url = server.remote_url
    successor = deprecation.successor
    help_text = t"migrate to {successor:public}" if successor else t"see the vendor's documentation"
    if url and server.transport == "sse":
        help_text += t", and remove `transport: sse`"
    subject = "this endpoint" if url else entry.name
    state = "retired" if deprecation.is_retired else "deprecated"
    yield Problem(
        url.path if url else _get_package_path(server),
        cause=t"{subject:public} is {state:public} (recorded on {deprecation.source.date:public})",
        consequence="the connection fails" if deprecation.is_retired else "",
        help=help_text,
        severity="warning" if deprecation.is_retired else "info",
        fixes=_suggest_successor(server, url, deprecation) if url else (),
    )


def _get_package_path(server: Server) -> KeyPath:
    package = server.launch.package if server.launch else None
    return get_argument_path(package.index) if package and isinstance(server.raw.get("args"), list) else ("command",)


def _suggest_successor(server: Server, url: StringValue, deprecation: Deprecation) -> tuple[SuggestedFix, ...]:
    """Suggest the successor of a retired endpoint, unless the replacement would drop a variable or a query."""
    if not deprecation.is_retired or not deprecation.successor or url.raw != url.value or "?" in url.raw:
        return ()
    patches: list[Patch] = [SetValue(url.path, deprecation.successor)]
    if server.transport == "sse":
        patches.append(RemoveValue(("transport",)))
    return (suggest_unsafe_fix("Use the successor", *patches),)


RULE = Rule(
    "deprecated-server",
    "The vendor has retired or deprecated this endpoint or package",
    "The catalog records retired endpoints and deprecated packages with their successors. One that may still work is "
    "reported as information, and a server with a tool list is skipped.",
    bad="url: https://mcp.linear.app/sse\nauth: oauth",
    good="url: https://mcp.linear.app/mcp\nauth: oauth",
    check_server=check_server,
    supersedes=("sse-transport",),
)
