"""The findings of `misplaced-section` for each input and Hermes version."""

import pytest

from helpers import lint_config, summarize_findings
from rule_assertions import TWO_SERVERS, assert_config_findings

CONFIG_CASES = [
    ("mcpServers:\n  a: {command: x}", None, "error misplaced-section"),
    ("mcp_server:\n  a: {command: x}", None, "error misplaced-section"),
    ("mcp:\n  servers:\n    a: {command: x}", None, "error misplaced-section"),
    ("mcp_servers:\n  a: {command: x}\nmcp_servers.a.enabled: false", None, "error misplaced-section"),
    ("mcp_servers:\n- {name: a, command: x}", None, "error misplaced-section"),
    ('{"mcpServers": {"a": {"command": "x", "args": [1]}}}', None, "error misplaced-section, error invalid-value"),
    ("mcp_servers:", None, ""),
]


@pytest.mark.parametrize(("text", "version", "expected"), CONFIG_CASES)
def test_config_has_expected_findings(text, version, expected):
    assert_config_findings(text, version, expected)


@pytest.mark.parametrize(
    ("copy", "severity", "expected_text"),
    [
        ("mcp: {servers: {alpha: {command: x}}}", "info", "only the entries"),
        ("mcpServers: {alpha: {command: x}, gamma: {command: x}}", "info", "only the entries"),
        ("mcp: {servers: [{name: alpha, command: x}]}", "info", "only the entries"),
        ("mcpServers: {alpha: {command: x, tools: {include: [a]}}}", "warning", "`tools`"),
        ("mcpServers: {alpha: {command: x}, delta: {command: x}}", "error", "does not load `delta`"),
    ],
)
def test_copy_of_loaded_entry_is_not_reported_as_unloaded(copy, severity, expected_text):
    findings = lint_config(TWO_SERVERS + copy)
    assert summarize_findings(findings) == f"{severity} misplaced-section"
    assert expected_text in findings[0].message
