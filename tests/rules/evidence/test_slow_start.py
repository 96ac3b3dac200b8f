"""The rule `slow-start`."""

import pytest

from helpers import build_config
from log_helpers import format_failure, format_header, format_success, list_findings, write_home


@pytest.mark.parametrize(
    ("extra_config", "agent_log", "is_reported"),
    [
        ("", format_success(9), True),
        ("", format_success(2.4), False),  # The header has whole seconds, so the start may have taken 1.4 s.
        ("mcp_discovery_timeout: 10\n", format_success(9), False),
        ("mcp_discovery_timeout: [10]\n", format_success(9), True),
        ("", format_success(9) + format_failure(20), False),
    ],
)
def test_logged_start_is_compared_with_the_setting(extra_config, agent_log, is_reported):
    config = build_config("command: sh", "db") + extra_config
    findings = list_findings(write_home(config, agent_log, format_header(0) + format_header(30)), "slow-start")
    assert [finding.severity for finding in findings] == ["info"] * is_reported
    assert all("8.0 s" in finding.message and "mcp_discovery_timeout" in finding.help for finding in findings)
