"""Parses JSON side files. Values come from `json`; the `Document` supplies only positions."""

import json
import re
from functools import cached_property
from itertools import batched
from typing import Any

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.document.builder import MAX_DEPTH
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath, Mapping, Node, Scalar, Sequence
from hermes_mcp_lint.document.reader import ParseResult
from hermes_mcp_lint.document.source import Source, Span
from hermes_mcp_lint.hermes.deployment.records import SideFileDefect, SideFileKind

_DECODER = json.JSONDecoder(strict=False)
_SEPARATORS = re.compile(r"[\s,:]*")


class SideFileError(Exception):
    """Hermes rejects the value at `location`, a key path or a span."""

    def __init__(self, cause: Text, location: KeyPath | Span = ()) -> None:
        super().__init__(cause)
        self.cause = cause
        self.location = location

    def build_defect(self, kind: SideFileKind, document: Document, consequence: str) -> SideFileDefect:
        location = self.location
        span = location if isinstance(location, Span) else document.get_span(location, on_key=True)
        if not location:
            span = document.source.get_line(0)
        return SideFileDefect(kind, document, span, self.cause, consequence)


def parse_json(document: Document, *, strict: bool = True) -> Any:
    """Return the value of `document`, or raise `SideFileError`. `strict=False` allows raw control characters."""
    if (offset := document.source.undecodable) is not None:
        raise SideFileError("the file is not UTF-8", Span(offset, offset + 1))
    try:
        return json.loads(document.text, strict=strict)
    except json.JSONDecodeError as error:
        offset = min(error.pos, len(document.text.rstrip()))
        raise SideFileError(t"the file is not valid JSON ({error.msg:public})", Span(offset, offset)) from error
    except (ValueError, RecursionError) as error:
        raise SideFileError("the file exceeds the JSON parser's limit on nesting or integer length") from error


def parse_json_object(document: Document) -> dict[str, Any]:
    value = parse_json(document)
    if not isinstance(value, dict):
        raise SideFileError("the top-level value must be a JSON object")
    return value


def parse_optional_object(document: Document | None) -> dict[str, Any]:
    """Return the JSON object in `document`. Hermes treats a missing or malformed file as empty."""
    try:
        return parse_json_object(document) if document else {}
    except SideFileError:
        return {}


class JsonDocument(Document):
    """A JSON file whose nodes are built on first use. `root` is None if the text is not a JSON object or array."""

    def __init__(self, source: Source) -> None:
        super().__init__(source, parsed=ParseResult([], []))
        del self.root  # Exposes the cached property.

    @cached_property
    def root(self) -> Mapping | None:  # type: ignore[override]
        try:
            _DECODER.decode(self.text)  # `_build_node` requires valid JSON.
            node = _build_node(self.text, _skip_separators(self.text, 0), depth=0)
        except ValueError, RecursionError:
            return None
        if isinstance(node, Sequence):
            return _convert_to_mapping(node)
        return node if isinstance(node, Mapping) else None

    @cached_property
    def comments(self) -> list[Span]:
        return []

    def _find_lookalike_diagnostic(self) -> None:
        return None


def _convert_to_mapping(sequence: Sequence) -> Mapping:
    """Return a mapping from each index of `sequence` to its item, since the root of a document is a mapping."""
    pairs = []
    for index, item in enumerate(sequence.items):
        key = Scalar("", None, item.start, item.start)
        key.value = index
        pairs.append((key, item))
    return Mapping(pairs, sequence.start, sequence.end, is_flow=True)


def _skip_separators(text: str, offset: int) -> int:
    match = _SEPARATORS.match(text, offset)
    assert match
    return match.end()


def _build_node(text: str, start: int, depth: int) -> Node:
    """Return the value at offset `start` with its range. A collection deeper than `MAX_DEPTH` becomes one scalar."""
    if text[start] not in "[{" or depth == MAX_DEPTH:
        return _build_scalar(text, start)
    children = []
    offset = _skip_separators(text, start + 1)
    while text[offset] not in "]}":
        children.append(_build_node(text, offset, depth + 1))
        offset = _skip_separators(text, children[-1].end)
    if text[start] == "[":
        return Sequence(children, start, offset + 1, is_flow=True)
    pairs = [(key, value) for key, value in batched(children, 2, strict=True) if isinstance(key, Scalar)]
    return Mapping(pairs, start, offset + 1, is_flow=True)


def _build_scalar(text: str, start: int) -> Scalar:
    value, end = _DECODER.raw_decode(text, start)
    if isinstance(value, str):
        return Scalar(value, '"', start, end)
    scalar = Scalar(text[start:end], None, start, end)
    if not isinstance(value, dict | list):
        scalar.value = value
    return scalar
