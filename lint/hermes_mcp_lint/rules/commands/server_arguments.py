"""Arguments that the catalog records as required by a package, and directories that they name."""

import os

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import Launch
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.host import programs
from hermes_mcp_lint.host.environment import OTHER_MACHINE_HELP
from hermes_mcp_lint.rules.commands.arguments import (
    get_argument_path,
    get_checkable_launch,
    list_argument_texts,
    list_directory_arguments,
    runs_on_host,
)
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.tool_lists.catalog import PackageEntry
from hermes_mcp_lint.tool_lists.catalog_lookup import find_launched_entry


def check_arguments(server: Server, deployment: Deployment, launch: Launch, entry: PackageEntry) -> Problems:
    if deployment.get_tool_list(server) is None:
        yield from _check_required_argument(server, deployment, launch, entry)
    if deployment.host.runs_hermes and runs_on_host(launch) and not launch.script and not launch.working_directory:
        yield from _check_directories(server, launch, entry)


def _check_required_argument(server: Server, deployment: Deployment, launch: Launch, entry: PackageEntry) -> Problems:
    requirement = entry.required_argument
    arguments = list_argument_texts(launch)
    if requirement is None or any(map(is_unresolved, arguments)):
        return
    if launch.container and (not arguments or any(option.name == "--entrypoint" for option in launch.options)):
        return  # The image supplies default arguments, or another program runs.
    if not requirement.is_satisfied(arguments):
        yield Problem(
            ("args",) if server.arguments else ("command",),
            cause=f"{entry.name} requires {requirement.description} in `args` (recorded on {requirement.source.date})",
            consequence=requirement.consequence,
            help=f"add {requirement.description} to the server's arguments",
            severity="warning" if requirement.prevents_startup and not deployment.is_example else "info",
        )


def _check_directories(server: Server, launch: Launch, entry: PackageEntry) -> Problems:
    arguments = list_directory_arguments(launch, entry)
    missing_arguments = [argument for argument in arguments if _is_missing_directory(server, argument.text)]
    prevents_startup = len(missing_arguments) == len(arguments)
    for argument in missing_arguments:
        yield Problem(
            get_argument_path(argument.index),
            cause=f"the directory in `args[{argument.index}]` does not exist",
            consequence="the server exits at start-up" if prevents_startup else "the server skips it or exits",
            help=f"create it, or correct the path; {OTHER_MACHINE_HELP}",
            severity="warning" if prevents_startup else "info",
        )


def _is_missing_directory(server: Server, text: str) -> bool:
    if is_unresolved(text) or "\0" in text:
        return False
    path = programs.resolve_path(server, os.path.expanduser(text))
    return os.path.isabs(path) and not programs.is_directory(path)


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    entry = find_launched_entry(server)
    if launch and entry and not launch.is_opaque and (entry.required_argument or entry.directory_arguments):
        yield from check_arguments(server, deployment, launch, entry)


RULE = Rule(
    "server-arguments",
    "A well-known server lacks an argument, or its directory does not exist",
    "The catalog records the subcommand, option or operand that a package requires, and the arguments that name "
    "directories. Directories are checked for a file in a Hermes home and with `--host`.",
    bad="command: github-mcp-server\nargs: [--read-only]",
    good="command: github-mcp-server\nargs: [stdio, --read-only]",
    check_server=check_server,
)
