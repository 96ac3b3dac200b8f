"""The rule `oauth-redirect`."""

import pytest

from helpers import HTTP
from rule_assertions import (
    assert_entry_findings,
)


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (HTTP + "auth: oauth\noauth: {redirect_uri: 'http://localhost:4100/cb'}", None, "error oauth-redirect"),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
