"""The rule `plugin-server`."""

import pytest

from side_file_helpers import PLUGIN_ENABLED, PLUGIN_SERVERS, build_plugin, lint_deployment, list_locations


@pytest.mark.parametrize("version", ["0.22.2", ">=0.19.0"])
@pytest.mark.parametrize(
    "server",
    [
        {"type": "stdio", "command": "./run", "args": ["${PLUGIN_ROOT}/a"]},
        {"type": "streamable-http", "url": "https://docs.example.com/mcp"},
    ],
)
def test_valid_plugin_server_is_only_info(server, version):
    findings = lint_deployment(PLUGIN_ENABLED, build_plugin(server), version=version)
    assert list_locations(findings) == [f"{PLUGIN_SERVERS}:4 info plugin-server"]


def test_entry_that_replaces_plugin_server_needs_transport():
    files = build_plugin({"type": "stdio", "command": "x"})
    findings = lint_deployment(PLUGIN_ENABLED + "mcp_servers:\n  docs: {tools: {include: [a]}}\n", files)
    assert list_locations(findings) == ["config.yaml:3 error plugin-server"]
