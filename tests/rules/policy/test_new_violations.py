"""`check --new-only` hides a violation only if the revision had all of its hosts, programs, tools and platforms."""

import json
from pathlib import Path

import pytest

from helpers import (
    STDIO,
    build_config,
    build_servers_config,
    build_stdio_entry,
    commit_all,
    run_cli,
    run_cli_json,
    write_file,
)

DENY_DELETE = 'denied-tools = ["delete_*"]'
DENIED_NAMES = [f"delete_{letter}" for letter in "abcdef"]


def list_new_findings(*options, rule="policy-violation"):
    options = ("--select", rule, "--hermes-version", "0.22.2", *options)
    assert run_cli_json("check", "config.yaml", *options)["findings"]
    return run_cli_json("check", "config.yaml", "--since", "HEAD", "--new-only", *options)["findings"]


def commit_and_edit(policy, before, after, *, with_snapshot=False):
    write_file(f"[policy]\n{policy}", ".hermes-mcp-lint.toml")
    write_file(before)
    if with_snapshot:
        assert run_cli("snapshot", "config.yaml").returncode == 0
    commit_all()
    write_file(after)


@pytest.mark.parametrize("with_snapshot", [False, True])
@pytest.mark.parametrize(
    ("before", "after", "is_new"),
    [
        ({"include": DENIED_NAMES[:5]}, {"include": DENIED_NAMES}, True),
        ({"include": DENIED_NAMES[:5]}, {"include": [*DENIED_NAMES[:4], "delete_f"]}, True),
        ({"include": DENIED_NAMES}, {"include": DENIED_NAMES[1:]}, False),
        ({"include": ["delete_a"]}, {"include": ["read", "delete_a"]}, False),
        ({"exclude": ["read", "delete_f"]}, {"exclude": ["read"]}, True),
        ({"exclude": ["read", "delete_f"]}, {"exclude": ["delete_f"]}, False),
        ({}, {"exclude": ["delete_a"]}, False),
    ],
)
def test_violation_is_new_if_it_has_another_tool(before, after, is_new, with_snapshot):
    configs = [build_config(build_stdio_entry("read", *DENIED_NAMES, tools=tools)) for tools in (before, after)]
    commit_and_edit(DENY_DELETE, *configs, with_snapshot=with_snapshot)
    assert bool(list_new_findings()) == is_new


@pytest.mark.parametrize(
    ("before", "after", "is_new"),
    [
        ("url: https://a.example.net/", "url: https://b.example.net/", True),
        ("url: https://a.example.net/", "url: https://a.example.net/mcp", False),
        ("url: ${A}", "url: ${B}", True),
        ("command: npx\nargs: [a-mcp@1.0.0]", "command: npx\nargs: [a-mcp@2.0.0]", False),
        ("command: npx\nargs: [a-mcp]", "command: npx\nargs: [b-mcp]", True),
        ("command: sudo\nargs: [a-mcp]", "command: sudo\nargs: [b-mcp]", True),
        ("command: sudo\nargs: [a-mcp]", "command: sudo\nargs: [a-mcp]\ntimeout: 5", False),
    ],
)
def test_violation_is_new_if_it_has_another_host_or_program(before, after, is_new):
    commit_and_edit("allowed-hosts = []\nallowed-commands = []", build_config(before), build_config(after))
    assert bool(list_new_findings()) == is_new


@pytest.mark.parametrize("restriction", ["allowed-servers = []", DENY_DELETE])
@pytest.mark.parametrize(
    ("before", "after", "is_new"),
    [("{slack: [no_mcp]}", "{}", True), ("{}", "{slack: [no_mcp]}", False), ("{}", "{slack: [files]}", False)],
)
def test_violation_is_new_if_it_has_another_platform(restriction, before, after, is_new):
    configs = [f"{build_config(STDIO)}platform_toolsets: {lists}\n" for lists in (before, after)]
    commit_and_edit(f'[policy.platforms."*"]\n{restriction}', *configs)
    assert bool(list_new_findings()) == is_new


@pytest.mark.parametrize(
    ("before", "after", "is_new"), [("delete_a*", "delete_*", True), ("delete_*", "delete_a*", False)]
)
def test_violation_is_new_if_its_glob_is_wider(before, after, is_new):
    configs = [build_config(f"{STDIO}tools: {{include: ['{glob}']}}") for glob in (before, after)]
    commit_and_edit(DENY_DELETE, *configs)
    assert bool(list_new_findings()) == is_new


def test_violation_is_new_if_it_holds_on_another_version():
    """Only the versions that support globs apply the earlier `exclude`."""
    commit_and_edit(DENY_DELETE, build_config(STDIO + "tools: {exclude: ['*']}"), build_config(STDIO))
    options = ("--select", "policy-violation", "--since", "HEAD", "--new-only")
    assert len(run_cli_json("check", "config.yaml", *options)["findings"]) == 1


def test_violation_is_new_if_another_server_shares_its_anchor():
    before = "mcp_servers:\n  files: &shared\n    url: https://files.example.net/mcp\n"
    commit_and_edit("allowed-hosts = []", before, before + "  wiki: *shared\n")
    assert len(list_new_findings()) == 1


def test_violation_of_renamed_server_is_not_new():
    commit_and_edit(DENY_DELETE, build_config(STDIO), build_config(STDIO, "renamed"))
    assert list_new_findings() == []


def test_live_tool_list_applies_to_both_revisions():
    config = build_config(build_stdio_entry("delete_a"))
    commit_and_edit(DENY_DELETE, config, f"# comment\n{config}")
    assert list_new_findings("--connect") == []


def test_snapshot_edit_that_hides_a_violation_is_new():
    config = build_config(build_stdio_entry("read", "delete_a"))
    commit_and_edit(DENY_DELETE, config, config, with_snapshot=True)
    snapshot = Path("config.mcp-lock.json")
    snapshot.write_text(snapshot.read_text().replace("delete_a", "remove_a"))
    [finding] = list_new_findings("--since", "HEAD")
    assert "snapshot hides" in finding["message"]


@pytest.mark.parametrize(
    ("before", "after", "is_new"),
    [("a", "ab", True), ("abcde", "abcdef", True), ("abcde", "abcdf", True), ("ab", "a", False)],
)
def test_finding_of_another_rule_is_new_if_it_names_another_server(before, after, is_new):
    write_file(json.dumps({"jobs": [{"name": "sync", "enabled_toolsets": ["web"]}]}), "cron/jobs.json")
    lists = "platform_toolsets: {cron: [no_mcp]}\n"
    configs = [
        lists + build_servers_config(**{name: f"command: {name}-mcp" for name in names}) for names in (before, after)
    ]
    commit_and_edit("", *configs)
    assert bool(list_new_findings(rule="unrestricted-platform")) == is_new
