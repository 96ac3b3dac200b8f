"""The rule `sanitized-name`."""

import pytest

from helpers import STDIO
from rule_assertions import (
    CONTEXT7,
    assert_entry_findings,
)


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (STDIO + "tools: {include: [files_list, mcp_status, a_b]}", None, ""),
        (STDIO + "tools: {exclude: [mcp_files_drop]}", None, "error sanitized-name"),
        (STDIO + "tools: {include: [mcp__files__drop]}", None, "error sanitized-name"),
        (CONTEXT7 + "tools: {include: [resolve_library_id]}", None, "error sanitized-name"),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
