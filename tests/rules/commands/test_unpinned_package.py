"""The rule `unpinned-package`."""

import pytest

from helpers import lint_config
from launch_assertions import build_launch_config


@pytest.mark.parametrize(
    ("line", "finding_count"),
    [
        ("docker run -i files:latest", 1),
        ("docker run -i files:1.2.3", 0),
        ("uvx -w httpx files-mcp", 2),
        ("uvx --default-index https://index.example.com/simple files-mcp==1.2", 0),
        ("npx -y /srv/files-mcp", 0),
        ("npx -y files-mcp@${FILES_VERSION}", 0),
    ],
)
def test_unpinned_packages_are_counted(line, finding_count):
    assert len(lint_config(build_launch_config(line), select=("unpinned-package",))) == finding_count
