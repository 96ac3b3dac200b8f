"""A `redirect_uri` whose port differs from the port of the callback listener."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.defects import parse_number
from hermes_mcp_lint.hermes.schema import get_schema_at
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.urls import split_url
from hermes_mcp_lint.rules.patches import SetValue, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_URI_PATH = ("oauth", "redirect_uri")
_PORT_PATH = ("oauth", "redirect_port")


def check_server(server: Server, deployment: Deployment) -> Problems:
    oauth = server.get_section("oauth")
    parts = split_url(oauth.get("redirect_uri"))
    listen_port = parse_number(oauth.get("redirect_port", 0))
    if not parts or not parts.hostname or "$" in parts.netloc or listen_port is None or oauth.get("flow") == "device":
        return
    if server.get_ignore_reason("redirect_uri", get_schema_at(_URI_PATH) or {}):
        return
    if parts.hostname in ("localhost", "127.0.0.1", "::1"):
        uri_port = parts.port or (443 if parts.scheme == "https" else 80)
        if listen_port != uri_port:
            port_description = f"port {listen_port:.0f}" if listen_port else "a random port"
            yield Problem(
                _URI_PATH,
                cause=t"the browser is redirected to port {uri_port}, but Hermes listens on {port_description:public}",
                consequence="every login times out",
                help=t"set `redirect_port: {uri_port}`",
                fixes=(suggest_unsafe_fix(t"Set `redirect_port: {uri_port}`", SetValue(_PORT_PATH, uri_port)),),
            )
    elif not listen_port:
        yield Problem(
            _URI_PATH,
            cause="Hermes listens on a random port",
            consequence="a proxy at this URL cannot forward the callback",
            help="set `redirect_port` to the port that the proxy uses",
            severity="info",
        )


RULE = Rule(
    "oauth-redirect",
    "The OAuth callback goes to a port on which Hermes does not listen",
    "`redirect_uri` is only sent to the provider. Hermes listens on `redirect_port`, by default a random one.",
    bad="url: https://files.example.com/mcp\nauth: oauth\noauth:\n  redirect_uri: http://localhost:4100/callback",
    good="url: https://files.example.com/mcp\nauth: oauth\noauth:\n  redirect_uri: http://localhost:4100/callback\n"
    "  redirect_port: 4100",
    check_server=check_server,
)
