"""The findings of `stray-whitespace` for each input and Hermes version."""

import pytest

from helpers import HTTP, STDIO
from rule_assertions import assert_entry_findings

ENTRY_CASES = [
    (STDIO + 'env: {ID: "abc "}', None, "warning stray-whitespace"),
    (HTTP + 'headers: {A: "b "}', None, "error stray-whitespace"),
]


@pytest.mark.parametrize(("body", "version", "expected"), ENTRY_CASES)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
