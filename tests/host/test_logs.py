"""Properties of the log reader."""

import random
import time

import pytest

from helpers import write_file
from hermes_mcp_lint.host import logs
from hermes_mcp_lint.host.file_tree import FileTree
from hermes_mcp_lint.host.machine import Machine

MESSAGES = {
    True: "Failed to connect to MCP server '{}': Connection closed",
    False: "MCP server '{}' (stdio): registered 1 tool(s): mcp__a__b",
}


def format_event(name, is_failure):
    return f"2026-11-02 09:30:00,000 INFO [s1] tools.mcp_tool: {MESSAGES[is_failure].format(name)}\n".encode()


def read_outcomes():
    servers = logs.read_logs(Machine(FileTree()), ".").servers
    return {name: history.failure is not None for name, history in servers.items()}


@pytest.mark.parametrize("seed", range(30))
def test_rotation_noise_and_limit_never_change_an_outcome(seed, monkeypatch):
    rng = random.Random(seed)
    events = [(rng.choice("abcdef"), rng.random() < 0.5) for _ in range(20)]
    lines = [format_event(*event) + rng.randbytes(rng.randrange(40)) + b"\n" for event in events]
    lines = [line.replace(b"\n", rng.choice([b"\n", b"\r\n"])) for line in lines]
    first, second = sorted(rng.choices(range(21), k=2))
    partial_line = format_event("a", is_failure=True)[: rng.randrange(95)].rstrip(b"\n")
    write_file(b"".join(lines[:first]), "logs/agent.log.2")
    write_file(b"".join(lines[first:second]), "logs/agent.log.1")
    write_file(b"".join(lines[second:]) + partial_line, "logs/agent.log")
    assert read_outcomes() == dict(events)
    monkeypatch.setattr(logs, "MAX_AGENT_LOG_BYTES", rng.randrange(1, 2000))
    assert read_outcomes().items() <= dict(events).items()


def test_backup_after_a_gap_is_not_read():
    write_file(format_event("a", is_failure=False), "logs/agent.log")
    write_file(format_event("b", is_failure=True), "logs/agent.log.2")
    assert read_outcomes() == {"a": False}


def test_only_the_tail_of_a_large_file_is_read():
    with write_file("", "logs/agent.log").open("r+b") as file:
        file.seek(2**33)
        file.write(b"\n" + format_event("a", is_failure=True))
    assert read_outcomes() == {"a": True}


def test_long_line_without_a_reason_is_skipped_in_linear_time():
    line = format_event("a" + "' (command=" * 5000, is_failure=True).replace(b": Connection closed", b"")
    write_file(line + format_event("b", is_failure=True), "logs/agent.log")
    start_seconds = time.process_time()
    assert read_outcomes() == {"b": True}
    assert time.process_time() - start_seconds < 0.5


def test_logs_are_watched_before_they_exist():
    tree = FileTree()
    logs.read_logs(Machine(tree), "home")
    assert "home/logs/agent.log" in tree.signatures
