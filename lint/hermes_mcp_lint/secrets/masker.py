"""Masks credentials in all text from users and servers before it reaches an output."""

from collections.abc import Iterable
from functools import cached_property

from hermes_mcp_lint.core.escaping import escape_terminal_text
from hermes_mcp_lint.core.message import Text, Value, ValueKind, build_message
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.source import Source, Span
from hermes_mcp_lint.hermes.variables import Lookup
from hermes_mcp_lint.secrets.allowlist import find_hidden_ranges, find_placeholder_ranges
from hermes_mcp_lint.secrets.index import SecretIndex
from hermes_mcp_lint.secrets.ranges import Range, mask_ranges, subtract_ranges
from hermes_mcp_lint.secrets.roles import Role
from hermes_mcp_lint.secrets.scan import find_random_ranges, find_secret_ranges
from hermes_mcp_lint.secrets.source_lines import LineScanner


class SecretMasker:
    """Masks the text of `source`, and the values of messages about any of the deployment's `documents`.

    Each of `lookups` returns the value of a variable. Without `is_enabled`, text is only escaped.
    """

    def __init__(
        self, source: Source, documents: list[Document], lookups: Iterable[Lookup] = (), *, is_enabled: bool = True
    ) -> None:
        self.index = SecretIndex(documents, lookups)
        self.is_enabled = is_enabled
        self._source = source
        self._masked_values: dict[Value, str] = {}
        self._masked_lines: dict[Span, str] = {}

    def mask_message(self, text: Text) -> str:
        """Return `text` with its values masked and its control characters escaped."""
        return escape_terminal_text(build_message(text).render(self.mask_value))

    def mask_name(self, text: str) -> str:
        """Mask a server or tool name that identifies it in a report, so only if it certainly contains a secret."""
        if "://" in text or "=" in text:
            return self.mask_value(Value(text, ValueKind.NAME))
        return self.mask_known_secrets(text)

    def mask_value(self, value: Value) -> str:
        if value not in self._masked_values:
            self._masked_values[value] = self._mask_ranges(value.text, self._find_value_ranges(value))
        return self._masked_values[value]

    def _find_value_ranges(self, value: Value) -> list[Range]:
        text, kind = value
        if kind is ValueKind.PUBLIC:
            return []
        ranges = [*self.index.find_known_secrets(text), *self.index.variable_values.find_ranges(text)]
        if kind is ValueKind.NAME and self._is_printable_name(text):
            return [*ranges, *find_random_ranges(text)]
        if kind is not ValueKind.OUTPUT and text not in self.index.public_words:
            ranges += find_hidden_ranges(text, Role.ARGUMENT, self.index.public_words)
        return [*ranges, *find_secret_ranges(text)]

    def _is_printable_name(self, text: str) -> bool:
        """Reject an option, which can have an attached value, and text that only has the position of a name."""
        return not (text.startswith("-") or text in self.index.hidden_names or find_hidden_ranges(text, Role.NAME))

    def mask_line(self, line: Span) -> str:
        """Return the text of `line` with each masked character replaced by `*`, which preserves columns."""
        if line not in self._masked_lines:
            text = self._source.text[line.start : line.end]
            ranges = [
                *((max(start, 0), end) for start, end in self._line_scanner.find_ranges(line)),
                *find_secret_ranges(text),
                *self.index.named_secrets.find_ranges(text),
            ]
            self._masked_lines[line] = self._mask_ranges(text, ranges, keep_length=True)
        return self._masked_lines[line]

    def mask_span(self, start: int, end: int) -> str:
        """Return the source text from offset `start` to `end`, masked as by `mask_line`."""
        parts = []
        while start < end:
            line = self._source.get_line(start)
            next_start = self._source.get_next_line(start)
            parts.append(self.mask_line(line)[start - line.start : end - line.start])
            parts.append(self._source.text[max(start, line.end) : min(end, next_start)])
            start = next_start
        return "".join(parts)

    def mask_known_secrets(self, text: str) -> str:
        """Mask only vendor tokens and the named secrets of the files."""
        return self._mask_ranges(text, self.index.find_known_secrets(text))

    def mask_named_secrets(self, line: str) -> str:
        """Mask the named secrets of this file in `line` of another revision, preserving its length."""
        return self._mask_ranges(line, list(self.index.named_secrets.find_ranges(line)), keep_length=True)

    def is_printable_source(self, text: str) -> bool:
        """Return whether `text`, which a fix inserts, contains no secret and no masked word of the files."""
        if not self.is_enabled:
            return True
        return self.mask_value(Value(text, ValueKind.OUTPUT)) == text and not any(self.index.find_hidden_words(text))

    def _mask_ranges(self, text: str, ranges: list[Range], *, keep_length: bool = False) -> str:
        if not (ranges and self.is_enabled):
            return text
        hidden_ranges = subtract_ranges(ranges, find_placeholder_ranges(text), len(text))
        return mask_ranges(text, hidden_ranges, keep_length=keep_length)

    @cached_property
    def _line_scanner(self) -> LineScanner:
        return LineScanner(self._source, self.index.fields_by_document)
