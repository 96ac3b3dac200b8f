"""One config: its nodes, its diagnostics, and the mapping from key paths to text ranges."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, NamedTuple

from hermes_mcp_lint.document import lookalikes
from hermes_mcp_lint.document.diagnostics import ALL_LOADERS, Loader, ParseDiagnostic
from hermes_mcp_lint.document.nodes import KeyPath, Mapping, Node, Pair, Scalar, Sequence, find_scalar, walk_nodes
from hermes_mcp_lint.document.reader import ParseResult, parse_yaml
from hermes_mcp_lint.document.source import Source, Span

DocumentKind = Literal["file", "embedded", "snippet"]
"""A whole file, a value inside other YAML, or a Markdown code block."""


class NodeLocation(NamedTuple):
    """The node at a key path, with its key and parent."""

    parent: Node | None
    key: Scalar | None
    node: Node
    is_shared: bool = False
    """Whether an alias or a merge key makes the same text apply at another key path."""


class DuplicateKey(NamedTuple):
    path: KeyPath
    mapping: Mapping
    earlier: Pair
    later: Pair


class Document:
    """A parsed config. `text` starts at offset `base` of `source`, with enclosing markup replaced by spaces.

    `parsed` supplies the nodes if the caller has already parsed `text`. `root` is None if there is no root mapping.
    """

    def __init__(
        self,
        source: Source,
        kind: DocumentKind = "file",
        base: int = 0,
        text: str | None = None,
        *,
        parsed: ParseResult | None = None,
    ) -> None:
        self.source = source
        self.kind = kind
        self.base = base
        self.text = source.text if text is None else text
        self._parsed = parsed or self._parse_text()
        self.expanded_node_count = self._parsed.expanded_node_count
        self.diagnostics = self._parsed.diagnostics + self._find_tab_diagnostics()
        self.root: Mapping | None = None
        if lookalike_diagnostic := self._find_lookalike_diagnostic():
            self.diagnostics = [lookalike_diagnostic]
        elif roots := self._parsed.roots:
            self._set_root(roots[0])
        elif not self.diagnostics:
            self.root = Mapping([], base, base)

    def _parse_text(self) -> ParseResult:
        offset = self.source.undecodable
        if offset is not None and self.kind == "file":
            return ParseResult([], [ParseDiagnostic("encoding", Span(offset, offset + 1))])
        return parse_yaml(self.text, self.base)

    def _set_root(self, node: Node) -> None:
        if isinstance(node, Scalar) and not node.text:
            self.root = Mapping([], self.base, self.base)
        elif isinstance(node, Mapping):
            self.root = node
        else:
            self.diagnostics.append(
                ParseDiagnostic("not-a-mapping", Span(node.start, self.source.get_line(node.start).end))
            )

    def _find_tab_diagnostics(self) -> list[ParseDiagnostic]:
        """Return a diagnostic for each run of tabs between tokens, which only the C parsers accept."""
        if "\t" not in self.text or not self._parsed.roots:
            return []
        comment_starts_by_line_end = {comment.end: comment.start for comment in self.comments}
        loaders: tuple[Loader, ...] = ("pyyaml-pure", "ruamel") if self._parsed.needs_pure_parser else ("pyyaml-pure",)
        diagnostics = []
        for match in re.finditer("\t+", self.text):
            span = Span(self.base + match.start(), self.base + match.end())
            comment_start = comment_starts_by_line_end.get(self.source.get_line(span.start).end)
            is_in_comment = comment_start is not None and comment_start <= span.start
            if not is_in_comment and not self.is_quoted(span.start):
                diagnostics.append(ParseDiagnostic("tab", span, loaders=loaders))
        return diagnostics

    def _find_lookalike_diagnostic(self) -> ParseDiagnostic | None:
        """Find a non-ASCII space or colon that changes the structure, which often causes no syntax error."""
        if self.source.undecodable is not None or not lookalikes.has_lookalikes(self.text):
            return None
        if self._parsed.roots or not self.diagnostics:
            offsets = lookalikes.find_section_lookalikes(self.text)
        else:
            offsets = lookalikes.find_causal_lookalikes(self.text, self.diagnostics[0].span.end - self.base)
        for offset in offsets:
            start = self.base + offset
            if not self.is_quoted(start):
                return ParseDiagnostic("lookalike-space", Span(start, start + 1))
        return None

    def is_quoted(self, offset: int) -> bool:
        """Return whether `offset` is in a quoted or block scalar, where `#` and tabs are literal."""
        scalar = find_scalar(self._parsed.roots, offset)
        return scalar is not None and bool(scalar.style)

    def is_inside_scalar(self, offset: int) -> bool:
        """Return whether `offset` is in a scalar, after its first character."""
        scalar = find_scalar(self._parsed.roots, offset)
        return scalar is not None and scalar.start < offset

    @cached_property
    def comments(self) -> list[Span]:
        """The range of each comment, from `#` to the end of its line."""
        spans: list[Span] = []
        for match in re.finditer(r"(?<!\S)#", self.text):
            offset = self.base + match.start()
            is_in_comment = bool(spans) and offset < spans[-1].end
            if not is_in_comment and not self.is_quoted(offset):
                spans.append(Span(offset, self.source.get_line(offset).end))
        return spans

    def find_duplicates(self) -> Iterator[DuplicateKey]:
        """Yield each repeated key with its previous occurrence in the same mapping."""
        if self.root is None or not self._parsed.has_duplicates:
            return
        for path, node in walk_nodes(self.root):
            if not isinstance(node, Mapping) or node.is_alias:
                continue
            previous_pairs: dict[Any, Pair] = {}
            for pair in node.written:
                key = pair[0].value
                if key in previous_pairs:
                    yield DuplicateKey((*path, key), node, earlier=previous_pairs[key], later=pair)
                previous_pairs[key] = pair

    @cached_property
    def discarded_by(self) -> set[Loader]:
        """The loaders that reject this document."""
        loaders = {loader for diagnostic in self.diagnostics for loader in diagnostic.loaders}
        if any(is_rejected_by_ruamel(duplicate) for duplicate in self.find_duplicates()):
            loaders.add("ruamel")
        return loaders

    @property
    def is_always_discarded(self) -> bool:
        return self.discarded_by == set(ALL_LOADERS)

    def find_node(self, path: KeyPath) -> NodeLocation | None:
        """Return the location of `path`, or None if the document does not contain it."""
        location = NodeLocation(None, None, self.root) if self.root else None
        for step in path:
            if location is None:
                break
            location = _find_child(location, step)
        return location

    def get_span(self, path: KeyPath, *, on_key: bool = False) -> Span:
        """Return the range to underline for `path`; for a missing path, the key of its nearest ancestor."""
        location = self.find_node(path)
        if location is None:
            return self.get_span(path[:-1], on_key=True) if path else Span(self.base, self.base)
        key = location.key
        node = location.node
        is_empty = node.start == node.end
        if key and (on_key or is_empty):
            return Span(key.start, key.end)
        if key and node.end > self.source.get_next_line(key.start):
            return Span(key.start, node.end)
        if is_empty and node.start > 0:
            return Span(node.start - 1, node.end)
        return Span(node.start, node.end)


def is_rejected_by_ruamel(duplicate: DuplicateKey) -> bool:
    """Return whether ruamel rejects `duplicate`. In a mapping with `<<`, it rejects only a repeated `<<`."""
    return not duplicate.mapping.has_merge or duplicate.path[-1] == "<<"


def _find_child(location: NodeLocation, step: Any) -> NodeLocation | None:
    parent = location.node
    is_shared = location.is_shared or parent.is_shared
    if isinstance(parent, Sequence) and type(step) is int and step < len(parent.items):
        return NodeLocation(parent, None, parent.items[step], is_shared=is_shared)
    if not isinstance(parent, Mapping):
        return None
    pair = parent.pairs.get(step) or _find_ruamel_pair(parent, step)
    if pair is None:
        return None
    key, node = pair
    return NodeLocation(parent, key, node, is_shared=is_shared or parent.inherited.get(step) is pair)


def _find_ruamel_pair(mapping: Mapping, key_value: Any) -> Pair | None:
    """Return the pair whose key only ruamel resolves to `key_value`, such as `y` to True."""
    if isinstance(key_value, str):
        return None
    for pair in mapping.pairs.values():
        key = pair[0]
        if key.ruamel_differs and key.ruamel_value == key_value:
            return pair
    return None


def build_document(source: Source, data: dict[Any, Any]) -> Document:
    """Return a document of `source` whose root has the value `data`. It has no text and no positions."""
    return Document(source, text="", parsed=ParseResult([build_node(data, Span(0, 0))], []))


def build_node(value: Any, span: Span) -> Node:
    """Return a node tree for `value` in which every node has the range `span`."""
    if isinstance(value, dict):
        pairs = [(_build_scalar(key, span), build_node(item, span)) for key, item in value.items()]
        return Mapping(pairs, *span, is_flow=True)
    if isinstance(value, list):
        return Sequence([build_node(item, span) for item in value], *span, is_flow=True)
    return _build_scalar(value, span)


def _build_scalar(value: Any, span: Span) -> Scalar:
    scalar = Scalar(str(value), '"', *span)
    scalar.value = value
    return scalar
