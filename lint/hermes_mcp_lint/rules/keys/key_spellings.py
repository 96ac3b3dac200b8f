"""Maps an unknown key to the intended one, for a misspelling, another client's name or a wrong nesting level."""

from functools import cache, lru_cache

from hermes_mcp_lint.core.text import FuzzyMatcher, normalize_name
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.schema import Schema, get_schema_at, get_server_schema, get_supported_keys

TRANSPORT_PATHS = (("command",), ("url",))
PLATFORM_KEY_PREFIXES = ("enabledfor", "enabledon", "enabledplatform")
"""Normalized keys that resemble `enabled` but select platforms, which no key of an entry does."""


@cache
def _build_path_index() -> dict[str, KeyPath]:
    """Index each supported path by its normalized last key and by its aliases. Top-level keys take precedence."""
    top_level_schemas = get_supported_keys(get_server_schema())
    schemas: dict[KeyPath, Schema] = {
        (key, nested_key): nested_schema
        for key, schema in top_level_schemas.items()
        if key != "identity_header"
        for nested_key, nested_schema in get_supported_keys(schema).items()
    }
    schemas |= {(key,): schema for key, schema in top_level_schemas.items()}
    aliases = {normalize_name(alias): path for path in schemas for alias in schemas[path].get("x-aliases", ())}
    return {normalize_name(path[-1]): path for path in schemas} | aliases


@cache
def _build_matcher(parent_path: KeyPath) -> FuzzyMatcher:
    return FuzzyMatcher(get_supported_keys(get_schema_at(parent_path) or {}), cutoff=0.78, has_budget=False)


@lru_cache(maxsize=1024)
def find_intended_path(path: KeyPath) -> KeyPath | None:
    """Return the supported key path that the unknown `path` most likely stands for, or None."""
    parent_path = path[:-1]
    key = normalize_name(path[-1])
    if parent_path == ("tools",) and key in ("enabled", "disabled"):
        return "tools", "include" if key == "enabled" else "exclude"
    if key in ("disabled", "disable") or key.startswith(PLATFORM_KEY_PREFIXES):
        return None
    nested_path = (*parent_path, *str(path[-1]).split(".", 1))
    if len(nested_path) > len(path) and get_schema_at(nested_path):
        return nested_path
    sibling_key = _build_matcher(parent_path).find_nearest(key)
    indexed_path = _build_path_index().get(key)
    if sibling_key and (normalize_name(sibling_key) == key or not indexed_path):
        return *parent_path, sibling_key
    return indexed_path
