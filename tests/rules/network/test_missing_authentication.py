"""The rule `missing-authentication`."""

import pytest

from rule_assertions import NEW_VERSION, OLD_VERSION, assert_entry_findings

CLIENT_METADATA = "auth: oauth\noauth: {client_metadata_url: 'https://a.example.com/client.json'}"
DRIVE_URL = "https://drivemcp.googleapis.com/mcp/v1"


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        ("url: https://mcp.linear.app/mcp", OLD_VERSION, "warning missing-authentication"),
        (f"url: {DRIVE_URL}\nauth: oauth", OLD_VERSION, "warning missing-authentication"),
        (f"command: npx\nargs: [mcp-remote, {DRIVE_URL}]", OLD_VERSION, "warning missing-authentication"),
        (f"url: {DRIVE_URL}\nauth: oauth\noauth: {{client_id: desk}}", OLD_VERSION, ""),
        ("url: https://mcp.linear.app/mcp\nheaders: {Authorization: 'Bearer ${A}'}", OLD_VERSION, ""),
        ("url: https://mcp.atlassian.com/v2/mcp", NEW_VERSION, "warning missing-authentication"),
        ("url: https://mcp.neon.tech/mcp?category=docs", NEW_VERSION, ""),
        ("url: https://mcp.neon.tech/mcp/?readonly=true&category=docs", NEW_VERSION, ""),
        ("url: https://mcp.neon.tech/mcp?category=${CATEGORY}", NEW_VERSION, ""),
        ("url: https://mcp.neon.tech/mcp", NEW_VERSION, "warning missing-authentication"),
        ("url: https://mcp.neon.tech/mcp?category=schema", NEW_VERSION, "warning missing-authentication"),
        ("url: https://mcp.neon.tech/mcp?category=docs&category=schema", NEW_VERSION, "warning missing-authentication"),
        ("url: https://mcp.neon.tech/mcp?category=docs,schema", NEW_VERSION, "warning missing-authentication"),
        ("url: https://mcp.neon.tech/mcp?category=docs&projectId=a", NEW_VERSION, "warning missing-authentication"),
        (
            "url: https://mcp.grafana.com/mcp\nheaders: {X-Grafana-URL: '${STACK_URL}'}",
            NEW_VERSION,
            "warning missing-authentication",
        ),
        (
            'url: https://api.githubcopilot.com/mcp/\nheaders: {X-MCP-Toolsets: repos, X-MCP-Readonly: "true"}',
            NEW_VERSION,
            "warning missing-authentication",
        ),
        (
            "url: https://mcp.grafana.com/mcp\nheaders: {X-Grafana-URL: a, Authorization: 'Bearer ${A}'}",
            NEW_VERSION,
            "",
        ),
        ("url: https://mcp.grafana.com/mcp\nheaders: {DD-APPLICATION-KEY: '${A}'}", NEW_VERSION, ""),
        ("url: https://mcp.grafana.com/mcp\nheaders: {X-Access: 'Bearer ${A}'}", NEW_VERSION, ""),
        ("url: https://mcp.grafana.com/mcp\nheaders: {Cookie: '${A}'}", NEW_VERSION, ""),
        (
            f"url: https://gmailmcp.googleapis.com/mcp/v1\n{CLIENT_METADATA}",
            NEW_VERSION,
            "warning missing-authentication",
        ),
        (
            f"url: https://mcp.zoom.us/mcp/zoom/streamable\n{CLIENT_METADATA}",
            NEW_VERSION,
            "warning missing-authentication",
        ),
        (
            f"url: https://mcp.slack.com/mcp\n{CLIENT_METADATA}",
            NEW_VERSION,
            "",
        ),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
