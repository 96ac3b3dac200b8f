"""Masking for a line that has no syntax tree. Roles are inferred from the keys of less indented lines."""

import re
from collections.abc import Iterator

from hermes_mcp_lint.secrets.allowlist import KEYWORDS, find_hidden_ranges
from hermes_mcp_lint.secrets.entry import get_value_label
from hermes_mcp_lint.secrets.launch_words import find_launch_words
from hermes_mcp_lint.secrets.ranges import Range, shift_ranges
from hermes_mcp_lint.secrets.roles import Role, get_child_role, get_key_role, get_scalar_role

_INDENT = r"[\s\u200b\ufeff>]*+(?:-\s++)*+"
_KEY = r"""["']?([A-Za-z_<][\w.<-]{0,80}+)["']?[ \t]?[:：]"""
_FLOW_KEY = r"""[{,] ?(?:"([A-Za-z_][\w.-]{0,80}+)" ?:|([A-Za-z_][\w.-]{0,80}+): )"""


def find_unparsed_ranges(line: str, preceding_lines: list[str]) -> Iterator[Range]:
    """Yield the ranges to mask in `line`. `preceding_lines` are in file order."""
    role = _infer_parent_role(line, preceding_lines)
    offset = _get_indent(line)
    label = ""
    is_list_item = "-" in line[:offset]
    if key := _match_key(line):
        yield from shift_ranges(find_hidden_ranges(key[1], get_key_role(role)), key.start(1))
        may_quote_prompt = role is Role.JOB and key[1] in ("name", "prompt")
        role = Role.SECRET if may_quote_prompt else get_child_role(role, key[1])
        label = get_value_label((key[1],))
        offset = key.end()
    elif is_list_item and preceding_lines:
        previous_line = preceding_lines[-1]
        label = get_value_label((), previous_line[_get_indent(previous_line) :].strip("\"' "))
    elif role is not Role.ARGUMENT:
        role = Role.FREE_TEXT
    value, separator, comment = line[offset:].partition(" #")
    role = get_scalar_role(role, label, value.strip("\"' "), is_list_item=is_list_item)
    yield from shift_ranges(_find_value_ranges(value, role, label), offset)
    if separator:
        yield len(line) - len(comment), len(line)


def _find_value_ranges(value: str, role: Role, label: str) -> Iterator[Range]:
    if label == "client_cert":
        role = Role.FREE_TEXT
    words = value.split()
    public_words = find_launch_words(words) if role is Role.COMMAND else frozenset()
    offset = 0
    item_role = role
    is_tools_mapping = role is Role.NAME and label == "tools"
    pair_role = Role.FREE_TEXT if role is Role.NAME else role
    if role is not Role.SECRET and value.lstrip().startswith(("{", "[")):
        for key in re.finditer(_FLOW_KEY, value):
            yield from shift_ranges(_find_item_ranges(value[offset : key.start()], item_role), offset)
            offset = key.end()
            item_role = get_child_role(Role.TOOLS, key[1] or key[2]) if is_tools_mapping else pair_role
    yield from shift_ranges(_find_item_ranges(value[offset:], item_role, public_words), offset)


def _find_item_ranges(text: str, role: Role, public_words: frozenset[str] = frozenset()) -> list[Range]:
    """Return the ranges to mask in `text`. It is no name if it may contain a mapping."""
    if role is Role.NAME and re.search("[{:]", text):
        role = Role.FREE_TEXT
    return find_hidden_ranges(text, role, public_words)


def _get_indent(line: str) -> int:
    match = re.match(_INDENT, line)
    return match.end() if match else 0


def _match_key(line: str) -> re.Match[str] | None:
    """Match a leading key. Without a following space, only a known key is distinct from `user:password`."""
    key = re.compile(_KEY).match(line, _get_indent(line))
    if key and (not line[key.end() : key.end() + 1].strip() or key[1] in KEYWORDS or key[0].startswith('"')):
        return key
    return None


def _infer_parent_role(line: str, preceding_lines: list[str]) -> Role:
    ancestor_keys: list[str] = []
    indent = _get_indent(line)
    for candidate in reversed(preceding_lines):
        candidate_indent = _get_indent(candidate)
        if candidate_indent >= indent or candidate[candidate_indent:][:1] in ("", "#", "{", "["):
            continue
        indent = candidate_indent
        key = _match_key(candidate)
        if not key or not re.match(r"\s*+(?:[{\[]|&\S+)?\s*+(?:#|$)", candidate[key.end() :]):
            # `line` continues a scalar, or is indented too far below a setting.
            return Role.SERVER if key and _has_known_key(line) else Role.FREE_TEXT
        ancestor_keys.append(key[1])
    role = Role.SECTION
    for ancestor_key in reversed(ancestor_keys):
        role = get_child_role(role, ancestor_key)
    return role


def _has_known_key(line: str) -> bool:
    key = _match_key(line)
    return key is not None and key[1] in KEYWORDS and key[1] not in ("name", "type")
