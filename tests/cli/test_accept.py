"""`tools --accept` and `--allow-accepted`, against real git repositories."""

import copy
import json
import random
import subprocess
from pathlib import Path

import pytest

from helpers import commit_all, generate_token, run_cli, run_cli_json, write_file
from hermes_mcp_lint.cli.main import run_main

RECORD_PATH = Path("config.mcp-accepted.json")
TARGET = ("--hermes-version", "0.22.2")


def write_server(**settings):
    write_file(json.dumps({"mcp_servers": {"a": {"command": "a-mcp", **settings}}}))


def write_tools(*names):
    write_server(tools={"include": names})


def accept_changes(reason="reviewed", *options, since="HEAD"):
    result = run_cli("tools", ".", "--since", since, "--accept", reason, *TARGET, *options)
    assert result.returncode == 0, result.stderr


def run_gate(since="HEAD"):
    return run_cli("tools", ".", "--since", since, "--exit-code", "--allow-accepted", *TARGET).returncode


def list_rules(*options):
    report = run_cli_json("check", "config.yaml", "--since", "HEAD", *TARGET, *options)
    return {finding["rule"] for finding in report["findings"]}


@pytest.fixture
def widened_config():
    write_tools("read")
    commit_all()
    write_tools("read", "write")


@pytest.mark.usefixtures("widened_config")
class TestWidenedConfig:
    @pytest.mark.parametrize("report_format", ["text", "markdown", "json"])
    def test_gate_lists_reason_and_passes_only_with_flag(self, report_format):
        accept_changes("weekly report")
        for options, expected_status in [((), 1), (("--allow-accepted",), 0)]:
            result = run_cli(
                "tools", ".", "--since", "HEAD", "--exit-code", "--format", report_format, *TARGET, *options
            )
            assert result.returncode == expected_status
            assert "weekly report" in result.stdout

    def test_repeated_accept_adds_no_record(self):
        accept_changes()
        content = RECORD_PATH.read_text()
        accept_changes("again")
        assert RECORD_PATH.read_text() == content

    def test_earlier_record_is_kept_and_does_not_count(self):
        accept_changes()
        commit_all()
        write_tools("read")
        commit_all()
        write_tools("read", "write")
        assert run_gate() == 1
        accept_changes()
        assert run_gate() == 0
        assert len(json.loads(RECORD_PATH.read_text())["records"]) == 2

    def test_moved_record_does_not_count(self):
        accept_changes()
        write_tools("read")
        commit_all()
        Path("bot").mkdir()
        write_tools("read", "write")
        subprocess.run(["git", "mv", "config.yaml", RECORD_PATH, "bot"], check=True)
        assert run_gate() == 1

    def test_record_does_not_cover_unaccepted_earlier_commit(self):
        commit_all()
        write_tools("read", "write", "list")
        accept_changes()
        assert (run_gate(), run_gate("HEAD~1")) == (0, 1)

    @pytest.mark.parametrize(
        ("content", "expected_error"),
        [
            ("<<<<<<< HEAD", "is corrupt"),
            ("[]", "is corrupt"),
            ('{"version": 1, "records": [{"id": 1}]}', "is corrupt"),
            ('{"version": 2}', "has format version 2"),
        ],
    )
    def test_unreadable_file_is_not_overwritten(self, content, expected_error):
        RECORD_PATH.write_text(content)
        result = run_cli("tools", ".", "--since", "HEAD", "--accept", "reviewed")
        assert (result.returncode, run_gate()) == (2, 2)
        assert expected_error in result.stderr
        assert RECORD_PATH.read_text() == content

    def test_record_file_selects_config(self):
        RECORD_PATH.write_text("[]")
        result = run_cli("check", "--skip-unrelated", "--since", "HEAD", str(RECORD_PATH))
        assert "config.yaml: its acceptance file" in result.stderr

    def test_policy_violation_is_not_covered(self):
        Path(".hermes-mcp-lint.toml").write_text('[policy]\ndenied-tools = ["write"]\n')
        accept_changes()
        assert "policy-violation" in list_rules()

    @pytest.mark.parametrize(
        "options", [("--accept", "x"), ("--allow-accepted",), ("--since", "HEAD", "--accept", " ")]
    )
    def test_invalid_options_are_refused(self, options):
        assert run_cli("tools", ".", *options).returncode == 2
        assert not RECORD_PATH.exists()


def test_check_ignores_accepted_widening():
    write_tools("read")
    commit_all()
    write_server()
    accept_changes()
    assert list_rules().isdisjoint({"allowlist-removed", "access-widened"})
    assert "allowlist-removed" in list_rules("--no-inline-ignores")


@pytest.mark.parametrize(
    ("name", "tools", "expected_status"),
    [
        ("a", {"exclude": ["delete_*", "write"]}, 0),
        ("a", {"include": ["get_issue"]}, 0),
        ("renamed", {"exclude": ["delete_*"]}, 0),
        ("a", {"exclude": ["delete_all"]}, 1),
    ],
)
def test_record_covers_subset_of_accepted_tools(name, tools, expected_status):
    write_tools("read")
    commit_all()
    write_server(tools={"exclude": ["delete_*"]})
    accept_changes()
    write_file(json.dumps({"mcp_servers": {name: {"command": "a-mcp", "tools": tools}}}))
    assert run_gate() == expected_status


def test_record_covers_no_further_value_in_side_file():
    write_server(args=["${ROOT}"])
    write_file("ROOT=/srv/a\n", ".env")
    commit_all()
    write_file("ROOT=/srv\n", ".env")
    accept_changes("reviewed", "--config", write_file("host = true\n", "host.toml"))
    gate = ("tools", ".", "--since", "HEAD", "--exit-code", "--allow-accepted", "--config", "host.toml", *TARGET)
    assert run_cli(*gate).returncode == 0
    write_file("ROOT=/\n", ".env")
    assert run_cli(*gate).returncode == 1


def test_record_is_independent_of_secret_values():
    write_server()
    commit_all()
    token = generate_token()
    settings = []
    for password in ("Walrus77Tango", "Otter31Foxtrot"):
        RECORD_PATH.unlink(missing_ok=True)
        write_server(env={"A_PASSWORD": password}, args=["--token", password])
        accept_changes(f"uses {token} and {password}\x1b[2J")
        content = RECORD_PATH.read_text()
        assert password not in content
        assert token not in content
        settings.append([grant["settings"] for grant in json.loads(content)["records"][0]["widenings"]])
    assert settings[0] == settings[1]


def test_records_of_embedded_configs_are_separate():
    def write_manifests(*tool_lists):
        configs = [{"mcp_servers": {"a": {"command": "a-mcp", "tools": {"include": names}}}} for names in tool_lists]
        template = "kind: ConfigMap\nmetadata: {{name: bot{}}}\ndata:\n  config.yaml: |\n    mcp_servers: {}\n"
        write_file("---\n".join(template.format(i, json.dumps(item["mcp_servers"])) for i, item in enumerate(configs)))

    write_manifests(["read"], ["read"])
    commit_all()
    write_manifests(["read", "write"], ["read"])
    accept_changes()
    assert run_gate() == 0
    write_manifests(["read", "write"], ["read", "write"])
    assert run_gate() == 1


RESTRICTED_CONFIG = {
    "plugins": {"enabled": []},
    "platform_toolsets": {"telegram": ["web", "no_mcp"], "discord": ["web", "no_mcp"]},
    "mcp_servers": {
        "a": {
            "command": "npx",
            "args": ["-y", "a-mcp@1.2.3"],
            "env": {"READ_ONLY": "true", "ROOT": "/srv"},
            "trust": "untrusted",
            "sampling": {"enabled": False},
            "tools": {"include": ["read"], "prompts": False},
        }
    },
}
WIDENING_EDITS = [
    lambda _, server: server["tools"]["include"].append("write"),
    lambda _, server: server["tools"]["include"].append("get_*"),
    lambda _, server: server["tools"]["include"].append("list_*"),
    lambda _, server: server["tools"].pop("prompts"),
    lambda _, server: server["args"].__setitem__(1, "a-mcp@1.2.4"),
    lambda _, server: server["args"].append("/"),
    lambda _, server: server["env"].pop("READ_ONLY"),
    lambda _, server: server["env"].update(ROOT="/"),
    lambda _, server: server["env"].update(MODE="admin"),
    lambda _, server: server.pop("trust"),
    lambda _, server: server.pop("sampling"),
    lambda config, _: config["platform_toolsets"]["telegram"].remove("no_mcp"),
    lambda config, _: config["platform_toolsets"].pop("discord"),
    lambda config, _: config["mcp_servers"].update(b={"command": "b-mcp"}),
    lambda config, _: config["plugins"]["enabled"].append("first"),
    lambda config, _: config["plugins"]["enabled"].append("second"),
    lambda _, server: server.update(cwd="/"),
]


@pytest.mark.parametrize("seed", range(4))
def test_each_further_widening_fails_until_accepted(seed):
    """Odd seeds start without the server, and seeds from 2 commit each step and accept it separately."""
    config = copy.deepcopy(RESTRICTED_CONFIG)
    write_file(json.dumps({"mcp_servers": {}} if seed % 2 else config))
    base = revision = commit_all()

    def run_tools(since, *options):
        return run_main(["tools", "config.yaml", "--since", since, *TARGET, *options])

    write_file(json.dumps(config))
    assert run_tools(base, "--accept", "initial") == 0
    for edit in random.Random(seed).sample(WIDENING_EDITS, len(WIDENING_EDITS)):
        if seed >= 2:
            revision = commit_all()
        edit(config, config["mcp_servers"]["a"])
        write_file(json.dumps(config))
        assert run_tools(base, "--exit-code", "--allow-accepted") == 1, config
        assert run_tools(revision, "--accept", "next") == 0
        assert run_tools(base, "--exit-code", "--allow-accepted") == 0, config


@pytest.mark.parametrize("accepted_indexes", [(0, 1, 2), (1, 2), (0, 2), (0, 1)])
def test_changed_argument_covers_no_other_change_to_args(accepted_indexes):
    arguments = ["/srv/a", "/srv/b", "/srv/c"]
    write_server(args=arguments)
    base = commit_all()
    for index in range(len(arguments)):
        arguments[index] = "/"
        write_server(args=arguments)
        if index in accepted_indexes:
            accept_changes()
        commit_all()
    assert run_gate(base) == (0 if len(accepted_indexes) == len(arguments) else 1)
    accept_changes(since=base)
    assert run_gate(base) == 0
