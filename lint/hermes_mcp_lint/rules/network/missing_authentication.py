"""Credentials and OAuth settings that the catalog records as required by an endpoint."""

import re

from hermes_mcp_lint.core.message import Text, build_message
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.rules.credentials import may_contain_credential
from hermes_mcp_lint.rules.patches import SetValue, SuggestedFix, suggest_manual_fix
from hermes_mcp_lint.rules.rule import Illustration, Problem, Problems, Rule
from hermes_mcp_lint.secrets.patterns import SCHEME, may_name_a_secret
from hermes_mcp_lint.tool_lists.catalog import Authentication
from hermes_mcp_lint.tool_lists.catalog_lookup import find_url_entry

_BRIDGE_CREDENTIAL_OPTIONS = ("--header", "--static-oauth-client-info", "--client-")


def check_server(server: Server, deployment: Deployment) -> Problems:
    url = server.remote_url
    entry = find_url_entry(url.value) if url else None
    if url is None or entry is None or entry.authentication is None or deployment.get_tool_list(server):
        return
    authentication = entry.authentication
    if authentication.anonymous_access and authentication.anonymous_access.matches_url(url.value):
        return
    yield from _check_client_name(server, authentication)
    if not server.is_http:
        yield from _check_bridge(server, url, authentication)
    elif server.uses_oauth and authentication.supports_oauth:
        yield from _check_client_id(server, authentication)
    elif not may_contain_credential(url.value) and "client_cert" not in server.effective_config:
        yield from _check_headers(server, authentication)


def _check_client_name(server: Server, authentication: Authentication) -> Problems:
    source = authentication.client_name_source
    if source is None or not server.uses_oauth or server.get_section("oauth").keys() & {"client_id", "client_name"}:
        return
    if not server.version.resolve_change(changes.CLIENT_NAME_DEFAULTS):
        yield Problem(
            ("auth",),
            cause=t"this provider registers only approved values of `oauth.client_name` "
            t"(recorded on {source.date:public})",
            consequence="the login fails with status 403",
            help="upgrade Hermes, or set `oauth.client_id` to a client that the provider has approved",
            severity="info",
        )


def _check_client_id(server: Server, authentication: Authentication) -> Problems:
    oauth = server.get_section("oauth")
    if not authentication.requires_client_id or oauth.get("client_id"):
        return
    if oauth.get("client_metadata_url") and not authentication.rejects_client_metadata:
        return
    cause = "`oauth.client_id` is not set, and this provider has no dynamic client registration"
    if oauth.get("client_metadata_url"):
        cause = "`oauth.client_id` is not set, and this provider does not support `oauth.client_metadata_url`"
    yield _build_problem(
        ("auth",),
        authentication,
        cause=cause,
        consequence="the login fails",
        help="register an OAuth client with the provider, then set `oauth.client_id` and `oauth.client_secret`",
    )


def _check_headers(server: Server, authentication: Authentication) -> Problems:
    headers = {str(name): str(value) for name, value in server.get_pairs("headers").items()}
    header_names = set(map(str.lower, headers))
    missing_name = next((name for name in authentication.required_headers if name.lower() not in header_names), None)
    has_credential = server.uses_oauth or any(_may_be_credential(name, value) for name, value in headers.items())
    if missing_name:
        yield _build_problem(
            ("url",),
            authentication,
            cause=t"`headers` lacks {missing_name:public}, which this endpoint requires",
            help=t"add {missing_name:public} to `headers`, with the credential in the .env beside the config",
        )
    elif authentication.is_required and not has_credential:
        supports_oauth = authentication.supports_oauth
        yield _build_problem(
            ("url",),
            authentication,
            cause="the entry has no credential, but this endpoint requires one",
            help="add `auth: oauth`, or a token in `headers`" if supports_oauth else "add it to `headers`",
            fixes=(suggest_manual_fix("Add `auth: oauth`", SetValue(("auth",), "oauth")),) if supports_oauth else (),
        )


def _may_be_credential(name: str, value: str) -> bool:
    """Return False for a header that only configures the server, such as `X-MCP-Toolsets`."""
    return may_name_a_secret(name) or bool(re.match(SCHEME, value))


def _check_bridge(server: Server, url: StringValue, authentication: Authentication) -> Problems:
    """mcp-remote performs OAuth itself, with dynamic client registration by default."""
    launch = server.launch
    if launch is None or launch.bridge != "mcp-remote" or not authentication.requires_client_id:
        return
    if not any(argument.text.startswith(_BRIDGE_CREDENTIAL_OPTIONS) for argument in launch.server_arguments):
        yield _build_problem(
            url.path,
            authentication,
            cause="mcp-remote receives no OAuth client_id, and this provider has no dynamic client registration",
            consequence="the login fails",
            help="pass a registered client with `--static-oauth-client-info`, or a token with `--header`",
        )


def _build_problem(
    path: KeyPath,
    authentication: Authentication,
    *,
    cause: Text,
    consequence: str = "requests are rejected",
    help: Text,
    fixes: tuple[SuggestedFix, ...] = (),
) -> Problem:
    return Problem(
        path,
        cause=build_message(cause, t" (recorded on {authentication.source.date:public})"),
        consequence=consequence,
        help=help,
        severity="warning",
        fixes=fixes,
        expected_in=Illustration.EXAMPLE,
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
