"""Paths that are resolved against the working directory of the Hermes process."""

from collections.abc import Iterator

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.launchers import (
    Launch,
    Launcher,
    get_argument_path,
    has_dot_prefix,
    is_relative_path,
)
from hermes_mcp_lint.hermes.schema import get_server_schema
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.commands.arguments import (
    get_checkable_launch,
    iterate_option_values,
    list_directory_arguments,
)
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.tool_lists.catalog_lookup import find_launched_entry

_SERVER_PATH_OPTION_SUFFIXES = ("-path", "-dir", "-directory", "-file", "--config", "--db")
_UV_ENVIRONMENT_OPTIONS = ("--directory", "--project", "--with", "--no-project", "--script", "--with-requirements")


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    if launch is None or launch.is_remote:
        return
    if server.raw.get("cwd") is not None:
        cwd = server.effective_config.get("cwd")
        if isinstance(cwd, str) and is_relative_path(cwd):
            yield _build_problem(("cwd",), "write an absolute path")
    elif path := next(_iterate_relative_paths(server, launch), None):
        has_cwd_key = not server.get_ignore_reason("cwd", get_server_schema()["properties"]["cwd"])
        yield _build_problem(path, "write an absolute path, or set `cwd`" if has_cwd_key else "write an absolute path")
    elif _depends_on_uv_project(server, launch):
        yield Problem(
            ("command",),
            cause="`uv run` looks for the project relative to the working directory of Hermes",
            consequence="the server's dependencies may be missing",
            help="add `--directory` and the project's absolute path after `run`, unless the script lists its "
            "dependencies inline",
            severity="info",
        )


def _build_problem(path: KeyPath, help_text: str) -> Problem:
    return Problem(
        path,
        cause="this relative path is resolved against the working directory of Hermes, not the config's directory",
        consequence="its target depends on where Hermes is started",
        help=help_text,
        severity="info",
    )


def _iterate_relative_paths(server: Server, launch: Launch) -> Iterator[KeyPath]:
    for argument in launch.relative_paths:
        yield get_argument_path(argument.index)
    if launch.working_directory or launch.container or (launch.is_opaque and launch.script):
        return
    option_values = iterate_option_values(launch, lambda name: name.endswith(_SERVER_PATH_OPTION_SUFFIXES))
    path_arguments = [argument for argument in option_values if "/" in argument.text or "." in argument.text]
    for argument in path_arguments + list_directory_arguments(launch, find_launched_entry(server)):
        if is_relative_path(argument.text):
            yield get_argument_path(argument.index)
    for name, value in server.get_section("env").items():
        if isinstance(value, str) and has_dot_prefix(value):
            yield ("env", name)


def _depends_on_uv_project(server: Server, launch: Launch) -> bool:
    if launch.launcher is not Launcher.UV_RUN or launch.target is None or launch.package or launch.working_directory:
        return False
    if any(str(name).startswith(("UV_PROJECT", "UV_WORKING")) for name in server.get_section("env")):
        return False
    return not any(option.name in _UV_ENVIRONMENT_OPTIONS for option in launch.options)


RULE = Rule(
    "relative-path",
    "A relative path has no fixed base directory",
    "Without `cwd`, a server inherits the working directory of Hermes, which differs between a terminal, the gateway "
    "service and cron. Paths are never resolved against the config's directory.",
    bad="command: files-mcp\nargs: [./reports]",
    good="command: files-mcp\nargs: [/srv/reports]",
    check_server=check_server,
)
