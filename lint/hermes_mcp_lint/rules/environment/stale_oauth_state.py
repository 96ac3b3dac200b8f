"""OAuth files in `mcp-tokens` that contradict the entry. No diagnostic quotes a stored value."""

from typing import Any

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.defects import parse_number
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.urls import split_url
from hermes_mcp_lint.host import logins
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.rules.credentials import may_contain_credential
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    host = deployment.host
    home = host.directory
    if not (home and server.is_http and server.enabled):
        return
    login = logins.read_login(home, server.name, host)
    registration = logins.read_registration(home, server.name, host)
    has_login = logins.is_login_usable(login, host)
    if not server.uses_oauth:
        if login or registration:
            yield _describe_unused_files(server, has_login=has_login)
        return
    severity: Severity = "warning"
    if not isinstance(login.get("expires_at"), int | float | None):
        defect = "`expires_at` in the stored token is not a number", "Hermes fails to load the token"
    elif client_defect := _find_client_defect(server, host, registration, login):
        defect = client_defect
        severity = "info" if has_login else "warning"
    elif _uses_random_port(server, registration) and not has_login:
        defect = (
            "the stored client has a fixed redirect URI, but each login uses a random port without `redirect_port`",
            "a provider that compares ports rejects an automatic login",
        )
        severity = "info"
    else:
        return
    yield Problem(
        ("auth",),
        cause=defect[0],
        consequence=defect[1],
        help=t"run `{logins.format_login_command(home, server.name)}`, which replaces the files in `mcp-tokens`",
        severity=severity,
    )


def _describe_unused_files(server: Server, *, has_login: bool) -> Problem:
    cause = "`mcp-tokens` has OAuth files for this server, but the entry lacks `auth: oauth`"
    if server.get_pairs("headers") or may_contain_credential(str(server.raw["url"])):
        return Problem(
            ("url",),
            cause=cause,
            consequence="this entry does not use them",
            help="delete the files; if a browser login still opens, Hermes reads another config",
            severity="info",
        )
    return Problem(
        ("url",),
        cause=cause,
        consequence="requests carry no token",
        help="add `auth: oauth`, or delete the files if the server needs no login",
        severity="warning" if has_login else "info",
    )


def _find_client_defect(
    server: Server, host: Host, registration: dict[str, Any], login: dict[str, Any]
) -> tuple[str, str] | None:
    """Return the cause and the consequence if the stored client `registration` does not fit the entry."""
    oauth = server.get_section("oauth")
    if not registration.get("client_id"):
        return None
    if client_id := oauth.get("client_id"):
        is_changed = "${" not in str(client_id) and str(client_id) != registration["client_id"]
        if is_changed and login and not server.version.resolve_change(changes.CLIENT_CHANGE_DROPS_TOKENS):
            return "`oauth.client_id` differs from the client of the stored login", "the next refresh is rejected"
        return None
    if 0 < (parse_number(registration.get("client_secret_expires_at")) or 0) <= host.now.timestamp():
        return "the secret of the stored client has expired", "the provider rejects the next refresh"
    if _has_other_redirect(server, _list_redirect_uris(registration)):
        return (
            "the stored client was registered with another redirect URI",
            "the provider can reject an automatic login",
        )
    return None


def _list_redirect_uris(registration: dict[str, Any]) -> list[str]:
    uris = registration.get("redirect_uris")
    return [str(uri) for uri in uris] if isinstance(uris, list) else []


def _has_other_redirect(server: Server, registered_uris: list[str]) -> bool:
    oauth = server.get_section("oauth")
    if not registered_uris:
        return False
    if uri := oauth.get("redirect_uri"):
        return "${" not in str(uri) and str(uri).rstrip("/") not in [other.rstrip("/") for other in registered_uris]
    port = parse_number(oauth.get("redirect_port"))
    registered_ports = [parts.port for parts in map(split_url, registered_uris) if parts and "$" not in parts.netloc]
    return bool(port) and port not in registered_ports and None not in registered_ports


def _uses_random_port(server: Server, registration: dict[str, Any]) -> bool:
    if not _list_redirect_uris(registration) or server.get_section("oauth").get("redirect_port"):
        return False
    return not server.version.resolve_change(changes.REGISTERED_PORT_REUSED)


RULE = Rule(
    "stale-oauth-state",
    "The stored OAuth files are malformed or contradict the entry",
    "Hermes keeps each server's tokens and client registration in `mcp-tokens` and reuses them after the entry has "
    "changed. The rule reports a malformed expiry time, another callback address or client, an expired client secret, "
    "and files for an entry without `auth: oauth`. A registration that the provider has revoked cannot be detected.",
    bad="url: https://files.example.com/mcp\nauth: oauth\noauth:\n  redirect_port: 4200",
    good="url: https://files.example.com/mcp\nauth: oauth\noauth:\n  redirect_port: 4100",
    check_server=check_server,
    requires=Requirement.HOST,
    example_files=(
        ("mcp-tokens/files.client.json", '{"client_id": "a", "redirect_uris": ["http://127.0.0.1:4100/callback"]}\n'),
    ),
)
