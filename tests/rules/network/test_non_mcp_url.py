"""The rule `non-mcp-url`."""

import pytest

from rule_assertions import NEW_VERSION, OLD_VERSION, assert_entry_findings


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        ("url: https://mcp.linear.app\nauth: oauth", OLD_VERSION, "info non-mcp-url"),
        ("url: https://github.com/example/files-mcp", OLD_VERSION, "warning non-mcp-url"),
        ("url: https://files.example.com/setup.html", OLD_VERSION, "info non-mcp-url"),
        ("url: http://localhost:8000/messages/", OLD_VERSION, "info non-mcp-url"),
        ("url: http://localhost:8000", OLD_VERSION, "info non-mcp-url"),
        ("url: https://mcp.files.example.com", OLD_VERSION, ""),
        ("url: https://files.example.com/docs/mcp", OLD_VERSION, ""),
        ("url: https://mcp.atlassian.com/v2/mcp\nauth: oauth", NEW_VERSION, ""),
        ("url: https://mcp.zapier.com/api/mcp/mcp\nauth: oauth", NEW_VERSION, ""),
        ("url: http://localhost:8000/mcp/mcp", NEW_VERSION, ""),
        ("url: https://mcp.linear.app/mcp/mcp\nauth: oauth", NEW_VERSION, "info non-mcp-url"),
        ("url: https://www.npmjs.com/package/files-mcp", NEW_VERSION, "warning non-mcp-url"),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
