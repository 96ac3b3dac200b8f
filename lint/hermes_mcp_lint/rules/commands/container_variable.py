"""Variables that do not cross from the entry into a container, an SSH session or WSL."""

import re

from hermes_mcp_lint.core.message import format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import (
    ENGINE_LAUNCHERS,
    Container,
    Launch,
    Launcher,
    get_argument_path,
)
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.host.programs import is_inherited
from hermes_mcp_lint.rules.commands.arguments import get_checkable_launch, is_literal_argument
from hermes_mcp_lint.rules.credentials import list_secret_sources
from hermes_mcp_lint.rules.patches import InsertItems, SetValue, SuggestedFix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.secrets.patterns import is_credential_name

_CLIENT_PREFIXES = tuple(
    "DOCKER CONTAINER PODMAN NERDCTL BUILD COLIMA REGISTRY_AUTH XDG_ DBUS_ SSH_ SSL_CERT WSL".split()
)
"""Prefixes of the variables that configure the container engine's client, ssh or wsl."""


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    if launch is None or launch.is_opaque:
        return
    if launch.is_remote:
        yield from _check_remote_command(server, launch)
    elif launch.container and launch.launcher in ENGINE_LAUNCHERS and launch.inherits_entry_environment:
        if not list_secret_sources(deployment, server.version):
            yield from _check_forwarded_names(server, launch)
        if not launch.container.inherits_environment and not launch.has_env_file:
            yield from _check_unforwarded_names(server, launch, launch.container)


def _list_unforwarded_names(server: Server, launch: Launch) -> list[str]:
    """Return the keys of `env` that neither configure the client nor occur in `args`."""
    command_line = " ".join(map(str, server.raw.get("args") or ()))
    mentioned_names = set(re.findall(r"\w+", command_line))
    prefixes = tuple(variable.name[:-1] for variable in launch.variables if variable.name.endswith("*"))
    return [
        name
        for name in server.get_section("env")
        if isinstance(name, str)
        and name.isidentifier()
        and name not in mentioned_names
        and not _is_client_variable(name.upper())
        and not name.startswith(prefixes)
    ]


def _is_client_variable(name: str) -> bool:
    return _is_system_variable(name) or name.startswith(_CLIENT_PREFIXES) or name.endswith("_PROXY")


def _is_system_variable(name: str) -> bool:
    """`USERNAME` is inherited only on Windows, and is more often a setting of the server."""
    return is_inherited(name) and name != "USERNAME"


def _check_forwarded_names(server: Server, launch: Launch) -> Problems:
    """Report each `-e NAME` for which the container engine's client has no value. The word may be a pasted secret."""
    env = server.get_pairs("env")
    assigned_names = {variable.name for variable in launch.variables if variable.value is not None}
    for name, _, index, _ in launch.variables:
        if name in env or name in assigned_names or _is_system_variable(name.upper()):
            continue
        is_expanded = is_unresolved(server.raw["args"][index])
        if is_expanded or not name.isidentifier():
            continue
        yield Problem(
            get_argument_path(index),
            cause=t"`{name}` is forwarded by name, but `env` does not define it",
            consequence="it is unset in the container",
            help=t"add `{name}` to `env`; Hermes does not pass its own environment or .env to a server",
            severity="warning" if is_credential_name(name) or not env else "info",
            fixes=(suggest_unsafe_fix(t"Add `{name}` to `env`", SetValue(("env", name), f"${{{name}}}")),),
        )


def _check_unforwarded_names(server: Server, launch: Launch, container: Container) -> Problems:
    """Report each key of `env` that no `-e` forwards."""
    index = container.subcommand_index
    can_insert = any(is_literal_argument(server, index, subcommand) for subcommand in ("run", "exec"))
    for name in _list_unforwarded_names(server, launch):
        fixes: tuple[SuggestedFix, ...] = ()
        if can_insert:
            fixes = (suggest_unsafe_fix(t"Forward `{name:name}`", InsertItems(("args", index + 1), ["-e", name])),)
        yield Problem(
            ("env", name),
            cause=t"`{name:name}` is set for the container engine's client, but no `-e` forwards it",
            consequence="the server does not receive it",
            help=t"add `-e` and `{name:name}` to `args`, before the image or container name",
            # An existing container may have received the variable when it was created.
            severity="warning" if launch.launcher is Launcher.CONTAINER_RUN else "info",
            fixes=fixes,
            on_key=True,
        )


def _check_remote_command(server: Server, launch: Launch) -> Problems:
    names = _list_unforwarded_names(server, launch)
    if not names or "WSLENV" in server.get_section("env"):
        return
    is_ssh = "ssh" in launch.wrappers
    yield Problem(
        ("env", names[0]),
        cause=t"`env` applies to the local {'ssh' if is_ssh else 'wsl':public} process",
        consequence=t"the server does not receive {format_list(names)} by default",
        help="set it on the remote host, or use SendEnv and AcceptEnv" if is_ssh else "list it in `WSLENV` in `env`",
        severity="info",
        on_key=True,
    )


RULE = Rule(
    "container-variable",
    "A variable does not reach the container or remote command",
    "`env` sets variables for the `docker` process, and only `-e NAME` forwards one to the container. Conversely, "
    "`-e NAME` has no value to forward unless `env` defines it. ssh and wsl do not forward `env` either.",
    bad="command: docker\nargs: [run, -i, --rm, -e, FILES_TOKEN, example/files-mcp]",
    good="command: docker\nargs: [run, -i, --rm, -e, FILES_TOKEN, example/files-mcp]\n"
    "env:\n  FILES_TOKEN: ${FILES_TOKEN}",
    check_server=check_server,
)
