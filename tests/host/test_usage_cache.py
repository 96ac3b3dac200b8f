"""The cache of `read_database`."""

import sqlite3
from contextlib import closing

import pytest

from hermes_mcp_lint.host.state_database import read_database
from log_helpers import write_calls


@pytest.mark.parametrize("journal_mode", ["delete", "wal"])
def test_result_is_cached_until_next_commit(tmp_path, journal_mode):
    write_calls(tmp_path, [("mcp_s_t", 1)])
    path = str(tmp_path / "state.db")
    with closing(sqlite3.connect(path, autocommit=True)) as connection:
        connection.execute(f"PRAGMA journal_mode = {journal_mode}")
        for call_count in (2, 3):
            connection.execute("INSERT INTO messages VALUES (NULL, 's', 'tool', 'mcp_s_t', ?, NULL, 1)", [call_count])
            assert [record.call_count for record in read_database(path).records] == [call_count]
            assert read_database(path) is read_database(path)
