"""The effect of a fix on the parsed data, independent of the source text."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from hermes_mcp_lint.engine.resolved_fix import Action, ValueChange


def apply_changes(data: Any, changes: Iterable[ValueChange]) -> Any:
    """Apply `changes` to `data` in place and return the new root. List indices refer to the unchanged `data`."""
    holder = {"root": data}
    list_changes: list[tuple[ValueChange, list[Any]]] = []
    for change in changes:
        *parent_path, key = "root", *change.path
        parent = _ensure_container(holder, parent_path)
        if change.action is Action.SET:
            parent[key] = deepcopy(change.value)
        elif isinstance(parent, dict):
            parent.pop(key, None)
        else:
            list_changes.append((change, parent))
    # Descending order keeps the remaining indices valid; at one index, the deletion precedes the insertion.
    list_changes.sort(key=lambda pair: (pair[0].path[-1], pair[0].action is Action.DELETE), reverse=True)
    for change, items in list_changes:
        index = change.path[-1]
        if change.action is Action.DELETE:
            del items[index]
        else:
            items[index:index] = change.value
    return holder["root"]


def _ensure_container(container: Any, path: list[Any]) -> Any:
    """Return the collection at `path`, creating a mapping for each missing or scalar value on the way."""
    for key in path:
        if isinstance(container, dict) and not isinstance(container.get(key), dict | list):
            container[key] = {}
        container = container[key]
    return container
