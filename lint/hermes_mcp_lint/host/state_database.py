"""Reads the names and times of tool calls from Hermes's `state.db`, and nothing else of the conversations."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.hermes.usage import CallHistory, CallRecord
from hermes_mcp_lint.host.file_tree import FileSignature, get_file_signature

BATCH_SIZE = 200
"""Rows in one statement. With a rollback journal, a commit of Hermes waits for the running statement."""
LOCK_TIMEOUT_SECONDS = 3.0
_WAL_HEADER_OFFSET = 18
_WAL_HEADER_VALUE = b"\2\2"
_READABLE_COLUMNS = {
    "messages": {"id", "session_id", "role", "tool_name", "tool_call_id", "tool_calls", "timestamp"},
    "sessions": {"id", "source"},
    "json_each": {"key", "value", "type"},
}
# Hermes also ignores a timestamp that is text or out of range, which old versions and database recovery can store.
_TIMESTAMP = "CASE WHEN timestamp > 0 AND timestamp <= 4.2e9 THEN timestamp END"
_BATCH_QUERY = f"""
    SELECT MAX(id), MIN(timestamp), MAX(timestamp)
    FROM (SELECT id, {_TIMESTAMP} AS timestamp FROM messages WHERE id > ? ORDER BY id LIMIT ?)
"""
# Some sessions name a tool only in the assistant's `tool_calls`. SQLite extracts the name, so no argument is
# returned. With tool search, the name is `tool_call`, and the tools are `name` or `calls[].name` of its arguments.
_CALLS_QUERY = f"""
    WITH requests AS (
        SELECT m.session_id, m.timestamp,
            COALESCE(json_extract(c.value, '$.id'), m.id || ':' || c.key) AS call_id,
            json_extract(c.value, '$.function.name') AS name,
            json_extract(c.value, '$.function.arguments') AS arguments
        FROM messages m, json_each(CASE WHEN json_valid(m.tool_calls) THEN m.tool_calls END) c
        WHERE m.id > :after AND m.id <= :last AND m.role = 'assistant' AND c.type = 'object'
            AND m.tool_calls GLOB '*mcp_*'
    ), deferred_requests AS (
        SELECT session_id, timestamp, call_id, CASE WHEN json_valid(arguments) THEN arguments END AS arguments
        FROM requests WHERE name = 'tool_call'
    ), calls AS (
        SELECT 'tool' AS role, session_id, timestamp, COALESCE(tool_call_id, id) AS call_id, tool_name AS name
        FROM messages WHERE id > :after AND id <= :last AND role = 'tool'
        UNION ALL
        SELECT 'assistant', session_id, timestamp, call_id, name FROM requests
        UNION ALL
        SELECT 'assistant', session_id, timestamp, call_id || ':' || COALESCE(c.key, ''),
            json_extract(CASE WHEN c.type = 'object' THEN c.value ELSE arguments END, '$.name')
        FROM deferred_requests LEFT JOIN json_each(arguments, '$.calls') c
    )
    SELECT CAST(name AS TEXT), CAST(COALESCE(s.source, 'unknown') AS TEXT), session_id, role, call_id, {_TIMESTAMP}
    FROM calls LEFT JOIN sessions s ON s.id = session_id WHERE name GLOB 'mcp_*'
"""

type _Call = tuple[str, str, str, str, object, float | None]
"""The name, platform, session ID, message role, call ID and timestamp."""


def read_database(path: str) -> CallHistory:
    """Raises `CannotCheck` if the file at `path` is unreadable, locked, corrupt or has an unknown schema."""
    try:
        real_path = os.path.realpath(path)
        return _read_consistently(real_path, get_file_signature(real_path), _get_wal_signature(real_path))
    except OSError as error:
        cause = error.strerror
    except sqlite3.Error as error:
        is_schema_error = getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_AUTH)
        cause = f"unknown schema ({error})" if is_schema_error else str(error)
    except TypeError, ValueError, OverflowError:
        cause = "unknown schema (`messages.id` or `messages.timestamp` has an invalid value)"
    raise CannotCheck(f"cannot read tool usage from {path}: {cause}")


def _get_wal_signature(path: str) -> FileSignature:
    """Omit `st_ctime`, which a read as root changes: SQLite then sets the owner of the `-wal` file."""
    try:
        status = os.stat(f"{path}-wal")
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


@lru_cache(maxsize=4)
def _read_consistently(path: str, signature: FileSignature, wal_signature: FileSignature) -> CallHistory:
    """Read an idle WAL database as immutable, since `mode=ro` alone would create its `-wal` and `-shm` files.

    The result is cached until either signature changes, since the editor requests it after every edit.
    """
    with open(path, "rb") as file:
        file.seek(_WAL_HEADER_OFFSET)
        is_wal = file.read(len(_WAL_HEADER_VALUE)) == _WAL_HEADER_VALUE
    if is_wal and wal_signature is None:
        # An immutable read takes no lock, so a checkpoint of a Hermes that starts meanwhile invalidates it.
        with suppress(sqlite3.DatabaseError):
            history = _read_history(path, "mode=ro&immutable=1")
            if get_file_signature(path) == signature:
                return history
    return _read_history(path, "mode=ro")


def connect_database(path: str, parameters: str) -> sqlite3.Connection:
    """Return a connection that can only select `_READABLE_COLUMNS`. `parameters` is the query of the URI."""
    uri = f"{Path(path).as_uri()}?{parameters}"
    connection = sqlite3.connect(uri, uri=True, timeout=LOCK_TIMEOUT_SECONDS, autocommit=True)
    connection.text_factory = lambda content: content.decode(errors="replace")
    connection.set_authorizer(_authorize_action)
    return connection


def _authorize_action(action: int, table: str | None, column: str | None, *_: str | None) -> int:
    # `column` is empty if the statement reads only the row ID.
    is_readable = action == sqlite3.SQLITE_READ and (not column or column in _READABLE_COLUMNS.get(table or "", ()))
    is_allowed = is_readable or action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION)
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


def _read_history(path: str, parameters: str) -> CallHistory:
    times: list[datetime] = []
    with closing(connect_database(path, parameters)) as connection:
        records = _count_calls(_iterate_calls(connection, times))
    return CallHistory(records, min(times, default=None), max(times, default=None))


def _iterate_calls(connection: sqlite3.Connection, times: list[datetime]) -> Iterator[_Call]:
    """Yield the calls, and append the first and last time of each batch to `times`. No lock spans two statements."""
    [(final_id,)] = connection.execute("SELECT COALESCE(MAX(id), 0) FROM messages").fetchall()
    after_id = -1
    while True:
        [(last_id, *timestamps)] = connection.execute(_BATCH_QUERY, (after_id, BATCH_SIZE)).fetchall()
        # This also runs for an empty batch, so that it validates the schema of an empty database.
        yield from connection.execute(_CALLS_QUERY, {"after": after_id, "last": last_id}).fetchall()
        times += [datetime.fromtimestamp(timestamp, UTC) for timestamp in timestamps if timestamp is not None]
        if last_id is None or last_id >= final_id:
            return
        after_id = last_id


def _count_calls(calls: Iterator[_Call]) -> list[CallRecord]:
    """Count distinct call IDs, since compaction copies rows. Both roles describe a call, so use the larger count."""
    call_ids: dict[tuple[str, str, str], dict[str, set[object]]] = defaultdict(lambda: defaultdict(set))
    times: dict[tuple[str, str], list[datetime]] = defaultdict(list)
    for name, platform, session_id, role, call_id, timestamp in calls:
        call_ids[name, platform, session_id][role].add(call_id)
        if timestamp is not None:
            times[name, platform].append(datetime.fromtimestamp(timestamp, UTC))

    counts: dict[tuple[str, str], int] = defaultdict(int)
    for (name, platform, _), ids_by_role in call_ids.items():
        counts[name, platform] += max(map(len, ids_by_role.values()))
    return [
        CallRecord(
            name, platform, count, max(times[name, platform], default=None), min(times[name, platform], default=None)
        )
        for (name, platform), count in sorted(counts.items())
    ]
