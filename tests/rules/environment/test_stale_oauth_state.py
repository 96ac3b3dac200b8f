"""The rule `stale-oauth-state`."""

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
    ("body", "token", "client", "expected"),
    [
        ("auth: oauth", {"access_token": VALUE}, {"client_id": "a"}, None),
        ("auth: oauth", {"access_token": VALUE, "expires_at": "soon"}, {}, "warning: not a number"),
        ("auth: oauth", {}, {"client_id": "a", "client_secret_expires_at": 1}, "warning: has expired"),
        ("", {"access_token": VALUE}, {}, "warning: lacks `auth: oauth`"),
    ],
)
def test_stored_state_is_compared_with_the_entry(body, token, client, expected, check_home):
    files = {"mcp-tokens/files.json": json.dumps(token), "mcp-tokens/files.client.json": json.dumps(client)}
    assert_finding(check_home("stale-oauth-state", build_config(HTTP + body), files), expected)
