"""The rule `oauth-scope`."""

import pytest

from helpers import HTTP
from rule_assertions import (
    OLD_VERSION,
    assert_entry_findings,
)


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (HTTP + "auth: oauth\noauth: {scope: read}", OLD_VERSION, "info oauth-scope"),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
