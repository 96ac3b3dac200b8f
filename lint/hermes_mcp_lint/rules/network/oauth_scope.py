"""`oauth.scope`, which the MCP SDK replaces during the browser flow."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    oauth = server.get_section("oauth")
    if isinstance(oauth.get("scope"), str) and oauth["scope"].strip() and oauth.get("flow") != "device":
        yield Problem(
            ("oauth", "scope"),
            cause="the MCP SDK replaces `oauth.scope` with the scopes that the server advertises",
            consequence="this value does not determine the grant",
            help="restrict the scopes in the provider's client settings, or limit the tools with `tools.include`",
            severity="info",
        )


RULE = Rule(
    "oauth-scope",
    "`oauth.scope` does not restrict the grant",
    "In the browser flow, the MCP SDK requests the scopes of the server's challenge or metadata instead of "
    "`oauth.scope`, so the token may allow more than the config suggests.",
    bad="url: https://files.example.com/mcp\nauth: oauth\noauth:\n  scope: files:read",
    good="url: https://files.example.com/mcp\nauth: oauth\ntools:\n  include: [read_file]",
    check_server=check_server,
)
