"""The rule `sse-transport`."""

import pytest

from helpers import HTTP, build_config, fix_text
from rule_assertions import (
    NEW_VERSION,
    OLD_VERSION,
    assert_entry_findings,
)


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (HTTP + "type: sse", OLD_VERSION, "error sse-transport"),
        (HTTP + "transport: SSE", OLD_VERSION, "error sse-transport"),
        (HTTP + "type: sse", NEW_VERSION, "info sse-transport"),
        (HTTP + "transport: SSE", NEW_VERSION, "info sse-transport"),
        ("command: files-mcp\ntransport: SSE", NEW_VERSION, "info ignored-key"),
        ("url: https://docs.mcp.cloudflare.com/sse\ntransport: SSE", NEW_VERSION, "warning invalid-value"),
        (HTTP + "transport: streamable-http", None, ""),
        ("url: https://files.example.com/sse", OLD_VERSION, "info sse-transport"),
        ("url: https://files.example.com/sse", NEW_VERSION, ""),
        ("url: https://docs.mcp.cloudflare.com/sse\ntransport: sse", OLD_VERSION, "warning sse-transport"),
        ("url: https://docs.mcp.cloudflare.com/sse", OLD_VERSION, ""),
        ("url: https://files.example.com/sse", OLD_VERSION, "info sse-transport"),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)


@pytest.mark.parametrize("path", ["/sse", "/v1/mcp/sse"])
def test_fix_does_not_select_sse_by_path(path):
    config = build_config(f"url: https://files.example.com{path}")
    assert fix_text(config, unsafe=True) == config
