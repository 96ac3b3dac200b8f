"""The findings of `unknown-key` for each input and Hermes version."""

import pytest

from helpers import HTTP, STDIO, build_config, generate_token, lint_config, summarize_findings
from rule_assertions import NEW_VERSION, assert_entry_findings, lint_partial_entry

ENTRY_CASES = [
    (STDIO + "tools: {allow: [a]}", None, "error unknown-key"),
    (STDIO + "tools:\ninclude: [a]", None, "error unknown-key"),
    (STDIO + "disabled: true", None, "warning unknown-key"),
    (STDIO + "disabled: false", None, "info unknown-key"),
    (STDIO + "description: Our files", None, ""),
    (STDIO + "timout: 30", None, "warning unknown-key"),
    (STDIO + "timout: 30", "0.30.0", "warning unknown-key"),
    (STDIO + "brand_new: 1", None, "warning unknown-key"),
    (STDIO + "brand_new: 1", "0.30.0", "info unknown-key"),
    (STDIO + "include: [a]", None, "error unknown-key"),
    (STDIO + "exclude: [a]", None, "error unknown-key"),
    (STDIO + "allowed_tools: [a]", None, "error unknown-key"),
    (STDIO + "enabled_for: [a]", None, "error unknown-key"),
    (HTTP + "bearer_token: ${TOKEN}", None, "error unknown-key"),
    ("comand: files-mcp", None, "error unknown-key"),
    (STDIO + "disabled: true", NEW_VERSION, "error unknown-key"),
    (STDIO + "disabled: true", "0.23.5", ""),
    (STDIO + "disabled: false", "0.23.5", ""),
    (STDIO + "disabled: ${IS_DISABLED}", "0.23.5", ""),
    (STDIO + "disabled: [delete_file]", "0.23.5", "error unknown-key"),
    (STDIO + "disabeld: true", "0.23.5", "error unknown-key"),
    (STDIO + "budget: 5", "0.23.5", "warning unknown-key"),
]


@pytest.mark.parametrize(("body", "version", "expected"), ENTRY_CASES)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)


@pytest.mark.parametrize(
    ("line", "expected_help"),
    [
        ("tools.exclude: [a]", "indent `exclude` below `tools`"),
        (".timeout: 5", "write it as `timeout`"),
        ("timeout_ms: 6000", "in seconds"),
        ("enabled_for: [cli]", "`platform_toolsets`"),
    ],
)
def test_misnamed_key_has_specific_help(line, expected_help):
    [finding] = lint_config(build_config(STDIO + line))
    assert expected_help in finding.help


def test_partial_config_reports_unknown_key():
    assert summarize_findings(lint_partial_entry("allowed_tools: [a]")) == "error unknown-key"


@pytest.mark.parametrize(
    ("body", "expected_help"),
    [
        (HTTP + "bearer_token_env_var: REPORTS_TOKEN", "`Authorization: Bearer ${REPORTS_TOKEN}`"),
        (HTTP + "tokenEnv: REPORTS_TOKEN", "`Authorization: Bearer ${REPORTS_TOKEN}`"),
        (STDIO + "api_key_env: REPORTS_KEY", "`REPORTS_KEY: ${REPORTS_KEY}`"),
    ],
)
def test_variable_name_key_has_reference_in_help(body, expected_help):
    findings = lint_config(build_config(body))
    assert summarize_findings(findings) == "error unknown-key"
    assert expected_help in findings[0].help


def test_token_under_variable_name_key_is_not_shown():
    token = generate_token().upper()
    findings = lint_config(build_config(HTTP + f"bearer_token_env_var: {token}"))
    assert "error unknown-key" in summarize_findings(findings)
    assert token[-12:] not in repr(findings)
