"""Finds the words of a command line that name a program, a package, an image, a host or a forwarded variable."""

import re
from collections.abc import Iterator

from hermes_mcp_lint.hermes.launchers import Launch, is_launcher_or_wrapper, parse_launch

_SUBCOMMANDS = frozenset("run exec dlx x tool compose container /c".split())
_NAME = r"[a-z][a-z\d._-]*+"
_VERSION = r"[\^~v]?\d[\d.]*+(?:-?(?:alpha|beta|rc|dev|a|b)[\d.]*+)?"
_PACKAGE = rf"(?:@?{_NAME}/){{0,4}}{_NAME}(?:\[[a-z,]+\])?(?:@[a-z]{{1,8}}|(?:@|[=~><]=){_VERSION})?"
_IMAGE = rf"(?:{_NAME}(?::\d+)?/){{1,4}}{_NAME}(?::[a-z\d._-]+)?|{_NAME}(?::(?:latest|{_VERSION}))?"
_SSH_DESTINATION = r"(?:[a-z][a-z_-]*@)?([a-z\d][a-z\d.-]*)"


def find_launch_words(words: list[str]) -> frozenset[str]:
    """Return the printable members of `words`, which are the program and its arguments."""
    if not words[1:]:
        return frozenset()

    launch = parse_launch(words[0], words[1:])
    public_words = {
        variable.name
        for variable in launch.variables
        if variable.value is None and re.fullmatch(r"[A-Z][A-Z\d_]*", variable.name)
    }
    # After an unknown option, any operand may be that option's value.
    if not launch.has_unknown_option:
        public_words.update(_find_wrapper_words(launch))
        public_words.update(_find_launcher_words(launch, words[1:]))
    return frozenset(public_words)


def _find_wrapper_words(launch: Launch) -> Iterator[str]:
    if launch.wrappers and launch.script is None and re.fullmatch(_NAME, launch.program.text):
        yield launch.program.text
    if launch.ssh_destination and (match := re.fullmatch(_SSH_DESTINATION, launch.ssh_destination.text)):
        yield from match.group(0, 1)


def _find_launcher_words(launch: Launch, arguments: list[str]) -> Iterator[str]:
    if launch.launcher is None or launch.target is None:
        return
    value_indices = {option.value.index for option in launch.options if option.value}
    for index, word in enumerate(arguments[: launch.target.index]):
        if index not in value_indices and (word in _SUBCOMMANDS or is_launcher_or_wrapper(word)):
            yield word
    for operand in filter(None, [launch.target, launch.package, *launch.additional_packages]):
        word = arguments[operand.index]
        if re.fullmatch(_IMAGE if launch.container else _PACKAGE, word):
            yield word
