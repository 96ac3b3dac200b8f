"""Find the server entries in a document, including those at key paths that Hermes does not read."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from hermes_mcp_lint.core.text import FuzzyMatcher, normalize_name
from hermes_mcp_lint.document.nodes import KeyPath, Mapping, Node, Scalar, Sequence
from hermes_mcp_lint.hermes.schema import get_server_schema

SECTION = "mcp_servers"

_LIST_NAME_KEYS = ("name", "id")
_TRANSPORT_KEYS = ("command", "url", "serverUrl", "httpUrl")
_FILTER_KEYS = ("include", "exclude")
_SERVER_ONLY_KEYS = {*_FILTER_KEYS, *"command args env url headers enabled ssl_verify connect_timeout".split()}
"""Server settings that have no meaning at the top level."""
_SCOPE_KEYS = {"profiles", "platforms", "agent", "agents", "gateway", "delegation", "cron"}
"""Top-level keys under which users try to scope `mcp_servers`."""
_EXTENSION_PREFIXES = ("x-", ".")


class ServerEntry(NamedTuple):
    name: Any
    path: KeyPath
    node: Node
    is_loaded: bool
    """False in a misplaced section, whose entries are still checked."""
    name_key: str | None = None
    """The key that holds the name, if the entry is a list item."""


class MisplacementKind(Enum):
    WRONG_KEY = auto()
    NESTED_SECTION = auto()
    LIST = auto()
    SCALAR = auto()
    UNNAMED_SERVER = auto()
    OUTDENTED_SERVER = auto()
    OUTDENTED_FILTER = auto()
    OUTDENTED_SETTING = auto()
    DOTTED_KEY = auto()


class Misplacement(NamedTuple):
    kind: MisplacementKind
    path: KeyPath
    node: Node


def is_server_like(node: Node | None) -> bool:
    if not isinstance(node, Mapping):
        return False
    return any(isinstance(node.get(key), Scalar | Sequence) for key in _TRANSPORT_KEYS)


def _has_server_child(node: Node) -> bool:
    return any(is_server_like(child) for _, child in node.iterate_children())


def _is_server_collection(node: Node) -> bool:
    return not is_server_like(node) and _has_server_child(node)


def find_misplacements(root: Mapping) -> Iterator[Misplacement]:
    """Yield the servers and server settings in `root` that Hermes ignores because of their key path or type."""
    follows_section = False
    for key, (_, node) in root.pairs.items():
        if key == SECTION:
            follows_section = True
            yield from _check_section(node)
        elif follows_section and (kind := _classify_outdented_key(key, node)):
            yield Misplacement(kind, (key,), node)
        else:
            follows_section = False
            if SECTION in root.pairs and _is_tool_filter(key, node):
                yield Misplacement(MisplacementKind.OUTDENTED_FILTER, (key,), node)
            elif isinstance(key, str):
                yield from _check_top_level_key(key, node)


def _classify_outdented_key(key: Any, node: Node) -> MisplacementKind | None:
    """Classify a top-level `key` that directly follows the section; return None if it is unrelated."""
    if node.is_shared:
        return None
    if isinstance(node, Mapping) and is_server_like(node):
        has_only_server_keys = all(name in get_server_schema()["properties"] for name in node.pairs)
        return MisplacementKind.OUTDENTED_SERVER if has_only_server_keys else None
    if _is_tool_filter(key, node):
        return MisplacementKind.OUTDENTED_FILTER
    return MisplacementKind.OUTDENTED_SETTING if key in _SERVER_ONLY_KEYS else None


def _is_tool_filter(key: Any, node: Node) -> bool:
    if key != "tools" or node.is_shared or not isinstance(node, Mapping):
        return False
    return any(name in node.pairs for name in _FILTER_KEYS)


def _check_section(section: Node) -> Iterator[Misplacement]:
    if isinstance(section, Scalar) and section.value is not None:
        yield Misplacement(MisplacementKind.SCALAR, (SECTION,), section)
    elif isinstance(section, Sequence):
        yield Misplacement(MisplacementKind.LIST, (SECTION,), section)
    elif is_server_like(section):
        if not _has_server_child(section):
            yield Misplacement(MisplacementKind.UNNAMED_SERVER, (SECTION,), section)
    elif isinstance(section, Mapping):
        for name, (_, node) in section.pairs.items():
            if normalize_name(name) in ("mcpservers", "servers") and _is_server_collection(node):
                yield Misplacement(MisplacementKind.WRONG_KEY, (SECTION, name), node)


def _check_top_level_key(key: str, node: Node) -> list[Misplacement]:
    if key.startswith(f"{SECTION}."):
        return [Misplacement(MisplacementKind.DOTTED_KEY, (key,), node)]
    if isinstance(node, Scalar) or key.startswith(_EXTENSION_PREFIXES):
        return []
    return list(_find_wrong_keys((key,), node)) or list(_find_nested_sections((key,), node))


def _find_wrong_keys(path: KeyPath, node: Node) -> Iterator[Misplacement]:
    """Yield servers under `mcpServers`, `mcp.servers`, a misspelled key, or an `mcp_servers` indented by one level."""
    if node.is_shared or isinstance(node, Scalar):
        return
    if _is_misnamed_section(path, node):
        yield Misplacement(MisplacementKind.WRONG_KEY, path, node)
    elif isinstance(node, Mapping) and len(path) == 1:
        for key, (_, child) in node.pairs.items():
            if path[0] == "mcp" or (isinstance(key, str) and key.startswith("mcp")):
                yield from _find_wrong_keys((*path, key), child)


def _is_misnamed_section(path: KeyPath, node: Node) -> bool:
    if len(path) > 1:
        return _is_server_collection(node)
    key = path[0].lower()
    if "mcp" in key:
        return any(node.iterate_children()) if normalize_name(key) == "mcpservers" else _is_server_collection(node)
    if ("serv" not in key and "sever" not in key) or not _is_server_collection(node):
        return False
    return key.endswith("servers") or FuzzyMatcher([SECTION]).find_nearest(key) is not None


def _find_nested_sections(path: KeyPath, node: Node) -> Iterator[Misplacement]:
    """Yield each `mcp_servers` key below `node`. Plugins define their own settings and are exempt."""
    if node.is_shared or path[0] == "plugins":
        return
    for step, child in node.iterate_children():
        if step != SECTION:
            if not isinstance(child, Scalar):
                yield from _find_nested_sections((*path, step), child)
        elif not child.is_shared and (path[0] in _SCOPE_KEYS or _is_server_collection(child)):
            yield Misplacement(MisplacementKind.NESTED_SECTION, (*path, step), child)


def find_entries(root: Mapping, misplaced: list[Misplacement]) -> Iterator[ServerEntry]:
    """Yield the entries that Hermes loads from `root`, then those in `misplaced`."""
    section = root.get(SECTION)
    misplaced_paths = {misplacement.path for misplacement in misplaced}
    if isinstance(section, Mapping) and (SECTION,) not in misplaced_paths:
        for name, (_, node) in section.pairs.items():
            if (SECTION, name) not in misplaced_paths:
                yield ServerEntry(name, (SECTION, name), node, is_loaded=True)
    for misplacement in misplaced:
        yield from find_misplaced_entries(misplacement)


def find_misplaced_entries(misplacement: Misplacement) -> Iterator[ServerEntry]:
    kind, path, node = misplacement
    if kind is MisplacementKind.OUTDENTED_SERVER:
        yield ServerEntry(path[0], path, node, is_loaded=False)
    elif kind in (MisplacementKind.WRONG_KEY, MisplacementKind.LIST) and isinstance(node, Sequence):
        for index, item in enumerate(node.items):
            if entry := parse_list_entry((*path, index), item):
                yield entry
    elif kind is MisplacementKind.WRONG_KEY and isinstance(node, Mapping):
        for name, (_, child) in node.pairs.items():
            if isinstance(child, Mapping):
                yield ServerEntry(name, (*path, name), child, is_loaded=False)


def parse_list_entry(path: KeyPath, item: Node) -> ServerEntry | None:
    """Return the entry for a list `item` of the form `{name: files, command: ...}` or `{files: {command: ...}}`."""
    if not isinstance(item, Mapping):
        return None
    for name_key in _LIST_NAME_KEYS:
        name = item.get(name_key)
        if isinstance(name, Scalar) and name.text:
            return ServerEntry(name.text, path, item, is_loaded=False, name_key=name_key)
    if len(item.pairs) == 1:
        key, value = item.written[0]
        if isinstance(value, Mapping):
            return ServerEntry(key.value, (*path, key.value), value, is_loaded=False)
    return None
