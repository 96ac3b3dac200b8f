"""Computes, on demand, the ranges to mask in one line of a source file."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.source import Source, Span
from hermes_mcp_lint.secrets.allowlist import find_hidden_ranges
from hermes_mcp_lint.secrets.fields import Field
from hermes_mcp_lint.secrets.ranges import Range, shift_ranges
from hermes_mcp_lint.secrets.unparsed import find_unparsed_ranges

_MAX_CONTEXT_LINES = 100
_MAX_CONTEXT_LINE_LENGTH = 200
_NODE_PROPERTIES = r"(?:[&!]\S*+\s*+)*+"
_IGNORE_DIRECTIVE = r"\s*hermes-mcp-lint:\s*[a-z-]{0,20}(?:\[[a-z, -]*\]?)?"
_TOKEN_BETWEEN_SCALARS = rf"#(?:{_IGNORE_DIRECTIVE})?(.*)|[&*!]([^\s,\[\]{{}}]*)|([^\s\[\]{{}},:?>-]+)"
_STANDARD_TAGS = frozenset("!str !int !float !bool !null !map !seq !set !binary".split())


class LineScanner:
    """Applies the allowlist to the lines of `source`, using the fields of the documents that it contains."""

    def __init__(self, source: Source, fields_by_document: dict[Document, list[Field]]) -> None:
        documents = [document for document in fields_by_document if document.source is source]
        fields = [field for document in documents for field in fields_by_document[document]]
        # An aliased `client_cert` list yields its passphrase a second time, with a label and the stricter role.
        fields_by_offset = {
            field.node.start: field
            for field in sorted(fields, key=lambda field: bool(field.label))
            if not field.node.is_alias and field.node.start < field.node.end
        }
        self._source = source
        self._parsed_spans = sorted((document.base, document.base + len(document.text)) for document in documents)
        self._fields = [fields_by_offset[offset] for offset in sorted(fields_by_offset)]
        self._ranges_by_offset: dict[int, list[Range]] = {}

    def find_ranges(self, line: Span) -> Iterator[Range]:
        """Yield the ranges to mask, relative to the start of `line`."""
        index = bisect_right(self._parsed_spans, line.start, key=lambda span: span[0]) - 1
        if index >= 0 and line.end <= self._parsed_spans[index][1]:
            return shift_ranges(self._find_parsed_ranges(line), -line.start)

        return find_unparsed_ranges(self._source.text[line.start : line.end], self._get_preceding_lines(line))

    def _get_preceding_lines(self, line: Span) -> list[str]:
        index = bisect_left(self._source.line_starts, line.start)
        offsets = self._source.line_starts[max(index - _MAX_CONTEXT_LINES, 0) : index]
        spans = map(self._source.get_line, offsets)
        return [self._source.text[start : min(end, start + _MAX_CONTEXT_LINE_LENGTH)] for start, end in spans]

    def _find_parsed_ranges(self, line: Span) -> Iterator[Range]:
        offset = line.start
        first_index = bisect_right(self._fields, line.start, key=lambda field: field.node.end)
        end_index = bisect_left(self._fields, line.end, key=lambda field: field.node.start)
        for field in self._fields[first_index:end_index]:
            yield from self._find_ranges_between_scalars(offset, field.node.start)
            ranges = self._get_field_ranges(field)
            first_range = bisect_right(ranges, line.start, key=lambda span: span[1])
            end_range = bisect_left(ranges, line.end, key=lambda span: span[0])
            yield from ranges[first_range:end_range]
            offset = field.node.end
        yield from self._find_ranges_between_scalars(offset, line.end)

    def _get_field_ranges(self, field: Field) -> list[Range]:
        start = field.node.start
        if start not in self._ranges_by_offset:
            properties = None
            if self._source.text.startswith(("&", "!"), start):
                properties = re.compile(_NODE_PROPERTIES).match(self._source.text, start, field.node.end)
            value_start = properties.end() if properties else start
            text = self._source.text[value_start : field.node.end]
            self._ranges_by_offset[start] = [
                *self._find_ranges_between_scalars(start, value_start),
                *shift_ranges(find_hidden_ranges(text, field.role, field.public_words), value_start),
            ]
        return self._ranges_by_offset[start]

    def _find_ranges_between_scalars(self, start: int, end: int) -> Iterator[Range]:
        """Yield comments, tags and unmatched anchors: an unquoted password can be parsed as any of them."""
        if not self._source.text[start:end].strip(" :-,[]{}"):
            return
        for match in re.compile(_TOKEN_BETWEEN_SCALARS).finditer(self._source.text, start, end):
            name = match[2]
            if not name or (name not in _STANDARD_TAGS and name not in self._aliased_anchors):
                yield match.span(match.lastindex or 0)

    @cached_property
    def _aliased_anchors(self) -> set[str]:
        text = self._source.text
        return set(re.findall(r"&([\w-]+)", text)) & set(re.findall(r"\*([\w-]+)", text))
