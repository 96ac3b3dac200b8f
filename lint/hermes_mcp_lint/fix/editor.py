"""Minimal edits of YAML source text that match the surrounding style."""

import json
import re
from bisect import bisect_left
from functools import cached_property
from typing import Any

from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import Collection, Mapping, Node, Pair, Scalar, Sequence, walk_nodes
from hermes_mcp_lint.document.scalars import resolve_scalar
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.engine.resolved_fix import Edit

_MAX_INDENT = 1000
"""Longer line prefixes are not read, which keeps many edits on one line linear."""
_DEFAULT_DASH_INDENT = 2
_PLAIN_WORD = r"-{0,2}[A-Za-z_/][\w./=@-]*"
_ANCHOR = r"(?:!\S*+\s++)?(&[^\s,\[\]{}]+)"
_BLOCK_HEADER_COMMENT = r"(?:[&!]\S*+\s++)*+[|>][-+\d]*+[ \t]++(#[^\r\n]*)"


class UnfixableError(Exception):
    """The patch cannot be applied as a local edit that leaves the rest of the document unchanged."""


def apply_edits(text: str, edits: list[Edit]) -> str:
    """Return `text` with the non-overlapping `edits` applied."""
    pieces = []
    offset = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[offset : edit.start], edit.text]
        offset = edit.end
    return "".join(pieces) + text[offset:]


def render_value(value: Any, quote: str | None = None) -> str:
    """Serialize `value` in flow style. Without `quote`, a string is plain if every loader reads it as a string."""
    member_quote = quote if quote == '"' else None
    if isinstance(value, dict):
        pairs = (
            f"{render_value(key, member_quote)}: {render_value(item, member_quote)}" for key, item in value.items()
        )
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(render_value(item, member_quote) for item in value) + "]"
    if not isinstance(value, str):
        return json.dumps(value, default=str)
    if quote == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    if quote != '"' and re.fullmatch(_PLAIN_WORD, value) and resolve_scalar(value) == (value, value):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)


def count_members(collection: Collection) -> int:
    """Return the number of pairs or items in the source text of `collection`."""
    if isinstance(collection, Mapping):
        return len(collection.written)
    assert isinstance(collection, Sequence)
    return len(collection.items)


def find_pair_index(mapping: Mapping, pair: Pair) -> int:
    return bisect_left(mapping.written, pair[0].start, key=lambda written: written[0].start)


class Editor:
    """Builds edits for one document. A member is a pair of a mapping or an item of a list."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._source = document.source
        self._text = document.source.text
        self._is_json = bool(document.root and document.root.is_flow)

    @cached_property
    def _nodes(self) -> list[Node]:
        """All keys and values, except aliases."""
        nodes: list[Node] = []
        for _, node in walk_nodes(self._document.root) if self._document.root else ():
            nodes.append(node)
            if isinstance(node, Mapping) and not node.is_alias:
                nodes += [key for key, _ in node.written]
        return [node for node in nodes if not node.is_alias]

    @cached_property
    def _comment_spans(self) -> list[Span]:
        """The document's comments, including those in the header of a block scalar."""
        if "#" not in self._text:
            return []
        block_scalars = [node for node in self._nodes if isinstance(node, Scalar) and node.style in ("|", ">")]
        headers = (re.compile(_BLOCK_HEADER_COMMENT).match(self._text, node.start) for node in block_scalars)
        return sorted({*self._document.comments, *(Span(*header.span(1)) for header in headers if header)})

    @cached_property
    def _anchor_spans(self) -> list[Span]:
        if "&" not in self._text:
            return []
        anchors = (re.compile(_ANCHOR).match(self._text, node.start, node.end) for node in self._nodes)
        return sorted({Span(*anchor.span(1)) for anchor in anchors if anchor})

    def get_comments(self, start: int, end: int) -> list[str]:
        return self._get_span_texts(self._comment_spans, start, end)

    def get_anchors(self, start: int, end: int) -> list[str]:
        return self._get_span_texts(self._anchor_spans, start, end)

    def _get_span_texts(self, spans: list[Span], start: int, end: int) -> list[str]:
        """Return the text of each of the sorted `spans` that begins between `start` and `end`."""
        selected = spans[bisect_left(spans, (start,)) : bisect_left(spans, (end,))]
        return [self._text[span.start : span.end] for span in selected]

    def render(self, value: Any, *, quote: str | None = None) -> str:
        """Serialize `value`; in a JSON document, strings default to double quotes."""
        return render_value(value, '"' if self._is_json and not quote else quote)

    def find_colon_end(self, key: Scalar) -> int:
        colon = re.compile(r"[ \t]*+:").match(self._text, key.end)
        if colon is None:
            raise UnfixableError
        return colon.end()

    def replace_value(self, key: Scalar | None, node: Node, text: str) -> Edit:
        """Replace `node`, the value of `key`, with the flow-style `text`."""
        if node.is_shared and not node.is_alias:
            raise UnfixableError
        is_block = isinstance(node, Collection) and not node.is_flow and not node.is_alias
        is_empty = node.start == node.end
        start = self.find_colon_end(key) if key and (is_block or is_empty) else node.start
        if self.get_comments(start, node.end):
            raise UnfixableError
        if anchor := re.compile(r"&\S++\s+").match(self._text, start, node.end):
            start = anchor.end()
        if self._text[start - 1] in ":-" and not self._is_json:
            text = " " + text
        return Edit(start, max(start, node.end), text)

    def _get_line_prefix(self, offset: int) -> str:
        """Return the text before `offset` on its line."""
        column = self._source.get_indent(offset)
        if column >= _MAX_INDENT:
            raise UnfixableError
        return self._text[offset - column : offset]

    def _find_dash(self, item: Node) -> int:
        prefix = self._get_line_prefix(item.start)
        if not prefix.strip() and item.start > len(prefix):  # the item starts on the line after its dash
            raise UnfixableError
        return item.start - len(prefix) + len(prefix.rstrip()) - 1

    def get_member_span(self, parent: Collection, index: int) -> Span:
        """Return the span of a member, from its key or dash to the end of its value."""
        if isinstance(parent, Mapping):
            key, value = parent.written[index]
            return Span(key.start, max(key.end, value.end))
        assert isinstance(parent, Sequence)
        item = parent.items[index]
        return Span(item.start if parent.is_flow else self._find_dash(item), item.end)

    def insert_members(self, parent: Collection, index: int, members: list[str]) -> Edit:
        """Insert the serialized `members` into `parent`, the first of them at `index`."""
        if parent.is_shared:
            raise UnfixableError
        if parent.is_flow:
            return self._insert_flow_members(parent, index, ", ".join(members))
        if not count_members(parent):
            raise UnfixableError
        first_offset = self.get_member_span(parent, 0).start
        line_break = self._source.newline + " " * self._source.get_indent(first_offset)
        lines = [f"- {member}" if isinstance(parent, Sequence) else member for member in members]
        if index == 0:
            return Edit(first_offset, first_offset, "".join(line + line_break for line in lines))
        offset = self._source.get_line(self.get_member_span(parent, index - 1).end).end
        return Edit(offset, offset, "".join(line_break + line for line in lines))

    def _insert_flow_members(self, parent: Collection, index: int, text: str) -> Edit:
        if index:
            offset = self.get_member_span(parent, index - 1).end
            return Edit(offset, offset, f", {text}")
        if count_members(parent):
            offset = self.get_member_span(parent, 0).start
            return Edit(offset, offset, f"{text}, ")
        return Edit(parent.end - 1, parent.end - 1, text)

    def remove_member(
        self, parent: Collection, index: int, *, parent_key: Scalar | None = None, keep_comments: bool = True
    ) -> list[Edit]:
        """Remove the member at `index`. If it is the only one, `parent_key` gets an empty collection."""
        if parent.is_shared:
            raise UnfixableError
        if parent.is_flow:
            return [self._remove_flow_member(parent, index)]
        edits = [self._remove_block_member(parent, index, keep_comments=keep_comments)]
        if count_members(parent) == 1:
            if parent_key is None:
                raise UnfixableError
            offset = self.find_colon_end(parent_key)
            edits.append(Edit(offset, offset, " {}" if isinstance(parent, Mapping) else " []"))
        return edits

    def _remove_block_member(self, parent: Collection, index: int, *, keep_comments: bool) -> Edit:
        start, end = self.get_member_span(parent, index)
        prefix = self._get_line_prefix(start)
        line_start = start - len(prefix)
        line_end = self._source.get_line(end).end
        comments = self.get_comments(start, line_end) if keep_comments else []
        if prefix.strip():  # the first pair of a list item shares its line with the dash
            if comments or index + 1 == count_members(parent):
                raise UnfixableError
            return Edit(start, self.get_member_span(parent, index + 1).start, "")
        if comments:
            return Edit(start, line_end, (self._source.newline + prefix).join(comments))
        if line_start > self._document.base:  # remove the preceding line break, the inverse of `insert_members`
            return Edit(self._source.get_line(line_start - 1).end, line_end, "")
        return Edit(line_start, self._source.get_next_line(end), "")

    def _remove_flow_member(self, parent: Collection, index: int) -> Edit:
        start, end = self.get_member_span(parent, index)
        if index:
            start = self.get_member_span(parent, index - 1).end
        elif count_members(parent) > 1:
            end = self.get_member_span(parent, 1).start
        else:
            end = parent.end - 1
        if self.get_comments(start, end):
            raise UnfixableError
        return Edit(start, end, "")

    def indent_lines(self, start: int, end: int, column_count: int) -> list[Edit]:
        """Indent the lines that begin after `start` and before `end`; a negative `column_count` dedents them."""
        edits = []
        offset = self._source.get_next_line(start)
        while offset < end and column_count:
            line = self._text[offset : self._source.get_line(offset).end]
            indent = len(line) - len(line.lstrip(" "))
            if line.strip() and column_count > 0:
                edits.append(Edit(offset, offset, " " * column_count))
            elif line.strip():
                edits.append(Edit(offset, offset + min(indent, -column_count), ""))
            offset = self._source.get_next_line(offset)
        return edits

    def get_indented_text(self, start: int, end: int, column_count: int) -> str:
        """Return the text from `start` to `end` with `indent_lines` applied."""
        edits = self.indent_lines(start, end, column_count)
        relative_edits = [Edit(edit.start - start, edit.end - start, edit.text) for edit in edits]
        return apply_edits(self._text[start:end], relative_edits)

    @cached_property
    def _dash_indent(self) -> int:
        """The columns between a key and the dashes of its list, taken from the document's first block list."""
        for _, node in walk_nodes(self._document.root) if self._document.root else ():
            if isinstance(node, Mapping) and not node.is_alias:
                for key, value in node.written:
                    if isinstance(value, Sequence) and is_block_list(value):
                        line = self._source.get_line(value.items[0].start)
                        text = self._source.text[line.start : line.end]
                        return max(len(text) - len(text.lstrip(" ")) - self._source.get_indent(key.start), 0)
        return _DEFAULT_DASH_INDENT

    def render_block(self, items: list[str], *, key_indent: int = 0) -> str:
        """Return the text that follows the colon of a key at column `key_indent`."""
        prefix = self._source.newline + " " * (key_indent + self._dash_indent) + "- "
        return "".join(prefix + self.render(item) for item in items) or " []"

    def replace_items(self, key: Scalar, node: Node, items: list[str], *, is_in_flow: bool) -> list[Edit]:
        """Replace `node`, the value of `key`, with a list of `items`. A flow list stays a flow list."""
        if is_in_flow or not items or node.is_alias or (isinstance(node, Sequence) and node.is_flow):
            return [self.replace_value(key, node, self.render(items))]
        block_text = self.render_block(items, key_indent=self._source.get_indent(key.start))
        start = self.find_colon_end(key)
        self.replace_value(key, node, "")  # Raises if the value is shared or contains a comment.
        end = max(start, node.end)
        line_end = self._source.get_line(end).end
        return [Edit(start, line_end, self._source.text[end:line_end] + block_text)]

    def edit_block_items(self, node: Sequence, items: list[str]) -> tuple[list[Edit], list[str]]:
        """Make the block list `node` hold `items`, keeping comments and order. Return the edits and the items."""
        missing_items = dict.fromkeys(items)
        kept_items = []
        edits = []
        for index, item in enumerate(node.items):
            if isinstance(item, Scalar) and item.value in missing_items:
                del missing_items[item.value]
                kept_items.append(item.value)
            else:
                edits.append(self._remove_block_member(node, index, keep_comments=True))
        # This also raises if an alias shares the list.
        edits.append(self.insert_members(node, len(node.items), list(map(self.render, missing_items))))
        return edits, [*kept_items, *missing_items]


def is_block_list(node: Sequence) -> bool:
    return not node.is_flow and not node.is_alias
