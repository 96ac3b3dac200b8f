"""Shell syntax in `args`, which no shell evaluates."""

import re

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import (
    Launch,
)
from hermes_mcp_lint.hermes.screening import SHELLS, get_program_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.commands.arguments import get_checkable_launch
from hermes_mcp_lint.rules.patches import SetValue, suggest_manual_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_OPERATORS = frozenset("&& || | > >> 2> 2>> 2>&1 2>/dev/null >/dev/null & \\".split())
_QUOTED_VALUE = r"""((?:--?[\w-]+=)?)(["'])([^"']+)\2"""


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    if launch is None or not server.arguments:
        return
    args = [str(argument) for argument in server.raw["args"]]
    if launch.script:
        yield from _check_words_after_script(launch, args, launch.script.index)
    elif not any(get_program_name(word) in (*SHELLS, "ssh", "wsl") for word in (*launch.wrappers, *args)):
        for index, argument in enumerate(args):
            yield from _check_argument(index, argument)


def _check_words_after_script(launch: Launch, args: list[str], script_index: int) -> Problems:
    has_script_option = any(option.name == "-c" and option.tool in SHELLS for option in launch.options)
    if not has_script_option or launch.is_remote:
        return
    if script_index + 1 < len(args) and len(args[script_index].split()) == 1 and "$" not in args[script_index]:
        yield Problem(
            ("args", script_index + 1),
            cause="the shell runs only the one argument after `-c`",
            consequence="the program does not receive this or any later argument",
            help="join the command and its arguments into one string",
            severity="warning",
        )


def _check_argument(index: int, argument: str) -> Problems:
    path = ("args", index)
    if argument in _OPERATORS:
        yield Problem(
            path,
            cause="Hermes starts `command` without a shell",
            consequence="the program receives this shell operator as an argument",
            help="remove it, or move the command line to a script; use `cwd` instead of `cd`",
            severity="warning" if len(argument) > 1 else "info",
        )
    elif argument.startswith(("\N{EN DASH}", "\N{EM DASH}")) and argument[1:2].isascii() and argument[1:2].isalpha():
        yield Problem(
            path,
            cause="this argument starts with a typographic dash",
            consequence="the program does not parse it as an option",
            help="replace the dash with `-` or `--`",
            severity="warning",
        )
    elif argument.endswith(("'", '"')) and (match := re.fullmatch(_QUOTED_VALUE, argument)):
        yield Problem(
            path,
            cause="Hermes starts `command` without a shell",
            consequence="the program receives these quotes as part of the value",
            help="remove the inner quotes, unless the program expects them; an item of `args` may contain spaces",
            severity="info",
            fixes=(suggest_manual_fix("Remove the inner quotes", SetValue(path, match[1] + match[3])),),
        )


RULE = Rule(
    "shell-syntax",
    "`args` contains syntax that only a shell evaluates",
    "Hermes passes each item of `args` to the program unchanged, including operators, redirections and quotes. "
    "`sh -c` runs only the one argument that follows it.",
    bad='command: files-mcp\nargs: [--read-only, "2>/dev/null"]',
    good="command: files-mcp\nargs: [--read-only]",
    check_server=check_server,
)
