"""URLs that are well-formed but unlikely to be an MCP endpoint."""

from urllib.parse import SplitResult

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.urls import split_url
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.tool_lists.catalog import is_directory_page
from hermes_mcp_lint.tool_lists.catalog_lookup import find_url_entry

_PAGE_SUFFIXES = (".html", ".htm", ".md", ".pdf", ".git")
_PAGE_SEGMENTS = frozenset("docs documentation blog guides dashboard settings login".split())
_MANUAL_SEGMENTS = frozenset("en features guide guides integrations reference tools".split())
_OTHER_API_SUFFIXES = tuple(
    "/messages /health /healthz /authorize /token /callback /openapi.json /chat/completions /graphql".split()
)
_COMMON_PATHS = ("/mcp", "/v2/mcp", "/v1/mcp", "/mcp/v1", "/api/mcp", "")
_ENDPOINT_HELP = "use the endpoint URL from the server's documentation; its path usually ends in /mcp"


def check_server(server: Server, deployment: Deployment) -> Problems:
    url = server.remote_url
    parts = split_url(url.value) if url else None
    if url is None or parts is None or not parts.hostname or is_unresolved(url.value.partition("?")[0]):
        return
    if find_url_entry(url.value) or deployment.get_tool_list(server):
        return
    if is_directory_page(parts.hostname, parts.path):
        yield Problem(
            url.path,
            cause="this URL is a repository or directory page, not an MCP endpoint",
            consequence="the connection fails",
            help="use the endpoint URL that the page names, or run the package with `command`",
            severity="warning",
        )
    elif endpoint_url := _find_vendor_endpoint(parts):
        yield Problem(
            url.path,
            cause="the catalog records another path for this host",
            help=t"use {endpoint_url:public}, unless the vendor documents this path",
            severity="info",
        )
    elif cause := _find_path_defect(parts):
        yield Problem(url.path, cause=cause, help=_ENDPOINT_HELP, severity="info")


def _find_vendor_endpoint(parts: SplitResult) -> str | None:
    """Return the catalog's URL for the host, if the path of `parts` is generic or repeats that URL's last segment."""
    parent_path, _, last_segment = parts.path.rstrip("/").rpartition("/")
    if last_segment and parent_path.endswith(f"/{last_segment}"):
        candidate_paths: tuple[str, ...] = (parent_path,)
    elif parts.path.rstrip("/") in (*_COMMON_PATHS, "/sse", "/v1/sse", "/v1", "/mcp/sse"):
        candidate_paths = _COMMON_PATHS
    else:
        return None
    for path in candidate_paths:
        entry = find_url_entry(f"https://{parts.netloc}{path}")
        if entry and not entry.deprecation:
            return entry.url
    return None


def _find_path_defect(parts: SplitResult) -> str | None:
    path = parts.path.rstrip("/").lower()
    hostname = parts.hostname or ""
    is_manual_page = hostname.startswith("docs.") and not _MANUAL_SEGMENTS.isdisjoint(path.split("/"))
    if path.endswith(("/mcp", "/sse")) and not is_manual_page:
        return None
    is_page_path = "mcp" not in hostname and not _PAGE_SEGMENTS.isdisjoint(path.split("/"))
    if path.endswith(_PAGE_SUFFIXES) or parts.fragment or is_page_path or is_manual_page:
        return "this URL suggests a web page, not an MCP endpoint"
    if path.endswith(_OTHER_API_SUFFIXES) or "/.well-known/" in path:
        return "this path suggests another API of the service, not its MCP endpoint"
    if not path and not parts.query and "mcp" not in hostname:
        return "this URL has no path, and most MCP servers do not listen at the root"
    return None


RULE = Rule(
    "non-mcp-url",
    "The URL is probably not an MCP endpoint",
    "A documentation page, a repository or the root of a web application returns HTML or status 404, so the "
    "connection fails. The rule also checks the URL of a bridge, and skips a server with a tool list.",
    bad="url: https://files.example.com/docs/mcp.html",
    good="url: https://files.example.com/mcp",
    check_server=check_server,
)
