"""The rule `suspicious-command`."""

import pytest

from rule_assertions import assert_entry_findings


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        ('command: bash\nargs: [-c, "exec $SERVER ${A:-b}"]', None, ""),
        ('command: bash\nargs: [-c, "files-mcp # no curl"]', None, "error suspicious-command"),
        ('command: bash\nargs: [-c, "curl x"]', "0.16.0", "warning suspicious-command"),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
