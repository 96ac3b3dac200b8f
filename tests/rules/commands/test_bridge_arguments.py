"""The rule `bridge-arguments`."""

import pytest

from launch_assertions import URL, fix_arguments, summarize_launch


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("npx -y mcp-remote", "error bridge-arguments"),
        ("npx -y mcp-remote files.example.com/mcp", "error bridge-arguments"),
        ("npx -y mcp-remote http://files.lan/mcp", "error bridge-arguments"),
        (f"npx -y mcp-remote --debug {URL}", "warning bridge-arguments"),
        (f"npx -y mcp-remote {URL} --header Authorization=x", "warning bridge-arguments"),
        (f"npx -y mcp-remote {URL} --transport http", "info bridge-arguments"),
        (f"uvx mcp-proxy {URL}", "info bridge-arguments"),
        (f"npx -y mcp-remote --header 'A: b' {URL} 3334 --transport http-only", ""),
        ("npx -y mcp-remote ${FILES_URL}", ""),
        ("npx -y mcp-remote http://localhost:8000/mcp", ""),
        ("npx -y mcp-remote http://files.lan/mcp --allow-http", ""),
        ("npx mcp-remote --header-file /srv/h --header A:b https://files.example.com/mcp", ""),
        ("npx mcp-remote --header-file /srv/h --ipv4 https://files.example.com/mcp", "warning bridge-arguments"),
    ],
)
def test_command_line_has_expected_findings(line, expected):
    assert summarize_launch(line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"npx mcp-remote --debug {URL}", f"mcp-remote {URL} --debug"),
        ("npx mcp-remote files.example.com/mcp", f"mcp-remote {URL}"),
    ],
)
def test_fix_corrects_the_arguments(line, expected):
    assert fix_arguments(line) == expected.split()
