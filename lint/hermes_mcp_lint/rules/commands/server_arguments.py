"""Arguments that the catalog records as required by a package, and directories that they name."""

import os

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import (
    Launch,
    get_argument_path,
)
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.host import programs
from hermes_mcp_lint.host.environment import OTHER_MACHINE_HELP, Host
from hermes_mcp_lint.rules.commands.arguments import get_checkable_launch, list_directory_arguments
from hermes_mcp_lint.rules.rule import Illustration, Problem, Problems, Rule
from hermes_mcp_lint.tool_lists.catalog import PackageEntry
from hermes_mcp_lint.tool_lists.catalog_lookup import find_launched_entry


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    entry = find_launched_entry(server)
    if launch is None or entry is None or launch.is_opaque:
        return
    if deployment.get_tool_list(server) is None:
        yield from _check_required_argument(server, launch, entry)
    if deployment.host.runs_hermes and launch.runs_on_host and not launch.script and not launch.working_directory:
        yield from _check_directories(server, deployment.host, launch, entry)


def _check_required_argument(server: Server, launch: Launch, entry: PackageEntry) -> Problems:
    requirement = entry.required_argument
    arguments = launch.argument_texts
    if requirement is None or any(map(is_unresolved, arguments)):
        return
    if launch.container and (not arguments or any(option.name == "--entrypoint" for option in launch.options)):
        return  # The image supplies default arguments, or another program runs.
    variables = {str(name): str(value) for name, value in server.get_pairs("env").items()}
    variables |= {variable.name: variable.value for variable in launch.variables if variable.value is not None}
    if not requirement.is_satisfied(arguments, variables):
        yield Problem(
            ("args",) if server.arguments else ("command",),
            cause=t"{entry.name:public} requires {requirement.description:public} in `args` "
            t"(recorded on {requirement.source.date:public})",
            consequence=requirement.consequence,
            help=t"add {requirement.description:public} to the server's arguments",
            severity="warning" if requirement.prevents_startup else "info",
            expected_in=Illustration.EXAMPLE,
        )


def _check_directories(server: Server, host: Host, launch: Launch, entry: PackageEntry) -> Problems:
    arguments = list_directory_arguments(launch, entry)
    missing_arguments = [argument for argument in arguments if _is_missing_directory(server, host, argument.text)]
    prevents_startup = len(missing_arguments) == len(arguments)
    for argument in missing_arguments:
        yield Problem(
            get_argument_path(argument.index),
            cause=t"the directory in `args[{argument.index}]` does not exist",
            consequence="the server exits at start-up" if prevents_startup else "the server skips it or exits",
            help=t"create it, or correct the path; {OTHER_MACHINE_HELP:public}",
            severity="warning" if prevents_startup else "info",
        )


def _is_missing_directory(server: Server, host: Host, text: str) -> bool:
    if is_unresolved(text) or "\0" in text:
        return False
    path = programs.resolve_path(server, host.expand_user(text))
    return os.path.isabs(path) and not host.is_directory(path)


RULE = Rule(
    "server-arguments",
    "A well-known server lacks an argument, or its directory does not exist",
    "The catalog records the subcommand, option or operand that a package requires, and the arguments that name "
    "directories. Directories are checked for a file in a Hermes home and with `--host`.",
    bad="command: github-mcp-server\nargs: [--read-only]",
    good="command: github-mcp-server\nargs: [stdio, --read-only]",
    check_server=check_server,
)
