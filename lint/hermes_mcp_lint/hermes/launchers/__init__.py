"""What a stdio entry's `command` and `args` start: wrappers, launcher, package or image, and bridged URL."""

from collections.abc import Sequence
from functools import lru_cache

from hermes_mcp_lint.hermes.launchers.model import (
    COMMAND_INDEX,
    Argument,
    Container,
    Ecosystem,
    Launch,
    Launcher,
    OpaqueReason,
    Option,
    OptionRole,
    Package,
    PackageSource,
    Variable,
)
from hermes_mcp_lint.hermes.launchers.parser import parse_words
from hermes_mcp_lint.hermes.launchers.programs import find_bridge_name, is_launcher_or_wrapper
from hermes_mcp_lint.hermes.screening import get_program_name

__all__ = [
    "COMMAND_INDEX",
    "Argument",
    "Container",
    "Ecosystem",
    "Launch",
    "Launcher",
    "OpaqueReason",
    "Option",
    "OptionRole",
    "Package",
    "PackageSource",
    "Variable",
    "get_program_name",
    "is_launcher_or_wrapper",
    "parse_launch",
]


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
