"""Completion. It scans the text before the cursor, because an incomplete line is rarely valid YAML."""

import json
import re

from lsprotocol import types

from hermes_mcp_lint.fix.editor import render_value
from hermes_mcp_lint.hermes.schema import Schema, get_schema_at, get_supported_keys
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.lsp.buffer import Buffer
from hermes_mcp_lint.lsp.hover import FILTER_PATHS, MAX_DESCRIPTION_LENGTH, describe_key
from hermes_mcp_lint.tool_lists.tool_list import ToolList

_KEY = r"""(?:"([^"]*)"|'([^']*)'|([^\s"'#,:\[\]{}][^#,\[\]{}]*?))[ \t]*:(?=\s|$|(?<=["']:))"""
_TOKEN = re.compile(rf"""(?m){_KEY}|[\[\]{{}},]|"[^"\n]*"|'[^'\n]*'|(?<!\S)#.*|[^\s,\[\]{{}}]+""")
_MAX_PREFIX_LENGTH = 500
_MAX_SCANNED_LINE_LENGTH = 2000


class _CursorContext:
    """The YAML context at the end of `text`, tracked by indentation in block style and by brackets in flow style."""

    def __init__(self, text: str) -> None:
        self.expects_key = True
        self.is_in_sequence = False
        self._block_keys: list[tuple[int, str]] = []
        """The indentation and key of each enclosing block mapping."""
        self._flow_keys: list[tuple[str, str | None]] = []
        """The bracket and current key of each open flow collection."""
        *previous_lines, cursor_line = (line[:_MAX_SCANNED_LINE_LENGTH] for line in re.split(r"\r\n?|\n", text))
        for line in previous_lines:
            if line.lstrip(" ")[:1] not in ("", "#"):
                self._scan_line(line)
        self._scan_line(cursor_line)

    @property
    def key_path(self) -> tuple[str, ...]:
        return (*(key for _, key in self._block_keys), *(key for _, key in self._flow_keys if key))

    def _scan_line(self, line: str) -> None:
        content = line.lstrip(" ")
        indent = len(line) - len(content)
        if self._block_keys and indent <= self._block_keys[-1][0] and not content.startswith(("]", "}")):
            self._flow_keys = []  # Recover from an unclosed bracket.
        if not self._flow_keys:
            self.expects_key = True
            self.is_in_sequence = content.startswith("-")
            # A sequence item may have the same indentation as its parent key.
            max_parent_indent = indent if self.is_in_sequence else indent - 1
            self._block_keys = [block for block in self._block_keys if block[0] <= max_parent_indent]
        for token in _TOKEN.finditer(content.removeprefix("-")):
            key = next(filter(None, token.groups()), None)
            if key is not None and self.expects_key:
                self._enter_key(key, indent)
            else:
                self._scan_flow_indicator(token[0])

    def _enter_key(self, key: str, indent: int) -> None:
        if self._flow_keys:
            self._flow_keys[-1] = (self._flow_keys[-1][0], key)
        else:
            self._block_keys.append((indent + len("- ") if self.is_in_sequence else indent, key))
        self.expects_key = False

    def _scan_flow_indicator(self, token: str) -> None:
        if token in ("[", "{"):
            self._flow_keys.append((token, None))
            self.expects_key = token == "{"
            self.is_in_sequence = token == "["
        elif token in ("]", "}"):
            self._flow_keys = self._flow_keys[:-1]
        elif token == "," and self._flow_keys:
            bracket = self._flow_keys[-1][0]
            self._flow_keys[-1] = (bracket, None)
            self.expects_key = bracket == "{"


def compute_completions(buffer: Buffer, offset: int) -> list[types.CompletionItem]:
    """Return the keys, values or tool names that can replace the word ending at `offset`."""
    deployment = buffer.find_deployment(offset)
    text = buffer.source.text
    line_prefix = text[max(buffer.source.get_line(offset).start, offset - _MAX_PREFIX_LENGTH) : offset]
    if deployment is None or re.search(r"(?<!\S)#", line_prefix):
        return []
    word = re.search(r"[\w./*-]*$", line_prefix)
    word_start = offset - len(word[0].removeprefix("-") if word else "")
    is_quoted = text[word_start - 1 : word_start] in ("'", '"')
    scalar_start = word_start - 1 if is_quoted else word_start
    cursor = _CursorContext(deployment.document.text[: scalar_start - deployment.document.base])
    if cursor.key_path[:1] != (SECTION,) or len(cursor.key_path) == 1:
        return []

    edit_range = buffer.get_range(word_start, offset)
    entry_path = cursor.key_path[2:]
    if entry_path in FILTER_PATHS:
        tool_list = deployment.snapshot.get(cursor.key_path[1])
        return _complete_tool_names(tool_list, cursor, edit_range, is_quoted=is_quoted) if tool_list else []
    schema = get_schema_at(entry_path) or {}
    if cursor.expects_key:
        return _complete_keys(schema, edit_range, is_quoted=is_quoted)
    return [
        types.CompletionItem(value, kind=types.CompletionItemKind.Value, text_edit=types.TextEdit(edit_range, value))
        for value in _suggest_values(schema)
    ]


def _complete_tool_names(
    tool_list: ToolList, cursor: _CursorContext, edit_range: types.Range, *, is_quoted: bool
) -> list[types.CompletionItem]:
    item_prefix = "- " if cursor.expects_key and not cursor.is_in_sequence else ""
    return [
        types.CompletionItem(
            tool.name,
            kind=types.CompletionItemKind.Function,
            documentation=tool.description[:MAX_DESCRIPTION_LENGTH],
            text_edit=types.TextEdit(edit_range, tool.name if is_quoted else item_prefix + render_value(tool.name)),
        )
        for tool in tool_list.tools.values()
        if tool.name.isprintable()
    ]


def _complete_keys(schema: Schema, edit_range: types.Range, *, is_quoted: bool) -> list[types.CompletionItem]:
    return [
        types.CompletionItem(
            key,
            kind=types.CompletionItemKind.Property,
            documentation=describe_key(key_schema),
            text_edit=types.TextEdit(edit_range, key if is_quoted else f"{key}: "),
        )
        for key, key_schema in get_supported_keys(schema).items()
    ]


def _suggest_values(schema: Schema) -> list[str]:
    if "examples" in schema:
        return list(schema["examples"])
    if isinstance(schema.get("default"), bool):
        return ["true", "false"]
    return [json.dumps(schema["default"])] if "default" in schema else []
