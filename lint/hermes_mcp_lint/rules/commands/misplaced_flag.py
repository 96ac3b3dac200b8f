"""Options that reach another program than the one they are meant for."""

import re
from itertools import pairwise

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import Argument, Launch
from hermes_mcp_lint.hermes.screening import get_program_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.commands.arguments import get_argument_path, get_checkable_launch, is_literal_argument
from hermes_mcp_lint.rules.patches import (
    InsertItems,
    RemoveValue,
    SetValue,
    SuggestedFix,
    suggest_manual_fix,
    suggest_unsafe_fix,
)
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_KEYS_BY_FLAG = {"--env": "env", "--connect-timeout": "connect_timeout", "--auth": "auth"}
_PROGRAMS_WITH_ENV_FLAG = {"docker", "podman", "nerdctl", "kubectl", "flatpak", "apptainer", "singularity", "container"}

# The options that are rarely a server's own, each with a pattern for its value; None for a flag.
_LAUNCHER_OPTIONS: dict[str, dict[str, str | None]] = {
    "npx": {"-y": None, "--yes": None},
    "uvx": {"--from": ".+", "--with": ".+", "--python": ".+", "--refresh": None, "--index-url": ".+"},
    "uv run": {"--with": ".+", "--python": ".+", "--directory": ".+"},
    "docker run": {
        "-i": None,
        "--rm": None,
        "--init": None,
        "-e": r"[A-Z][A-Z\d_]*(=.*)?",
        "--env": r"[A-Z][A-Z\d_]*(=.*)?",
        "-v": ".+:/.*",
        "--volume": ".+:/.*",
        "--mount": "type=.+",
        "--network": "host",
    },
}
_NPM_EXEC_OPTIONS = ("--yes", "--package", "--silent", "--quiet", "--registry", "--prefix", "-s", "-q")


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    if launch is None:
        return
    yield from _check_hermes_flags(server, launch)
    if launch.target is None:
        return
    if launch.launcher == "npm exec":
        yield from _check_npm_exec(launch, launch.target)
    elif launch.launcher in _LAUNCHER_OPTIONS and not launch.is_opaque:
        yield from _check_launcher_options(server, launch, launch.target)


def _check_hermes_flags(server: Server, launch: Launch) -> Problems:
    """Report options of `hermes mcp add` that were saved as arguments."""
    args = [str(argument) for argument in server.raw.get("args") or ()]
    if _KEYS_BY_FLAG.keys().isdisjoint(args):
        return
    if _PROGRAMS_WITH_ENV_FLAG.intersection(map(get_program_name, [launch.program.text, *args])):
        return
    for index, (flag, value) in enumerate(pairwise(args)):
        name, separator, variable_value = value.partition("=")
        fixes: tuple[SuggestedFix, ...] = ()
        if flag == "--env" and separator and name.isidentifier():
            removals = RemoveValue(("args", index)), RemoveValue(("args", index + 1))
            fixes = (suggest_manual_fix("Move it to `env`", SetValue(("env", name), variable_value), *removals),)
        elif flag != "--connect-timeout" and not (flag == "--auth" and value in ("oauth", "header")):
            continue
        yield Problem(
            ("args", index),
            cause=f"`{flag}` is an option of `hermes mcp add`, but here the server receives it as an argument",
            help=f"move it to `{_KEYS_BY_FLAG[flag]}`, unless the server has this option",
            severity="info",
            fixes=fixes,
        )


def _check_npm_exec(launch: Launch, target: Argument) -> Problems:
    for option in launch.options:
        if option.tool == "npm" and option.index > target.index and option.name not in _NPM_EXEC_OPTIONS:
            yield Problem(
                get_argument_path(option.index),
                cause="npm exec also parses the options after the package",
                consequence="the server does not receive this option",
                help="insert `--` before the server's options",
                severity="warning",
                fixes=(suggest_unsafe_fix("Insert `--`", InsertItems(("args", option.index), ["--"])),),
            )
            return


def _check_launcher_options(server: Server, launch: Launch, target: Argument) -> Problems:
    """Report options of the launcher that follow `target`."""
    arguments = launch.server_arguments
    if launch.container and arguments and not arguments[0].text.startswith("-"):
        return  # The options belong to a command in the container.
    options = _LAUNCHER_OPTIONS[str(launch.launcher)]
    present_names = {option.name for option in launch.options}
    if "--yes" in present_names:
        present_names.add("-y")
    for position, flag in enumerate(arguments):
        if flag.text not in options or (options[flag.text] is None and flag.text in present_names):
            continue
        pattern = options[flag.text]
        words = arguments[position : position + (2 if pattern else 1)]
        if pattern and not any(re.fullmatch(pattern, value.text) for value in words[1:]):
            continue
        # A value in Docker's syntax is evidence; otherwise the server may have an option of that name.
        is_certain = launch.container is not None and (pattern is not None or flag.text == "--rm")
        operand = "image" if launch.container else "package or script"
        yield Problem(
            get_argument_path(flag.index),
            cause=f"`{flag.text}` follows the {operand}",
            consequence=f"the server receives it instead of {launch.launcher}",
            help=f"move it before the {operand}, unless the server has this option",
            severity="warning" if is_certain else "info",
            fixes=_suggest_move(server, words, target, is_certain=is_certain),
        )


def _suggest_move(
    server: Server, words: tuple[Argument, ...], target: Argument, *, is_certain: bool
) -> tuple[SuggestedFix, ...]:
    if not is_literal_argument(server, words[0].index, words[0].text) or target.index == words[0].index:
        return ()
    suggest = suggest_unsafe_fix if is_certain else suggest_manual_fix
    insertion = InsertItems(("args", target.index), [server.raw["args"][word.index] for word in words])
    return (suggest("Move the option", insertion, *(RemoveValue(("args", word.index)) for word in words)),)


RULE = Rule(
    "misplaced-flag",
    "An option in `args` reaches the wrong program",
    "`hermes mcp add` stores everything after `--args` as arguments, so a later `--env` defines no variable. "
    "Likewise, docker, npx and uvx pass everything after the image or package to the server.",
    bad="command: files-mcp\nargs: [--env, REGION=north]",
    good="command: files-mcp\nenv:\n  REGION: north",
    check_server=check_server,
    supersedes=("launcher-arguments", "http-mode"),
)
