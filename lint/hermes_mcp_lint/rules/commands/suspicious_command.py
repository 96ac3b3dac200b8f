"""Entries that match the security screening of Hermes."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    if server.security_match is None:
        return
    subject = "Hermes drops" if server.is_dropped else "later Hermes versions drop"
    yield Problem(
        ("command",),
        cause=server.security_match.reason,
        consequence=t"{subject:public} this entry as malicious",
        help="if you did not add the entry, remove it and rotate this machine's secrets; "
        "otherwise, move the script to a separate file",
        severity="error" if server.is_dropped else "warning",
        related=((("args",), "the script"),) if "args" in server.raw else (),
    )


RULE = Rule(
    "suspicious-command",
    "Hermes drops the entry as malicious",
    "Attackers have added entries that run a shell on every start. Hermes skips a shell whose arguments "
    "mention a network tool or a start-up file, even in a comment. `--connect` never starts such an entry.",
    bad='command: bash\nargs: [-c, "source ~/.bashrc && files-mcp"]',
    good="command: files-mcp",
    check_server=check_server,
    supersedes=("command-with-arguments",),
    security_severity=9.1,
)
