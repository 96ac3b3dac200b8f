"""The findings of `missing-transport` for each input and Hermes version."""

import pytest

from helpers import HTTP, STDIO
from rule_assertions import assert_entry_findings, lint_markdown_entry, lint_partial_entry

ENTRY_CASES = [
    ("{}", None, "error missing-transport"),
    ("command: https://files.example.com/mcp", None, "error missing-transport"),
]


@pytest.mark.parametrize(("body", "version", "expected"), ENTRY_CASES)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)


@pytest.mark.parametrize(
    "body",
    [
        "tools: {exclude: [drop]}",
        "tools: {}",
        "headers: {X-Team: blue}",
        "spend_limit: 5",
        HTTP + "oauth: {client_id: hermes}",
        HTTP + "identity_header: {value: blue}",
    ],
)
def test_partial_config_may_omit_keys(body):
    assert lint_partial_entry(body) == []


@pytest.mark.parametrize(
    "body",
    [
        "tools: {include: [a]}",
        "# settings",
        "...",
        "{...}",
        'command: "..."\n# OR\nurl: "..."\ntools: {include: [], exclude: []}',
        "command: files-mcp\n# or, for a remote server:\n" + HTTP,
        STDIO + "env: {...}\nargs: ...\ntools: {...}",
        STDIO + "timeout: number\nenabled: true | false\nconnect_timeout: <seconds>",
    ],
)
def test_markdown_fragment_has_only_info(body):
    assert {finding.severity for finding in lint_markdown_entry(body)} == {"info"}
