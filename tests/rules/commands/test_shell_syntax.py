"""The rule `shell-syntax`."""

import pytest

from launch_assertions import summarize_launch


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("files-mcp 2>/dev/null", "warning shell-syntax"),
        ("files-mcp \N{EM DASH}read-only", "warning shell-syntax"),
        ("""files-mcp '--root="/srv/my files"'""", "info shell-syntax"),
        ("bash -c npx -y files-mcp", "warning shell-syntax"),
        ("ssh host ./files-mcp 2>/dev/null", ""),
        ("""bash -c 'exec "$0"' files-mcp""", ""),
    ],
)
def test_command_line_has_expected_findings(line, expected):
    assert summarize_launch(line) == expected
