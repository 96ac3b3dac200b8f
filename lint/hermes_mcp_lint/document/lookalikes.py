"""Find non-ASCII spaces and colons in the indentation and keys of YAML text."""

import re
from collections.abc import Iterator

from hermes_mcp_lint.document.reader import find_c_parser_diagnostics
from hermes_mcp_lint.document.source import Source

FULL_WIDTH_COLON = "\uff1a"
_SPACES = "\xa0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"
_ASCII_EQUIVALENTS = str.maketrans(dict.fromkeys(_SPACES, " ") | {"\u200b": "", "\ufeff": "", FULL_WIDTH_COLON: ": "})

_LOOKALIKE = rf"(?m)^ *+(?:(?:-|[\w.-]++:)? *+[{_SPACES}](?<![:-] .)|[\w.-]++{FULL_WIDTH_COLON})"
_LINE_PREFIX = rf"(?m)^(?:[ {_SPACES}]|-(?=[ {_SPACES}]))*+(?:[\w.-]++[:{FULL_WIDTH_COLON}][ {_SPACES}]*+)?"
_SECTION = r"(?ms)^(?=[^\n]?mcp_servers).*?(?=^[A-Za-z_]++:(?<!mcp_servers:)|\Z)"


def has_lookalikes(text: str) -> bool:
    return any(character in text for character in _SPACES + FULL_WIDTH_COLON)


def find_section_lookalikes(text: str) -> list[int]:
    """Return the offsets of lookalikes in the `mcp_servers` section, or in all of `text` if it has none."""
    section = re.search(_SECTION, text)
    start, end = section.span() if section else (0, len(text))
    return _find_lookalikes(text, start, end)


def find_causal_lookalikes(text: str, error_offset: int) -> list[int]:
    """Return the offsets of the lookalikes that may cause the syntax error at `error_offset` of `text`.

    The result is empty if the error remains after all lookalikes are replaced with ASCII.
    """
    source = Source("", text)
    error_line = source.get_position(error_offset)[0]
    normalized = re.sub(_LINE_PREFIX, lambda match: match[0].translate(_ASCII_EQUIVALENTS), text)
    for diagnostic in find_c_parser_diagnostics(normalized):
        if diagnostic.kind == "syntax" and Source("", normalized).get_position(diagnostic.span.end)[0] <= error_line:
            return []
    end = source.get_next_line(error_offset)
    return [offset for offset in find_section_lookalikes(text) if offset < end] or _find_lookalikes(text, 0, end)


def find_replacements(text: str, start: int) -> Iterator[tuple[int, int, str]]:
    """Yield the start, the end and the ASCII form of each line prefix with a lookalike, from offset `start`."""
    for prefix in re.compile(_LINE_PREFIX).finditer(text, start):
        replacement = prefix[0].translate(_ASCII_EQUIVALENTS)
        if replacement != prefix[0]:
            yield prefix.start(), prefix.end(), replacement


def _find_lookalikes(text: str, start: int, end: int) -> list[int]:
    return [match.end() - 1 for match in re.compile(_LOOKALIKE).finditer(text, start, end)]
