"""`tools --since` for edits outside a server's entry: files, cron jobs, plugins and `command_allowlist`."""

import json
import shutil

import pytest

from helpers import STDIO, build_config, commit_all, run_cli, run_cli_json, run_git, write_file

SINCE = ("--since", "HEAD", "--hermes-version", "0.22.2")
ENABLED_PLUGIN = "plugins: {enabled: [kit]}\n"


def write_plugin():
    schemas = "https://agent-plugins.org/schemas/1.0.0"
    servers = {"docs": {"type": "streamable-http", "url": "https://docs.example.com/mcp"}}
    write_file(json.dumps({"$schema": f"{schemas}/plugin.schema.json", "name": "kit"}), "plugins/kit/plugin.json")
    write_file(json.dumps({"$schema": f"{schemas}/mcp.schema.json", "mcpServers": servers}), "plugins/kit/mcp.json")


def summarize_changes(*arguments):
    report = run_cli_json("tools", *arguments)
    assert report["errors"] == []
    return [[(item["config"], item["server"]) for item in report[key]] for key in ("widened", "narrowed")]


@pytest.mark.parametrize("content", [None, "", "model: small\n"])
def test_removed_config_is_a_narrowing(content):
    write_file(build_config(STDIO), "team/config.yaml")
    write_file("name: build\n", "team/workflow.yaml")
    commit_all()
    shutil.rmtree("team")
    if content is not None:
        write_file(content, "team/config.yaml")
    assert summarize_changes(".", *SINCE) == [[], [("team/config.yaml", "files")]]
    result = run_cli("tools", ".", *SINCE, "--exit-code")
    assert result.returncode == 0
    assert "files is deleted" in result.stdout


def test_renamed_or_excluded_config_is_not_removed():
    write_file(build_config(STDIO), "old/config.yaml")
    write_file(build_config("command: wiki-mcp", "wiki"), "fixtures/hermes.yaml")
    write_file('exclude = ["fixtures"]', ".hermes-mcp-lint.toml")
    commit_all()
    run_git("mv", "old", "new")
    shutil.rmtree("fixtures")
    assert summarize_changes(".", *SINCE) == [[], []]


def test_added_config_is_a_widening():
    write_file(build_config(STDIO))
    commit_all()
    write_file(build_config(STDIO), "copy/config.yaml")
    assert summarize_changes(".", *SINCE) == [[("copy/config.yaml", "files")], []]


def test_deleted_section_that_disabled_a_plugin_server_is_a_widening():
    write_plugin()
    write_file(ENABLED_PLUGIN + build_config("enabled: false", "docs"))
    commit_all()
    write_file(ENABLED_PLUGIN)
    assert summarize_changes(".", *SINCE) == [[("config.yaml", "docs")], []]


def test_enabling_the_first_plugin_is_a_warning():
    write_plugin()
    write_file(build_config(STDIO))
    commit_all()
    config = write_file(ENABLED_PLUGIN + build_config(STDIO))
    [finding] = run_cli_json("check", config, *SINCE, "--select", "access-widened")["findings"]
    assert (finding["severity"], finding["line"]) == ("warning", 1)


@pytest.mark.parametrize(
    ("changes", "is_widened"),
    [({}, False), ({"id": "2"}, True), ({"enabled_toolsets": ["files", "wiki"]}, True)],
)
def test_renamed_cron_job_is_compared_with_its_earlier_list(changes, is_widened):
    job = {"id": "1", "name": "sync", "enabled_toolsets": ["files"]}
    write_file("platform_toolsets: {cron: [no_mcp]}\nmcp_servers: {files: {command: a}, wiki: {command: b}}\n")
    write_file(json.dumps({"jobs": [job]}), "cron/jobs.json")
    commit_all()
    write_file(json.dumps({"jobs": [job | {"name": "renamed"} | changes]}), "cron/jobs.json")
    widened, narrowed = summarize_changes("config.yaml", *SINCE)
    assert len(widened) == int(is_widened)
    assert is_widened or not narrowed


@pytest.mark.parametrize(
    ("entry", "version", "expected_kinds"),
    [
        ("mcp:files/write", "0.23.5", ["approval"]),
        ("mcp:files/write", "0.22.2", []),
        ("mcp:files/delete", "0.23.5", []),
        ("mcp:wiki/write", "0.23.5", []),
    ],
)
def test_command_allowlist_entry_for_an_exposed_tool_widens_approval(entry, version, expected_kinds):
    config = build_config(STDIO + "trust: untrusted\ntools: {include: [write]}")
    write_file(config)
    commit_all()
    write_file(f"{config}command_allowlist: ['{entry}']\n")
    report = run_cli_json("tools", "config.yaml", "--since", "HEAD", "--hermes-version", version)
    assert [widening["kind"] for widening in report["widened"]] == expected_kinds


@pytest.mark.parametrize("stopped", [{"enabled": False}, {"state": "paused"}, {"no_agent": True}])
@pytest.mark.parametrize("toolsets", [["files"], None])
def test_only_a_cron_job_that_runs_an_agent_has_access(stopped, toolsets):
    job = {"id": "1", "name": "sync", "enabled_toolsets": toolsets}
    write_file(build_config(STDIO))
    write_file(json.dumps({"jobs": [job | stopped | {"enabled_toolsets": ["no_mcp"]}]}), "cron/jobs.json")
    commit_all()
    write_file(json.dumps({"jobs": [job | stopped]}), "cron/jobs.json")
    assert summarize_changes("config.yaml", *SINCE) == [[], []]
    write_file(json.dumps({"jobs": [job | {"name": "renamed"}]}), "cron/jobs.json")
    assert summarize_changes("config.yaml", *SINCE) == [[("config.yaml", "files")], []]


def test_report_states_a_shared_cause_once():
    servers = "mcp_servers: {files: {command: a}, wiki: {command: b}}\n"
    write_file(servers + "platform_toolsets: {slack: [no_mcp]}\n")
    commit_all()
    write_file(servers + "platform_toolsets: {slack: [web]}\n")
    report = run_cli("tools", "config.yaml", *SINCE, "--format", "markdown").stdout
    assert report.count("\n- the toolset list of `slack` no longer has `no_mcp`\n") == 1
    assert "  - tools: `files` exposes more tools\n" in report
    assert "  - tools: `wiki` exposes more tools\n" in report
