"""The rule `missing-certificate`."""

import pytest

from helpers import HTTP
from rule_assertions import (
    assert_entry_findings,
)


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (HTTP + "ssl_verify: /absent/ca.pem", None, "error missing-certificate"),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
