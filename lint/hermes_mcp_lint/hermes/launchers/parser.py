"""Removes wrappers and launchers from the front of a command until the server remains."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hermes_mcp_lint.hermes.launchers import tables
from hermes_mcp_lint.hermes.launchers.commands import COMMANDS, Command, CommandGroup
from hermes_mcp_lint.hermes.launchers.model import (
    COMMAND_INDEX,
    COMPOSE_LAUNCHERS,
    ENGINE_LAUNCHERS,
    Argument,
    Container,
    Ecosystem,
    Launch,
    Launcher,
    OpaqueReason,
    Option,
    OptionRole,
    Package,
    Variable,
)
from hermes_mcp_lint.hermes.launchers.options import LaunchBuilder, ScanResult, Syntax, load_table, scan_options
from hermes_mcp_lint.hermes.launchers.specifiers import (
    parse_image_reference,
    parse_npm_specifier,
    parse_requirement,
    parse_requirement_list,
)
from hermes_mcp_lint.hermes.launchers.wrappers import WRAPPERS
from hermes_mcp_lint.hermes.screening import get_program_name

MAX_NESTING_DEPTH = 16

_SPECIFIER_PARSERS = {
    Ecosystem.NPM: parse_npm_specifier,
    Ecosystem.PYPI: parse_requirement,
    Ecosystem.IMAGE: parse_image_reference,
}
_COMMAND_OPTIONS = ("--stdio", "--config", "--named-server", "--named-server-config", "--header-command")
_URL_OPTIONS = ("--sse", "--streamableHttp")
_BRIDGE_TABLES = {
    "mcp-remote": tables.MCP_REMOTE,
    "mcp-proxy": tables.MCP_PROXY,
    "mcp-proxy-for-aws": "",
    "supergateway": tables.SUPERGATEWAY,
}


class _Invocation(NamedTuple):
    command: Command
    subcommand_index: int
    arguments: ScanResult


def parse_launch(command: str, args: Sequence[str]) -> Launch:
    """Return what `command` starts with `args`. It accepts any strings and takes time linear in their length."""
    return _parse_command(command, tuple(args))


@lru_cache(maxsize=16)  # Each class of versions, each fix check and the masker parse the same command.
def _parse_command(command: str, args: tuple[str, ...]) -> Launch:
    program = Argument(command.strip(), COMMAND_INDEX)
    arguments = tuple(Argument(text, index) for index, text in enumerate(args))
    if not is_launcher_or_wrapper(get_program_name(command)) and not find_bridge_name(command):
        return Launch(program, arguments)

    return parse_words([program, *arguments])


def parse_words(words: list[Argument]) -> Launch:
    """Return what `words`, a program and its arguments, start."""
    builder = LaunchBuilder(words[0])
    name = get_program_name(words[0].text)
    for _ in range(MAX_NESTING_DEPTH):
        if words and builder.launch.launcher is None:
            builder.launch = builder.launch._replace(program=words[0])
        if name in WRAPPERS:
            builder.launch = builder.launch._replace(wrappers=(*builder.launch.wrappers, name))
            words = WRAPPERS[name](builder, name, words[1:])
            name = get_program_name(words[0].text) if words else ""
        elif invocation := _resolve_invocation(name, words):
            words, name = _read_launcher(builder, invocation)
        else:
            _read_server(builder, words)
            return builder.launch
    builder.mark_opaque(OpaqueReason.LIMIT_EXCEEDED)
    return builder.launch


def is_launcher_or_wrapper(program_name: str) -> bool:
    """Return whether `program_name` runs another program, package or script."""
    return program_name in WRAPPERS or _find_command(program_name) is not None


def find_bridge_name(text: str) -> str | None:
    """Return the bridge that `text` names as a program, package, image, module or file in `node_modules`."""
    _, separator, module_path = text.replace("\\", "/").rpartition("node_modules/")
    name = get_program_name(text)
    if separator and not module_path.startswith((".bin", "@")):
        name = module_path.partition("/")[0]
    for delimiter in "@:=":
        name = name.partition(delimiter)[0]
    name = name.replace("_", "-")
    return name if name in _BRIDGE_TABLES else None


def is_bridge_option(bridge_name: str, spelling: str) -> bool:
    return spelling in load_table((_BRIDGE_TABLES[bridge_name],))


def _find_command(program_name: str) -> Command | CommandGroup | None:
    """Return the launcher called `program_name`, which may be a versioned interpreter such as `python3.14`."""
    return COMMANDS.get(program_name.rstrip("0123456789.t") if program_name.startswith("python") else program_name)


def _resolve_invocation(name: str, words: list[Argument]) -> _Invocation | None:
    """Follow the subcommands of the program `name`; return `None` if they do not lead to a launcher."""
    command = _find_command(name)
    options: list[Option] = []
    is_ambiguous = False
    while command is not None:
        result = scan_options(name, command.syntax, words[1:])
        options += result.options
        is_ambiguous = is_ambiguous or result.is_ambiguous
        if not isinstance(command, CommandGroup):
            return _Invocation(command, words[0].index, ScanResult(options, result.operands, is_ambiguous=is_ambiguous))
        words = result.operands
        if result.is_ambiguous and words and words[0].text not in command.subcommands:
            words = words[1:]  # The unknown option took a value.
        command = command.subcommands.get(words[0].text) if words else None
    return None


def _read_launcher(builder: LaunchBuilder, invocation: _Invocation) -> tuple[list[Argument], str]:
    """Record `invocation`. Return the words that it runs, and their program name if that can be another launcher."""
    command = invocation.command
    options = invocation.arguments.options
    words = invocation.arguments.operands
    builder.record_options(invocation.arguments)
    if command.launcher is Launcher.PYTHON and options and options[-1].name == "-m" and options[-1].value:
        words = [options[-1].value, *words]
    if any(option.role is OptionRole.INLINE_CODE for option in options):
        words = []
    target = next(iter(words), None)
    builder.launch = builder.launch._replace(launcher=builder.launch.launcher or command.launcher, target=target)
    target_package = _read_packages(builder, command, options, target)
    if command.launcher in (*ENGINE_LAUNCHERS, *COMPOSE_LAUNCHERS):
        _read_container(builder, command.launcher, options, invocation.subcommand_index)
        return words, ""
    if target is None or command.launcher is Launcher.NODE:
        return words, ""
    if command.launcher is Launcher.PYTHON:
        return words, target.text if target.text in ("uv", "pipx") else ""
    if target_package:
        return words, target_package.name
    return words, get_program_name(target.text).partition("@")[0]


def _read_packages(
    builder: LaunchBuilder, command: Command, options: list[Option], target: Argument | None
) -> Package | None:
    """Record the packages that `command` installs. Return the one that `target` specifies, if any."""
    packages = []
    extra_packages = []
    for option in options:
        if option.value and option.role is OptionRole.EXTRA_PACKAGE:
            extra_packages += parse_requirement_list(option.value)
        elif option.value and option.role is OptionRole.PACKAGE and command.ecosystem:
            packages.append(_SPECIFIER_PARSERS[command.ecosystem](option.value))
    target_package = None
    if target and not packages and (target_package := _parse_target(command, target)):
        packages.append(target_package)
    launch = builder.launch
    if launch.package is None and packages:
        launch = launch._replace(package=packages.pop(0))
    builder.launch = launch._replace(additional_packages=(*launch.additional_packages, *packages, *extra_packages))
    return target_package


def _parse_target(command: Command, target: Argument) -> Package | None:
    if command.launcher is Launcher.UV_RUN and target.text.startswith(("http://", "https://")):
        return parse_requirement(target)
    if command.launcher is Launcher.UVX and target.text.partition("@")[0] == "python":
        return None  # uvx runs an interpreter, not a package of that name.
    return _SPECIFIER_PARSERS[command.ecosystem](target) if command.ecosystem else None


def _read_server(builder: LaunchBuilder, words: list[Argument]) -> None:
    """Record the server's arguments and a bridged URL. In a container, a later word can name the bridge."""
    builder.launch = builder.launch._replace(server_arguments=tuple(words[1:]))
    candidates = words if builder.launch.container else words[:1]
    for index, word in enumerate(candidates):
        if bridge_name := find_bridge_name(word.text):
            _read_bridge(builder, bridge_name, words[index + 1 :])
            return


def _read_container(builder: LaunchBuilder, launcher: Launcher, options: list[Option], subcommand_index: int) -> None:
    """Record the flags and variables in `options`. Compose keeps stdin open by default, and detects a missing TTY."""
    flags = {"--interactive": launcher in COMPOSE_LAUNCHERS}
    variables = []
    for option in options:
        flags[option.name] = option.value is None or option.value.text.lower() in ("1", "t", "true")
        if option.name == "--env" and option.value:
            name, separator, value = option.value.text.partition("=")
            variables.append(Variable(name, value if separator else None, option.value.index, is_for_container=True))
    container = Container(
        is_interactive=flags["--interactive"],
        has_tty=flags.get("--tty", False),
        is_detached=flags.get("--detach", False),
        subcommand_index=subcommand_index,
        inherits_environment=flags.get("--env-host", False),
    )
    builder.launch = builder.launch._replace(container=container, variables=(*builder.launch.variables, *variables))


def _read_bridge(builder: LaunchBuilder, bridge_name: str, words: Sequence[Argument]) -> None:
    """Record the URL in `words`, the arguments of a bridge. A bridge that starts a command is opaque."""
    builder.launch = builder.launch._replace(bridge=bridge_name)
    syntax = Syntax((_BRIDGE_TABLES[bridge_name],), {OptionRole.INLINE_CODE: _COMMAND_OPTIONS}, is_interspersed=True)
    result = scan_options(bridge_name, syntax, words)
    options = result.options
    operands = result.operands
    if any(option.role is OptionRole.INLINE_CODE for option in options):
        builder.mark_opaque(OpaqueReason.SCRIPT)
    if bridge_name == "supergateway":
        operands = [option.value for option in options if option.name in _URL_OPTIONS and option.value]
    elif result.is_ambiguous:
        builder.mark_opaque(OpaqueReason.UNKNOWN_OPTION)
    if not operands:
        return
    url = operands[0]
    if bridge_name == "mcp-proxy" and not ("://" in url.text or url.text.startswith("$")):
        builder.mark_opaque(OpaqueReason.SCRIPT)
    else:
        builder.launch = builder.launch._replace(bridged_url=url)
