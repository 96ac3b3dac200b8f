"""The rule `invalid-tls-options`."""

import pytest

from helpers import HTTP
from rule_assertions import (
    assert_entry_findings,
)


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (HTTP + "ssl_verify: ~/ca.pem", None, "error invalid-tls-options"),
        (HTTP + "client_key: /absent/a.key", None, "error invalid-tls-options"),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
