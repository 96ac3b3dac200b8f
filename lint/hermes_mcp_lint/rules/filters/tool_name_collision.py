"""Registered tool names collide or are too long."""

from hermes_mcp_lint.core.message import format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes import changes, naming
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    tool_list = deployment.get_tool_list(server)
    if tool_list is None:
        return
    exposed_names = server.filter.list_exposed(tool_list.names)
    yield from _check_sanitized_collisions(server, exposed_names)
    yield from _check_utility_collisions(server, exposed_names, server.list_utilities(tool_list.capabilities))
    yield from _check_name_lengths(server, exposed_names)


def _check_sanitized_collisions(server: Server, exposed_names: list[str]) -> Problems:
    for group in naming.group_colliding_tools(exposed_names):
        drops_all = server.version.resolve_change(changes.ALIKE_TOOLS_DROPPED)
        yield Problem(
            (),
            cause=t"{format_list(group)} have the same sanitized name",
            consequence="all of them are dropped" if drops_all else "only one is registered",
            help="filter out all but one",
            on_key=True,
        )


def _check_utility_collisions(server: Server, exposed_names: list[str], utilities: list[str]) -> Problems:
    for name in exposed_names:
        if naming.sanitize_name(name) in utilities:
            drops_both = naming.drops_shadowed_utility(server.version)
            yield Problem(
                (),
                cause=t"the server's `{name:name}` has the name of a Hermes utility tool",
                consequence="both are dropped" if drops_both else "only one is registered",
                help="disable the utility tools with `tools.resources`, `tools.prompts` or `events`",
                severity="warning",
                on_key=True,
            )


def _check_name_lengths(server: Server, exposed_names: list[str]) -> Problems:
    long_names = [
        name
        for name in exposed_names
        if len(naming.build_full_name(server.name, name, server.version)) > naming.MAX_NAME_LENGTH
    ]
    if long_names:
        is_truncated = server.version.resolve_change(changes.NAMES_CLAMPED)
        yield Problem(
            (),
            cause=t"the registered name of {format_list(long_names)} exceeds {naming.MAX_NAME_LENGTH} characters",
            consequence="Hermes truncates it" if is_truncated else "many model providers reject every request",
            help="shorten the server name, or filter the tool out",
            severity="info" if is_truncated else "warning",
            on_key=True,
        )


RULE = Rule(
    name="tool-name-collision",
    summary="Registered tool names collide or are too long",
    reason="Hermes replaces punctuation with `_` and adds a prefix. Tools whose names then collide with each other or "
    "with a utility tool are dropped. Before 0.21.3, a name over 64 characters makes providers reject the request.",
    bad="command: files-mcp",
    good="command: files-mcp\ntools:\n  exclude: [read-file]",
    check_server=check_server,
    requires=Requirement.TOOL_LIST,
    example_tools=("read_file", "read-file"),
)
