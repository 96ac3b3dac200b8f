"""The rule `launcher-arguments`."""

import pytest

from launch_assertions import fix_arguments, summarize_launch


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("npx -y", "error launcher-arguments"),
        ("docker run -i --rm", "error launcher-arguments"),
        ("uvx --from files-mcp", "error launcher-arguments"),
        ("uvx -y files-mcp", "error launcher-arguments"),
        ("uvx uvx files-mcp", "error launcher-arguments"),
        ("uvx run files-mcp", "error launcher-arguments"),
        ("uvx @example/files-mcp", "error launcher-arguments"),
        ("uvx REGION=north files-mcp", "error launcher-arguments"),
        ("uv files-mcp", "error launcher-arguments"),
        ("npm -y files-mcp", "error launcher-arguments"),
        ("npm install files-mcp", "error launcher-arguments"),
        ("npx -y files-mcp==1.2.3", "error launcher-arguments"),
        ("docker compose up", "error launcher-arguments"),
        ("python -m /srv/server.py", "error launcher-arguments"),
        ("node /srv/server.py", "error launcher-arguments"),
        ("docker mcp gateway run", ""),
        ("docker start -ai files-mcp", ""),
        ("npm --prefix /srv/files-mcp start", ""),
        ("uvx FILES==1.2", ""),
        ("python -m files.server", ""),
        ("python -c 'import files'", ""),
        ("node --no-experimental-websocket /srv/a.js", ""),
        ("node --test-coverage-include-all /srv/a.js", ""),
        ("uvx --from files-mcp run --read-only", ""),
        ("npx -p files-mcp install --read-only", ""),
        ("python3.14 -y /srv/a.py", "error launcher-arguments"),
        ("pipx run -y files-mcp", "error launcher-arguments"),
        ("ssh -y host files-mcp", ""),
    ],
)
def test_command_line_has_expected_findings(line, expected):
    assert summarize_launch(line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("uvx -y files-mcp", "files-mcp"),
        ("uv files-mcp", "tool run files-mcp"),
    ],
)
def test_fix_corrects_the_arguments(line, expected):
    assert fix_arguments(line) == expected.split()
