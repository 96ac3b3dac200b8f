"""Builds nodes and documents from plain data that has no source text, such as the result of a fix."""

from typing import Any

from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import Mapping, Node, Scalar, Sequence
from hermes_mcp_lint.document.reader import ParseResult
from hermes_mcp_lint.document.source import Source, Span


def build_document(source: Source, data: dict[Any, Any]) -> Document:
    """Return a document of `source` whose root has the value `data`. It has no text and no positions."""
    return Document(source, text="", parsed=ParseResult([build_node(data, Span(0, 0))], []))


def build_node(value: Any, span: Span) -> Node:
    """Return a node tree for `value` in which every node has the range `span`."""
    if not isinstance(value, dict | list):
        return _build_scalar(value, span)
    collection: Mapping | Sequence
    if isinstance(value, dict):
        collection = Mapping([(_build_scalar(key, span), build_node(item, span)) for key, item in value.items()])
    else:
        collection = Sequence([build_node(item, span) for item in value])
    collection.start, collection.end = span
    collection.is_flow = True
    return collection


def _build_scalar(value: Any, span: Span) -> Scalar:
    scalar = Scalar(str(value), '"', *span)
    scalar.value = value
    return scalar
