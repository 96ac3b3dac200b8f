"""Detects fixes that can stop a working server or tool.

A fix may change a setting only if its current value is a defect, so that nothing works with it. The restrictions
that the author wrote are exempt, since putting them into effect is the purpose of the fix.
"""

from collections.abc import Iterator
from datetime import date
from typing import Any

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.defects import coerce_mapping, parse_number
from hermes_mcp_lint.hermes.schema import Schema, get_server_schema, get_supported_keys
from hermes_mcp_lint.hermes.server import Server, parse_bool_like
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.filters import ineffective_filter, sanitized_name, unknown_tool

_RESTRICTION_PATHS = (("tools",), ("enabled",), ("disabled",), ("sampling", "enabled"), ("elicitation", "enabled"))
_FILTER_CHECKS = (ineffective_filter.check_server, sanitized_name.check_server, unknown_tool.check_server)


def may_break_server(deployment: Deployment, name: Any, old_value: Any, new_value: Any) -> bool:
    """Return whether changing the entry `name` to `new_value` can stop the server or a tool on any target version."""
    entry = deployment.loaded_entries[name]

    def breaks_on_version(version: VersionTracker) -> bool:
        old = Server(name, old_value, version, deployment.inputs.lookup, entry.path, node=entry.node)
        # With the unchanged `node`, the edited entry has the same tool list.
        new = Server(name, new_value, version, deployment.inputs.lookup, entry.path, node=entry.node)
        # Only the merged entry has the transport if the overlay supplies it.
        broken_paths = _get_broken_paths(old) | _get_broken_paths(deployment.build_server(entry, version) or old)
        changed_paths = [defect.path for defect in new.defects]
        changed_paths += _find_changed_settings(old.expanded, new.expanded, get_server_schema(), (), version)
        has_working_setting = any(path[:1] not in broken_paths for path in changed_paths)
        return has_working_setting or _adds_invalid_allowlist(deployment, old, new)

    return any(breaks for _, breaks in deployment.target.evaluate_versions(breaks_on_version))


def _get_broken_paths(server: Server) -> set[KeyPath]:
    """Return the top-level key paths whose values no working server depends on."""
    paths = {defect.path[:1] for defect in server.defects}
    if isinstance(server.raw.get("args"), str):  # some versions pass each character as an argument
        paths.add(("args",))
    return paths


def _find_changed_settings(
    old: Any, new: Any, schema: Schema, path: KeyPath, version: VersionTracker
) -> Iterator[KeyPath]:
    """Yield the path of each setting that Hermes interprets differently in `old` and `new`."""
    if path in _RESTRICTION_PATHS or repr(old) == repr(new):
        return
    if "properties" not in schema:
        if not _is_same_or_quoted(_coerce_value(old, schema, version), _coerce_value(new, schema, version)):
            yield path
        return
    for key, subschema in get_supported_keys(schema).items():
        default = subschema.get("default")
        old_item, new_item = (side.get(key, default) if isinstance(side, dict) else default for side in (old, new))
        yield from _find_changed_settings(old_item, new_item, subschema, (*path, key), version)


def _coerce_value(value: Any, schema: Schema, version: VersionTracker) -> Any:
    """Return `value` as Hermes converts it for a key of `schema`."""
    coerced: Any
    match schema.get("x-coercion"):
        case "truth":
            return bool(value)
        case "switch":
            coerced = parse_bool_like(value, version)
        case "number":
            coerced = parse_number(value)
        case _:
            return coerce_mapping(value) if "object" in schema.get("type", ()) else value
    return schema.get("default") if coerced is None else coerced


def _is_same_or_quoted(old: Any, new: Any) -> bool:
    """Return whether `new` equals `old`, apart from numbers, booleans and dates that became strings."""
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_is_same_or_quoted, old, new, strict=True))
    if isinstance(old, dict) and isinstance(new, dict):
        return _is_same_or_quoted([*old, *old.values()], [*new, *new.values()])
    return bool(old == new) or (isinstance(old, int | float | date) and isinstance(new, str))


def _adds_invalid_allowlist(deployment: Deployment, old: Server, new: Server) -> bool:
    """Return whether a new `include` has an entry that does not match, which blocks a tool that it names."""
    if old.filter.mode == "include" or new.filter.mode != "include":
        return False
    return any(
        problem.path[:2] == ("tools", "include") and problem.severity != "info"
        for check_server in _FILTER_CHECKS
        for problem in check_server(new, deployment)
    )
