"""Reads Hermes's schema cache, and tests whether a file still has the content that Hermes loaded."""

import json
import os
from datetime import datetime
from typing import Any, NamedTuple

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import MEGABYTE
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.host.machine import Machine, cache_probe

_SIZE_LIMIT = 16 * MEGABYTE


class SchemaCache(NamedTuple):
    records: dict[str, Any]
    time: datetime


@cache_probe
def read_schema_cache(machine: Machine, home: str) -> SchemaCache | None:
    """Return the cache of `home`; None if it is missing, unreadable, too large or not a JSON object."""
    path = os.path.join(home, "cache", "mcp_schema_cache.json")
    try:
        records = json.loads(machine.read_bytes(path, _SIZE_LIMIT))
    except CannotCheck, ValueError, RecursionError:
        return None
    time = machine.get_modified_time(path)
    return SchemaCache(records, time) if time and isinstance(records, dict) else None


@cache_probe
def _has_text(machine: Machine, path: str, text: str) -> bool:
    try:
        return Source.decode(path, machine.read_bytes(path, _SIZE_LIMIT)).text == text
    except CannotCheck:
        return False


def is_unchanged_since(machine: Machine, path: str, source: Source, time: datetime) -> bool:
    """Return whether `path` has had the text of `source` since `time`, which an unsaved or fixed text has not."""
    modified_time = machine.get_modified_time(path)
    return modified_time is not None and modified_time <= time and _has_text(machine, path, source.text)
