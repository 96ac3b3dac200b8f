"""The rule `server-arguments`."""

import pytest

from launch_assertions import summarize_launch


@pytest.mark.parametrize(
    ("line", "env", "expected"),
    [
        ("npx -y figma-developer-mcp", {"FIGMA_API_KEY": "${KEY}", "NODE_ENV": "cli"}, ""),
        (
            "npx -y figma-developer-mcp",
            {"FIGMA_API_KEY": "${KEY}", "NODE_ENV": "production"},
            "warning server-arguments",
        ),
        ("npx -y figma-developer-mcp --stdio", {"FIGMA_API_KEY": "${KEY}"}, ""),
    ],
)
def test_env_is_compared_with_the_command_line(line, env, expected):
    assert summarize_launch(line, env=env) == expected
