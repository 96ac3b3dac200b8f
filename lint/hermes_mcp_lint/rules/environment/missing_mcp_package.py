"""Installations of Hermes that cannot import a supported `mcp` package."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.host.home import abbreviate_path
from hermes_mcp_lint.host.install import find_environment_with_unsupported_mcp, find_environment_without_mcp
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    host = deployment.host
    if host.directory is None:
        return

    prefix = find_environment_without_mcp(host.directory, host)
    if prefix and any(server.enabled for server in deployment.list_servers(version)):
        yield _build_problem("lacks the `mcp` package", "Hermes loads no server", prefix)
    prefix = find_environment_with_unsupported_mcp(host.directory, host)
    if prefix and any(server.enabled and server.is_http for server in deployment.list_servers(version)):
        defect = "has `mcp` 2.0 or later, but the installed Hermes requires 1.x"
        yield _build_problem(defect, "Hermes loads no HTTP server", prefix)


def _build_problem(defect: str, consequence: str, prefix: str) -> Problem:
    return Problem(
        (SECTION,),
        cause=t"the Python environment of Hermes {defect:public}",
        consequence=consequence,
        help=t"install `hermes-agent[mcp]` into {abbreviate_path(prefix):output}",
        severity="warning",
        on_key=True,
        affects_all_servers=True,
    )


RULE = Rule(
    "missing-mcp-package",
    "Hermes is installed without a usable `mcp` package",
    "`pip install hermes-agent` without the `mcp` extra registers no MCP tool, although `hermes mcp list` shows each "
    "server as enabled. The rule inspects the environment of the `hermes` on PATH, or else of the checkout in the "
    "Hermes home. It is silent if that environment can import system packages, if a `.pth` file or PYTHONPATH "
    "supplies `mcp`, or if no server is enabled. "
    "Hermes 0.19.0 and earlier also lose their HTTP servers if `mcp` is upgraded to version 2.",
    bad="mcp_servers:\n  files:\n    command: files-mcp",
    good="mcp_servers:\n  files:\n    command: files-mcp\n    enabled: false",
    check_file=check_file,
    requires=Requirement.HOST,
    example_files=(
        (
            "hermes-agent/venv/lib/python3.13/site-packages/hermes_agent-0.19.0.dist-info/METADATA",
            "Name: hermes-agent\n",
        ),
    ),
)
