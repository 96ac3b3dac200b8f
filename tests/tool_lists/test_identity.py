"""Which changes of an entry make its saved tool list stale, in each snapshot format."""

import json
import random
import shutil
from pathlib import Path

import pytest

from helpers import CASES, build_config, commit_all, generate_token, lint_config, run_cli_json, write_file
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.versions import parse_target
from hermes_mcp_lint.tool_lists.identity import compute_identity
from hermes_mcp_lint.tool_lists.legacy_identity import compute_legacy_identity
from hermes_mcp_lint.tool_lists.snapshot import parse_snapshot, serialize_snapshot

VERSION_2_CONFIG = (CASES / "snapshot-v2.yaml").read_text()


def identify_entry(template, value):
    entry = json.loads(json.dumps(template).replace("VALUE", value))
    return compute_identity(Server("files", entry, parse_target("latest", "test").track_newest(), lambda _: None))


def list_stale_messages(text, version=None):
    findings = lint_config(text, version, path=str(write_file(text)))
    return [finding.message for finding in findings if finding.rule == "stale-snapshot"]


@pytest.mark.parametrize(
    ("template", "old_value", "new_value"),
    [
        ({"headers": {"X-MCP-Readonly": "VALUE"}}, "true", "yes"),
        ({"headers": {"VALUE": "true"}}, "X-MCP-Readonly", "X-Other"),
        ({"headers": [["X-MCP-Toolsets", "VALUE"]]}, "repos", "all"),
        ({"headers": {"Authorization": "Bearer VALUE"}}, "${READER}", "${ADMIN}"),
        ({"env": {"ROOT_PATH": "VALUE"}}, "/data", "/"),
        ({"env": {"CLUSTER": "VALUE"}}, "cluster1", "cluster2"),
        ({"env": {"AUTH_MODE": "VALUE"}}, "reader", "admin"),
        ({"env": {"PROJECT_KEY": "VALUE"}}, "DOCS", "BILLING"),
        ({"env": {"AUTH": "VALUE"}}, "true", "false"),
        ({"env": {"CREDENTIALS": "VALUE"}}, "/etc/reader.json", "/etc/admin.json"),
        ({"env": {"DATABASE_URL": "postgres://VALUE:secret@db/x"}}, "reader", "admin"),
        ({"env": {"HEADERS": '{"Authorization": "Bearer a", "X-Mode": "VALUE"}'}}, "read", "write"),
        ({"url": "https://example.com/mcp?token=a&toolsets=VALUE"}, "repos", "all"),
        ({"args": ["--token", "a", "VALUE"]}, "--read-only", "--write"),
        ({"args": ["--no-auth", "VALUE"]}, "read", "write"),
        ({"args": ["-c", "server --token a VALUE"]}, "read", "write"),
        ({"args": ["ghcr.io/example/secrets:VALUE"]}, "1.2", "1.3"),
        ({"args": ["git+https://example.com/server@VALUE"]}, "a1" * 20, "b2" * 20),
    ],
)
def test_setting_changes_identity(template, old_value, new_value):
    assert identify_entry(template, old_value) != identify_entry(template, new_value)


@pytest.mark.parametrize(
    "template",
    [
        {"env": {"DBPASS": "VALUE"}},
        {"env": {"API_KEY": "${PREFIX}VALUE"}},
        {"env": {"DATABASE_URL": "postgres://${USER}:VALUE@db/x"}},
        {"env": {"CONNECTION": "Server=db;Password=VALUE;Mode=read"}},
        {"env": {"HEADERS": '{"Authorization": "Bearer VALUE"}'}},
        {"headers": {"Authorization": "Bearer VALUE"}},
        {"headers": [["X-Api-Key", "VALUE"]]},
        {"url": "https://example.com/mcp?apiKey=VALUE&toolsets=all"},
        {"args": ["--password", "VALUE"]},
        {"args": ["--password=a b&VALUE"]},
        {"args": ["-e", "GITHUB_TOKEN=VALUE"]},
        {"args": ["--header", "Authorization: Basic VALUE"]},
        {"command": "server --token VALUE"},
    ],
)
def test_secret_does_not_enter_identity(template):
    secrets = ["walrus", "hunter2", "4321", generate_token(), generate_token(1, "ghp_")]
    assert len({identify_entry(template, secret) for secret in secrets}) == 1


def test_generated_token_does_not_enter_identity_under_any_name():
    assert len({identify_entry({"env": {"SETTING": "VALUE"}}, generate_token(seed)) for seed in range(20)}) == 1


def test_possible_password_cannot_be_confirmed():
    rng = random.Random(0)
    passwords = [f"{rng.choice(['hunter', 'Walrus!', ''])}{rng.randrange(10**6, 10**7)}" for _ in range(1500)]
    assert len({identify_entry({"env": {"SETTING": "VALUE"}}, password) for password in passwords}) <= 256


def test_url_spelling_does_not_change_identity():
    template = {"url": "https://VALUE/mcp"}
    assert identify_entry(template, "Example.com:443") == identify_entry(template, "example.com")


def test_format_3_digests_are_stable():
    entry = {"command": "npx", "args": ["files-mcp@1.2.3", "--token", "VALUE"], "env": {"CLUSTER": "cluster2"}}
    assert identify_entry(entry, "walrus") == ("", "141730c5ec27959d", "d258595b2e713a87", "c998839d22fc90c5", "")


def test_legacy_endpoint_digests_are_stable():
    """The expected digests come from the release that wrote format version 1."""
    entries = [
        {"command": "npx", "args": ["-y", "files-mcp@1.2.3", "/data", f"--api-key={generate_token()}"]},
        {"url": f"https://user:{generate_token()}@example.com/mcp?toolsets=repos&token={generate_token(1)}"},
    ]
    assert [compute_legacy_identity(entry).endpoint for entry in entries] == ["7e644d42c3280d76", "c9f925e3147b2340"]


@pytest.mark.parametrize("version", ["0.19.0", "0.22.2"])
def test_released_format_2_file_is_current_on_every_target(version):
    shutil.copy(CASES / "snapshot-v2.json", "config.mcp-lock.json")
    assert list_stale_messages(VERSION_2_CONFIG, version) == []
    [message] = list_stale_messages(VERSION_2_CONFIG.replace("CONFIRM", "FORCE"), version)
    assert "`env` changed" in message


def test_rewriting_keeps_format_2_entries():
    content = (CASES / "snapshot-v2.json").read_bytes()
    assert json.loads(serialize_snapshot(parse_snapshot(content))) == json.loads(content) | {"version": 3}


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected"),
    [("/data", "/", ["`env` changed after the snapshot"]), ("walrus", "seal", [])],
)
def test_format_2_list_is_compared_with_the_revision(old_text, new_text, expected):
    shutil.copy(CASES / "snapshot-v2.json", "config.mcp-lock.json")
    write_file(VERSION_2_CONFIG)
    commit_all()
    config = write_file(VERSION_2_CONFIG.replace(old_text, new_text))
    findings = run_cli_json("check", config, "--since", "HEAD", "--select", "stale-snapshot")["findings"]
    assert [finding["message"].partition(",")[0] for finding in findings] == expected


@pytest.mark.parametrize("version", ["0.19.0", "0.22.2"])
def test_format_3_list_is_current_on_every_target(version):
    identity = identify_entry({"command": "files-mcp", "env": {"CONFIRM": "n", "LIMIT": "1e3"}}, "")
    record = {"identity": identity._asdict(), "capabilities": [], "tools": {}}
    Path("config.mcp-lock.json").write_text(json.dumps({"version": 3, "servers": {"files": record}}))
    assert list_stale_messages(build_config("command: files-mcp\nenv: {LIMIT: 1e3, CONFIRM: n}"), version) == []
    [message] = list_stale_messages(build_config("command: files-mcp"), version)
    assert "`env` changed" in message
