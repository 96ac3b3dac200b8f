"""The findings of `invalid-yaml` for each input and Hermes version."""

import pytest

from helpers import lint_config
from rule_assertions import NEW_VERSION, OLD_VERSION, TWO_SERVERS, assert_config_findings

CONFIG_CASES = [
    (TWO_SERVERS + "x: &p 1\nz: &p 2", OLD_VERSION, "error invalid-yaml"),
    (TWO_SERVERS + "x: &p 1\nz: &p 2", NEW_VERSION, ""),
    (TWO_SERVERS + "x:\t1", "0.17.0", "error invalid-yaml"),
    (TWO_SERVERS + "x:\t1", OLD_VERSION, ""),
    (TWO_SERVERS + "---", None, "error invalid-yaml"),
    (TWO_SERVERS + "x: !env A", None, "error invalid-yaml"),
    (TWO_SERVERS + "x: 2026-13-45", None, "error invalid-yaml"),
    (TWO_SERVERS + "x: [${A}]", None, "error invalid-yaml"),
    (TWO_SERVERS + "x: *_a", None, "error invalid-yaml"),
]


@pytest.mark.parametrize(("text", "version", "expected"), CONFIG_CASES)
def test_config_has_expected_findings(text, version, expected):
    assert_config_findings(text, version, expected)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('{ // servers\n "mcp_servers": {"a": {"command": "x"}}}', 1),
        ('// servers\n{"mcp_servers": {"a": {"command": "x"}}}', 1),
        ('{"mcp_servers": {\n/* one\n two */\n"a": {"url": "https://a.example.com"}}}', 2),
        ('{"mcp_servers": {"a": {\n"command": "x" // program\n}}}', 2),
        ("mcp_servers:\n  a:\n    command: x\n    // args follow\n    args: [a]", 4),
    ],
)
def test_javascript_comment_is_named(text, line):
    [finding] = lint_config(text + "\n")
    assert (finding.rule, finding.line) == ("invalid-yaml", line)
    assert "comment" in finding.message


def test_slashes_in_value_are_not_blamed_for_another_error():
    [finding] = lint_config("share: //host/data\nmcp_servers:\n  a: {command: x, args: [@b]}\n")
    assert "cannot start with `@`" in finding.message
