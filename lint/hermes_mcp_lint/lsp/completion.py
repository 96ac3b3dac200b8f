"""Completion of keys, values and names."""

import json
import re
from contextlib import suppress

from lsprotocol import types

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.fix.editor import render_value
from hermes_mcp_lint.hermes.schema import Schema, get_schema_at, get_supported_keys
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.lsp.buffer import Buffer
from hermes_mcp_lint.lsp.cursor_context import CursorContext
from hermes_mcp_lint.lsp.hover import FILTER_PATHS, describe_key
from hermes_mcp_lint.lsp.name_completion import list_server_items, list_tool_items, list_variable_items

_MAX_PREFIX_LENGTH = 500


def compute_completions(buffer: Buffer, offset: int) -> list[types.CompletionItem]:
    """Return the keys, values or names that can replace the word ending at `offset`."""
    deployment = buffer.find_deployment(offset)
    text = buffer.source.text
    line_prefix = text[max(buffer.source.get_line(offset).start, offset - _MAX_PREFIX_LENGTH) : offset]
    if buffer.file is None or deployment is None or re.search(r"(?<!\S)#", line_prefix):
        return []
    word = re.search(r"[\w./*-]*$", line_prefix)
    word_start = offset - len(word[0].removeprefix("-") if word else "")
    quote = text[word_start - 1] if text.endswith(("'", '"'), 0, word_start) else ""
    scalar_start = word_start - len(quote)
    cursor = CursorContext(deployment.document.text[: scalar_start - deployment.document.base])
    if reference := re.search(r"\$\{(?:env:)?(\w*)$", line_prefix):
        items = list_variable_items(buffer.file, deployment, is_in_entry=cursor.key_path[:1] == (SECTION,))
        return _add_reference_edits(items, buffer, offset - len(reference[1]), offset)
    if re.search(r"[\]}]\s*$", line_prefix):
        return []

    edit_range = buffer.get_range(word_start, offset)
    config_index = buffer.file.deployments.index(deployment)
    match cursor.key_path:
        case ("platform_toolsets", _) | ("agent", "disabled_toolsets"):
            file = _repair_syntax(buffer, config_index, cursor, scalar_start, offset)
            items = list_server_items(file, config_index)
        case (section, server_name, *entry_path) if section == SECTION and tuple(entry_path) in FILTER_PATHS:
            file = _repair_syntax(buffer, config_index, cursor, scalar_start, offset)
            items = list_tool_items(file, config_index, server_name)
        case (section, _, *entry_path) if section == SECTION:
            return _complete_schema(get_schema_at(tuple(entry_path)) or {}, cursor, edit_range, is_quoted=bool(quote))
        case _:
            return []
    for index, item in enumerate(items):
        item.sort_text = f"{index:05}"
        item.text_edit = types.TextEdit(edit_range, _render_list_item(item.label, cursor, quote, text[word_start - 1]))
    return items


def _repair_syntax(buffer: Buffer, config_index: int, cursor: CursorContext, start: int, end: int) -> ConfigFile:
    """If the config does not parse, remove the scalar between `start` and `end`, and close the open brackets."""
    file = buffer.file
    assert file
    if file.deployments[config_index].document.root is not None:
        return file
    text = file.source.text
    after_cursor, after_line = text[end:], text[file.source.get_line(end).end :]
    brackets = cursor.closing_brackets
    for suffix in dict.fromkeys([after_cursor, brackets[:1] + after_cursor, brackets + after_line, after_line]):
        with suppress(CannotCheck):
            repaired_file = file.replace_text(text[:start] + suffix)
            if repaired_file and repaired_file.deployments[config_index].document.root is not None:
                return buffer.load_edited_file(repaired_file.source.text)
    return file


def _render_list_item(name: str, cursor: CursorContext, quote: str, previous_character: str) -> str:
    """Return `name` as an item of the list at `cursor`, with the list's syntax if that has not been typed."""
    if quote:
        return render_value(name, quote)[1:-1]
    if cursor.is_in_sequence:
        return f" {render_value(name)}" if previous_character == "-" else render_value(name)
    return f"- {render_value(name)}" if cursor.expects_key else render_value([name])


def _add_reference_edits(
    items: list[types.CompletionItem], buffer: Buffer, start: int, offset: int
) -> list[types.CompletionItem]:
    """Replace the variable name that begins at `start`, and close the reference exactly once."""
    remainder = re.compile(r"\w*\}").match(buffer.source.text, offset)
    edit_range = buffer.get_range(start, remainder.end() if remainder else offset)
    for item in items:
        item.text_edit = types.TextEdit(edit_range, item.label + "}")
    return items


def _complete_schema(
    schema: Schema, cursor: CursorContext, edit_range: types.Range, *, is_quoted: bool
) -> list[types.CompletionItem]:
    if cursor.expects_key:
        return _complete_keys(schema, edit_range, is_quoted=is_quoted)
    return [
        types.CompletionItem(value, kind=types.CompletionItemKind.Value, text_edit=types.TextEdit(edit_range, value))
        for value in _suggest_values(schema)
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
