"""Detects command lines whose split into words would be a wrong fix."""

import re
from itertools import pairwise, takewhile

from hermes_mcp_lint.hermes.launchers import (
    is_launcher_or_wrapper,
)
from hermes_mcp_lint.hermes.screening import get_program_name

_WINDOWS_PATH = r"(?:^|=)(?:[A-Za-z]:[\\/]|\\\\)|\\\w"
_POSIX_PATH = r"(?:^|=)(?:/|~/|\.\.?/|\$\{\w+\}/)"
_FILE_EXTENSION = r"\.[A-Za-z]\w{0,3}$"
_ARGUMENT_START = r"--?\w|--$|[/~@]|\.\.?(?:[\\/]|$)|\\\\|\$\{|[A-Za-z]:[\\/]|\w+://"
_MAX_PATH_WORDS = 8


def is_launcher(command: str) -> bool:
    name = get_program_name(command)
    return name == "deno" or is_launcher_or_wrapper(name)


def is_ambiguous_split(words: list[str]) -> bool:
    """Return whether a space between two of `words` may be escaped, follow a list's comma, or be part of a path."""
    if any(word.endswith(("\\", ",")) for word, _ in pairwise(words)):
        return True
    return any(_may_continue_path(word, words[index + 1 : index + _MAX_PATH_WORDS]) for index, word in enumerate(words))


def _may_continue_path(word: str, next_words: list[str]) -> bool:
    fragments = list(takewhile(lambda fragment: not re.match(_ARGUMENT_START, fragment), next_words))
    is_windows_path = re.search(_WINDOWS_PATH, word)
    if not fragments or not (is_windows_path or re.search(_POSIX_PATH, word)):
        return False
    if " " in word or re.search(_FILE_EXTENSION, word) or is_launcher(word):  # quoted, or a complete file name
        return False
    if is_windows_path or re.match(r"[A-Z(]", fragments[0]):
        return True
    return fragments[0] != "run" and any("/" in fragment for fragment in fragments)
