"""Parse lists, mappings and command lines that are serialized in a string value."""

import shlex

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.document.nodes import Collection
from hermes_mcp_lint.document.reader import parse_yaml

_MAX_TEXT_LENGTH = 100_000


def parse_serialized_value(text: str) -> Collection | None:
    """Return the list or mapping serialized in `text`, as `hermes config set` stores them, or None."""
    if not text.lstrip().startswith(("[", "{")) or len(text) > _MAX_TEXT_LENGTH:
        return None
    try:
        roots, diagnostics, *_ = parse_yaml(text)
    except CannotCheck:
        return None
    is_valid = len(roots) == 1 and not any("pyyaml-c" in diagnostic.loaders for diagnostic in diagnostics)
    return roots[0] if is_valid and isinstance(roots[0], Collection) else None


def split_command_line(line: str) -> list[str]:
    """Split `line` as a POSIX shell does, but keep backslashes for Windows paths. On failure, return `[line]`."""
    if len(line) > _MAX_TEXT_LENGTH:
        return [line]
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = ""
    try:
        return list(lexer)
    except ValueError:
        return [line]
