"""The findings of `conflicting-transport` for each input and Hermes version."""

import pytest

from helpers import HTTP, STDIO, summarize_findings
from rule_assertions import assert_entry_findings, lint_markdown_entry

ENTRY_CASES = [
    (STDIO + "url: https://files.example.com/mcp", None, "error conflicting-transport"),
    (STDIO + 'url: ""', None, "error conflicting-transport"),
]


@pytest.mark.parametrize(("body", "version", "expected"), ENTRY_CASES)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (STDIO + HTTP, "error conflicting-transport"),
        (STDIO + "allowed_tools: [a]", "error unknown-key"),
        (STDIO + "timeout: 30s", "error invalid-value"),
    ],
)
def test_markdown_defect_keeps_severity(body, expected):
    assert summarize_findings(lint_markdown_entry(body, name="<name>" if HTTP not in body else "files")) == expected
