"""A fix that can stop a working server or tool is unsafe, and a wrong fix is not offered."""

import pytest

from helpers import HTTP, STDIO, build_config, build_stdio_entry, fix_text, lint_config, run_cli, write_file

OAUTH = HTTP + "auth: oauth\n"


def list_safe_flags(text):
    return [fix.safe for finding in lint_config(text) for fix in finding.fixes if fix.automatic]


@pytest.mark.parametrize(
    "body",
    [
        HTTP + "type: sse",
        HTTP + "transport: SSE",
        HTTP + "type: sse\nenabled: false",
        HTTP + "skip_preflight: 'false'",
        HTTP + "strictRedirectHeaders: 'y'",
        HTTP + "headers: 'A: b, C: d'",
        OAUTH + "oauth: {redirect_uri: 'http://localhost/callback'}",
        OAUTH + "oauth: {cimd: 'false'}",
        OAUTH + "oauth: {scope: [read, write]}",
        STDIO + "idle_timeout_seconds: 5m",
        STDIO + "lifecycle: {max_lifetime_seconds: 1h}",
        STDIO + "lazy: enabled",
        STDIO + "supports_parallel_tool_calls: enabled",
        STDIO + "sampling: {timeout: 5s}",
        STDIO + "sampling: {maxTokensCap: 10}",
        STDIO + "sampling_model: small",
        STDIO + "trusted: false",
        STDIO + "auto_start: false",
        STDIO + "enabled: none",
        STDIO + 'env: {PASSWORD_HINT: "a\\u200bb"}',
        STDIO + "allowlist: [data]",
        STDIO + "only: [telegram]",
        STDIO + "allowed_tools: []",
        STDIO + "allowed_tools: 'read,write'",
        STDIO + "allowed_tools: ['read,write']",
        STDIO + "allowed_tools: [mcp__files__read]",
        STDIO + "allowed_tools: ['read_*']",
        STDIO + "tool: [read]",
        STDIO + "<<: {tools: {include: [read]}}\ntools: {prompts: false}",
        "command: docker\nargs: [run, -it, --rm, 'files:1']",
    ],
)
def test_fix_that_can_stop_a_server_or_tool_is_unsafe(body):
    text = build_config(body)
    assert list_safe_flags(text) == [False]
    assert fix_text(text) == text


@pytest.mark.parametrize(("tool_name", "is_safe"), [("write", True), ("write[0]", False)])
def test_generated_allowlist_is_unsafe_if_it_omits_a_tool(tool_name, is_safe):
    path = write_file(build_config(build_stdio_entry("read", tool_name)))
    assert run_cli("snapshot", path).returncode == 0
    run_cli(path, "--fix", "--select", "unfiltered-server")
    assert ("include" in path.read_text()) == is_safe


def test_defect_does_not_make_the_change_of_another_setting_safe():
    text = build_config(HTTP + "timeout: '30'\nskip_preflight: 'false'")
    assert fix_text(text) == text.replace("'30'", "30")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (STDIO + "env: {A: 010, B: no, C: 2026-01-02}", STDIO + 'env: {A: "010", B: "no", C: "2026-01-02"}'),
        (OAUTH + "oauth: {client_id: 1.10}", OAUTH + 'oauth: {client_id: "1.10"}'),
        (STDIO + "env: [[A, b]]", STDIO + "env: {A: b}"),
        (STDIO + "timeout: 2m", STDIO + "timeout: 120"),
        (STDIO + "keepalive_interval: 30s", STDIO + "keepalive_interval: 30"),
        (STDIO + "type: stdio", STDIO),
        (STDIO + "sampling: {enabled: 'false'}", STDIO + "sampling: {enabled: false}"),
        (HTTP + "skip_preflight: 'true'", HTTP + "skip_preflight: true"),
        (HTTP + "ssl_verify: 'true'", HTTP + "ssl_verify: true"),
    ],
)
def test_fix_of_a_defect_a_restriction_or_the_notation_is_safe(before, after):
    assert fix_text(build_config(before)) == build_config(after)


@pytest.mark.parametrize(
    "body",
    [
        STDIO + "env: {A: null}",
        STDIO + "env: {A: ~}",
        STDIO + "env: [{name: A, value: null}]",
        STDIO + "env: '{\"A\": null}'",
        STDIO + "args: [--root, NULL]",
        STDIO + "args: '[a, null]'",
        STDIO + "args: false",
        STDIO + "args: a, b",
        STDIO + "tools: 'false'",
        HTTP + "headers: {A: null}",
        "command: [files-mcp, null]",
        STDIO + "sampling: {max_tokens_cap: 2m}",
        STDIO + "sampling: {max_rpm: 1m}",
        STDIO + "sampling: {max_tool_rounds: 5s}",
        OAUTH + "oauth: {redirect_port: 1h}",
        r"command: C:\Program Files\nodejs\npx.cmd -y pkg",
        r"command: C:\Program Files (x86)\files\server.exe --stdio",
        r"command: C:/Program Files/nodejs/npx.cmd -y pkg",
        r"command: node C:\Users\Ann Lee\server.js",
        r"command: /opt/my\ app/server --stdio",
        "command: /opt/my files app/server --stdio",
        r"C:\Program Files\nodejs\npx.cmd -y pkg",
        STDIO + r"args: --root C:\Users\ann\my documents",
        STDIO + "args: ['--root /Users/ann/Library/Application Support']",
        "disabled",
        "url: http://files.example.com:80/mcp",
        "url: TODO",
    ],
)
def test_wrong_fix_is_not_offered(body):
    findings = lint_config(build_config(body))
    assert findings
    assert [fix.title for finding in findings for fix in finding.fixes] == []


@pytest.mark.parametrize(
    "command",
    [
        r"""'"C:\Program Files\nodejs\npx.cmd" -y pkg'""",
        r"C:\tools\server.exe serve --stdio",
        "/usr/bin/python3 src/server.py --stdio",
        "uv --directory /srv/files run src/server.py",
        "/opt/files/server serve --root /srv",
    ],
)
def test_unambiguous_command_line_is_split(command):
    assert "args: [" in fix_text(build_config(f"command: {command}"), unsafe=True)


@pytest.mark.parametrize(("option", "verb"), [("--fix", "Fixed"), ("--diff", "Would fix")])
def test_summary_names_the_rules_of_every_pass(option, verb):
    path = write_file("mcpServers:\n  memory:\n    command: mcp-server-memory\n")
    result = run_cli(path, option, "--unsafe-fixes")
    assert f"{verb} 2 findings: misplaced-section, server-name-collision." in result.stdout + result.stderr
