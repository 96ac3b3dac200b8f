"""The rule `missing-oauth-login`."""

import json

import pytest

from environment_helpers import (
    VALUE,
    assert_finding,
)
from helpers import (
    HTTP,
    build_config,
)


@pytest.mark.parametrize(
    ("login", "expected"),
    [
        ({}, "info: hermes -p work mcp login files"),
        ({"access_token": VALUE}, None),
        ({"access_token": VALUE, "expires_at": 1}, "info: expired"),
        ({"access_token": VALUE, "expires_at": 1, "refresh_token": VALUE}, None),
    ],
)
def test_missing_login_is_reported(login, expected, check_home):
    files = {"profiles/work/mcp-tokens/files.json": json.dumps(login)}
    text = build_config(HTTP + "auth: oauth")
    assert_finding(check_home("missing-oauth-login", text, files, path="profiles/work/config.yaml"), expected)
