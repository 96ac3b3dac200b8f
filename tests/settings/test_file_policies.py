"""`[policy.files."PATTERN"]` holds beside `[policy]` for the configs that the pattern matches."""

import os

import pytest

from helpers import STDIO, build_config, commit_all, get_finding_summary, run_cli, write_file
from hermes_mcp_lint import Settings, lint_path
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.settings.policy import parse_policies

BOT_PATH = "profiles/bot/config.yaml"
OTHER_PATH = "profiles/other/config.yaml"
CONFIG = build_config(STDIO + "tools: {include: [write_page]}")
DENY_WRITE = {"denied-tools": ["write_*"]}
BOT_TABLE = '[policy.files."profiles/bot"]\ndenied-tools = ["write_*"]\n'
SELECT = ("--select", "policy-violation")


def list_messages(path, policy=None, **fields):
    findings = lint_path(path, policy and Settings(policy=policy, **fields))
    return [finding.message for finding in findings if finding.rule == "policy-violation"]


@pytest.mark.parametrize(
    ("entry", "table", "key"),
    [
        (STDIO, DENY_WRITE, "denied-tools"),
        (STDIO, {"allowed-commands": []}, "allowed-commands"),
        (STDIO, {"read-only-servers": ["*"]}, "read-only-servers"),
        ("url: https://example.net/mcp", {"allowed-hosts": []}, "allowed-hosts"),
        (STDIO, {"platforms": {"cli": {"allowed-servers": []}}}, "platforms.cli.allowed-servers"),
    ],
)
def test_each_key_holds_separately_and_names_its_table(entry, table, key):
    for path in (BOT_PATH, OTHER_PATH):
        write_file(build_config(entry), path)
    policy = table | {"files": {"profiles/bot": table, "bot": {"allowed-hosts": ["*"], "allowed-commands": ["*"]}}}
    messages = list_messages(BOT_PATH, policy)
    assert len(messages) == 2
    assert any(f'`policy.files."profiles/bot".{key}`' in message for message in messages)
    (message,) = list_messages(OTHER_PATH, policy)
    assert f"`policy.{key}`" in message


@pytest.mark.parametrize("pattern", ["bot", "./profiles/bot/", "/profiles/b*", "**/bot/*.yaml", BOT_PATH])
@pytest.mark.parametrize("base_directory", [".", "unrelated"])
def test_pattern_forms(pattern, base_directory):
    for path, expected_count in ((BOT_PATH, 1), (OTHER_PATH, 0)):
        write_file(CONFIG, path)
        assert len(list_messages(path, {"files": {pattern: DENY_WRITE}}, folder=base_directory)) == expected_count


def test_pyproject_of_an_ancestor_and_a_symlinked_path():
    write_file(CONFIG, BOT_PATH)
    write_file(BOT_TABLE.replace("[policy", "[tool.hermes-mcp-lint.policy"), "pyproject.toml")
    write_file('ignore = ["policy-violation"]', "profiles/.hermes-mcp-lint.toml")
    os.symlink("bot", "profiles/alias")
    assert len(list_messages(BOT_PATH)) == len(list_messages("profiles/alias/config.yaml")) == 1


@pytest.mark.parametrize(
    "files",
    [
        *({pattern: {}} for pattern in ("", " a", ".", "/", "../a", "a//b", "a\\b", "!a", "{a,b}", "a[", "~/a")),
        *({"a": table} for table in ([], {"files": {}}, {"denied": []}, {"denied-tools": ["a|b"]})),
        [],
    ],
)
def test_invalid_table_is_refused(files):
    with pytest.raises(CannotCheck, match=r"policy\.files"):
        parse_policies({"files": files})


def test_invalid_pattern_exits_with_status_2():
    write_file(CONFIG, BOT_PATH)
    write_file('[policy.files."../bot"]', ".hermes-mcp-lint.toml")
    assert run_cli(BOT_PATH).returncode == 2


@pytest.mark.parametrize(
    ("source", "destination", "options"), [("bot", "other", ()), ("other", "bot", ("--new-only",))]
)
def test_moved_config_is_checked_against_the_trusted_file(source, destination, options):
    write_file(CONFIG, f"profiles/{source}/config.yaml")
    write_file(BOT_TABLE, "trusted/policy.toml")
    revision = commit_all()
    os.rename(f"profiles/{source}", f"profiles/{destination}")
    commit_all()
    arguments = (".", *SELECT, "--config", "trusted/policy.toml", "--since", revision, *options)
    assert get_finding_summary(*arguments) == "error policy-violation"
