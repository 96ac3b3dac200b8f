"""Container options that disconnect the server from Hermes or from the host."""

import re

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import (
    Container,
    Launch,
    Launcher,
    Option,
    get_argument_path,
)
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.commands.arguments import get_checkable_launch
from hermes_mcp_lint.rules.patches import (
    InsertItems,
    RemoveValue,
    SetValue,
    SuggestedFix,
    suggest_fix,
    suggest_unsafe_fix,
)
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_LOOPBACK_ADDRESS = r"(?:^|[=@]|://)(?:localhost|127\.0\.0\.1)(?:[:/]|$)"


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    if launch is None or launch.container is None or launch.target is None or launch.has_unknown_option:
        return
    options = {option.name: option for option in launch.options}
    yield from _check_streams(server, launch.container, options)
    if launch.launcher is Launcher.CONTAINER_RUN:
        yield from _check_name(server, options)
        if not options.keys() & {"--network", "--net", "--pod"}:
            yield from _check_loopback_addresses(server, launch)


def _check_streams(server: Server, container: Container, options: dict[str, Option]) -> Problems:
    if container.is_detached:
        yield Problem(
            get_argument_path(options["--detach"].index),
            cause="`-d` detaches the container from stdin and stdout",
            consequence="the connection closes at once",
            help="remove `-d`; to use a container that runs in the background, connect to it with `url`",
            fixes=_suggest_flag_removal(server, options["--detach"], "d"),
        )
    if container.has_tty:
        yield Problem(
            get_argument_path(options["--tty"].index),
            cause="`-t` requests a TTY, but Hermes connects through pipes",
            consequence="the container fails to start or echoes each request",
            help="remove `-t` and keep `-i`",
            severity="warning",
            fixes=_suggest_flag_removal(server, options["--tty"], "t"),
        )
    if not container.is_interactive:
        index = container.subcommand_index
        fixes: tuple[SuggestedFix, ...] = ()
        if "--interactive" not in options and index >= 0 and server.raw["args"][index] in ("run", "exec"):
            fixes = (suggest_fix("Add `-i`", InsertItems(("args", index + 1), ["-i"])),)
        yield Problem(
            get_argument_path(index),
            cause="the container has no stdin without `-i`",
            consequence="the server receives no request",
            help="add `-i` before the image or container name",
            fixes=fixes,
        )


def _suggest_flag_removal(server: Server, option: Option, letter: str) -> tuple[SuggestedFix, ...]:
    """Suggest removing `option`, which is an item of `args` or the `letter` in a cluster such as `-it`."""
    path = get_argument_path(option.index)
    text = str(server.raw["args"][option.index])
    if text in (option.name, f"-{letter}"):
        return (suggest_fix(t"Remove `-{letter:public}`", RemoveValue(path)),)
    if re.fullmatch("-[dit]+", text):
        return (suggest_fix(t"Remove `-{letter:public}`", SetValue(path, text.replace(letter, ""))),)
    return ()


def _check_name(server: Server, options: dict[str, Option]) -> Problems:
    option = options.get("--name")
    if option is None or "--replace" in options:
        return
    path = get_argument_path(option.index)
    fixes: tuple[SuggestedFix, ...] = ()
    if option.value and server.raw["args"][option.index] == "--name":
        patches = RemoveValue(path), RemoveValue(get_argument_path(option.value.index))
        fixes = (suggest_unsafe_fix("Remove `--name`", *patches),)
    if "--rm" in options:
        yield Problem(
            path,
            cause="each Hermes process starts its own container",
            consequence="a second process fails on the fixed `--name`",
            help="remove `--name`, unless only one Hermes process runs at a time",
            severity="info",
        )
    else:
        yield Problem(
            path,
            cause="without `--rm`, the stopped container keeps its `--name`",
            consequence="each later start fails with a name conflict",
            help="remove `--name` and add `--rm`",
            severity="warning",
            fixes=fixes,
        )


def _check_loopback_addresses(server: Server, launch: Launch) -> Problems:
    """Report the first loopback address among the container's variables and arguments."""
    env = server.get_section("env")
    values = [(get_argument_path(argument.index), argument.text) for argument in launch.server_arguments]
    for variable in launch.variables:
        if variable.value is not None:
            values.append((get_argument_path(variable.index), variable.value))
        elif variable.name in env:
            values.append((("env", variable.name), str(env[variable.name])))
    for path, value in values:
        if re.search(_LOOPBACK_ADDRESS, value):
            yield Problem(
                path,
                cause="a loopback address refers to the container itself",
                consequence="it does not reach a service on the host",
                help="use host.docker.internal (on Linux, with `--add-host`), or add `--network=host`",
                severity="info",
            )
            return


RULE = Rule(
    "container-options",
    "A container's options prevent the stdio connection",
    "Hermes communicates with the container through pipes, which requires `-i` and excludes `-t` and `-d`. A fixed "
    "`--name` conflicts with the previous container, and `localhost` in a container is not the host.",
    bad="command: docker\nargs: [run, --rm, example/files-mcp]",
    good="command: docker\nargs: [run, -i, --rm, example/files-mcp]",
    check_server=check_server,
    supersedes=("launcher-arguments", "container-variable"),
)
