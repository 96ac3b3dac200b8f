"""The rule `server-name-collision`."""

import pytest

from rule_assertions import OLD_VERSION, assert_config_findings
from side_file_helpers import OVERLAY, lint_deployment


@pytest.mark.parametrize(
    ("text", "version", "expected"),
    [
        ("mcp_servers:\n  123: {command: x}", OLD_VERSION, "error server-name-collision"),
        ("mcp_servers:\n  no: {command: x}", OLD_VERSION, "error server-name-collision"),
        ("mcp_servers:\n  terminal: {command: x}", OLD_VERSION, "error server-name-collision"),
        ("mcp_servers:\n  all: {command: x}", OLD_VERSION, "error server-name-collision"),
        ("mcp_servers:\n  a-b: {command: x}\n  a_b: {command: x}", None, "warning server-name-collision"),
    ],
)
def test_config_has_expected_findings(text, version, expected):
    assert_config_findings(text, version, expected)


def test_server_with_managed_entry_is_not_renamed():
    overlay = "mcp_servers:\n  terminal: {tools: {include: [read]}}\n"
    [finding] = lint_deployment("mcp_servers:\n  terminal: {command: x}\n", {OVERLAY: overlay})
    assert (finding.rule, finding.fixes) == ("server-name-collision", ())
