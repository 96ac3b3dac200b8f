"""OAuth servers without a usable stored token."""

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.host.logins import format_login_command, is_login_usable, read_login
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule
from hermes_mcp_lint.tool_lists.catalog_lookup import find_url_entry
from hermes_mcp_lint.tool_lists.tool_list import ToolList


def check_server(server: Server, deployment: Deployment) -> Problems:
    directory = deployment.host.directory
    if not (directory and server.uses_oauth and server.enabled):
        return

    login = read_login(directory, server.name, deployment.host)
    if is_login_usable(login, deployment.host):
        return
    result = deployment.connection_results.get(str(server.name))
    if isinstance(result, ToolList) and result.lacks_oauth_challenge:
        return  # `connection-failed` reports it.
    entry = find_url_entry(server.remote_url.value) if server.remote_url else None
    if entry and entry.authentication and (source := entry.authentication.no_challenge_source):
        yield describe_missing_challenge(
            t"this endpoint lists its tools without a token and returns no 401 (recorded on {source.date:public})"
        )
        return
    cause = "`mcp-tokens` in this Hermes home has no readable OAuth token for the server"
    if login.get("access_token"):
        cause = "the stored OAuth token has expired and has no refresh token"
    yield Problem(
        ("auth",),
        cause=cause,
        consequence="the gateway and cron jobs cannot connect",
        help=t"run `{format_login_command(directory, server.name)}` in a terminal",
        severity="info",
    )


def describe_missing_challenge(cause: Text) -> Problem:
    """Hermes starts the OAuth flow only in response to status 401 during the connection."""
    return Problem(
        ("auth",),
        cause=cause,
        consequence="Hermes never starts the OAuth flow and obtains no token",
        help="remove `auth: oauth`; if tool calls need a token, put it in `headers` or use a bridge that logs in",
        severity="warning",
    )


RULE = Rule(
    "missing-oauth-login",
    "An OAuth server has no stored login",
    "Hermes can complete an OAuth login only in a terminal. Tokens are stored for each profile and server name, so a "
    "new profile or a renamed server needs a new login. "
    "If a server lists its tools without a token, the login never starts.",
    bad="url: https://files.example.com/mcp\nauth: oauth",
    good="url: https://files.example.com/mcp\nheaders:\n  Authorization: Bearer ${FILES_TOKEN}",
    check_server=check_server,
    requires=Requirement.HOST,
)
