"""The rule `deprecated-server`."""

import pytest

from helpers import build_config, fix_text
from rule_assertions import (
    NEW_VERSION,
    OLD_VERSION,
    assert_entry_findings,
)


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        ("url: https://mcp.linear.app/sse\nauth: oauth", OLD_VERSION, "warning deprecated-server"),
        ("url: https://mcp.deepwiki.com/sse\ntransport: sse", OLD_VERSION, "info deprecated-server"),
        ("command: npx\nargs: [mcp-remote, https://mcp.linear.app/sse]", OLD_VERSION, "warning deprecated-server"),
        ("command: uvx\nargs: [blender-mcp]", OLD_VERSION, "info deprecated-server"),
        ("command: npx\nargs: [-y, '@modelcontextprotocol/server-puppeteer']", NEW_VERSION, "info deprecated-server"),
        (
            "command: npx\nargs: [-y, '@modelcontextprotocol/server-puppeteer@0.6.2']",
            NEW_VERSION,
            "info deprecated-server",
        ),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)


def test_fix_replaces_retired_endpoint_and_its_transport():
    config = build_config("url: https://mcp.linear.app/sse\ntransport: sse\nauth: oauth")
    assert fix_text(config, unsafe=True) == build_config('url: "https://mcp.linear.app/mcp"\nauth: oauth')
