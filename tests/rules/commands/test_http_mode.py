"""The rule `http-mode`."""

import pytest

from launch_assertions import URL, summarize_launch


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("files-mcp --transport=sse", "warning http-mode"),
        ("npx -y supergateway --stdio files-mcp", "warning http-mode"),
        ("uvicorn server:app", "warning http-mode"),
        ("files-mcp --port 8931", "info http-mode"),
        (f"files-client --transport sse {URL}", ""),
        ("files-mcp --transport stdio --port 5432", ""),
        ("files-mcp --host db.example.com --port 7000", ""),
        ("files-mcp --port=6379", ""),
        ("files-mcp --port 7000 --user app", ""),
        ("files-mcp --host 0.0.0.0 --port 7000", "info http-mode"),
    ],
)
def test_command_line_has_expected_findings(line, expected):
    assert summarize_launch(line) == expected


@pytest.mark.parametrize(
    ("line", "env", "expected"),
    [
        ("files-mcp", {"MCP_TRANSPORT": "http"}, "info http-mode"),
    ],
)
def test_env_is_compared_with_the_command_line(line, env, expected):
    assert summarize_launch(line, env=env) == expected
