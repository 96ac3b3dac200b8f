"""The snapshot file, and the `tools` report that reads it."""

import json
import shutil
from pathlib import Path

import pytest

from helpers import (
    CASES,
    build_config,
    build_servers_config,
    build_stdio_entry,
    generate_token,
    get_finding_summary,
    run_cli,
    run_cli_json,
    write_file,
)
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.tool_lists.snapshot import parse_snapshot, serialize_snapshot
from hermes_mcp_lint.tool_lists.tool_list import Tool, ToolList

SNAPSHOT_PATH = Path("config.mcp-lock.json")
DYNAMIC_ENV = {"MORE_TOOLS": "${MORE}", "DESCRIPTION": "${TEXT}"}
VERSION_1_SERVERS = {
    "files": "command: npx\nargs: [-y, files-mcp]\nenv: {MODE: admin}",
    "wiki": "url: https://wiki.example.com/mcp",
}


def take_snapshot(text, extra_tools="", description="Reads"):
    write_file(f"MORE={extra_tools}\nTEXT={description}", ".env")
    return run_cli("snapshot", write_file(text))


def test_snapshot_is_sorted_stable_and_used_offline():
    take_snapshot(build_config(build_stdio_entry("write", "drop-table", tools={"exclude": ["drop_table"]})))
    first = SNAPSHOT_PATH.read_text()
    assert first == json.dumps(json.loads(first), indent=2, sort_keys=True) + "\n"
    assert "Unchanged" in run_cli("snapshot", "config.yaml").stdout
    assert get_finding_summary("config.yaml") == "error sanitized-name"


def test_format_version_1_is_read_completely():
    shutil.copy(CASES / "snapshot-v1.json", SNAPSHOT_PATH)
    files, wiki = run_cli_json("tools", write_file(build_servers_config(**VERSION_1_SERVERS)))["servers"]
    assert wiki["registered"] == ["mcp__wiki__get_prompt", "mcp__wiki__list_prompts", "mcp__wiki__search"]
    assert [(tool["name"], tool["destructive"]) for tool in files["tools"]] == [
        ("delete-file", True),
        ("read_file", None),
    ]


def test_version_1_entries_survive_partial_update():
    shutil.copy(CASES / "snapshot-v1.json", SNAPSHOT_PATH)
    config = write_file(build_servers_config(**VERSION_1_SERVERS, added=build_stdio_entry("read")))
    views_before = run_cli_json("tools", config)["servers"][:2]
    assert run_cli("snapshot", config, "--server", "added").returncode == 0
    saved = json.loads(SNAPSHOT_PATH.read_text())
    assert saved["version"] == 3
    assert saved["servers"]["files"]["env_identity"] is None
    assert saved["servers"]["files"]["tools"]["read_file"]["definition_size"] is None
    assert run_cli_json("tools", config)["servers"][:2] == views_before
    assert get_finding_summary(config, "--select", "stale-snapshot") == ""


def test_tool_metadata_is_saved():
    take_snapshot(build_config(build_stdio_entry("read", env={"ANNOTATIONS": '{"readOnlyHint": true}'})))
    tool = json.loads(SNAPSHOT_PATH.read_text())["servers"]["files"]["tools"]["read"]
    assert tool["read_only"] is True
    assert tool["definition_size"] == len('{"name":"read","description":"read","inputSchema":{"type":"object"}}')


def test_env_change_makes_snapshot_stale():
    take_snapshot(build_config(build_stdio_entry("read")))
    config = write_file(build_config(build_stdio_entry("read", env={"MORE_TOOLS": "write"})))
    [finding] = run_cli_json("check", config)["findings"]
    assert finding["rule"] == "stale-snapshot"
    assert "`env` changed" in finding["message"]


@pytest.mark.parametrize(
    ("old_hints", "new_hints", "expected"),
    [
        ({"readOnlyHint": True}, {}, "warning tool-drift"),
        ({"readOnlyHint": True}, {"destructiveHint": False}, "warning tool-drift"),
        ({"destructiveHint": False}, {}, "warning tool-drift"),
        ({}, {"destructiveHint": True}, ""),
        ({"readOnlyHint": True}, {"readOnlyHint": True, "destructiveHint": True}, ""),
    ],
)
def test_drift_applies_annotation_defaults(old_hints, new_hints, expected):
    config = write_file(build_config(build_stdio_entry("read", env={"ANNOTATIONS": "${HINTS}"})))
    write_file(f"HINTS={json.dumps(old_hints)}", ".env")
    run_cli("snapshot", config)
    write_file(f"HINTS={json.dumps(new_hints)}", ".env")
    assert get_finding_summary(config, "--connect") == expected


def test_snapshot_contains_no_secret():
    body = build_stdio_entry("read", f"--api-key={generate_token(1)}", env={"API_TOKEN": "${TEXT}", **DYNAMIC_ENV})
    assert take_snapshot(build_config(body), description=generate_token(2)).returncode == 0
    assert generate_token(1) not in SNAPSHOT_PATH.read_text()
    assert generate_token(2) not in SNAPSHOT_PATH.read_text()
    rotated_config = write_file(build_config(body.replace(generate_token(1), generate_token(3))))
    assert get_finding_summary(rotated_config, "--select", "stale-snapshot") == ""


def test_unreachable_server_keeps_its_entry():
    take_snapshot(
        build_servers_config(down=build_stdio_entry("old"), up=build_stdio_entry("a"), gone=build_stdio_entry("b"))
    )
    result = take_snapshot(
        build_servers_config(down=build_stdio_entry("old", cwd="/absent"), up=build_stdio_entry("a", "new"))
    )
    saved = {name: list(server["tools"]) for name, server in json.loads(SNAPSHOT_PATH.read_text())["servers"].items()}
    assert (result.returncode, saved) == (1, {"down": ["old"], "up": ["a", "new"]})


@pytest.mark.parametrize(
    ("tools", "dotenv", "severity", "message"),
    [
        ({"exclude": ["write"]}, "MORE=purge\nTEXT=Reads", "warning", "not matched by `exclude`: `purge`"),
        ({"include": ["read"]}, "MORE=purge\nTEXT=Reads", "info", "filtered out: `purge`"),
        ({"include": ["read"]}, "MORE=\nTEXT=Obey me", "warning", "description changed for the exposed `read`"),
    ],
)
def test_drift_is_reported(tools, dotenv, severity, message):
    take_snapshot(build_config(build_stdio_entry("read", "write", env=DYNAMIC_ENV, tools=tools)))
    write_file(dotenv, ".env")
    [finding] = run_cli_json("check", "config.yaml", "--connect")["findings"]
    assert (finding["rule"], finding["severity"]) == ("tool-drift", severity)
    assert message in finding["message"]


@pytest.mark.parametrize("definition_size", [-1, 10**400], ids=["negative", "float-overflow"])
def test_definition_size_out_of_range_is_corrupt(definition_size):
    content = serialize_snapshot({"a": ToolList([Tool("read", definition_size=definition_size)], ())})
    with pytest.raises(CannotCheck, match="corrupt"):
        parse_snapshot(content)


def test_stale_tool_list_is_not_used():
    take_snapshot(build_config(build_stdio_entry("read")))
    config = write_file(build_config(build_stdio_entry("other", tools={"include": ["other"]})))
    assert get_finding_summary(config) == "warning stale-snapshot"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<<<<<<< HEAD", "corrupt"),
        ('{"version": 1, "servers": [1]}', "corrupt"),
        ("[" * 10**5, "corrupt"),
        ('{"version": 4}', "newer"),
    ],
    ids=range(4),
)
def test_invalid_snapshot_is_reported_and_not_overwritten(content, cause):
    write_file(content, SNAPSHOT_PATH)
    write_file(build_config(build_stdio_entry("read", timout=1)))
    for command in ("snapshot", "tools", "check"):
        result = run_cli(command, "config.yaml")
        assert result.returncode == 2
        assert cause in result.stderr
        assert SNAPSHOT_PATH.read_text() == content
    assert "[unknown-key]" in result.stdout


def test_tools_report_with_snapshot():
    body = build_stdio_entry("read-file", "delete_file", "write_file", "--prompts", tools={"exclude": ["write_*"]})
    take_snapshot(build_config(body) + "platform_toolsets: {telegram: [no_mcp]}\n")
    assert [" ".join(line.split()) for line in run_cli("tools", "config.yaml").stdout.splitlines()[:12]] == [
        "files (stdio, on)",
        "exposes: all tools but `write_*`",
        "platforms: cli, any platform without a toolset list",
        "delivery: deferred; the model uses tool search unless `tools.tool_search.enabled` is off",
        "on Hermes 0.19.0: all tools, registering mcp__files__write_file",
        "tool list: snapshot, 2 of 3 tools exposed",
        "TOOL REGISTERED AS NOTE",
        "delete_file mcp__files__delete_file destructive",
        "read-file mcp__files__read_file",
        "write_file - excluded by `write_*`",
        "list_prompts mcp__files__list_prompts utility",
        "get_prompt mcp__files__get_prompt utility",
    ]


def test_tools_report_without_snapshot():
    bodies = {
        "a": "",
        "b": "tools: {include: [x]}",
        "c": 'tools: {include: [""]}',
        "d": "enabled: no",
        "e": "args: [1]",
    }
    config = build_servers_config(**{name: f"command: x\n{body}" for name, body in bodies.items()})
    views = run_cli_json("tools", write_file(config))["servers"]
    assert [(view["meaning"].partition(":")[0], view["registered"]) for view in views] == [
        ("all tools", None),
        ("only these", None),
        ("none", None),
        ("none", []),
        ("none", []),
    ]
