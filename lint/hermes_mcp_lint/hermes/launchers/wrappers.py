"""Programs that start another command: `env`, shells, `ssh` and the like.

Each `_unwrap_*` function returns the words of the inner command, or no words if that command is unknown.
"""

import re
import shlex
from collections.abc import Callable

from hermes_mcp_lint.hermes.launchers import tables
from hermes_mcp_lint.hermes.launchers.model import Argument, OpaqueReason, OptionRole, Variable
from hermes_mcp_lint.hermes.launchers.options import LaunchBuilder, Syntax

MAX_SCRIPT_LENGTH = 10_000

# No operator, comment or substitution. `${NAME}` is allowed, since Hermes replaces it, and so is a quoted `$NAME`.
_SIMPLE_COMMAND = (
    r"""(?:[^;&|<>()`$\n'"\\#]|(?<=\S)#|\\.|\$\{[\w:]++\}|'[^']*+'|"(?:[^"\\`$]|\\.|\$(?=\{?[A-Za-z_]))*+")*+"""
)
_SIMPLE_WINDOWS_COMMAND = r"""(?:[^&|<>^\n"]|"[^"]*+")*+"""
_WINDOWS_WORD = r"""(?:[^\s"]|"[^"]*+")++"""

_ENV = Syntax((tables.ENV,), {OptionRole.WORKING_DIRECTORY: ("--chdir",)}, final_options=("--split-string",))
_SUDO = Syntax((tables.SUDO,), {OptionRole.WORKING_DIRECTORY: ("--chdir",)})
_WSL = Syntax((tables.WSL,), {OptionRole.WORKING_DIRECTORY: ("--cd",)}, final_options=("--exec",))
_PREFIX_TABLES = {"exec": "", "nohup": "", "nice": tables.NICE, "stdbuf": tables.STDBUF}


def _unwrap_prefix(builder: LaunchBuilder, tool: str, words: list[Argument]) -> list[Argument]:
    return builder.read_options(tool, Syntax((_PREFIX_TABLES[tool],)), words).operands


def _unwrap_timeout(builder: LaunchBuilder, tool: str, words: list[Argument]) -> list[Argument]:
    return builder.read_options(tool, Syntax((tables.TIMEOUT,)), words).operands[1:]


def _unwrap_sudo(builder: LaunchBuilder, tool: str, words: list[Argument]) -> list[Argument]:
    return _read_assignments(builder, builder.read_options(tool, _SUDO, words).operands)


def _unwrap_env(builder: LaunchBuilder, tool: str, words: list[Argument]) -> list[Argument]:
    result = builder.read_options(tool, _ENV, words)
    options = result.options
    operands = result.operands
    if options and options[-1].name == "--split-string" and options[-1].value:
        script_words = _split_script(builder, [options[-1].value])
        return script_words + operands if script_words else []
    if operands and operands[0].text == "-":
        operands = operands[1:]
    return _read_assignments(builder, operands)


def _unwrap_shell(builder: LaunchBuilder, tool: str, words: list[Argument]) -> list[Argument]:
    result = builder.read_options(tool, Syntax((tables.SHELL,)), words)
    options = result.options
    operands = result.operands
    if any(option.name == "-c" for option in options):
        return _split_script(builder, operands[:1])
    builder.launch = builder.launch._replace(target=next(iter(operands), None))
    builder.mark_opaque(OpaqueReason.SCRIPT)
    return []


def _unwrap_ssh(builder: LaunchBuilder, tool: str, words: list[Argument]) -> list[Argument]:
    syntax = Syntax((tables.SSH,))
    operands = builder.read_options(tool, syntax, words).operands
    if operands:
        builder.launch = builder.launch._replace(ssh_destination=operands[0])
    # ssh also reads options after the destination, and joins the rest for the remote shell.
    return _split_script(builder, builder.read_options(tool, syntax, operands[1:]).operands)


def _unwrap_wsl(builder: LaunchBuilder, tool: str, words: list[Argument]) -> list[Argument]:
    if words and words[0].text == "~":
        words = words[1:]
    result = builder.read_options(tool, _WSL, words)
    options = result.options
    operands = result.operands
    if options and options[-1].name == "--exec":
        return operands
    builder.record_script(next(iter(operands), None))
    # Windows quotes an argument that has a space; the default shell evaluates the others.
    if all(" " in word.text or re.fullmatch(_SIMPLE_COMMAND, word.text) for word in operands):
        return _read_assignments(builder, operands)
    builder.mark_opaque(OpaqueReason.SCRIPT)
    return []


def _unwrap_cmd(builder: LaunchBuilder, tool: str, words: list[Argument]) -> list[Argument]:
    script = _get_words_after(words, ("/c", "/k"))
    builder.record_script(next(iter(script), None))
    if not script or not all(re.fullmatch(_SIMPLE_WINDOWS_COMMAND, word.text) for word in script):
        builder.mark_opaque(OpaqueReason.SCRIPT)
        return []
    if len(script) > 1:
        return script
    return [Argument(text.replace('"', ""), script[0].index) for text in re.findall(_WINDOWS_WORD, script[0].text)]


def _unwrap_powershell(builder: LaunchBuilder, tool: str, words: list[Argument]) -> list[Argument]:
    script = _get_words_after(words, ("-c", "-command"))
    # A backslash is no escape character in PowerShell.
    if script and not any("\\" in word.text for word in script):
        return _split_script(builder, script)
    builder.record_script(next(iter(script), None))
    builder.mark_opaque(OpaqueReason.SCRIPT)
    return []


def _get_words_after(words: list[Argument], switches: tuple[str, ...]) -> list[Argument]:
    """Return the words after the first of `switches`, unless a script file precedes it."""
    for index, word in enumerate(words):
        text = word.text.lower()
        if text in switches:
            return words[index + 1 :]
        if text in ("-f", "-file") or text.endswith(".ps1"):
            break
    return []


def _split_script(builder: LaunchBuilder, script: list[Argument]) -> list[Argument]:
    """Return the words of `script` if it is one simple command; each keeps the index of its argument."""
    builder.record_script(next(iter(script), None))
    if sum(len(part.text) for part in script) > MAX_SCRIPT_LENGTH:  # shlex is quadratic in the length of a word.
        builder.mark_opaque(OpaqueReason.LIMIT_EXCEEDED)
        return []
    words = []
    for part in script:
        text = part.text.lstrip(" \t\n").rstrip("\n")
        if not re.fullmatch(_SIMPLE_COMMAND, text):
            builder.mark_opaque(OpaqueReason.SCRIPT)
            return []
        words += [Argument(word, part.index) for word in _split_words(text)]
    command = _read_assignments(builder, words)
    if command and command[0].text in ("eval", "source", "."):
        builder.mark_opaque(OpaqueReason.SCRIPT)
        return []
    return command


def _split_words(text: str) -> list[str]:
    if text.isascii() and text.isprintable() and not any(character in text for character in "'\"\\"):
        return text.split()

    return shlex.split(text)


def _read_assignments(builder: LaunchBuilder, words: list[Argument]) -> list[Argument]:
    """Record the leading `NAME=value` items of `words` and return the rest."""
    variables = []
    for word in words:
        name, separator, value = word.text.partition("=")
        if not separator or not name.isidentifier():
            break
        variables.append(Variable(name, value, word.index))
    builder.launch = builder.launch._replace(variables=(*builder.launch.variables, *variables))
    return words[len(variables) :]


WRAPPERS: dict[str, Callable[[LaunchBuilder, str, list[Argument]], list[Argument]]] = {
    **dict.fromkeys(_PREFIX_TABLES, _unwrap_prefix),
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ash", "ksh", "fish"), _unwrap_shell),
    "cmd": _unwrap_cmd,
    "env": _unwrap_env,
    "powershell": _unwrap_powershell,
    "pwsh": _unwrap_powershell,
    "ssh": _unwrap_ssh,
    "sudo": _unwrap_sudo,
    "timeout": _unwrap_timeout,
    "wsl": _unwrap_wsl,
}
