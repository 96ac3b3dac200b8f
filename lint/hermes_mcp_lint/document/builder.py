"""Build nodes from parser events, recording diagnostics and enforcing the depth and alias expansion limits."""

from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple

from ruamel.yaml.events import (
    AliasEvent,
    DocumentStartEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    StreamEndEvent,
)

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.document.diagnostics import ALL_LOADERS, PYYAML_LOADERS, DiagnosticKind, Loader, ParseDiagnostic
from hermes_mcp_lint.document.nodes import Collection, Mapping, Node, Pair, Scalar, Sequence
from hermes_mcp_lint.document.scalars import (
    KEYWORDS,
    NUMBER_FIRST_CHARACTERS,
    TAG_PREFIX,
    InvalidScalar,
    construct_scalar,
    resolve_scalar,
)
from hermes_mcp_lint.document.source import Span

MAX_DEPTH = 100
MAX_NODES = 1_000_000
_CHARACTERS_PER_NODE = 32
"""A long scalar counts as several nodes; otherwise aliases to it could expand to gigabytes."""

_COLLECTION_TAGS = {"!", *(TAG_PREFIX + name for name in ("map", "seq", "set", "omap", "pairs"))}
_SCALAR_TAGS = {TAG_PREFIX + name for name in ("str", "int", "float", "bool", "null", "binary", "timestamp")}


class _ExpandedSize(NamedTuple):
    node_count: int
    height: int


class NodeBuilder:
    """Consume one event stream. `text` is the parser's input, which starts at offset `base` of the file."""

    def __init__(self, next_event: Callable[[], Any], text: str, base: int) -> None:
        self._next_event = next_event
        self._text = text
        self._base = base
        self._anchors: dict[str, Node | None] = {}  # None until the anchored node is complete.
        self._sizes_by_node_id: dict[int, _ExpandedSize] = {}
        self.expanded_node_count = 0
        self.diagnostics: list[ParseDiagnostic] = []
        self.has_duplicates = False

    def build_roots(self) -> list[Node]:
        """Return the root node of each YAML document in the stream."""
        roots: list[Node] = []
        while not isinstance(event := self._next_event(), StreamEndEvent):
            if isinstance(event, DocumentStartEvent):
                if len(roots) == 1:
                    self.diagnostics.append(ParseDiagnostic("second-document", self._get_span(event)))
                self._anchors.clear()
                roots.append(self._build_node(self._next_event(), depth=0))
        return roots

    def _get_span(self, event: Any) -> Span:
        return Span(self._base + event.start_mark.index, self._base + event.end_mark.index)

    def _add_diagnostic(self, kind: DiagnosticKind, node: Node, *, loaders: tuple[Loader, ...] = ALL_LOADERS) -> None:
        self.diagnostics.append(ParseDiagnostic(kind, Span(node.start, node.end), loaders=loaders))

    def _build_node(self, event: Any, depth: int, *, is_key: bool = False) -> Node:
        """Build the node that starts with `event`. Scalars are built inline, because this is the hot path."""
        if type(event) is not ScalarEvent:
            if type(event) is AliasEvent:
                return self._build_alias(event, depth)
            return self._build_collection(event, depth + 1)
        text = event.value
        style = event.style
        node = Scalar(text, style, self._base + event.start_mark.index, self._base + event.end_mark.index)
        if event.ctag is not None:
            self._apply_tag(node, str(event.tag))
        elif not style:
            if text in KEYWORDS or text[0] in NUMBER_FIRST_CHARACTERS:
                self._resolve_value(node)
            elif not is_key and text in {"=", "<<"}:
                self._add_diagnostic("scalar", node)
        if style and style in "|>":
            self._finish_block_scalar(node)
        if event.anchor is not None:
            self._declare_anchor(event)
            self._anchors[event.anchor] = node
        return node

    def _finish_block_scalar(self, node: Scalar) -> None:
        """Exclude trailing whitespace from the range of `node`, and check its header."""
        raw_text = self._text[node.start - self._base : node.end - self._base]
        node.end = node.start + len(raw_text.rstrip())
        after_header = raw_text[1:].lstrip("+-123456789")
        if raw_text.startswith(("|", ">")) and after_header.startswith("#"):
            offset = node.start + len(raw_text) - len(after_header)
            self.diagnostics.append(
                ParseDiagnostic("block-header-comment", Span(offset, offset + 1), loaders=("pyyaml-pure",))
            )

    def _resolve_value(self, node: Scalar) -> None:
        pyyaml_value, ruamel_value = resolve_scalar(node.text)
        if ruamel_value is InvalidScalar:
            self._add_diagnostic("scalar", node, loaders=ALL_LOADERS if pyyaml_value is InvalidScalar else ("ruamel",))
            return
        node.value = pyyaml_value
        if ruamel_value is not pyyaml_value:
            node.ruamel_differs = True
            node.ruamel_value = ruamel_value

    def _apply_tag(self, node: Scalar, tag: str) -> None:
        if tag == "!":
            self._resolve_value(node)
        elif tag not in _SCALAR_TAGS:
            self._add_diagnostic("tag", node)
        elif (value := construct_scalar(tag, node.text)) is InvalidScalar:
            self._add_diagnostic("scalar", node)
        else:
            node.value = value

    def _build_collection(self, event: Any, depth: int) -> Node:
        _check_depth(depth)
        if event.anchor is not None:
            self._declare_anchor(event)
        if type(event) is MappingStartEvent:
            node, end_event = self._build_mapping(depth)
        else:
            node, end_event = self._build_sequence(depth)
        if event.ctag is not None:
            if event.tag not in _COLLECTION_TAGS:
                self.diagnostics.append(ParseDiagnostic("tag", self._get_span(event)))
            elif event.tag == TAG_PREFIX + "set" and isinstance(node, Mapping):
                node = Sequence([key for key, _ in node.written])
        node.is_flow = bool(event.flow_style)
        node.start = self._base + event.start_mark.index
        node.end = self._base + end_event.end_mark.index if node.is_flow else _get_block_end(node)
        if event.anchor is not None:
            self._anchors[event.anchor] = node
        return node

    def _build_sequence(self, depth: int) -> tuple[Collection, Any]:
        items = []
        while type(event := self._next_event()) is not SequenceEndEvent:
            items.append(self._build_node(event, depth))
        return Sequence(items), event

    def _build_mapping(self, depth: int) -> tuple[Collection, Any]:
        pairs: list[Pair] = []
        while type(event := self._next_event()) is not MappingEndEvent:
            key = self._build_node(event, depth, is_key=True)
            if type(key) is not Scalar:
                self._add_diagnostic("complex-key", key)
                key = Scalar(f"?{key.start}", None, key.start, key.end)
            pairs.append((key, self._build_node(self._next_event(), depth)))
        mapping = Mapping(pairs)
        if len(mapping.pairs) != len(pairs):
            self.has_duplicates = True
        if "<<" in mapping.pairs and not mapping.pairs["<<"][0].style:
            self._apply_merge_keys(mapping)
        return mapping, event

    def _apply_merge_keys(self, mapping: Mapping) -> None:
        """Merge shallowly: the keys of `mapping` take precedence, then earlier items of a `<<` list."""
        inherited: dict[Any, Pair] = {}
        for key, value in mapping.written:
            if key.value != "<<":
                continue
            merged_nodes = reversed(value.items) if isinstance(value, Sequence) else [value]
            for merged_node in merged_nodes:
                if isinstance(merged_node, Mapping):
                    inherited |= merged_node.pairs
                elif not self.diagnostics:  # An unknown alias already has a diagnostic.
                    self._add_diagnostic("merge", merged_node)
        del mapping.pairs["<<"]
        mapping.inherited = inherited
        mapping.pairs = inherited | mapping.pairs
        mapping.has_merge = True

    def _declare_anchor(self, event: Any) -> None:
        if event.anchor in self._anchors:
            start = self._base + self._text.find("&", event.start_mark.index)
            self.diagnostics.append(
                ParseDiagnostic("anchor-twice", Span(start, start + 1 + len(event.anchor)), loaders=PYYAML_LOADERS)
            )
        self._anchors[event.anchor] = None

    def _build_alias(self, event: Any, depth: int) -> Node:
        span = self._get_span(event)
        if event.anchor not in self._anchors:
            self.diagnostics.append(ParseDiagnostic("unknown-alias", span))
            return Scalar("*" + event.anchor, None, span.start, span.end)
        target = self._anchors[event.anchor]
        if target is None:
            raise CannotCheck("has an alias that refers to itself")
        size = self._measure_node(target)
        self.expanded_node_count += size.node_count
        check_expansion(self.expanded_node_count)
        _check_depth(depth + size.height)
        target.is_shared = True
        alias = copy(target)
        alias.is_alias = True
        alias.start, alias.end = span
        self._sizes_by_node_id[id(alias)] = size
        return alias

    def _measure_node(self, node: Node) -> _ExpandedSize:
        """Return the size of `node` with its aliases expanded."""
        if isinstance(node, Scalar):
            return _ExpandedSize(node_count=1 + len(node.text) // _CHARACTERS_PER_NODE, height=0)
        if id(node) not in self._sizes_by_node_id:
            child_sizes = [self._measure_node(child) for _, child in node.iterate_children()]
            self._sizes_by_node_id[id(node)] = _ExpandedSize(
                node_count=1 + sum(size.node_count for size in child_sizes),
                height=1 + max((size.height for size in child_sizes), default=0),
            )
        return self._sizes_by_node_id[id(node)]


def check_expansion(node_count: int) -> None:
    if node_count > MAX_NODES:
        raise CannotCheck(f"has aliases that expand past the limit of {MAX_NODES:,} nodes")


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise CannotCheck(f"is nested too deeply: the nesting limit is {MAX_DEPTH} levels")


def _get_block_end(node: Collection) -> int:
    """Return the end offset of the last value in `node`; the parser's end mark is at the next token."""
    if isinstance(node, Mapping):
        key, value = node.written[-1]
        return max(key.end, value.end)
    assert isinstance(node, Sequence)
    return node.items[-1].end
