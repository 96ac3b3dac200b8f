"""`access-widened` against real git repositories."""

import pytest

from helpers import (
    HTTP,
    STDIO,
    build_config,
    build_servers_config,
    commit_all,
    run_cli_json,
    summarize_findings,
    write_file,
)

INFO = "info access-widened"
WARNING = "warning access-widened"
SERVERS = build_servers_config(clock="command: clock-mcp", files=STDIO, wiki=HTTP)


def check_change(before, after, *options, path="config.yaml"):
    write_file(before, path)
    commit_all()
    write_file(after, path)
    rules = "--select=access-widened,allowlist-removed"
    return run_cli_json("check", "config.yaml", "--since", "HEAD", rules, *options)["findings"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("trust: untrusted", "", WARNING),
        ("trust: untrusted", "trust: full", INFO),
        ("sampling: {enabled: false}", "", WARNING),
        ("sampling: {enabled: false}", "sampling: {enabled: true}", INFO),
        ("tools: {include: [a]}", "tools: {include: [a, b, c]}", INFO),
        ("tools: {exclude: [a, b]}", "tools: {exclude: [a]}", WARNING),
        ("enabled: false", "", INFO),
        ("", "env: {TOKEN: '${TOKEN}'}", INFO),
        ("timeout: 5", "timeout: 6", ""),
    ],
)
def test_severity_depends_on_whether_the_edit_names_the_grant(before, after, expected):
    assert summarize_findings(check_change(build_config(STDIO + before), build_config(STDIO + after))) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("platform_toolsets: {cli: [no_mcp]}", "platform_toolsets: {cli: [web]}", WARNING),
        ("platform_toolsets: {cli: [no_mcp]}", "", WARNING),
        ("platform_toolsets: {cli: [clock]}", "platform_toolsets: {cli: [web]}", WARNING),
        ("platform_toolsets: {cli: [clock]}", "platform_toolsets: {cli: [clock, files, wiki]}", INFO),
        ("agent: {disabled_toolsets: [files, wiki]}", "agent: {disabled_toolsets: []}", WARNING),
    ],
)
def test_one_cause_is_one_finding_for_all_servers(before, after, expected):
    [finding] = check_change(SERVERS + before, SERVERS + after)
    assert summarize_findings([finding]) == expected
    assert "`files` and `wiki`" in finding["message"]


def test_finding_points_at_the_switch_that_opens_a_platform():
    before = SERVERS + "platform_toolsets: {cli: [clock]}"
    [finding] = check_change(before, before.replace("clock-mcp\n", "clock-mcp\n    enabled: false\n"))
    assert (finding["severity"], finding["line"]) == ("warning", 4)


@pytest.mark.parametrize(
    ("path", "template", "before", "after"),
    [
        ("managed/config.yaml", "model: x\nplatform_toolsets: {cli: [NAME]}\n", "no_mcp", "web"),
        ("cron/jobs.json", '{"jobs": [\n{"name": "daily", "enabled_toolsets": ["NAME"]}]}', "no_mcp", "web"),
    ],
)
def test_finding_points_at_the_side_file(path, template, before, after):
    write_file(SERVERS)
    write_file("{}", "managed/config.yaml")
    texts = (template.replace("NAME", name) for name in (before, after))
    [finding] = check_change(*texts, "--managed-dir", "managed", path=path)
    assert finding["path"].endswith(path)
    assert (finding["severity"], finding["line"]) == ("warning", 2)


def test_ignored_dotenv_is_the_same_on_both_sides():
    write_file(".env\n", ".gitignore")
    write_file("FILES_MODE=fast\n", ".env")
    text = build_config(STDIO + "env: {MODE: '${FILES_MODE}'}")
    assert check_change(text, text + "model: other\n") == []


def test_changed_variable_in_a_committed_dotenv_is_reported():
    write_file(build_config(STDIO + "tools: {include: ['${FILES_TOOL}']}"))
    [finding] = check_change("FILES_TOOL=read_file\n", "FILES_TOOL=write_file\n", path=".env")
    assert finding["severity"] == "warning"
    assert "write_file" not in str(finding)


def test_partial_config_needs_no_transport():
    write_file('partial-configs = ["config.yaml"]\n', ".hermes-mcp-lint.toml")
    assert summarize_findings(check_change(build_config("trust: untrusted"), build_config("timeout: 5"))) == WARNING


def test_new_file_has_only_info_findings():
    assert summarize_findings(check_change("", SERVERS)) == ", ".join([INFO] * 3)


def test_deleted_server_is_info():
    [finding] = check_change(SERVERS, build_servers_config(files=STDIO, wiki=HTTP))
    assert (finding["severity"], "`clock`" in finding["message"]) == ("info", True)


def test_syntax_error_deletes_no_server():
    assert check_change(SERVERS, SERVERS + "broken: [") == []


def test_ignore_comment_suppresses_the_warning():
    after = SERVERS + "platform_toolsets: {cli: [web]}  # hermes-mcp-lint: ignore[access-widened]\n"
    assert check_change(SERVERS + "platform_toolsets: {cli: [no_mcp]}", after) == []
