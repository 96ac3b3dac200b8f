"""The findings of `ignored-key` for each input and Hermes version."""

import pytest

from helpers import HTTP, STDIO
from rule_assertions import NEW_VERSION, OLD_VERSION, assert_entry_findings

ENTRY_CASES = [
    (STDIO + "cwd: /srv\nargs: [main.py]", OLD_VERSION, "error ignored-key"),
    (STDIO + "cwd: /srv", OLD_VERSION, "info ignored-key"),
    (STDIO + "ssl_verify: false", None, "info ignored-key"),
    (STDIO + "transport: stdio", None, ""),
    (STDIO + "trust: untrusted", OLD_VERSION, "error ignored-key"),
    (STDIO + "trust: untrusted", NEW_VERSION, ""),
    (STDIO + "tool_costs: {}", None, "info ignored-key"),
    (HTTP + "env: {A: 1}", None, "info ignored-key"),
    (HTTP + "oauth: {client_id: x}", None, "error ignored-key"),
    (HTTP + "auth: bearer", None, "error ignored-key"),
    (HTTP + "auth: Bearer ${TOKEN}", None, "error ignored-key"),
    (HTTP + "auth: ${METHOD}", None, ""),
    (HTTP + "auth: OAuth2", None, "error ignored-key"),
    (HTTP + 'auth: " OAuth "', None, ""),
    (STDIO + "events: true", NEW_VERSION, "info ignored-key"),
    (STDIO + "events: true", "0.23.5", ""),
    (STDIO + "spend_limit: 5", NEW_VERSION, "warning ignored-key"),
    (STDIO + "spend_limit: 0", NEW_VERSION, "info ignored-key"),
    (STDIO + "spend_limit: 5", "0.23.5", "warning ignored-key"),
    (STDIO + "spend_limit: 5\ntool_costs: {a: [0, 0]}", "0.23.5", "warning ignored-key"),
    (STDIO + "spend_limit: 5\ntool_costs: {a: {credits: [0, 2]}}", "0.23.5", ""),
    ("command: uv\nargs: [run, server]\ncwd: /srv", OLD_VERSION, "error ignored-key"),
    ("command: uv\nargs: [run, --directory, /srv, main.py]\ncwd: /srv", OLD_VERSION, "info ignored-key"),
    ("command: python\nargs: [-m, server]\ncwd: /srv", OLD_VERSION, "error ignored-key"),
    ("command: npm\nargs: [run, --silent, start]\ncwd: /srv", OLD_VERSION, "error ignored-key"),
    ("command: docker\nargs: [run, -i, files, ./serve]\ncwd: /srv", OLD_VERSION, "info ignored-key"),
    ("command: docker\nargs: [compose, run, -T, files]\ncwd: /srv", OLD_VERSION, "error ignored-key"),
    ("command: ruby\nargs: [server.rb]\ncwd: /srv", OLD_VERSION, "error ignored-key"),
    ("command: php\nargs: [server.php]\ncwd: /srv", OLD_VERSION, "error ignored-key"),
    ("command: ruby\nargs: [/srv/server.rb]\ncwd: /srv", OLD_VERSION, "info ignored-key"),
]


@pytest.mark.parametrize(("body", "version", "expected"), ENTRY_CASES)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
