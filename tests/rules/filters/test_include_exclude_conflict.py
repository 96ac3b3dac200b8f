"""The rule `include-exclude-conflict`."""

import pytest

from helpers import STDIO, build_config, lint_config
from rule_assertions import (
    NEW_VERSION,
    assert_entry_findings,
)


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (STDIO + "tools: {include: [a], exclude: []}", None, ""),
        (STDIO + "tools: {include: [a], exclude: [b]}", None, "warning include-exclude-conflict"),
        (STDIO + "tools: {include: [a, b], exclude: [b]}", None, "error include-exclude-conflict"),
        (STDIO + 'tools: {include: ["*"], exclude: [b]}', NEW_VERSION, "error include-exclude-conflict"),
        (STDIO + 'tools: {include: [drop_all], exclude: ["drop_*"]}', NEW_VERSION, "error include-exclude-conflict"),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)


def test_conflict_has_include_as_related_location():
    [finding] = lint_config(build_config(STDIO + "tools:\n  include: [a]\n  exclude: [a]"))
    assert finding.line == 6
    assert [related.region.line for related in finding.related] == [5]
