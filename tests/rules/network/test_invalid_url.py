"""The rule `invalid-url`."""

import pytest

from rule_assertions import assert_entry_findings


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        ("url: a.example.com/mcp", None, "error invalid-url"),
        ("url: ws://a/mcp", None, "error invalid-url"),
        ("url: http://", None, "error invalid-url"),
        ("url: http://a:x/", None, "error invalid-url"),
        ("url: ${URL}", None, ""),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
