"""A tool list overrides the facts in the catalog."""

import pytest

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.tool_lists.tool_list import ToolList
from rule_assertions import OLD_VERSION, assert_entry_findings

DRIVE_URL = "https://drivemcp.googleapis.com/mcp/v1"
CATALOG_CASES = [
    ("url: https://mcp.linear.app/sse\nauth: oauth", "warning deprecated-server"),
    ("url: https://mcp.deepwiki.com/sse\ntransport: sse", "info deprecated-server"),
    ("command: npx\nargs: [mcp-remote, https://mcp.linear.app/sse]", "warning deprecated-server"),
    ("command: uvx\nargs: [blender-mcp]", "info deprecated-server"),
    ("url: https://mcp.linear.app/mcp", "warning missing-authentication"),
    (f"url: {DRIVE_URL}\nauth: oauth", "warning missing-authentication"),
    (f"command: npx\nargs: [mcp-remote, {DRIVE_URL}]", "warning missing-authentication"),
    ("url: https://docs.mcp.cloudflare.com/sse\ntransport: sse", "warning sse-transport"),
    ("url: https://mcp.linear.app\nauth: oauth", "info non-mcp-url"),
    ("command: npx\nargs: ['@brightdata/mcp']", "warning required-variable"),
]


@pytest.mark.parametrize(("body", "expected"), CATALOG_CASES)
def test_tool_list_overrides_the_catalog(body, expected, monkeypatch):
    assert_entry_findings(body, OLD_VERSION, expected)
    monkeypatch.setattr(Deployment, "get_tool_list", lambda deployment, server: ToolList([], ()))
    assert_entry_findings(body, OLD_VERSION, "")
