"""OAuth servers without a usable stored token."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.host.logins import format_login_command, is_login_usable, read_login
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    directory = deployment.host.directory
    if not (directory and server.uses_oauth and server.enabled):
        return

    login = read_login(directory, server.name, deployment.host)
    if is_login_usable(login, deployment.host):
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


RULE = Rule(
    "missing-oauth-login",
    "An OAuth server has no stored login",
    "Hermes can complete an OAuth login only in a terminal. Tokens are stored for each profile and server name, so a "
    "new profile or a renamed server needs a new login.",
    bad="url: https://files.example.com/mcp\nauth: oauth",
    good="url: https://files.example.com/mcp\nheaders:\n  Authorization: Bearer ${FILES_TOKEN}",
    check_server=check_server,
    requires=Requirement.HOST,
)
