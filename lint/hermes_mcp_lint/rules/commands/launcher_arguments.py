"""Arguments with which a launcher starts no server."""

from copy import replace
from typing import NamedTuple

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import (
    JAVASCRIPT_SUFFIXES,
    NPM_LAUNCHERS,
    PYPI_LAUNCHERS,
    Argument,
    Launch,
    Launcher,
    OptionRole,
    get_argument_path,
)
from hermes_mcp_lint.hermes.launchers.usage import get_usage
from hermes_mcp_lint.hermes.screening import get_program_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.commands.arguments import get_checkable_launch, is_literal_argument
from hermes_mcp_lint.rules.patches import InsertItems, RemoveValue, SetValue, SuggestedFix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Illustration, Problem, Problems, Rule

_START_FAILURE = "the server fails to start"


class _TargetDefect(NamedTuple):
    cause: Text
    help: str
    replacement: str | None = None


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    if launch is None:
        return
    problem = (
        _check_repeated_command(server)
        or _check_yes_option(server, launch)
        or _check_subcommand(server, launch)
        or _check_missing_target(server, launch)
        or _check_target(server, launch)
    )
    if problem:
        yield problem if server.arguments else replace(problem, expected_in=Illustration.EXAMPLE)


def _suggest_removal(server: Server, index: int, text: str) -> tuple[SuggestedFix, ...]:
    if not is_literal_argument(server, index, text):
        return ()
    return (suggest_unsafe_fix("Remove the argument", RemoveValue(("args", index))),)


def _check_repeated_command(server: Server) -> Problem | None:
    program = get_program_name(server.effective_config["command"])
    if not get_usage(program).rejects_own_name or server.arguments[:1] != [program]:
        return None
    return Problem(
        ("args", 0),
        cause="the first argument repeats `command`",
        consequence=_START_FAILURE,
        help="remove it; `args` contains only the words after the program",
        fixes=_suggest_removal(server, 0, program),
    )


def _check_yes_option(server: Server, launch: Launch) -> Problem | None:
    for option in launch.options:
        if option.name in ("-y", "--yes") and not option.is_known and option.tool not in launch.wrappers:
            return Problem(
                get_argument_path(option.index),
                cause=t"`{option.name:public}` is an option of npx, which {option.tool:name} rejects",
                consequence=_START_FAILURE,
                help="remove it, or use npx for an npm package",
                fixes=_suggest_removal(server, option.index, option.name),
            )
    return None


def _check_subcommand(server: Server, launch: Launch) -> Problem | None:
    """Check a package manager or container engine whose arguments select no launcher."""
    if launch.launcher or not launch.server_arguments:
        return None
    program = get_program_name(launch.program.text)
    first = launch.server_arguments[0]
    words = launch.argument_texts
    if {first.text, " ".join(words[:2])}.intersection(get_usage(program).non_serving_subcommands):
        return Problem(
            get_argument_path(first.index),
            cause=t"this {program:public} subcommand does not connect a server to stdin and stdout",
            consequence="the connection fails",
            help="run it once in a terminal, then set `command` to the server's program, or `url` to its address",
        )
    subcommand = get_usage(program).run_subcommand
    if not subcommand or not _lacks_subcommand(words):
        return None
    fixes: tuple[SuggestedFix, ...] = ()
    if is_literal_argument(server, first.index, first.text):
        fixes = (suggest_unsafe_fix("Add the subcommand", InsertItems(("args", first.index), subcommand.split())),)
    return Problem(
        get_argument_path(first.index),
        cause=t"{program:public} requires a subcommand before this argument",
        consequence=_START_FAILURE,
        help=t"insert `{subcommand:public}` before it",
        fixes=fixes,
    )


def _lacks_subcommand(words: list[str]) -> bool:
    """Return whether `words` start with an option of a launcher or a server's name. `docker mcp` is a subcommand."""
    if not {"run", "run-script", "start"}.isdisjoint(words):
        return False
    if words[0].startswith(("-", "$")):
        return words[0] in ("-y", "-i", "--rm")
    return "mcp" in words[0] and words[0] != "mcp"


def _check_missing_target(server: Server, launch: Launch) -> Problem | None:
    if launch.launcher is None or launch.target or launch.is_opaque:
        return None
    if launch.script and launch.script.index < len(server.arguments) - 1:
        return None  # The target follows the script, as in `sh -c npx PACKAGE`.
    if any(option.name in ("--run", "--rootfs") for option in launch.options):
        return None
    operand = "package"
    if launch.container:
        operand = "image or container"
    elif launch.package or launch.launcher not in (*NPM_LAUNCHERS, *PYPI_LAUNCHERS):
        operand = "program or script"
    return Problem(
        ("args",) if server.arguments else ("command",),
        cause=t"{launch.launcher:public} receives no {operand:public} to run",
        consequence="no server starts",
        help=t"add the {operand:public} to `args`, after the options",
    )


def _check_target(server: Server, launch: Launch) -> Problem | None:
    target = launch.target
    if target is None or launch.launcher is None or launch.is_opaque or "${" in target.text:
        return None
    defect = _find_package_defect(launch, target) or _find_script_defect(launch, target)
    if defect is None:
        return None
    cause, help_text, replacement = defect
    path = get_argument_path(target.index)
    fixes: tuple[SuggestedFix, ...] = ()
    if replacement and is_literal_argument(server, target.index, target.text):
        fixes = (suggest_unsafe_fix("Correct the argument", SetValue(path, replacement)),)
    return Problem(path, cause=cause, consequence=_START_FAILURE, help=help_text, fixes=fixes)


def _find_package_defect(launch: Launch, target: Argument) -> _TargetDefect | None:
    """Return the defect of a `target` that is no valid package or image."""
    text = target.text
    name, separator, value = text.partition("=")
    if separator and name.isupper() and name.isidentifier() and not value.startswith("="):
        return _TargetDefect(
            t"{launch.launcher:public} reads this assignment as the name to run", "move the variable to `env`"
        )
    if launch.get_options(OptionRole.PACKAGE):
        return None  # `target` names an executable of the package.
    if launch.launcher in NPM_LAUNCHERS and launch.package and "==" in text and ":" not in text:
        return _TargetDefect(
            "`==` is not valid in an npm package specifier", "write `name@version`", text.replace("==", "@")
        )
    if launch.launcher in PYPI_LAUNCHERS and text.startswith("@"):
        return _TargetDefect(
            t"{launch.launcher:public} cannot install a scoped npm package", "set `command` to npx and add `-y`"
        )
    if launch.launcher in (Launcher.NPX, Launcher.UVX) and text in ("install", "run") and launch.server_arguments:
        return _TargetDefect(
            t"{launch.launcher:public} has no subcommands and reads this word as the package", "remove it"
        )
    return None


def _find_script_defect(launch: Launch, target: Argument) -> _TargetDefect | None:
    """Return the defect of a `target` that the interpreter cannot run."""
    text = target.text
    if launch.launcher is Launcher.PYTHON and any(option.name == "-m" for option in launch.options[-1:]):
        if "/" in text or "\\" in text or text.endswith(".py"):
            return _TargetDefect(
                "`-m` takes a module name, not a file path", "remove `-m`, or write the dotted module name"
            )
    elif launch.launcher is Launcher.PYTHON and text.endswith((*JAVASCRIPT_SUFFIXES, ".ts")):
        return _TargetDefect("Python cannot run a JavaScript or TypeScript file", "set `command` to node")
    elif launch.launcher is Launcher.NODE and text.endswith(".py"):
        return _TargetDefect("Node.js cannot run a Python file", "set `command` to the Python interpreter")
    return None


RULE = Rule(
    "launcher-arguments",
    "The launcher's arguments start no server",
    "npx, uvx, docker or an interpreter lacks its package, image, script or subcommand, or receives syntax that "
    "belongs to another launcher. Hermes reports only that the connection closed.",
    bad="command: uvx\nargs: [-y, files-mcp]",
    good="command: uvx\nargs: [files-mcp]",
    check_server=check_server,
    supersedes=("relative-path",),
)
