"""A safe fix widens no access, and no fix loses data."""

from pathlib import Path

import pytest
import yaml

from helpers import (
    HTTP,
    STDIO,
    build_config,
    build_servers_config,
    build_stdio_entry,
    fix_text,
    lint_config,
    run_cli,
    summarize_findings,
    write_file,
)


def build_platform_config(names, **bodies):
    return f"platform_toolsets:\n  cli: {names}\n" + build_servers_config(**bodies)


@pytest.mark.parametrize("switch", ["disabled: true", "enabled: disabled", "enable: false"])
@pytest.mark.parametrize("names", ["[web, docs]", "[docs, retired]", "[docs, optional]"])
def test_disabling_the_only_listed_server_is_unsafe(names, switch):
    text = build_platform_config(
        names, docs=STDIO + switch, prod=HTTP, retired=HTTP + "enabled: false", optional=HTTP + "enabled: ${ON}"
    )
    assert fix_text(text) == text
    assert fix_text(text, unsafe=True) != text


@pytest.mark.parametrize("names", ["[web]", "[prod]", "[docs, prod]"])
def test_disabling_a_server_is_safe_if_the_platform_keeps_its_allowlist(names):
    text = build_platform_config(names, docs=STDIO + "disabled: true", prod=HTTP)
    assert fix_text(text) == text.replace("disabled: true", "enabled: false")


def test_safe_fixes_do_not_combine_to_empty_an_allowlist():
    text = build_platform_config("[a, b]", a=STDIO + "disabled: true", b=STDIO + "disabled: true", prod=HTTP)
    assert fix_text(text) == text.replace("disabled: true", "enabled: false", 1)


@pytest.mark.parametrize(
    ("path", "content", "body"),
    [
        ("managed/config.yaml", "platform_toolsets: {cli: [docs]}", "disabled: true"),
        ("cron/jobs.json", '{"jobs": [{"name": "daily", "enabled_toolsets": ["docs"]}]}', "disabled: true"),
        ("managed/config.yaml", "mcp_servers: {docs: {tools: {exclude: [drop]}}}", "allowed_tools: [drop]"),
    ],
)
def test_fix_is_unsafe_if_it_widens_access_through_a_side_file(path, content, body):
    text = build_servers_config(docs=STDIO + body, prod=HTTP)
    write_file("{}", "managed/config.yaml")
    options = ["--fix", "--managed-dir", "managed"]
    run_cli(write_file(text), *options)
    assert Path("config.yaml").read_text() != text
    write_file(content, path)
    run_cli(write_file(text), *options)
    assert Path("config.yaml").read_text() == text


def test_many_unlisted_servers_are_disabled_beside_a_listed_one():
    bodies = {f"server{index}": STDIO + "disabled: true" for index in range(20)}
    text = build_platform_config("[docs]", docs=STDIO + "disabled: yes", prod=HTTP, **bodies)
    assert fix_text(text) == text.replace("disabled: true", "enabled: false")


@pytest.mark.parametrize("switch", ["", "enabled: false\n"])
def test_filter_of_a_disabled_server_is_compared_as_if_enabled(switch):
    text = build_config(STDIO + switch + "tools: {include: [mcp__files__drop]}")
    assert fix_text(text) == text


def test_correcting_an_excluded_name_from_the_catalog_is_safe():
    text = build_config("command: npx\nargs: [-y, '@upstash/context7-mcp']\ntools: {exclude: [query_docs]}")
    assert fix_text(text) == text.replace("query_docs", "query-docs")


@pytest.mark.parametrize("options", [(), ("--hermes-version", "0.19.0")])
def test_exclude_glob_is_kept_beside_its_matches(options):
    path = write_file(build_config(build_stdio_entry("read", "delete_one") + "tools: {exclude: ['delete_*']}"))
    assert run_cli("snapshot", path).returncode == 0
    assert run_cli(path, "--fix", *options).returncode == 0
    assert "exclude: ['delete_*', delete_one]" in path.read_text()


@pytest.mark.parametrize(
    "body",
    [
        "allowed_tools: ['get_*']\ntools: {exclude: ['*_secret']}",
        "allowed_tools: ['${TOOL}']\ntools: {exclude: [drop]}",
        "tools: {allow: [drop], exclude: [drop]}",
        "tools: {exclude: [mcp__files__drop_table]}",
        "tools: {exclude: [mcp_files_drop_table]}",
        "tools: {exclude: ['Drop Table']}",
        "env: {PREFIX: 'bot: '}",
        "args: [--prefix, ' x']",
    ],
)
def test_fix_with_an_unverifiable_effect_is_unsafe(body):
    text = build_config(STDIO + body)
    assert fix_text(text) == text
    assert [fix.safe for finding in lint_config(text, "0.22.2") for fix in finding.fixes] == [False]


@pytest.mark.parametrize("defect", ["env: {PORT: 5432}", "env: {A: 1, B: 2}", "args: --root /srv", "timeout: '30'"])
@pytest.mark.parametrize(
    "restriction",
    [
        "tools: {include: []}",
        "tools: {include: true}",
        "tools: {exclude: [mcp__files__drop_table]}",
        "tools: {exclude: ['^drop']}",
        "tools: {include: [read]}\ntools: {prompts: false}",
        "disabled: ${OFF}",
        "read_only: true",
    ],
)
def test_safe_fix_does_not_start_a_server_that_fails_open(defect, restriction):
    text = build_config(f"{STDIO}{defect}\n{restriction}")
    assert fix_text(text) == text


def test_server_starts_once_its_restriction_is_fixed():
    text = build_config(STDIO + "env: {PORT: 5432}\ntools: {exclude: 'a,b'}")
    assert fix_text(text) == build_config(STDIO + 'env: {PORT: "5432"}\ntools: {exclude: [a, b]}')


@pytest.mark.parametrize(
    "body",
    [
        "disabled: ${OFF}",
        "disabled: [drop_table]",
        "disabled: weekends\nenabled: false",
        "disabled: true\nenabled: ${ON}",
        "type: internal",
        "env: {SEPARATOR: ', '}",
        "env: [A=1, A=2]",
        "env: [{name: A, valueFrom: vault}]",
        "env: [&pair A=b]\nx-copy: *pair",
        "&key allowed_tools: [read]\nx-copy: *key",
        "tools: {include: {read: {approval: always}}}",
        "env:\n  NAME: |  # comment\n    abc",
        "args: &unused >-  # comment\n  --root /srv",
    ],
)
def test_no_fix_drops_data(body):
    text = build_config(STDIO + body)
    assert fix_text(text, unsafe=True) == text


def test_command_split_keeps_args_of_an_unknown_form():
    text = build_config("command: npx -y files\nargs: {root: /srv}")
    assert fix_text(text, unsafe=True) == text


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("\n    read\n    drop", ["read", "drop"]),
        ("\n    - read\n      drop", ["read", "drop"]),
        ("\n    -read\n    -drop", ["read", "drop"]),
        (" |\n    read\n    drop", ["read", "drop"]),
        (" [read drop]", ["read", "drop"]),
        (" read;drop", ["read", "drop"]),
        ("\n    -drop", ["drop"]),
        ("\n    \u2013 drop", ["drop"]),
    ],
)
def test_malformed_list_is_reported_and_fixed(value, expected):
    text = build_config(f"{STDIO}tools:\n  exclude:{value}")
    assert [finding.severity for finding in lint_config(text)] in (["warning"], ["error"])
    result = fix_text(text, unsafe=True)
    assert yaml.safe_load(result)["mcp_servers"]["files"]["tools"]["exclude"] == expected
    assert lint_config(result) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("env_vars: [A, B]", 'env: {A: "${A}", B: "${B}"}'),
        ("env: {A: x}\nenv_vars: [A, B, C]", 'env: {A: x, B: "${B}", C: "${C}"}'),
    ],
)
def test_variable_list_becomes_env_references(before, after):
    assert fix_text(build_config(STDIO + before), unsafe=True) == build_config(STDIO + after)


@pytest.mark.parametrize("key", ["env_file", "envFile", "dotenv"])
def test_env_file_advice_names_the_file_that_hermes_reads(key):
    findings = lint_config(build_config(f"{STDIO}{key}: /srv/keys"))
    assert summarize_findings(findings) == "warning unknown-key"
    assert "`.env` in the Hermes home" in findings[0].help


def test_repeated_keys_are_removed_beyond_the_pass_limit():
    assert fix_text(build_config(STDIO * 2000), unsafe=True) == build_config(STDIO)
