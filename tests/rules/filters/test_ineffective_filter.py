"""The rule `ineffective-filter`."""

import pytest

from helpers import STDIO
from rule_assertions import (
    NEW_VERSION,
    OLD_VERSION,
    assert_entry_findings,
)


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (STDIO + 'tools: {exclude: ["a_*"]}', OLD_VERSION, "error ineffective-filter"),
        (STDIO + 'tools: {exclude: ["a_*"]}', "0.19.1", "warning ineffective-filter"),
        (STDIO + 'tools: {exclude: ["a_*"]}', "0.20.0", ""),
        (STDIO + 'tools: {exclude: "a,b"}', None, "error ineffective-filter"),
        (STDIO + "tools: {exclude: [read_resource]}", None, "warning ineffective-filter"),
        (STDIO + "tools: {exclude: all}", None, "warning ineffective-filter"),
        (STDIO + 'tools: {exclude: ["^drop"]}', "latest", "warning ineffective-filter"),
        (STDIO + 'tools: {exclude: ["drop_.*"]}', "latest", "warning ineffective-filter"),
        (STDIO + 'tools: {exclude: ["drop|write"]}', "latest", "error ineffective-filter"),
        (STDIO + 'tools: {exclude: ["files.*"]}', "latest", ""),
        (STDIO + 'tools: {exclude: ["files:drop"]}', None, "warning ineffective-filter"),
        (STDIO + 'tools: {include: [none, "other:list", files, files.list]}', None, ""),
        (STDIO + "tools: {include: [a, a]}", None, "info ineffective-filter"),
        (STDIO + "tools: {resources: 0}", NEW_VERSION, ""),
        (STDIO + "events: true\ntools: {exclude: [subscribe_event]}", "0.23.5", "warning ineffective-filter"),
        (STDIO + "tools: {exclude: [subscribe_event]}", "0.23.5", ""),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
