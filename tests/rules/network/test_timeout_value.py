"""The rule `timeout-value`."""

import pytest

from helpers import HTTP
from rule_assertions import (
    OLD_VERSION,
    assert_entry_findings,
)


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (HTTP + "timeout: 30000", OLD_VERSION, "info timeout-value"),
        (HTTP + "timeout: 86400", OLD_VERSION, ""),
        (HTTP + "timeout: 2", OLD_VERSION, "info timeout-value"),
        (HTTP + "connect_timeout: 5", OLD_VERSION, ""),
        ("command: uvx\nargs: [files-mcp]\nconnect_timeout: 5", OLD_VERSION, "info timeout-value"),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
