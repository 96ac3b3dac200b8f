"""TLS files that are missing or unreadable."""

import os

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.host.certificates import find_file_defect, list_tls_files
from hermes_mcp_lint.host.environment import OTHER_MACHINE_HELP
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    for file in list_tls_files(server):
        if is_unresolved(file.location) or (defect := find_file_defect(file, deployment.host)) is None:
            continue
        cause = t"the {file.role:public} `{file.raw}` {defect:public}"
        if os.path.isabs(file.location) or file.location.startswith("~"):
            help_text = t"correct the path; {OTHER_MACHINE_HELP:public}"
            yield Problem(file.path, cause=cause, consequence="the connection fails", help=help_text)
        else:
            yield Problem(
                file.path,
                cause=t"{cause} relative to this directory; Hermes resolves it against its own working directory",
                help=t"write an absolute path; {OTHER_MACHINE_HELP:public}",
                severity="warning",
            )


RULE = Rule(
    "missing-certificate",
    "A CA bundle, certificate or key is missing or unreadable",
    "Hermes waits for the whole `connect_timeout` and logs only `CancelledError`. Paths are resolved as Hermes "
    "does it: variables are replaced, and `~` is expanded in `client_cert` and `client_key`.",
    bad="url: https://files.example.com/mcp\nclient_cert: ~/certs/clinet.pem",
    good="url: https://files.example.com/mcp\nclient_cert: ~/certs/client.pem",
    check_server=check_server,
    requires=Requirement.FILES,
)
