"""The rule `insecure-url`."""

import pytest

from rule_assertions import assert_entry_findings


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        ("url: http://files.example.com/mcp", None, "warning insecure-url"),
        ("url: http://localhost:1/mcp", None, ""),
        ("url: http://[::1]:1/mcp", None, ""),
        ("url: http://192.168.1.4/mcp", None, ""),
        ("url: http://100.64.0.1/mcp", None, ""),
        ("url: http://files:1/mcp", None, ""),
        ("url: http://a.b.svc.cluster.local/mcp", None, ""),
        ("url: http://nas.lan/mcp", None, ""),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
