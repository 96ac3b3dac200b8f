"""The findings of `duplicate-key` for each input and Hermes version."""

import pytest

from rule_assertions import (
    NEW_VERSION,
    OLD_VERSION,
    TWO_SERVERS,
    assert_config_findings,
)

CONFIG_CASES = [
    (TWO_SERVERS + "x: 1\nx: 2", OLD_VERSION, "warning duplicate-key"),
    (TWO_SERVERS + "x: 1\nx: 2", NEW_VERSION, "error duplicate-key"),
]


@pytest.mark.parametrize(("text", "version", "expected"), CONFIG_CASES)
def test_config_has_expected_findings(text, version, expected):
    assert_config_findings(text, version, expected)
