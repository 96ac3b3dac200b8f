"""A well-known package that is requested from the other registry."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import get_argument_path
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.commands.arguments import get_checkable_launch
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.tool_lists.catalog_lookup import find_entry_in_other_registry

_REFERENCE_PREFIX = "@modelcontextprotocol/server-"


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    if launch is None or launch.package is None or launch.is_opaque:
        return
    package = launch.package
    is_reference_name = package.name.startswith(_REFERENCE_PREFIX)
    entry = find_entry_in_other_registry(package, package.name.replace(_REFERENCE_PREFIX, "mcp-server-"))
    if entry is None or deployment.get_tool_list(server):
        return
    registry, launcher = ("PyPI", "uvx") if entry.ecosystem == "pypi" else ("npm", "npx -y")
    yield Problem(
        get_argument_path(package.index),
        cause=t"the well-known server of this name is published on {registry:public}",
        consequence=t"{launch.launcher:public} finds no package or an unrelated one",
        help=t"run it as {launcher:public} {entry.name:public}",
        # An unscoped name may exist in both registries.
        severity="warning" if is_reference_name else "info",
    )


RULE = Rule(
    "wrong-registry",
    "A PyPI server is run with npx, or an npm server with uvx",
    "The reference servers fetch, git and time are Python packages, so `@modelcontextprotocol/server-fetch` does not "
    "exist. A package with a well-known name in the other registry may be unrelated code.",
    bad='command: npx\nargs: [-y, "@modelcontextprotocol/server-fetch"]',
    good="command: uvx\nargs: [mcp-server-fetch]",
    check_server=check_server,
)
