"""The text of a file, with conversion from offsets to lines and columns."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from hermes_mcp_lint.core.errors import CannotCheck

BOM = "\ufeff"


class Span(NamedTuple):
    """Character offsets into a source; the end is exclusive."""

    start: int
    end: int


class Source:
    """`name` is the path to report. `undecodable` is the offset of the first byte that is not UTF-8."""

    def __init__(self, name: str, text: str, undecodable: int | None = None) -> None:
        self.name = name
        self.bom = BOM if text.startswith(BOM) else ""
        self.text = text.removeprefix(BOM)
        self.undecodable = undecodable

    @classmethod
    def decode(cls, name: str, content: bytes) -> Source:
        """Decode `content` as UTF-8. Invalid bytes become U+FFFD, so that discovery can still classify the file."""
        if b"\0" in content and not content.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise CannotCheck("is a binary file (or UTF-16), and Hermes reads only UTF-8 text")
        try:
            return cls(name, content.decode())
        except UnicodeDecodeError as error:
            valid_prefix = content[: error.start].decode("utf-8-sig")
            text = content.replace(b"\0", b"").decode(errors="replace")
            return cls(name, text, undecodable=len(valid_prefix))

    def replace_text(self, text: str) -> Source:
        return Source(self.name, self.bom + text)

    def encode(self) -> bytes:
        return (self.bom + self.text).encode()

    @cached_property
    def line_starts(self) -> list[int]:
        # A pattern that is one literal is searched several times faster.
        line_break = "\r\n?|\n" if "\r" in self.text else "\n"
        return [0, *map(re.Match.end, re.finditer(line_break, self.text))]

    @cached_property
    def newline(self) -> str:
        """The line break that ends the first line."""
        return self.text[self.get_line(0).end : self.get_next_line(0)] or "\n"

    def get_position(self, offset: int) -> tuple[int, int]:
        """Return the 1-based line and column of `offset`."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def get_indent(self, offset: int) -> int:
        """Return the 0-based column of `offset`."""
        return self.get_position(offset)[1] - 1

    def get_next_line(self, offset: int) -> int:
        """Return the start of the line after `offset`, or the length of the text."""
        line = bisect_right(self.line_starts, offset)
        return self.line_starts[line] if line < len(self.line_starts) else len(self.text)

    def get_line(self, offset: int) -> Span:
        """Return the range of the line that contains `offset`, without its line break."""
        start = offset - self.get_indent(offset)
        end = self.get_next_line(offset)
        while end > start and self.text[end - 1] in "\r\n":
            end -= 1
        return Span(start, end)
