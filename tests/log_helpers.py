"""Builds Hermes homes with logs."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from helpers import write_file
from hermes_mcp_lint import Settings, lint_path

TIME = "2026-11-02 09:30"


def format_record(seconds, message):
    return f"{TIME}:{seconds:06.3f}".replace(".", ",") + f" WARNING tools.mcp_tool: {message}\n"


def format_failure(seconds, name="db", reason="Connection closed"):
    return format_record(seconds, f"Failed to connect to MCP server '{name}' (command=sh): {reason}")


def format_final_attempt(seconds, name):
    return format_record(seconds, f"MCP server '{name}' failed initial connection after 3 attempts, giving up: closed")


def format_success(seconds, name="db"):
    return format_record(seconds, f"MCP server '{name}' (stdio): registered 1 tool(s): mcp__{name}__query")


def format_header(seconds, name="db"):
    return f"\n===== [{TIME}:{seconds:02}] starting MCP server '{name}' =====\n"


def write_home(config, agent_log, stderr_log="", dotenv=""):
    """Return the path of the config, which like `.env` is older than the logs."""
    directory = Path.home() / ".hermes"
    write_file(agent_log, directory / "logs/agent.log")
    write_file(stderr_log, directory / "logs/mcp-stderr.log")
    for name, text in {"config.yaml": config, ".env": dotenv}.items():
        os.utime(write_file(text, directory / name), (0, 0))
    return directory / "config.yaml"


def write_calls(directory, calls):
    """Write a `state.db` with one message for each (tool name, age in days) of `calls`."""
    with closing(sqlite3.connect(Path(directory) / "state.db")) as database, database:
        database.executescript("""
            DROP TABLE IF EXISTS sessions;
            DROP TABLE IF EXISTS messages;
            CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT);
            CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, tool_name, tool_call_id, tool_calls,
                                   timestamp);
            INSERT INTO sessions VALUES ('s', 'cli');
        """)
        rows = [(name, index, time.time() - age_days * 86400) for index, (name, age_days) in enumerate(calls)]
        database.executemany("INSERT INTO messages VALUES (NULL, 's', 'tool', ?, ?, NULL, ?)", rows)


def list_findings(path, rule="logged-failure", **settings):
    return [finding for finding in lint_path(path, Settings(**settings)) if finding.rule == rule]
