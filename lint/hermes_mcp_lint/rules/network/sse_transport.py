"""A mismatch between the transport that Hermes uses and the one that the server supports."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.patches import RemoveValue, RenameKey, SetValue, suggest_manual_fix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.tool_lists.catalog_lookup import find_url_entry

_TRANSPORT_KEYS = ("transport", "type")
_CONSEQUENCE = "Hermes uses Streamable HTTP, which an SSE-only server rejects"
_HELP = "write `transport: sse`, or use the server's Streamable HTTP URL"


def check_server(server: Server, deployment: Deployment) -> Problems:
    url = server.effective_config.get("url")
    if not isinstance(url, str):
        return
    last_segment = url.partition("?")[0].rstrip("/ ").rpartition("/")[2].lower()
    known_transport = _get_catalog_transport(url)
    if server.transport == "sse":
        if not deployment.get_tool_list(server):
            yield from _check_selected_sse(last_segment, known_transport)
    elif key := find_ignored_sse_key(server):
        yield _build_ignored_key_problem(server, key)
    elif known_transport == "sse" or (last_segment == "sse" and known_transport != "streamable-http"):
        yield from _check_sse_url(server, deployment, is_known=known_transport == "sse")


def find_ignored_sse_key(server: Server) -> str | None:
    """Return the key that fails to select SSE, unless the catalog records the endpoint as Streamable HTTP."""
    url = server.effective_config.get("url")
    if not isinstance(url, str) or server.transport == "sse" or _get_catalog_transport(url) == "streamable-http":
        return None
    return next((key for key in _TRANSPORT_KEYS if str(server.expanded.get(key)).strip().lower() == "sse"), None)


def _get_catalog_transport(url: str) -> str | None:
    entry = find_url_entry(url)
    return entry.transport if entry else None


def _check_selected_sse(last_segment: str, known_transport: str | None) -> Problems:
    if known_transport == "streamable-http":
        yield Problem(
            ("transport",),
            cause="the catalog records this endpoint as Streamable HTTP",
            consequence="the connection fails with `transport: sse`",
            help="remove `transport`",
            severity="warning",
            fixes=(suggest_unsafe_fix("Remove `transport`", RemoveValue(("transport",))),),
        )
    elif last_segment == "mcp" and known_transport is None:
        yield Problem(
            ("transport",),
            cause="the path of `url` suggests Streamable HTTP, which `transport: sse` cannot connect to",
            help="remove `transport`, unless the server uses SSE",
            severity="info",
        )


def _build_ignored_key_problem(server: Server, key: str) -> Problem:
    can_rename = "transport" not in server.expanded and server.expanded[key] == "sse"
    patch = RenameKey((key,), "transport") if can_rename else SetValue(("transport",), "sse")
    has_fallback = server.version.resolve_change(changes.SSE_FALLBACK)
    return Problem(
        (key,),
        cause=t"this `{key:name}` is ignored",
        consequence="Hermes uses SSE only after Streamable HTTP fails" if has_fallback else _CONSEQUENCE,
        help=_HELP,
        severity="info" if has_fallback else "error",
        fixes=(suggest_unsafe_fix("Write `transport: sse`", patch),),
    )


def _check_sse_url(server: Server, deployment: Deployment, *, is_known: bool) -> Problems:
    """Some Streamable HTTP servers have a path that ends in `/sse`, so only the catalog justifies a warning."""
    if str(server.name) in deployment.connection_results or deployment.get_tool_list(server):
        return
    if server.version.resolve_change(changes.SSE_FALLBACK):
        return
    suggest = suggest_unsafe_fix if is_known else suggest_manual_fix
    evidence = "the catalog records this endpoint as SSE" if is_known else "the path of `url` suggests SSE"
    yield Problem(
        ("url",),
        cause=t"{evidence:public}, but `transport: sse` is not set",
        consequence=_CONSEQUENCE,
        help=_HELP if is_known else t"if the server supports only SSE, {_HELP:public}",
        severity="warning" if is_known else "info",
        fixes=(suggest("Add `transport: sse`", SetValue(("transport",), "sse")),),
    )


RULE = Rule(
    "sse-transport",
    "Hermes and the server use different HTTP transports",
    "Only exactly `transport: sse` selects SSE; `type: sse` and `transport: SSE` are ignored. Before 0.21.3, Hermes "
    "has no fallback, so the connection fails with status 405. A path that ends in `/sse` is not proof of SSE.",
    bad="url: https://files.example.com/sse",
    good="url: https://files.example.com/sse\ntransport: sse",
    check_server=check_server,
    supersedes=("unknown-key",),
)
