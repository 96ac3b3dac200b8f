"""`tools --usage`."""

import sqlite3
from contextlib import closing

import pytest

from helpers import build_config, build_stdio_entry, run_cli, run_cli_json, write_file

CALLS = [("cli", "mcp_docs_a_query"), ("cron", "mcp__docs__a_query"), ("x\x1b|y", "mcp__docs__removed")]


@pytest.fixture(autouse=True)
def config_path(home):
    return write_file(build_config(build_stdio_entry("a-query", "drop"), "docs"))


def write_database():
    with closing(sqlite3.connect("state.db")) as connection, connection:
        connection.execute("CREATE TABLE sessions (id, source)")
        columns = "id INTEGER PRIMARY KEY, session_id, role, tool_name, tool_call_id, tool_calls, timestamp"
        connection.execute(f"CREATE TABLE messages ({columns})")
        for index, (platform, name) in enumerate(CALLS):
            connection.execute("INSERT INTO sessions VALUES (?, ?)", (index, platform))
            row = index, name, (index + 1) * 86400
            connection.execute("INSERT INTO messages VALUES (NULL, ?, 'tool', ?, 'c', NULL, ?)", row)


def test_json_lists_unused_tool_first():
    write_database()
    [server] = run_cli_json("tools", "config.yaml", "--usage", "--connect")["servers"]
    assert [(tool["name"], tool["calls"], tool["last_call"]) for tool in server["tools"] if not tool["utility"]] == [
        ("drop", 0, None),
        ("a-query", 2, "1970-01-03T00:00:00+00:00"),
    ]
    assert [(call["name"], call["calls"]) for call in server["other_calls"]] == [("mcp__docs__removed", 1)]


@pytest.mark.parametrize("report_format", ["text", "markdown"])
def test_shows_recorded_names_without_tool_list(report_format):
    write_database()
    output = run_cli("tools", "config.yaml", "--usage", "--format", report_format).stdout
    assert "period: 1970-01-02 to 1970-01-04 UTC (2 days)" in output
    assert "mcp__docs__a_query" in output and "cron 1" in output and "\x1b" not in output


def test_missing_database_is_error():
    result = run_cli("tools", "config.yaml", "--usage")
    assert (result.returncode, result.stdout) == (2, "")
    assert "state.db: no such file" in result.stderr
