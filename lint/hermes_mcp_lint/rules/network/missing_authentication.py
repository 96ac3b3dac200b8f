"""Credentials and OAuth settings that the catalog records as required by an endpoint."""

from copy import replace

from hermes_mcp_lint.core.message import build_message
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.rules.credentials import may_contain_credential
from hermes_mcp_lint.rules.patches import SetValue, suggest_manual_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.tool_lists.catalog import Authentication
from hermes_mcp_lint.tool_lists.catalog_lookup import find_url_entry

_NON_CREDENTIAL_HEADERS = frozenset(["accept", "content-type", "user-agent", "mcp-protocol-version"])
_BRIDGE_CREDENTIAL_OPTIONS = ("--header", "--static-oauth-client-info", "--client-")


def check_server(server: Server, deployment: Deployment) -> Problems:
    url = server.remote_url
    entry = find_url_entry(url.value) if url else None
    if url is None or entry is None or entry.authentication is None or deployment.get_tool_list(server):
        return
    yield from _check_client_name(server, entry.authentication)
    if server.is_http:
        problem = _check_client_id(server, entry.authentication) or _check_headers(server, url, entry.authentication)
    else:
        problem = _check_bridge(server, url, entry.authentication)
    if problem:
        problem = replace(
            problem, cause=build_message(problem.cause, t" (recorded on {entry.authentication.source.date})")
        )
        problem = replace(problem, severity="info" if deployment.is_example else "warning")
        yield problem


def _check_client_name(server: Server, authentication: Authentication) -> Problems:
    source = authentication.client_name_source
    if source is None or not server.uses_oauth or server.get_section("oauth").keys() & {"client_id", "client_name"}:
        return
    if not server.version.resolve_change(changes.CLIENT_NAME_DEFAULTS):
        yield Problem(
            ("auth",),
            cause=t"this provider registers only approved values of `oauth.client_name` (recorded on {source.date:public})",
            consequence="the login fails with status 403",
            help="upgrade Hermes, or set `oauth.client_id` to a client that the provider has approved",
            severity="info",
        )


def _check_client_id(server: Server, authentication: Authentication) -> Problem | None:
    oauth = server.get_section("oauth")
    if not server.uses_oauth or not authentication.requires_client_id:
        return None
    if oauth.get("client_id") or oauth.get("client_metadata_url"):
        return None
    return Problem(
        ("auth",),
        cause="`oauth.client_id` is not set, and this provider has no dynamic client registration",
        consequence="the login fails",
        help="register an OAuth client with the provider, then set `oauth.client_id` and `oauth.client_secret`",
    )


def _check_headers(server: Server, url: StringValue, authentication: Authentication) -> Problem | None:
    header_names = {str(name).lower() for name in server.get_pairs("headers")}
    has_other_credential = may_contain_credential(url.value) or "client_cert" in server.effective_config
    if has_other_credential or (server.uses_oauth and authentication.supports_oauth):
        return None
    for name in authentication.required_headers:
        if name.lower() not in header_names:
            return Problem(
                ("url",),
                cause=t"`headers` lacks {name:name}, which this endpoint requires",
                consequence="requests are rejected",
                help=t"add {name:name} to `headers`, with the credential in the .env beside the config",
            )
    if not authentication.is_required or server.uses_oauth or header_names - _NON_CREDENTIAL_HEADERS:
        return None
    oauth_fix = suggest_manual_fix("Add `auth: oauth`", SetValue(("auth",), "oauth"))
    return Problem(
        ("url",),
        cause="the entry has no credential, but this endpoint requires one",
        consequence="requests are rejected",
        help="add `auth: oauth`, or a token in `headers`" if authentication.supports_oauth else "add it to `headers`",
        fixes=(oauth_fix,) if authentication.supports_oauth else (),
    )


def _check_bridge(server: Server, url: StringValue, authentication: Authentication) -> Problem | None:
    """mcp-remote performs OAuth itself, with dynamic client registration by default."""
    launch = server.launch
    if launch is None or launch.bridge != "mcp-remote" or not authentication.requires_client_id:
        return None
    if any(argument.text.startswith(_BRIDGE_CREDENTIAL_OPTIONS) for argument in launch.server_arguments):
        return None
    return Problem(
        url.path,
        cause="mcp-remote receives no OAuth client_id, and this provider has no dynamic client registration",
        consequence="the login fails",
        help="pass a registered client with `--static-oauth-client-info`, or a token with `--header`",
    )


RULE = Rule(
    "missing-authentication",
    "A well-known endpoint needs a credential or an OAuth client that the entry lacks",
    "Hermes starts an OAuth login only with `auth: oauth`, and some providers also require a registered `client_id`. "
    "The catalog records these requirements; a server with a tool list is skipped.",
    bad="url: https://mcp.linear.app/mcp",
    good="url: https://mcp.linear.app/mcp\nauth: oauth",
    check_server=check_server,
)
