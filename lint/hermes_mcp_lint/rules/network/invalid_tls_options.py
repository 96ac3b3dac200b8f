"""TLS keys whose values or combination Hermes rejects."""

from collections.abc import Iterator

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.defects import ServerDefect
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.patches import SetValue, SuggestedFix, suggest_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    for defect in server.defects:
        if defect.topic == "tls":
            yield Problem(
                defect.path,
                cause=defect.reason,
                consequence=defect.consequence,
                help=defect.help,
                fixes=tuple(_suggest_fixes(server, deployment, defect)),
                on_key=bool(defect.conflicts_with),
                related=((defect.conflicts_with, "the CA path"),) if defect.conflicts_with else (),
            )


def _suggest_fixes(server: Server, deployment: Deployment, defect: ServerDefect) -> Iterator[SuggestedFix]:
    value = server.raw.get(defect.path[0])
    if defect.path == ("ssl_verify",) and isinstance(value, str) and value.startswith("~/"):
        if deployment.host.is_off or deployment.host.exists(deployment.host.expand_user(value)):
            yield suggest_fix("Replace `~` with `${HOME}`", SetValue(defect.path, "${HOME}" + value[1:]))
    elif isinstance(value, list) and len(value) == 1 and not defect.conflicts_with:
        yield suggest_fix("Replace the list with its path", SetValue(defect.path, value[0]))


RULE = Rule(
    "invalid-tls-options",
    "TLS keys that Hermes cannot use as written",
    "Hermes expands `~` in `client_cert` and `client_key`, but not in `ssl_verify`. A CA path together with a "
    "client certificate fails, as do `client_key` beside a list or alone, and a list of the wrong length.",
    bad="url: https://files.example.com/mcp\nssl_verify: ~/certs/ca.pem",
    good="url: https://files.example.com/mcp\nssl_verify: ${HOME}/certs/ca.pem",
    check_server=check_server,
    supersedes=("invalid-variable", "unsupported-variable"),
)
