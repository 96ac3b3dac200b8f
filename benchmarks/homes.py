"""Generates the logs and the session database of a Hermes home."""

import json
import os
import random
import re
import sqlite3
import sys
import time
from contextlib import closing
from datetime import datetime, timedelta

from configs import NOUNS, write_file

MEGABYTE = 1024 * 1024
CRASH_MESSAGE = "FILES_ROOT is not set"
CRASHING_ENTRY = f"  crashed:\n    command: {sys.executable}\n    args: [-m, files_server]\n"
LINES_PER_START = 500
MESSAGES_PER_SESSION = 100
SECONDS_PER_DAY = 86400


def write_home(home, text):
    """Write the config `text` and a `.env` that sets its variables. Both are older than any log."""
    rng = random.Random(1)
    dotenv = "".join(f"{name}={rng.randbytes(12).hex()}\n" for name in re.findall(r"\$\{(\w+)\}", text))
    for name, content in {"config.yaml": text, ".env": dotenv}.items():
        write_file(home / name, content)
        (home / name).chmod(0o600)
        os.utime(home / name, (0, 0))


def write_crashing_module(home):
    write_file(home / "files_server.py", f"raise RuntimeError({CRASH_MESSAGE!r})\n")


def format_record(timestamp, logger, message, level="INFO"):
    return f"{timestamp:%Y-%m-%d %H:%M:%S},000 {level} {logger}: {message}\n"


def format_launch(timestamp, name):
    return f"\n===== [{timestamp:%Y-%m-%d %H:%M:%S}] starting MCP server '{name}' =====\n"


def write_logs(home, tools_by_server, *, agent_bytes, stderr_bytes, has_crash=False):
    """Write hourly starts of the servers between other output. With `has_crash`, `CRASHING_ENTRY` fails at the end."""
    rng = random.Random(1)
    messages = [" ".join(rng.choices(NOUNS, k=rng.randrange(5, 20))) for _ in range(LINES_PER_START)]
    start_count = max(1, agent_bytes // sum(len(format_record(datetime.now(), "run_agent", text)) for text in messages))
    output = "".join(f"DEBUG {text}\n" for text in messages)
    output = (output * (stderr_bytes // start_count // len(output) + 1))[: stderr_bytes // start_count] + "\n"
    (home / "logs").mkdir()
    with (home / "logs/agent.log").open("w") as agent_log, (home / "logs/mcp-stderr.log").open("w") as stderr_log:
        for hours in range(start_count, 0, -1):
            timestamp = datetime.now() - timedelta(hours=hours, minutes=10)
            for name, tools in tools_by_server.items():
                names = ", ".join(get_registered_name(name, tool) for tool in tools)
                message = f"MCP server '{name}' (stdio): registered {len(tools)} tool(s): {names}"
                agent_log.write(format_record(timestamp, "tools.mcp_tool", message))
                stderr_log.write(format_launch(timestamp, name))
            prefix = format_record(timestamp, "run_agent", "").rstrip("\n")
            agent_log.writelines(f"{prefix}{text}\n" for text in messages)
            stderr_log.write(output)
        if has_crash:
            timestamp = datetime.now() - timedelta(minutes=5)
            message = "Failed to connect to MCP server 'crashed' (command=python): Connection closed"
            agent_log.write(format_record(timestamp + timedelta(seconds=2), "tools.mcp_tool", message, "WARNING"))
            stderr_log.write(f"{format_launch(timestamp, 'crashed')}RuntimeError: {CRASH_MESSAGE}\n")


def get_registered_name(server, tool):
    return f"mcp__{server.replace('-', '_')}__{tool}"


def generate_messages(names, message_count):
    """Yield 90 days of tool calls and their results, 4 KB a message on average. A quarter call one of `names`."""
    rng = random.Random(1)
    start_time = time.time() - 90 * SECONDS_PER_DAY
    for index in range(0, message_count, 2):
        timestamp = start_time + 90 * SECONDS_PER_DAY * index / message_count
        session_id, call_id = f"session-{index // MESSAGES_PER_SESSION}", f"call_{index}"
        name = rng.choice(names) if rng.randrange(4) == 0 else "terminal"
        function = {"name": name, "arguments": json.dumps({"text": "x" * rng.randrange(1000)})}
        yield session_id, "assistant", "", None, json.dumps([{"id": call_id, "function": function}]), None, timestamp
        yield session_id, "tool", "x" * rng.randrange(14000), call_id, None, name, timestamp


def write_database(home, tools_by_server, message_count):
    """Write a `state.db` with Hermes's column order and index, in which each server's first tool is never called."""
    names = [get_registered_name(name, tool) for name, tools in tools_by_server.items() for tool in tools[1:]]
    sessions = [(f"session-{index}",) for index in range(message_count // MESSAGES_PER_SESSION)]
    with closing(sqlite3.connect(home / "state.db")) as database, database:
        database.executescript("""
            PRAGMA synchronous = OFF;
            CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT);
            CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role TEXT, content TEXT,
                                   tool_call_id TEXT, tool_calls TEXT, tool_name TEXT, timestamp REAL);
            CREATE INDEX idx_messages_session ON messages(session_id, timestamp);
        """)
        database.executemany("INSERT INTO sessions VALUES (?, 'cli')", sessions)
        messages = generate_messages(names, message_count)
        database.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", messages)
