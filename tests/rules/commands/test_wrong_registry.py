"""The rule `wrong-registry`."""

import pytest

from launch_assertions import summarize_launch


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("npx -y @modelcontextprotocol/server-git", "warning wrong-registry"),
        ("npx -y mcp-server-fetch", "info wrong-registry"),
        ("uvx mcp-server-fetch", ""),
    ],
)
def test_command_line_has_expected_findings(line, expected):
    assert summarize_launch(line) == expected
