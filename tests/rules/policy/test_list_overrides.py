"""A platform policy also covers the inputs that replace the platform's toolset list."""

import json

import pytest

from helpers import write_file
from hermes_mcp_lint import Settings, lint_path

CONFIG = """\
mcp_servers:
  docs: {command: docs-mcp, tools: {include: [search]}}
  files: {command: files-mcp, tools: {include: [write_file]}}
platform_toolsets: {cli: [docs], webhook: [docs]}
"""
TABLES = [{"allowed-servers": ["docs"]}, {"denied-tools": ["write_*"]}]


def count_violations(text, platform, table):
    write_file(text, "config.yaml")
    settings = Settings(hermes_version="0.22.2", select=("policy-violation",), policy={"platforms": {platform: table}})
    return len(lint_path("config.yaml", settings))


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(("mode", "expected_count"), [("focus", 1), ("${MODE}", 1), ("auto", 0), ("off", 0)])
def test_coding_context(table, mode, expected_count):
    text = f"{CONFIG}agent:\n  coding_context: {mode}\n"
    assert count_violations(text, "cli", table) == expected_count
    assert count_violations(text, "webhook", table) == 0


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    ("toolsets", "expected_count"),
    [(["files"], 1), (["web"], 1), (["docs", "mcp-files"], 1), (["docs"], 0), (["web", "no_mcp"], 0), ([], 0)],
)
def test_webhook_route(table, toolsets, expected_count):
    routes = json.dumps({"push": {"toolsets": toolsets}})
    text = f"{CONFIG}platforms:\n  webhook:\n    extra:\n      routes: {routes}\n"
    assert count_violations(text, "webhook", table) == expected_count
    assert count_violations(text, "cli", table) == 0
    write_file(routes, "webhook_subscriptions.json")
    assert count_violations(CONFIG, "webhook", table) == expected_count
