"""`ssl_verify: false`."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.patches import SetValue, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    if server.effective_config.get("ssl_verify") is not False:
        return
    ca_setting = "SSL_CERT_FILE in Hermes's .env" if "client_cert" in server.effective_config else "`ssl_verify`"
    yield Problem(
        ("ssl_verify",),
        cause="certificate verification is disabled",
        consequence="any host on the network path can impersonate this server",
        help=t"remove the key; for a private CA, set {ca_setting:public} to the path of its certificate",
        fixes=(suggest_unsafe_fix("Enable certificate verification", SetValue(("ssl_verify",), value=True)),),
    )


RULE = Rule(
    "insecure-ssl-verify",
    "TLS verification is disabled",
    "With `ssl_verify: false` (or `no`, or `off`) Hermes accepts any certificate. An on-path attacker "
    "can read the credentials and inject tools and results.",
    bad="url: https://files.example.com/mcp\nssl_verify: false",
    good="url: https://files.example.com/mcp\nssl_verify: ${HOME}/certs/ca.pem",
    check_server=check_server,
    supersedes=("invalid-variable", "unsupported-variable"),
    fails_open_from="warning",
    security_severity=8.1,
)
