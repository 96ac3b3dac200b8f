"""Command lines that are not split into `command` and `args`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.serialized_values import parse_serialized_value, split_command_line
from hermes_mcp_lint.hermes.launchers import (
    SCRIPT_SUFFIXES,
)
from hermes_mcp_lint.hermes.screening import SHELLS, get_program_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.commands.word_splitting import is_ambiguous_split, is_launcher
from hermes_mcp_lint.rules.patches import InsertItems, Patch, SetValue, SuggestedFix, suggest_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_SHELL_SYNTAX = r"&&|\|\|| [<>]|;|^\w+=|^cd "
_PROGRAM_SUFFIXES = (".exe", *SCRIPT_SUFFIXES)


def check_server(server: Server, deployment: Deployment) -> Problems:
    command = server.raw.get("command")
    if server.is_http or not isinstance(command, str):
        return
    if (" " in command.strip() or command.startswith("[")) and not _is_existing_file(server, deployment):
        yield from _check_command(server, command)
    if isinstance(server.effective_config.get("args"), list):
        yield from _check_arguments(command, list(map(str, server.raw["args"])))


def _is_existing_file(server: Server, deployment: Deployment) -> bool:
    host = deployment.host
    return not host.is_off and host.is_file(host.expand_user(server.effective_config["command"]))


def _check_command(server: Server, command: str) -> Problems:
    serialized = parse_serialized_value(command)
    words = [str(word) for word in serialized.to_raw_value()] if serialized else split_command_line(command)
    is_split = words != [command]  # An unclosed quote or an oversized string is not split.
    if not words or not (serialized or _is_command_line(words if is_split else command.split(), command)):
        return
    needs_shell = re.search(_SHELL_SYNTAX, command)
    is_ambiguous = not _is_word_list(serialized.to_value()) if serialized else is_ambiguous_split(words)
    is_fixable = is_split and not needs_shell and not is_ambiguous
    yield Problem(
        ("command",),
        cause="Hermes uses this whole string as the name of one executable",
        consequence="the server fails to start",
        help="move it to a script" if needs_shell else "keep only the program in `command` and move the rest to `args`",
        fixes=tuple(suggest_command_split(server, words)) if is_fixable else (),
    )


def _is_word_list(value: object) -> bool:
    """Return whether each item of `value` converts to a word. A null or a collection does not."""
    return isinstance(value, list) and not any(isinstance(item, list | dict | None) for item in value)


def _check_arguments(command: str, arguments: list[str]) -> Problems:
    if not any(" " in argument for argument in arguments):
        return
    is_split_again = any(get_program_name(word) in (*SHELLS, "ssh", "wsl") for word in (command, *arguments))
    for index, (previous, argument) in enumerate(pairwise(["", *arguments])):
        if index == 0 and re.match(r"(?:-y|--yes|-m|run) \S", argument) and is_launcher(command):
            yield _build_split_problem(index, argument, "the server fails to start", "error")
        elif is_split_again:
            continue
        elif not previous.startswith("-") and re.match(r"--\w[\w-]* \S", argument):
            yield _build_split_problem(index, argument, "it is unlikely to parse the option", "warning")
        elif previous in ("-y", "--yes") and is_launcher(command) and re.match(r"[\w@/.-]+ +(--?\w|http|/)", argument):
            yield _build_split_problem(index, argument, "the launcher finds no such package", "warning")


def _build_split_problem(index: int, argument: str, consequence: str, severity: Severity) -> Problem:
    first_word, *other_words = split_command_line(argument)
    fix = suggest_fix(
        "Split it into arguments", SetValue(("args", index), first_word), InsertItems(("args", index + 1), other_words)
    )
    return Problem(
        ("args", index),
        cause="the program receives these words as one argument",
        consequence=consequence,
        help="write each word as a separate item",
        severity=severity,
        fixes=(fix,) if other_words and not is_ambiguous_split([first_word, *other_words]) else (),
    )


def _is_command_line(words: list[str], command: str) -> bool:
    """Return whether `command` has arguments, as opposed to being a path with a space, like /opt/My App/server."""
    program, *arguments = words
    if command.strip()[0] in "\"'":
        return True
    if any(re.match(r"--?\w|[/~@]|\./|\$\{|[A-Za-z]:[\\/]", word) for word in arguments):
        return True
    if not arguments or "{{" in command or program.startswith("<") or program == "${":
        return False
    if "/" not in program and "\\" not in program:
        return True
    if program.endswith(_PROGRAM_SUFFIXES) or is_launcher(program):
        return True
    return program.split("/")[-2:-1] == ["bin"] and "/" not in arguments[-1]


def suggest_command_split(server: Server, words: list[str]) -> Iterator[SuggestedFix]:
    """Move all `words` but the first to `args`, unless the existing `args` cannot be converted without loss."""
    program, *arguments = words
    patches: list[Patch] = [SetValue(("command",), program)]
    existing = server.raw.get("args")
    if arguments and isinstance(existing, list):
        patches.append(InsertItems(("args", 0), arguments))
    elif arguments:
        existing_arguments = _parse_arguments(existing)
        if existing_arguments is None:
            return
        patches.append(SetValue(("args",), arguments + existing_arguments))
    yield suggest_fix("Split it into `command` and `args`", *patches)


def _parse_arguments(value: object) -> list[str] | None:
    if value is None:
        return []
    if not isinstance(value, str):
        return None
    if serialized := parse_serialized_value(value):
        return list(serialized.to_raw_value()) if _is_word_list(serialized.to_value()) else None
    words = split_command_line(value)
    return None if is_ambiguous_split(words) else words


RULE = Rule(
    "command-with-arguments",
    "`command` contains a whole command line",
    "Hermes starts `command` directly, without a shell, and splits neither it nor an item of `args`. A path with "
    "a space is valid.",
    bad="command: files-mcp --read-only",
    good="command: files-mcp\nargs: [--read-only]",
    check_server=check_server,
    supersedes=("command-not-found", "launcher-arguments", "shell-syntax"),
)
