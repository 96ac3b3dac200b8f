"""Options that another program than the intended one receives."""

import re
from itertools import pairwise

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import (
    Argument,
    Launch,
    Launcher,
    get_argument_path,
)
from hermes_mcp_lint.hermes.launchers.parser import is_bridge_option
from hermes_mcp_lint.hermes.launchers.usage import get_usage
from hermes_mcp_lint.hermes.screening import get_program_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.commands.arguments import get_checkable_launch, is_literal_argument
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


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    if launch is None:
        return
    yield from _check_hermes_flags(server, launch)
    if launch.target is None:
        return
    if launch.launcher is Launcher.NPM_EXEC:
        yield from _check_npm_exec(launch, launch.target)
    elif launch.launcher and not launch.is_opaque:
        yield from _check_launcher_options(server, launch, launch.target)


def _check_hermes_flags(server: Server, launch: Launch) -> Problems:
    """Report options of `hermes mcp add` that were saved as arguments."""
    args = [str(argument) for argument in server.raw.get("args") or ()]
    if _KEYS_BY_FLAG.keys().isdisjoint(args):
        return
    if any(get_usage(get_program_name(word)).has_env_option for word in (launch.program.text, *args)):
        return
    for index, (flag, value) in enumerate(pairwise(args)):
        if launch.bridge and is_bridge_option(launch.bridge, flag):
            continue
        name, separator, variable_value = value.partition("=")
        fixes: tuple[SuggestedFix, ...] = ()
        if flag == "--env" and separator and name.isidentifier():
            removals = RemoveValue(("args", index)), RemoveValue(("args", index + 1))
            fixes = (suggest_manual_fix("Move it to `env`", SetValue(("env", name), variable_value), *removals),)
        elif flag != "--connect-timeout" and not (flag == "--auth" and value in ("oauth", "header")):
            continue
        yield Problem(
            ("args", index),
            cause=t"`{flag:public}` is an option of `hermes mcp add`, but here the server receives it as an argument",
            help=t"move it to `{_KEYS_BY_FLAG[flag]:public}`, unless the server has this option",
            severity="info",
            fixes=fixes,
        )


def _check_npm_exec(launch: Launch, target: Argument) -> Problems:
    """Report the first option after `target` that npm does not define, or that a server is likely to have too."""
    ambiguous_options = get_usage(Launcher.NPM_EXEC).ambiguous_options
    for option in launch.options:
        is_npm_option = (option.is_known or option.role) and option.name not in ambiguous_options
        if option.tool == "npm" and option.index > target.index and not is_npm_option:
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
    options = get_usage(str(launch.launcher)).distinctive_options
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
            cause=t"`{flag.text:public}` follows the {operand:public}",
            consequence=t"the server receives it instead of {launch.launcher:public}",
            help=t"move it before the {operand:public}, unless the server has this option",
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
