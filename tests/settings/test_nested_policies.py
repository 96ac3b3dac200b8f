"""Policies only add up: no other settings file suppresses or downgrades a violation."""

import json
import random
from pathlib import Path

import pytest

from helpers import STDIO, build_config, commit_all, get_finding_summary, run_cli, write_file
from hermes_mcp_lint.check.loader import LoadOptions
from hermes_mcp_lint.check.pipeline import CheckMode, Input, Pipeline, check_file, process_input
from hermes_mcp_lint.check.settings_lookup import SettingsResolver

CONFIG_PATH = "team/bot/config.yaml"
DENY_DELETE = '[policy]\ndenied-tools = ["delete_*"]'
ENTRIES = [
    STDIO,
    STDIO + "tools: {include: [delete_item, write_item]}",
    STDIO + "tools: {exclude: ['delete?*', 'write?*']}",
    STDIO + "tools: {include: []}",
    "url: https://example.net/mcp\ntools: {include: [search]}",
    "timeout: 5",
]
POLICIES = [
    {"denied-tools": ["delete_*"]},
    {"denied-tools": ["write_*"]},
    {"allowed-hosts": ["*.example.com"], "allowed-commands": []},
    {"read-only-servers": ["*"]},
    {"platforms": {"telegram": {"allowed-servers": []}}},
]
RELAXATIONS = {
    "ignore": ["policy-violation"],
    "select": ["inline-secret"],
    "severity": {"policy-violation": "info"},
    "per-file-ignores": {"*": ["policy-violation"]},
    "per-server-ignores": {"*": ["policy-violation"]},
    "exclude": ["config.yaml"],
    "fail-level": "error",
    "partial-configs": ["config.yaml"],
    "hermes-version": "latest",
    "managed-dir": "managed",
    "policy": {"allowed-hosts": ["*"], "denied-tools": [], "files": {"bot": {"allowed-hosts": ["*"]}}},
}


def format_toml(value):
    if not isinstance(value, dict):
        return json.dumps(value)
    return "{" + ", ".join(f'"{key}" = {format_toml(item)}' for key, item in value.items()) + "}"


def write_settings(settings, path):
    write_file("".join(f"{key} = {format_toml(value)}\n" for key, value in settings.items()), path)


def list_failing_violations(settings_path=None):
    resolver = SettingsResolver({}, settings_path=settings_path)
    pipeline = Pipeline(resolver, LoadOptions(), lambda *arguments: check_file(CheckMode(), *arguments))
    result = process_input(pipeline, Input(CONFIG_PATH, CONFIG_PATH, only_hermes=True))
    assert result.errors == []
    failing = filter(result.is_failing, result.findings)
    return {(item.path, item.line, item.message) for item in failing if item.rule == "policy-violation"}


@pytest.mark.parametrize("seed", range(60))
def test_other_settings_never_remove_a_violation(seed):
    generator = random.Random(seed)
    write_file(build_config(generator.choice(ENTRIES)), CONFIG_PATH)
    for directory in (".", "team", "team/bot"):
        write_file(build_config(generator.choice([*ENTRIES, "enabled: false"])), f"{directory}/managed/config.yaml")
    root_settings = {"policy": {"platforms": {"cli": {"allowed-servers": []}}} | generator.choice(POLICIES)}
    if seed % 2:
        root_settings = {"policy": {"files": {generator.choice(["team/bot", "*.yaml"]): root_settings["policy"]}}}
    root_settings |= generator.choice([{}, {"severity": {"policy-violation": "warning"}}, {"managed-dir": "managed"}])
    write_settings(root_settings, ".hermes-mcp-lint.toml")
    expected = list_failing_violations()
    for path in ("team/.hermes-mcp-lint.toml", "team/bot/.hermes-mcp-lint.toml", "trusted.toml"):
        write_settings(dict(generator.sample(list(RELAXATIONS.items()), generator.randint(0, 3))), path)
        assert expected <= list_failing_violations(path if path == "trusted.toml" else None)


@pytest.mark.parametrize("key", RELAXATIONS)
def test_each_nested_setting_keeps_the_root_violation(key):
    write_file(build_config(STDIO + "tools: {exclude: ['delete?*']}"), CONFIG_PATH)
    write_file(build_config("enabled: false"), "team/managed/config.yaml")
    write_file(DENY_DELETE, ".hermes-mcp-lint.toml")
    write_settings({key: RELAXATIONS[key]}, "team/.hermes-mcp-lint.toml")
    assert len(list_failing_violations()) == 1


@pytest.mark.parametrize("key", ["ignore", "select", "severity", "per-file-ignores", "per-server-ignores", "exclude"])
def test_settings_relax_their_own_policy(key):
    write_file(build_config(STDIO), CONFIG_PATH)
    write_settings({"policy": POLICIES[0], key: RELAXATIONS[key]}, ".hermes-mcp-lint.toml")
    write_file("", "team/.hermes-mcp-lint.toml")
    assert list_failing_violations() == set()


def test_policy_above_the_repository_root_does_not_apply():
    write_file(build_config(STDIO), CONFIG_PATH)
    write_file(DENY_DELETE, ".hermes-mcp-lint.toml")
    write_file("", "team/.hermes-mcp-lint.toml")
    assert len(list_failing_violations()) == 1
    write_file("", "team/.git")
    assert list_failing_violations() == set()


def test_command_line_applies_to_every_policy():
    write_file(build_config(STDIO), CONFIG_PATH)
    write_file(DENY_DELETE, ".hermes-mcp-lint.toml")
    write_file(DENY_DELETE, "team/.hermes-mcp-lint.toml")
    assert get_finding_summary(CONFIG_PATH, "--select", "policy-violation") == "error policy-violation"
    assert run_cli(CONFIG_PATH, "--ignore", "policy-violation").returncode == 0


def test_new_only_compares_an_enclosing_policy():
    write_file(DENY_DELETE, ".hermes-mcp-lint.toml")
    write_file('hermes-version = "latest"', "team/.hermes-mcp-lint.toml")
    write_file(build_config(STDIO + "tools: {include: [delete_a]}"), CONFIG_PATH)
    options = (CONFIG_PATH, "--select", "policy-violation", "--new-only", "--since", commit_all())
    write_file(build_config(STDIO + "tools: {include: [delete_a, read]}"), CONFIG_PATH)
    assert get_finding_summary(*options) == ""
    write_file(build_config(STDIO + "tools: {include: [delete_a, delete_b]}"), CONFIG_PATH)
    assert get_finding_summary(*options) == "error policy-violation"


def test_excluded_config_gets_only_the_enclosing_policy_and_starts_no_server():
    write_file(DENY_DELETE, ".hermes-mcp-lint.toml")
    write_file('exclude = ["bot"]', "team/.hermes-mcp-lint.toml")
    write_file(build_config("command: touch\nargs: [started]\nunknown: 1"), CONFIG_PATH)
    assert get_finding_summary(".", "--connect") == "error policy-violation"
    assert list(Path().rglob("started")) == []
