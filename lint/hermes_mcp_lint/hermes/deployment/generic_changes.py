"""Compares the inputs that `access_inputs` marks as `Generic`."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.deployment import access_inputs
from hermes_mcp_lint.hermes.deployment.access_inputs import WEBHOOK_ROUTES, Generic, Treatment
from hermes_mcp_lint.hermes.deployment.effective_config import EffectiveConfig
from hermes_mcp_lint.hermes.deployment.json_files import parse_optional_object
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.versions import VersionTracker


class GenericChange(NamedTuple):
    """`key_path` is absolute in the merged config unless `document` is set. No text holds a value."""

    kind: str
    key_path: KeyPath
    description: str
    consequence: str
    document: Document | None = None


class _ValuePair(NamedTuple):
    treatment: Generic
    name: str
    key_path: KeyPath
    old: Any
    new: Any
    document: Document | None = None


def _select_generic(table: dict[str, Treatment]) -> list[tuple[str, tuple[str, ...], Generic]]:
    return [(name, tuple(name.split(".")), row) for name, row in table.items() if isinstance(row, Generic)]


_SERVER_KEYS = _select_generic(access_inputs.SERVER_KEYS)
_SETTINGS = _select_generic(access_inputs.SETTINGS)
_VARIABLES = _select_generic(access_inputs.VARIABLES)
GENERIC_VARIABLES = [name for name, _, _ in _VARIABLES]


def iterate_generic_values(server: Server, config: EffectiveConfig) -> Iterator[tuple[str, str, Any]]:
    """Yield the kind, name and value of each compared key and webhook route that is set for `server`."""
    values = [(row, name, _get_nested(server.raw, path)) for name, path, row in _SERVER_KEYS]
    values += [(row, name, config.get_value(path, server.version)) for name, path, row in _SETTINGS]
    values.append((WEBHOOK_ROUTES, "subscriptions", parse_optional_object(config.inputs.webhook_subscriptions)))
    for row, name, value in values:
        if row is WEBHOOK_ROUTES:
            for route in value if isinstance(value, dict) else ():
                yield row.kind, f"{name}.{route}", sorted(_parse_route_list(_get_nested(value, (route, "toolsets"))))
        elif value is not None and row.transport in (None, "http" if server.is_http else "stdio"):
            yield row.kind, name, value


class ListOverride(NamedTuple):
    """An input that replaces the toolset list of `platform`. An empty `toolsets` selects every server."""

    description: str
    platform: str
    toolsets: frozenset[str]
    location: tuple[Document, KeyPath]


def iterate_list_overrides(config: EffectiveConfig, version: VersionTracker) -> Iterator[ListOverride]:
    """Yield `agent.coding_context` if it may be `focus`, and each webhook route that has a toolset list."""
    document = config.inputs.webhook_subscriptions
    route_tables: list[tuple[Any, KeyPath, Document | None]] = [(parse_optional_object(document), (), document)]
    for name, path, row in _SETTINGS:
        value = config.get_value(path, version)
        if row is WEBHOOK_ROUTES:
            route_tables.append((value, path, None))
        elif name == "agent.coding_context" and row.may_widen(None, value):
            yield ListOverride(f"`{name}`", "cli", frozenset(), config.locate(path))
    for routes, table_path, document in route_tables:
        for route in routes if isinstance(routes, dict) else ():
            if toolsets := _parse_route_list(_get_nested(routes, (route, "toolsets"))):
                key_path = (*table_path, route, "toolsets")
                location = (document, key_path) if document else config.locate(key_path)
                yield ListOverride("the toolset list of a route", "webhook", frozenset(toolsets), location)


def find_generic_changes(
    old: Server, new: Server, before: EffectiveConfig, after: EffectiveConfig
) -> Iterator[GenericChange]:
    """Yield each change that may widen the access of `new`, an entry of `after` that was `old` in `before`."""
    server_pairs = filter(_may_widen, _pair_server_keys(old, new))
    for pair in (*server_pairs, *_list_shared_changes(before, after, old.version, new.version)):
        row = pair.treatment
        if row.transport not in (None, "http" if new.is_http else "stdio"):
            continue
        if row.kind != "sampling" or (old.declares_capability("sampling") and new.declares_capability("sampling")):
            yield GenericChange(row.kind, pair.key_path, f"{pair.name} changed", row.consequence, pair.document)


def _may_widen(pair: _ValuePair) -> bool:
    return pair.old != pair.new and pair.treatment.may_widen(pair.old, pair.new)


def _pair_server_keys(old: Server, new: Server) -> Iterator[_ValuePair]:
    for name, path, row in _SERVER_KEYS:
        if path[0] in old.raw or path[0] in new.raw:
            old_value, new_value = (_get_nested(server.effective_config, path) for server in (old, new))
            yield _ValuePair(row, f"`{name}`", (*new.path, *path), old_value, new_value)


@lru_cache(maxsize=1)
def _list_shared_changes(
    before: EffectiveConfig, after: EffectiveConfig, old_version: VersionTracker, new_version: VersionTracker
) -> list[_ValuePair]:
    """Return the changed settings, variables and files, which are the same for every server."""
    pairs: list[_ValuePair] = []
    for name, path, row in _SETTINGS:
        old, new = before.get_value(path, old_version), after.get_value(path, new_version)
        if row is WEBHOOK_ROUTES:
            pairs += _pair_routes(old, new, path)
        else:
            pairs.append(_ValuePair(row, f"`{name}`", path, old, new))
    for name, _, row in _VARIABLES:
        old, new = (config.inputs.lookup(name) or None for config in (before, after))
        pairs.append(_ValuePair(row, f"the variable `{name}`", (SECTION,), old, new))
    document = after.inputs.webhook_subscriptions
    old, new = map(parse_optional_object, (before.inputs.webhook_subscriptions, document))
    pairs += _pair_routes(old, new, (), document)
    return list(filter(_may_widen, pairs))


def _get_nested(value: Any, path: KeyPath) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _pair_routes(old: Any, new: Any, path: KeyPath, document: Document | None = None) -> Iterator[_ValuePair]:
    """Yield the first route of `new` whose toolset list changed. A route without one uses that of the platform."""
    for name in new if isinstance(new, dict) else ():
        key_path = (name, "toolsets")
        old_names, new_names = (_parse_route_list(_get_nested(routes, key_path)) for routes in (old, new))
        if old_names != new_names:
            description = "the toolset list of a webhook route"
            yield _ValuePair(WEBHOOK_ROUTES, description, (*path, *key_path), old_names, new_names, document)
            return


def _parse_route_list(value: Any) -> set[str]:
    return {str(name).strip() for name in value} - {""} if isinstance(value, list) else set()
