"""The findings of `invalid-value` for each input and Hermes version."""

import pytest

from helpers import HTTP, STDIO, build_config, lint_config, run_cli_json, summarize_findings, write_file
from rule_assertions import NEW_VERSION, OLD_VERSION, assert_config_findings, assert_entry_findings

ENTRY_CASES = [
    (STDIO + "tools: {include: true}", None, "error invalid-value"),
    (STDIO + "tools: {include: {a: true}}", None, "error invalid-value"),
    (STDIO + 'tools: {include: \'["a","b"]\'}', None, "error invalid-value"),
    (STDIO + "tools: {include: [null]}", None, "error invalid-value"),
    (STDIO + "tools: {include: [[a]]}", None, "error invalid-value"),
    (STDIO + "tools: {exclude: {a: true}}", None, "error invalid-value"),
    (STDIO + "tools: [a]", None, "error invalid-value"),
    (STDIO + "tools: {resources: 0}", OLD_VERSION, "error invalid-value"),
    (STDIO + "enabled: false", None, ""),
    (STDIO + "enabled: no", None, ""),
    (STDIO + 'enabled: "false"', None, ""),
    (STDIO + 'enabled: " OFF "', None, ""),
    (STDIO + 'enabled: "0"', None, ""),
    (STDIO + 'enabled: "${SWITCH}"', None, ""),
    (STDIO + "enabled: 0", OLD_VERSION, "error invalid-value"),
    (STDIO + "enabled: 0", NEW_VERSION, ""),
    (STDIO + "enabled: n", OLD_VERSION, "error invalid-value"),
    (STDIO + "enabled: n", NEW_VERSION, ""),
    (STDIO + "enabled: disabled", None, "error invalid-value"),
    (STDIO + "enabled: false\nargs: [1]", None, "info invalid-value"),
    (STDIO + "enabled: false\nenv: {DB_PASSWORD: open-sesame}", None, "warning inline-secret"),
    (STDIO + "args: [1]", None, "error invalid-value"),
    (STDIO + "args: [true]", None, "error invalid-value"),
    (STDIO + "args: [null]", None, "error invalid-value"),
    (STDIO + "args: null", None, "error invalid-value"),
    (STDIO + "args: a b", None, "error invalid-value"),
    (STDIO + "args: [22:22]", None, "error invalid-value"),
    (STDIO + "args: [y]", OLD_VERSION, ""),
    (STDIO + "args: [y]", NEW_VERSION, "error invalid-value"),
    (STDIO + "env: {A: 1}", None, "error invalid-value"),
    (STDIO + "env: {A: no}", None, "error invalid-value"),
    (STDIO + "env: {A: }", None, "error invalid-value"),
    (STDIO + "env: {1: a}", None, "error invalid-value"),
    (STDIO + "env: [A=b]", None, "error invalid-value"),
    (STDIO + "env: null", None, ""),
    (STDIO + "auth: true", None, "error invalid-value"),
    (STDIO + 'timeout: "30"', None, "error invalid-value"),
    (STDIO + 'timeout: "${N}"', None, "error invalid-value"),
    (STDIO + "timeout: 30s", None, "error invalid-value"),
    (STDIO + "timeout: 0", None, "error invalid-value"),
    (STDIO + "timeout: -1", None, "error invalid-value"),
    (STDIO + "timeout: null", None, ""),
    (STDIO + "connect_timeout: null", OLD_VERSION, "error invalid-value"),
    (STDIO + "connect_timeout: 6e1", OLD_VERSION, "error invalid-value"),
    (STDIO + "connect_timeout: 6e1", NEW_VERSION, ""),
    (STDIO + "keepalive_interval: 30s", None, "error invalid-value"),
    (STDIO + "keepalive_interval: null", OLD_VERSION, "error invalid-value"),
    (STDIO + "keepalive_interval: null", NEW_VERSION, ""),
    (STDIO + "sampling: false", None, "error invalid-value"),
    (STDIO + "sampling: true", None, "error invalid-value"),
    (STDIO + "sampling: null", None, "error invalid-value"),
    (STDIO + 'sampling: {enabled: "false"}', None, "error invalid-value"),
    (STDIO + "sampling: {enabled: false, max_rpm: '5'}", None, ""),
    (HTTP + 'ssl_verify: "false"', None, "error invalid-value"),
    (HTTP + 'ssl_verify: "true"', None, "error invalid-value"),
    (HTTP + "ssl_verify: 0", None, "error invalid-value"),
    (HTTP + "ssl_verify: 1", None, "error invalid-value"),
    (HTTP + 'client_cert: ""', None, "error invalid-value"),
    (HTTP + "headers: {A: 1}", None, "error invalid-value"),
    (HTTP + "headers: {A: é}", None, "error invalid-value"),
    (HTTP + 'headers: ["A: b"]', None, "error invalid-value"),
    (HTTP + "headers: A=b", None, "error invalid-value"),
    (HTTP + "auth: {type: oauth}", None, "error invalid-value"),
    ("null", None, "error invalid-value"),
    ("command: [npx, files-mcp]", None, "error invalid-value"),
    (STDIO + 'spend_limit: "5"', "0.23.5", "error invalid-value"),
    (STDIO + "tool_costs: {a: [1, x]}", "0.23.5", "error invalid-value"),
    (STDIO + "tool_costs: {a: -1}", "0.23.5", "error invalid-value"),
    (STDIO + "tool_costs: [a]", "0.23.5", "error invalid-value"),
    (STDIO + 'cost_unit: ""', "0.23.5", "error invalid-value"),
    (STDIO + "events: enabled", "0.23.5", "error invalid-value"),
    (STDIO + "env: [[A, b]]", None, "info invalid-value"),
    (STDIO + "env: [{name: A, value: b}]", None, "error invalid-value"),
    (HTTP + "headers: [[A, b]]", OLD_VERSION, "info invalid-value"),
    (HTTP + "headers: [[A, b]]", NEW_VERSION, "error invalid-value"),
]
CONFIG_CASES = [
    ("mcp_servers:\n  a: &a {command: x, args: [1]}\n  b: *a", None, "error invalid-value"),
]


@pytest.mark.parametrize(("body", "version", "expected"), ENTRY_CASES)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)


@pytest.mark.parametrize(("text", "version", "expected"), CONFIG_CASES)
def test_config_has_expected_findings(text, version, expected):
    assert_config_findings(text, version, expected)


def test_overlay_value_is_reported_in_overlay_without_fix():
    write_file(build_config('args: [1]\nenv: {ROOT: "C:\\new"}'), "managed/config.yaml")
    config_path = write_file(build_config(STDIO + "args: [a]"))
    findings = run_cli_json("check", config_path, "--managed-dir", "managed")["findings"]
    assert summarize_findings(findings) == "error invalid-value, error stray-whitespace"
    assert all(finding["path"].endswith("managed/config.yaml") and not finding["fixes"] for finding in findings)


@pytest.mark.parametrize(
    ("auth", "expected_help"),
    [
        ("{bearer_token_env: REPORTS_TOKEN}", "Authorization: Bearer ${REPORTS_TOKEN}"),
        ("{type: bearer, token: '${TOKEN}'}", "Authorization"),
        ("{type: api_key}", "Authorization"),
        ("{username: me, password: '${PASSWORD}'}", "Authorization"),
        ("{type: oauth2, token: '${TOKEN}'}", "oauth"),
        ("{client_id: hermes}", "oauth"),
    ],
)
def test_auth_mapping_help_matches_method(auth, expected_help):
    findings = lint_config(build_config(HTTP + f"auth: {auth}"))
    assert summarize_findings(findings) == "error invalid-value"
    assert expected_help in findings[0].help
