"""The rule `insecure-ssl-verify`."""

import pytest

from helpers import HTTP
from rule_assertions import (
    NEW_VERSION,
    assert_entry_findings,
)


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (HTTP + "ssl_verify: false", None, "error insecure-ssl-verify"),
        (HTTP + "ssl_verify: no", None, "error insecure-ssl-verify"),
        (HTTP + "ssl_verify: off", None, "error insecure-ssl-verify"),
        (HTTP + "ssl_verify: False", None, "error insecure-ssl-verify"),
        (HTTP + "ssl_verify: NO", None, "error insecure-ssl-verify"),
        (HTTP + "ssl_verify: n", NEW_VERSION, "error insecure-ssl-verify"),
        (HTTP + "ssl_verify: true", None, ""),
        (HTTP + "ssl_verify: null", None, ""),
        (HTTP + 'ssl_verify: ""', None, ""),
        (HTTP + 'ssl_verify: "${CA_BUNDLE}"', None, ""),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
