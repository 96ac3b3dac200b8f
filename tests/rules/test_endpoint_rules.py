"""The rules about URLs, timeouts, OAuth and the catalog's endpoints."""

import pytest

from helpers import build_config, fix_text, lint_config, summarize_findings
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.tool_lists.tool_list import ToolList

URL = "url: https://files.example.com/mcp\n"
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


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        *CATALOG_CASES,
        (f"url: {DRIVE_URL}\nauth: oauth\noauth: {{client_id: desk}}", ""),
        ("url: https://mcp.linear.app/mcp\nheaders: {Authorization: 'Bearer ${A}'}", ""),
        ("url: https://docs.mcp.cloudflare.com/sse", ""),
        ("url: https://files.example.com/sse", "info sse-transport"),
        ("url: https://github.com/example/files-mcp", "warning non-mcp-url"),
        ("url: https://files.example.com/setup.html", "info non-mcp-url"),
        ("url: http://localhost:8000/messages/", "info non-mcp-url"),
        ("url: http://localhost:8000", "info non-mcp-url"),
        ("url: https://mcp.files.example.com", ""),
        ("url: https://files.example.com/docs/mcp", ""),
        (URL + "timeout: 30000", "info timeout-value"),
        (URL + "timeout: 86400", ""),
        (URL + "timeout: 2", "info timeout-value"),
        (URL + "connect_timeout: 5", ""),
        ("command: uvx\nargs: [files-mcp]\nconnect_timeout: 5", "info timeout-value"),
        (URL + "auth: oauth\noauth: {scope: read}", "info oauth-scope"),
    ],
)
def test_entry_has_expected_findings(body, expected):
    assert summarize_findings(lint_config(build_config(body), "0.19.0")) == expected


@pytest.mark.parametrize("body", [body for body, _ in CATALOG_CASES])
def test_tool_list_overrides_the_catalog(body, monkeypatch):
    monkeypatch.setattr(Deployment, "get_tool_list", lambda deployment, server: ToolList([], ()))
    assert summarize_findings(lint_config(build_config(body), "0.19.0")) == ""


def test_fix_replaces_retired_endpoint_and_its_transport():
    config = build_config("url: https://mcp.linear.app/sse\ntransport: sse\nauth: oauth")
    assert fix_text(config, unsafe=True) == build_config('url: "https://mcp.linear.app/mcp"\nauth: oauth')


@pytest.mark.parametrize("path", ["/sse", "/v1/mcp/sse"])
def test_fix_does_not_select_sse_by_path(path):
    config = build_config(f"url: https://files.example.com{path}")
    assert fix_text(config, unsafe=True) == config
