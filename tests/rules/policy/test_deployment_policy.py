"""Tool and platform restrictions on the effective config."""

import json
import random
import shlex
import sys
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path

import pytest

from helpers import (
    STDIO,
    STDIO_SERVER,
    build_config,
    build_servers_config,
    build_stdio_entry,
    commit_all,
    lint_config,
    run_cli,
    run_cli_json,
    write_file,
)
from hermes_mcp_lint.hermes.naming import sanitize_name
from hermes_mcp_lint.rules.policy.denied_names import build_denied_set, build_exclude_pattern

DENY_DELETE = '[policy]\ndenied-tools = ["delete_*"]'
READ_ONLY = '[policy]\nread-only-servers = ["files"]'
TWO_SERVERS = build_servers_config(clock="command: clock-mcp", files=STDIO)
SNAPSHOT = Path("config.mcp-lock.json")


def check_policy(settings, *options):
    write_file(settings, ".hermes-mcp-lint.toml")
    return run_cli_json("check", "config.yaml", "--select", "policy-violation", *options)["findings"]


def record_snapshot(*tool_names, **keys):
    write_file(build_config(build_stdio_entry(*tool_names, **keys)))
    assert run_cli("snapshot", "config.yaml").returncode == 0


def edit_snapshot(edit_server, **top_level_fields):
    snapshot = json.loads(SNAPSHOT.read_text())
    edit_server(snapshot["servers"]["files"])
    SNAPSHOT.write_text(json.dumps(snapshot | top_level_fields))


@pytest.mark.parametrize(
    ("tools", "pattern", "version", "expected"),
    [
        ("{}", "delete_*", None, "a tool such as `delete_"),
        ("{}", "other/delete_*", None, None),
        ("{}", "f*/delete_item", None, "`delete_item`"),
        ("{include: [get_item]}", "delete_*", None, None),
        ("{include: [delete-item]}", "delete_*", None, "`delete-item`"),
        ("{include: ['*_item']}", "delete_*", "latest", "`delete_item`"),
        ("{include: ['${TOOL}']}", "delete_*", None, "depends on a variable"),
        ("{exclude: ['${TOOL}']}", "delete_*", None, "a tool such as"),
        ("{exclude: ['delete_*']}", "delete_*", "latest", "(offered as `delete_"),
        ("{include: ['delete.*']}", "delete_*", "latest", "(offered as `delete_"),
        ("{exclude: ['delete?*']}", "delete_*", "latest", None),
        ("{exclude: ['delete?*']}", "delete_*", None, "on Hermes 0.19.0"),
        ("{include: []}", "delete_*", "latest", None),
        ("{include: []}", "delete_*", None, "on Hermes 0.19.0"),
        ("{include: [search]}", "read_*", None, "`read_resource`"),
        ("{include: [search], resources: false}", "read_*", None, None),
    ],
)
def test_denied_tools_without_a_tool_list(tools, pattern, version, expected):
    config = build_config(f"{STDIO}tools: {tools}")
    findings = lint_config(config, version, policy={"denied-tools": [pattern]}, select=("policy-violation",))
    assert [(finding.severity, finding.line, finding.server) for finding in findings] == (
        [("error", 4, "files")] if expected else []
    )
    assert all(expected in finding.message for finding in findings)


@pytest.mark.parametrize(
    ("platform", "toolsets", "expected_lines"),
    [
        ("telegram", "{}", [4]),
        ("telegram", "{telegram: [web]}", [6]),
        ("telegram", "{telegram: [web, clock]}", []),
        ("telegram", "{telegram: [no_mcp]}", []),
        ("telegram", "\n  telegram:\n  - clock\n  - files", [9]),
        ("telegram", "{telegram: [clock, '${EXTRA}']}", [6]),
        ("*", "{telegram: [clock]}", [4]),
        ("cron", "{cron: [clock]}", []),
    ],
)
def test_allowed_servers_is_reported_at_the_cause(platform, toolsets, expected_lines):
    policy = {"platforms": {platform: {"allowed-servers": ["clock"]}}}
    findings = lint_config(f"{TWO_SERVERS}platform_toolsets: {toolsets}\n", policy=policy, select=("policy-violation",))
    assert [(finding.line, finding.server) for finding in findings] == [(line, "files") for line in expected_lines]


def test_listed_server_with_unknown_enabled_can_expose_all_servers():
    config = build_servers_config(clock="command: clock-mcp\nenabled: ${CLOCK}", files=STDIO)
    policy = {"platforms": {"telegram": {"allowed-servers": ["clock"]}}}
    config += "platform_toolsets: {telegram: [clock]}\n"
    (finding,) = lint_config(config, "0.19.0", policy=policy, select=("policy-violation",))
    assert "unknown variable decides whether `files`" in finding.message


def test_platform_tool_restriction_applies_only_to_offered_servers():
    write_file(TWO_SERVERS + "platform_toolsets: {telegram: [clock]}\n")
    (finding,) = check_policy('[policy.platforms.telegram]\ndenied-tools = ["delete_*"]')
    assert finding["server"] == "clock"


@pytest.mark.parametrize(
    ("platform", "toolsets", "expected_files"),
    [
        ("cron", ["files"], ["jobs.json"]),
        ("cron:digest", ["files"], ["jobs.json"]),
        ("cron:other", ["files"], []),
        ("cron", ["clock"], []),
        ("cron:digest", None, ["config.yaml"]),
    ],
)
def test_cron_policy_covers_jobs(platform, toolsets, expected_files):
    write_file(TWO_SERVERS + ("platform_toolsets: {cron: [clock]}\n" if toolsets else ""))
    write_file(json.dumps({"jobs": [{"id": "1", "name": "digest", "enabled_toolsets": toolsets}]}), "cron/jobs.json")
    findings = check_policy(f'[policy.platforms."{platform}"]\nallowed-servers = ["clock"]')
    assert [(Path(finding["path"]).name, finding["severity"]) for finding in findings] == [
        (name, "error") for name in expected_files
    ]


def test_overlay_value_is_an_error_in_the_overlay():
    write_file(build_config(STDIO + "tools: {include: [read_file]}"))
    write_file(build_config("tools:\n  include:\n    - delete_file"), "managed/config.yaml")
    (finding,) = check_policy(DENY_DELETE, "--managed-dir", "managed")
    assert finding["path"].endswith("managed/config.yaml")
    assert (finding["line"], finding["severity"]) == (5, "error")


def test_plugin_server_is_an_error_in_the_plugin():
    schema = "https://agent-plugins.org/schemas/1.0.0"
    servers = {"docs": {"type": "streamable-http", "url": "https://example.net/mcp"}}
    write_file("mcp_servers: {}\nplugins: {enabled: [kit]}\n")
    write_file(json.dumps({"$schema": f"{schema}/plugin.schema.json", "name": "kit"}), "plugins/kit/plugin.json")
    write_file(json.dumps({"$schema": f"{schema}/mcp.schema.json", "mcpServers": servers}), "plugins/kit/mcp.json")
    (finding,) = check_policy("[policy]\nallowed-hosts = []")
    assert (Path(finding["path"]).name, finding["severity"]) == ("mcp.json", "error")


def test_stale_snapshot_is_no_evidence():
    record_snapshot("read_file", env={"ANNOTATIONS": '{"readOnlyHint": true}'})
    assert check_policy(READ_ONLY) == check_policy(DENY_DELETE) == []
    write_file(build_config(build_stdio_entry("read_file", "--changed")))
    for settings in (READ_ONLY, DENY_DELETE):
        (finding,) = check_policy(settings)
        assert "snapshot is stale" in finding["message"]


def test_version_1_snapshot_cannot_verify_read_only():
    def remove_version_2_fields(server):
        del server["tools"]["read_file"]["read_only"]
        del server["tools"]["read_file"]["definition_size"]

    record_snapshot("read_file")
    edit_snapshot(remove_version_2_fields, version=1)
    (finding,) = check_policy(READ_ONLY)
    assert "format version 1" in finding["message"]
    assert finding["fixes"] == []


@pytest.mark.parametrize(
    ("settings", "edit_server"),
    [
        (DENY_DELETE, lambda server: server["tools"].pop("delete_file")),
        (READ_ONLY, lambda server: server["tools"]["delete_file"].update(read_only=True)),
    ],
)
def test_since_reports_a_snapshot_edit_that_hides_a_violation(settings, edit_server):
    record_snapshot("delete_file")
    revision = commit_all()
    edit_snapshot(edit_server)
    assert check_policy(settings) == []
    (finding,) = check_policy(settings, "--since", revision)
    assert finding["severity"] == "error"
    assert "snapshot hides that `files` exposes" in finding["message"]


@pytest.mark.parametrize(
    ("settings", "tools", "expected"),
    [
        (DENY_DELETE, {}, ["warning"]),
        (DENY_DELETE, {"include": ["read_file"]}, []),
        (READ_ONLY, {}, ["warning"]),
        (READ_ONLY, {"include": ["read_*"]}, ["warning"]),
        (READ_ONLY, {"include": ["read_file"]}, ["info"]),
    ],
)
def test_since_reports_compliance_that_depends_on_a_first_snapshot(settings, tools, expected):
    write_file(build_config(STDIO))
    revision = commit_all()
    record_snapshot("read_file", tools=tools, env={"ANNOTATIONS": '{"readOnlyHint": true}'})
    options = ("--hermes-version", "0.22.2", "--since")
    assert [finding["severity"] for finding in check_policy(settings, *options, revision)] == expected
    assert check_policy(settings, *options, commit_all()) == []


def test_since_warns_if_the_catalog_contradicts_a_first_snapshot():
    write_file(build_config(STDIO))
    revision = commit_all()
    # The catalog matches the package argument, and this `uvx` starts the test server instead.
    program = write_file(f"#!/bin/sh\nexec {shlex.join([sys.executable, STDIO_SERVER, 'git_commit'])}\n", "bin/uvx")
    program.chmod(0o755)
    entry = {"command": str(program.resolve()), "args": ["mcp-server-git"], "tools": {"include": ["git_commit"]}}
    write_file(build_config(json.dumps(entry)))
    assert run_cli("snapshot", "config.yaml").returncode == 0
    edit_snapshot(lambda server: server["tools"]["git_commit"].update(read_only=True))
    (finding,) = check_policy(READ_ONLY, "--since", revision)
    assert finding["severity"] == "warning"
    assert "catalog says that `git_commit` can write" in finding["message"]


def test_since_follows_a_renamed_server():
    write_file(build_config(STDIO))
    revision = commit_all()
    write_file(build_config(STDIO, name="documents"))
    assert [finding["server"] for finding in check_policy(READ_ONLY, "--since", revision)] == ["documents"]


@pytest.mark.parametrize("toolsets", [["files"], None])
def test_since_follows_a_renamed_cron_job(toolsets):
    write_file(build_config(STDIO))
    write_file(json.dumps({"jobs": [{"id": "1", "name": "digest", "enabled_toolsets": ["no_mcp"]}]}), "cron/jobs.json")
    revision = commit_all()
    write_file(json.dumps({"jobs": [{"id": "1", "name": "daily", "enabled_toolsets": toolsets}]}), "cron/jobs.json")
    findings = check_policy('[policy.platforms."cron:digest"]\nallowed-servers = []', "--since", revision)
    assert [finding["server"] for finding in findings] == ["files"]


def test_denied_set_equals_matching_before_or_after_sanitizing():
    generator = random.Random(0)
    for _ in range(300):
        pattern = "".join(generator.choices(["a", ".", "_", "*", "?", "[a_]", "[!b]", "[ab]"], k=3))
        denied, covering = build_denied_set((pattern,)), build_exclude_pattern(pattern)
        for name in map("".join, product("ab_-.", repeat=3)):
            expected = fnmatchcase(name, pattern) or fnmatchcase(sanitize_name(name), pattern)
            assert denied.contains(name) == expected, (pattern, name)
            assert fnmatchcase(name, covering) or not expected, (pattern, name)
