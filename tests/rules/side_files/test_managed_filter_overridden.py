"""The rule `managed-filter-overridden`."""

import pytest

from side_file_helpers import OVERLAY, lint_deployment, list_locations


@pytest.mark.parametrize(
    ("tools", "overlay", "expected"),
    [
        ("{include: [drop]}", "{tools: {exclude: [drop]}}", ["config.yaml:2 error managed-filter-overridden"]),
        ("{include: ['*_all']}", "{tools: {exclude: [drop*]}}", ["config.yaml:2 error managed-filter-overridden"]),
        ("{include: [read]}", "{tools: {exclude: [drop]}}", ["config.yaml:2 info managed-filter-overridden"]),
        ("{include: [drop]}", "{tools: {include: [read]}}", []),
        ("{include: [read]}", "{timeout: 5, timeout: 5}", [f"{OVERLAY}:2 error duplicate-key"]),
        ("{include: [read]}", "{args: [@a]}", [f"{OVERLAY}:2 error invalid-yaml"]),
        ("{include: [read]}", "{}\nmcpServers: {b: {command: x}}", [f"{OVERLAY}:3 error invalid-side-file"]),
        ("{include: [read]}", "false", []),
    ],
)
def test_overlay_findings(tools, overlay, expected):
    config = f"mcp_servers:\n  alpha: {{command: x, tools: {tools}}}\n"
    assert list_locations(lint_deployment(config, {OVERLAY: f"mcp_servers:\n  alpha: {overlay}\n"})) == expected
