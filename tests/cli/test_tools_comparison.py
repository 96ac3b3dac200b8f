"""`tools --since`, `--since-version` and `--exit-code`, against real git repositories."""

import json

import pytest

from helpers import (
    HTTP,
    STDIO,
    build_config,
    build_servers_config,
    build_stdio_entry,
    commit_all,
    generate_token,
    run_cli,
    run_cli_json,
    write_file,
)

SINCE = ("config.yaml", "--since", "HEAD", "--hermes-version", "0.22.2")
FILTERED = build_config(STDIO + "tools: {include: [read_file]}")
UNFILTERED = build_config(STDIO)


def commit_and_edit(before, after, *, with_snapshot=False):
    write_file(before)
    if with_snapshot:
        assert run_cli("snapshot", "config.yaml").returncode == 0
    commit_all()
    write_file(after)


def test_changes_list_gained_and_lost_tools():
    before = build_config(build_stdio_entry("read", "write", "delete", tools={"include": ["read", "write"]}))
    after = build_config(build_stdio_entry("read", "write", "delete", tools={"exclude": ["write"]}))
    commit_and_edit(before, after, with_snapshot=True)
    report = run_cli_json("tools", *SINCE)
    assert report["changes"] == [
        {
            "name": "files",
            "path": "config.yaml",
            "before": "only these: `read` and `write`",
            "after": "all tools but `write`",
            "gained": ["delete"],
            "lost": ["write"],
            "exact": True,
        }
    ]
    assert [(item["tools"], item["platforms"]) for item in report["narrowed"]] == [(["write"], ["cli", "*"])]
    assert run_cli("tools", *SINCE).stdout.endswith("files exposes fewer tools; loses write\n")


def test_by_server_block_shows_what_no_widening_names():
    commit_and_edit(FILTERED, UNFILTERED)
    assert run_cli("tools", *SINCE).stdout.endswith("  + (every other tool)\n")
    assert "| `files` | `(every other tool)` |" in run_cli("tools", *SINCE, "--format", "markdown").stdout


def test_changes_without_tool_list_are_inexact():
    commit_and_edit(FILTERED, UNFILTERED)
    report = run_cli_json("tools", *SINCE)
    assert [(change["gained"], change["exact"]) for change in report["changes"]] == [(["(every other tool)"], False)]
    assert {widening["can_write"] for widening in report["widened"]} == {None}


@pytest.mark.parametrize(
    ("before", "after", "expected_kinds"),
    [
        (FILTERED, "# comment\n" + FILTERED, []),
        (UNFILTERED, FILTERED, []),
        (FILTERED, FILTERED.replace("read_file", "read_file, write_file"), ["tools"]),
        (build_config(STDIO + "trust: untrusted"), UNFILTERED, ["approval"]),
        (build_config(HTTP), build_config(HTTP + "ssl_verify: false"), ["tls"]),
        (build_config(HTTP), build_config(HTTP.replace(".com", ".net")), ["endpoint"]),
    ],
)
def test_exit_code_is_1_only_if_access_widens(before, after, expected_kinds):
    commit_and_edit(before, after)
    result = run_cli("tools", *SINCE, "--exit-code", "--format", "json")
    assert [widening["kind"] for widening in json.loads(result.stdout)["widened"]] == expected_kinds
    assert result.returncode == (1 if expected_kinds else 0)
    assert run_cli("tools", *SINCE).returncode == 0


def test_markdown_lists_cause_and_writing_tools_by_platform():
    servers = build_servers_config(
        reader=build_stdio_entry("read", env={"ANNOTATIONS": '{"readOnlyHint": true}'}),
        appender=build_stdio_entry("append", env={"ANNOTATIONS": '{"destructiveHint": false}'}),
        deleter=build_stdio_entry("delete"),
    )
    before = servers + "platform_toolsets:\n  telegram: [web, no_mcp]\n"
    after = servers + "platform_toolsets:\n  cli: [reader]\n  telegram: [web]\n"
    commit_and_edit(before, after, with_snapshot=True)
    lines = run_cli("tools", *SINCE, "--format", "markdown").stdout.splitlines()
    assert [line for line in lines if line.startswith("####")] == [
        "#### `config.yaml` widens on `telegram`",
        "#### `config.yaml` narrows on `cli`",
    ]
    assert f"  - at `config.yaml:{after.count('\n')}`: `telegram: [web]`" in lines
    assert {"    - read-only: `read`", "    - can write: `append`", "    - can write or delete: `delete`"} <= set(lines)


def test_catalog_supplies_hints_without_tool_list():
    entry = "command: npx\nargs: [-y, '@modelcontextprotocol/server-filesystem', /srv]\ntools: "
    commit_and_edit(build_config(entry + "{include: [list_directory]}"), build_config(entry + "{include: ['*_file']}"))
    [widening] = run_cli_json("tools", *SINCE)["widened"]
    assert widening["from_catalog"] is True
    assert "write_file" in widening["can_write"]
    assert "read_text_file" in set(widening["tools"]) - set(widening["can_write"])


def test_widening_points_at_side_file():
    jobs = '{"jobs": [\n{"name": "sync", "enabled_toolsets": ["no_mcp"]}\n]}'
    write_file(jobs, "cron/jobs.json")
    commit_and_edit(FILTERED, FILTERED)
    write_file(jobs.replace("no_mcp", "files"), "cron/jobs.json")
    [widening] = run_cli_json("tools", *SINCE)["widened"]
    expected = {"config": "config.yaml", "path": "cron/jobs.json", "line": 2, "platforms": ["cron:sync"]}
    assert widening.items() >= expected.items()


def test_server_option_filters_widenings():
    commit_and_edit(build_servers_config(a=STDIO), build_servers_config(a=STDIO, b=HTTP))
    assert run_cli("tools", *SINCE, "--exit-code", "--server", "a").returncode == 0
    assert run_cli("tools", *SINCE, "--exit-code", "--server", "b").returncode == 1


def test_since_version_reports_globs_that_start_to_match():
    config = write_file(build_config(build_stdio_entry("read", "write_file", tools={"include": ["read", "write_*"]})))
    run_cli("snapshot", config)
    report = run_cli_json("tools", config, "--since-version", "0.19.0", "--hermes-version", "0.22.2")
    assert [item["can_write"] for item in report["widened"] if item["kind"] == "tools"] == [["write_file"]]
    assert [change["gained"] for change in report["changes"]] == [["write_file"]]


def test_uncompared_file_fails_gate():
    commit_and_edit(FILTERED, FILTERED)
    result = run_cli("tools", *SINCE, "--exit-code", write_file(FILTERED + "a: [", "invalid.yaml"))
    assert result.returncode == 2
    assert "1 other file could not be compared" in result.stdout


@pytest.mark.parametrize("format_name", ["text", "json", "markdown"])
def test_secrets_of_both_revisions_are_masked(format_name):
    old_secret = generate_token(1)
    new_secret = generate_token(2)
    before = build_config(f"{STDIO}env: {{API_TOKEN: {old_secret}}}\ntools: {{include: [a, {new_secret}]}}")
    after = build_config(f"{STDIO}env: {{API_TOKEN: {new_secret}}}\ntools: {{include: [a, {old_secret}]}}")
    commit_and_edit(before, after)
    output = run_cli("tools", *SINCE, "--format", format_name).stdout
    if format_name == "json":  # `servers` describes only the current file, in which `old_secret` is a tool name.
        output = json.dumps(json.loads(output) | {"servers": None})
    assert "API_TOKEN" in output
    assert old_secret not in output
    assert new_secret not in output


@pytest.mark.parametrize(
    ("options", "expected_error"),
    [
        ("--exit-code", "needs a comparison"),
        ("--since HEAD --since-version 0.19.0", "cannot be combined"),
        ("--since-version soon", "not a Hermes version"),
    ],
)
def test_invalid_comparison_options_exit_2(options, expected_error):
    result = run_cli("tools", write_file(FILTERED), *options.split())
    assert result.returncode == 2
    assert expected_error in result.stderr
