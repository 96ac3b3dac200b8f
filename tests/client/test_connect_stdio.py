"""Stdio connections: the child environment, failure causes and process cleanup."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from helpers import (
    LINTER,
    build_config,
    build_servers_config,
    build_stdio_entry,
    generate_token,
    get_finding_summary,
    list_registered_tools,
    restore_sigint,
    run_cli,
    run_cli_json,
    write_file,
)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log.jsonl"


def read_log_records(log, key):
    lines = log.read_text().splitlines() if log.exists() else []
    return [record for record in map(json.loads, lines) if key in record]


def find_running_pids(log):
    running = {p.pid for p in psutil.process_iter(["status"]) if p.info["status"] != psutil.STATUS_ZOMBIE}
    return running.intersection(record["pid"] for record in read_log_records(log, "pid"))


@pytest.mark.parametrize(
    ("tools", "expected"),
    [
        ({"exclude": ["drop-table"]}, ""),
        ({"exclude": ["drop_table"]}, "error sanitized-name"),
        ({"exclude": ["drop_*"]}, "error sanitized-name"),
        ({"exclude": ["drop-tabel"]}, "warning unknown-tool"),
        ({"exclude": ["purge*"]}, "warning unknown-tool"),
        ({"include": ["*-table"], "exclude": ["drop-*"]}, "error include-exclude-conflict"),
        ({"include": ["read*"], "exclude": ["drop-*"]}, "warning include-exclude-conflict"),
    ],
)
def test_filters_are_checked_against_live_tool_list(tools, expected):
    config = write_file(build_config(build_stdio_entry("read_rows", "drop-table", tools=tools)))
    assert get_finding_summary(config, "--connect", "--hermes-version", "latest") == expected


def test_failures_are_isolated_per_server():
    failing = {
        "absent": ("command: absent-server", "no such command"),
        "exits": (build_stdio_entry("--exit=3"), "exited with status 3"),
        "unresponsive": (build_stdio_entry("--mute", connect_timeout=2), "timed out after 2 s"),
        "too_many_bytes": (build_stdio_entry("--flood"), "exceeded 67,108,864 bytes"),
        "too_many_lines": (build_stdio_entry("--flood=lines"), "output exceeded 20,000"),
        "surrogate": (build_stdio_entry("a", "--surrogate"), "unpaired UTF-16 surrogate"),
        "too_many_tools": (build_stdio_entry("--many=20001"), "20,000 tools"),
        "malformed": (build_stdio_entry("a", "--malformed"), "malformed"),
    }
    good = build_stdio_entry("a", "b", "c", "--paged", "--banner")
    results = list_registered_tools(
        build_servers_config(good=good, **{name: body for name, (body, _) in failing.items()})
    )
    assert results.pop("good") == ["mcp__good__a", "mcp__good__b", "mcp__good__c"]
    assert {name: result for name, result in results.items() if failing[name][1] not in result} == {}


def test_connection_failure_sets_exit_status():
    config = write_file(build_config("command: absent-server"))
    assert get_finding_summary(config, "--connect") == "error connection-failed"
    assert run_cli(config, "--connect", "--ignore", "connection-failed").returncode == 1
    assert run_cli("tools", config, "--connect").returncode == 1


def test_stderr_is_masked_and_escaped():
    write_file(f"SOME_VALUE={generate_token()}", ".env")
    output = run_cli(
        write_file(build_config(build_stdio_entry("--exit=1", env={"API_TOKEN": "${SOME_VALUE}"}))), "--connect"
    ).stdout
    assert "starting with ***" in output
    assert generate_token() not in output and "\x1b" not in output and "\n::error" not in output


def test_child_environment_matches_hermes(log, tmp_path):
    write_file("FROM_FILE=file\nBOTH=file", ".env")
    body = build_stdio_entry(
        f"--log={log}", cwd=str(tmp_path), env={"A": "${FROM_FILE}-${BOTH}-${FROM_SHELL}-${UNSET}"}
    )
    list_registered_tools(
        build_config(body), env=os.environ | {"FROM_SHELL": "shell", "BOTH": "shell", "XDG_A": "kept"}
    )
    [start] = read_log_records(log, "env")
    assert start["env"]["A"] == "file-file-shell-${UNSET}"
    assert start["env"]["XDG_A"] == "kept"
    assert start["cwd"] == str(tmp_path)
    assert not start["env"].keys() & {"FROM_FILE", "FROM_SHELL", "BOTH"}


@pytest.mark.parametrize(
    ("version", "keys", "declared"),
    [
        ("latest", {}, {"sampling", "elicitation"}),
        ("0.16.0", {}, {"sampling"}),
        ("latest", {"sampling": {"enabled": False}}, {"elicitation"}),
    ],
)
def test_client_declares_hermes_capabilities_and_calls_no_tool(version, keys, declared, log):
    list_registered_tools(build_config(build_stdio_entry(f"--log={log}", "a", **keys)), "--hermes-version", version)
    messages = read_log_records(log, "method")
    assert {message["method"] for message in messages} == {"initialize", "notifications/initialized", "tools/list"}
    assert set(messages[0]["params"]["capabilities"]) == declared


def test_disabled_suspicious_and_unselected_servers_are_not_started():
    touch = "command: sh\nargs: [-c, 'touch started{}']\n"
    write_file(
        build_servers_config(
            off=touch.format("") + "enabled: false", hostile=touch.format(" # curl"), other=touch.format("")
        )
    )
    for arguments in ("check", "tools", "check --host --fix", "snapshot --server off --server hostile"):
        run_cli(*arguments.split(), "config.yaml", "--hermes-version", "0.16.0")
    assert not Path("started").exists()
    run_cli("config.yaml", "--connect", "--server", "other")
    assert Path("started").exists()


@pytest.mark.parametrize("behavior", ["a", "--exit=0", "--mute"])
@pytest.mark.parametrize("child", ["plain", "daemon"])
def test_descendants_are_terminated_after_run(child, behavior, log):
    run_cli_json(
        "check",
        write_file(build_config(build_stdio_entry(f"--log={log}", f"--child={child}", behavior, connect_timeout=2))),
        "--connect",
    )
    assert len(read_log_records(log, "pid")) == 2
    assert find_running_pids(log) == set()


def test_server_may_exit_slowly_after_stdin_closes(log):
    list_registered_tools(build_config(build_stdio_entry(f"--log={log}", "a", "--exit-delay=0.8")))
    assert read_log_records(log, "clean_exit") == [{"clean_exit": True}]


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
def test_descendants_are_terminated_on_signal(signal_number, log):
    config = write_file(build_config(build_stdio_entry(f"--log={log}", "--child=daemon", "--mute")))
    with subprocess.Popen([LINTER, config, "--connect"], stderr=subprocess.PIPE, preexec_fn=restore_sigint) as process:
        while len(read_log_records(log, "pid")) < 2 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal_number)
        assert (process.communicate(timeout=30)[1].strip(), process.returncode) == (b"", 128 + signal_number)
    assert find_running_pids(log) == set()
