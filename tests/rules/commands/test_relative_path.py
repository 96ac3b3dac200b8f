"""The rule `relative-path`."""

import pytest

from launch_assertions import summarize_launch


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("node dist/index.js", "info relative-path"),
        ("files-mcp --root=./data", "info relative-path"),
        (".venv/bin/files-mcp", "info relative-path"),
        ("uv run files-mcp", "info relative-path"),
        ("uv run --directory files server.py", "info relative-path"),
        ("docker run -i -v ./data:/data files", "info relative-path"),
        ("npx -y files.js", ""),
        ("uv run --directory /srv/files server.py", ""),
    ],
)
def test_command_line_has_expected_findings(line, expected):
    assert summarize_launch(line) == expected


def test_cwd_anchors_relative_paths():
    assert summarize_launch("node dist/index.js", cwd="/srv/files") == ""
    assert summarize_launch("node dist/index.js", cwd="files") == "info relative-path"
