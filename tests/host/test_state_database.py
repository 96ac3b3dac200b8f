"""The reader of `state.db`: counts, privacy, errors and concurrent writers."""

import json
import os
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from subprocess import PIPE, Popen

import pytest

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.host import state_database
from hermes_mcp_lint.host.state_database import connect_database, read_database

SCHEMA = """
    CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT, title TEXT);
    CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role TEXT, content TEXT, tool_name TEXT,
                           tool_call_id TEXT, tool_calls TEXT, timestamp REAL);
    INSERT INTO sessions VALUES ('a', 'cli', 'private'), ('b', 'cron', 'private');
"""
INSERT = "INSERT INTO messages VALUES (NULL, ?, ?, 'private', ?, ?, ?, ?)"
WRITER = """
import select, sqlite3, sys
connection = sqlite3.connect("state.db", timeout=1, autocommit=True)
connection.execute("PRAGMA synchronous = OFF")
while not select.select([sys.stdin], [], [], 0.005)[0]:
    connection.execute("INSERT INTO messages VALUES (NULL, 'b', 'tool', '', 'mcp_s_new', NULL, NULL, 5)")
    print(flush=True)
"""


def build_result(name, call_id, session="a", timestamp=1):
    return session, "tool", name, call_id, None, timestamp


def build_request(name, call_id, arguments=None):
    function = {"name": name, "arguments": json.dumps(arguments or {"query": "private"})}
    return "a", "assistant", None, None, json.dumps([{"id": call_id, "function": function}]), 1


def write_database(rows, journal_mode="delete"):
    with closing(sqlite3.connect("state.db")) as connection, connection:
        connection.executescript(f"PRAGMA journal_mode = {journal_mode}; {SCHEMA}")
        connection.executemany(INSERT, rows)


def read_counts():
    return {(record.name, record.platform): record.call_count for record in read_database("state.db").records}


@pytest.mark.parametrize("batch_size", [1, 2, 200])
def test_counts_each_call_once(monkeypatch, batch_size):
    monkeypatch.setattr(state_database, "BATCH_SIZE", batch_size)
    compacted_rows = [build_request("mcp_s_t", "1"), build_result("mcp_s_t", "1")] * 2
    other_rows = [build_result("mcp_s_t", "1", "b", 9), build_result("terminal", "2", timestamp=20)]
    write_database([*compacted_rows, *other_rows, *[build_result("mcp_s_t", None, "deleted")] * 2])
    assert read_counts() == {("mcp_s_t", "cli"): 1, ("mcp_s_t", "cron"): 1, ("mcp_s_t", "unknown"): 2}
    history = read_database("state.db")
    assert [record.last_time.timestamp() for record in history.records] == [1, 9, 1]
    assert (history.start_time.timestamp(), history.end_time.timestamp()) == (1, 20)


def test_counts_requests_without_named_result():
    requests = [
        build_request("mcp_s_direct", "1"),
        build_request("tool_call", "2", {"name": "mcp_s_deferred"}),
        build_request("tool_call", "3", {"calls": [{"name": "mcp_s_deferred"}] * 2 + ["invalid"]}),
        build_request("terminal", "4", {"name": "mcp_private"}),
    ]
    invalid_values = ["[", "7", '["x"]', '[{"function": {"name": "tool_call", "arguments": "{"}}]']
    write_database(requests + [("a", "assistant", None, None, value, 1) for value in invalid_values])
    assert read_counts() == {("mcp_s_direct", "cli"): 1, ("mcp_s_deferred", "cli"): 3}


@pytest.mark.parametrize("query", ["SELECT content FROM messages", "SELECT * FROM sessions", "DELETE FROM messages"])
def test_authorizer_denies_text_and_writes(query):
    write_database([])
    connection = connect_database(os.path.abspath("state.db"), "mode=ro")
    with closing(connection), pytest.raises(sqlite3.DatabaseError, match="prohibited|not authorized"):
        connection.execute(query)


@pytest.mark.parametrize("journal_mode", ["wal", "delete"])
def test_creates_and_modifies_no_file(journal_mode):
    write_database([build_result("mcp_s_t", "1")], journal_mode)
    expected = {path: path.read_bytes() for path in Path().glob("state.db*")}
    assert read_counts() == {("mcp_s_t", "cli"): 1}
    assert {path: path.read_bytes() for path in Path().glob("state.db*")} == expected


@pytest.mark.parametrize("journal_mode", ["wal", "delete"])
def test_reads_during_concurrent_commits(journal_mode):
    write_database([build_result("mcp_s_t", str(index)) for index in range(3000)], journal_mode)
    with Popen([sys.executable, "-c", WRITER], stdin=PIPE, stdout=PIPE) as writer:
        writer.stdout.readline()
        counts = [read_counts() for _ in range(5)]
        writer.communicate()
    assert writer.returncode == 0
    assert all(count["mcp_s_t", "cli"] == 3000 and count["mcp_s_new", "cron"] for count in counts)


def test_holds_no_lock_between_batches(monkeypatch):
    write_database([build_result("mcp_s_t", str(index)) for index in range(500)])
    count_calls = state_database._count_calls

    def commit_after_first_call(calls):
        first_call = next(calls)
        with closing(sqlite3.connect("state.db", timeout=0)) as connection, connection:
            connection.execute(INSERT, build_result("terminal", "1", timestamp=time.time()))
        return count_calls([first_call, *calls])

    monkeypatch.setattr(state_database, "_count_calls", commit_after_first_call)
    assert read_counts() == {("mcp_s_t", "cli"): 500}


def test_idle_wal_database_is_read_again_after_checkpoint(monkeypatch):
    write_database([build_result("mcp_s_t", "1")], "wal")
    count_calls = state_database._count_calls

    def commit_after_first_read(calls):
        records = count_calls(calls)
        monkeypatch.setattr(state_database, "_count_calls", count_calls)
        with closing(sqlite3.connect("state.db")) as connection, connection:
            connection.executemany(INSERT, [build_result("mcp_s_t", None, timestamp=7)] * 500)
        return records

    monkeypatch.setattr(state_database, "_count_calls", commit_after_first_read)
    [record] = read_database("state.db").records
    assert (record.call_count, record.first_time.timestamp(), record.last_time.timestamp()) == (501, 1, 7)


def test_locked_database_is_error(monkeypatch):
    monkeypatch.setattr(state_database, "LOCK_TIMEOUT_SECONDS", 0.01)
    write_database([])
    with closing(sqlite3.connect("state.db", autocommit=True)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        with pytest.raises(CannotCheck, match="state.db: database is locked"):
            read_counts()


@pytest.mark.parametrize("timestamp", [None, "2026-01-01", b"\xff", 0, -1e10, 1.7e12, 1e18, float("inf")])
def test_call_with_invalid_timestamp_is_counted_without_time(timestamp):
    invalid_rows = [build_result(name, "1", timestamp=timestamp) for name in ("mcp_s_a", "mcp_s_b")]
    write_database([*invalid_rows, build_result("mcp_s_b", "2", timestamp=7)])
    history = read_database("state.db")
    assert history.start_time.timestamp() == history.end_time.timestamp() == 7
    assert [(record.call_count, record.last_time) for record in history.records] == [(1, None), (2, history.end_time)]


@pytest.mark.parametrize("statement", ["DROP TABLE sessions", "ALTER TABLE messages DROP COLUMN tool_name"])
def test_unknown_schema_is_error(statement):
    write_database([])
    with closing(sqlite3.connect("state.db", autocommit=True)) as connection:
        connection.execute(statement)
    with pytest.raises(CannotCheck, match="unknown schema"):
        read_counts()


@pytest.mark.parametrize("journal_mode", ["wal", "delete"])
@pytest.mark.parametrize("size", [0, 50, 20_000])
def test_truncated_database_is_error(size, journal_mode):
    write_database([build_result("mcp_s_t", str(index)) for index in range(2000)], journal_mode)
    os.truncate("state.db", size)
    with pytest.raises(CannotCheck, match="state.db"):
        read_counts()
