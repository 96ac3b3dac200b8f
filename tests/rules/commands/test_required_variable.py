"""The rule `required-variable`."""

import pytest

from helpers import lint_config
from launch_assertions import build_launch_config, summarize_launch


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("uvx alpaca-mcp-server", "warning required-variable, warning required-variable"),
        ("uvx alpaca-mcp-server==0.0.1", ""),
        ("uvx --env-file /srv/.env alpaca-mcp-server", ""),
        ("npx -y @brave/brave-search-mcp-server --secret-key ${KEY}", "warning required-variable"),
        ("uvx alpaca-mcp-server --env-file /srv/.env", ""),
    ],
)
def test_command_line_has_expected_findings(line, expected):
    assert summarize_launch(line) == expected


@pytest.mark.parametrize(
    ("line", "env", "expected"),
    [
        ("uvx alpaca-mcp-server", {"ALPACA_API_KEY": "${A}", "ALPACA_SECRET_KEY": "${B}"}, ""),
    ],
)
def test_env_is_compared_with_the_command_line(line, env, expected):
    assert summarize_launch(line, env=env) == expected


def test_misnamed_variable_is_named_in_the_help():
    config = build_launch_config("npx -y @modelcontextprotocol/server-slack", env={"SLACK_TOKEN": "${A}"})
    assert "rename `SLACK_TOKEN` to `SLACK_BOT_TOKEN`" in lint_config(config, select=("required-variable",))[0].help
