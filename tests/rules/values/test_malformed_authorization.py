"""The findings of `malformed-authorization` for each input and Hermes version."""

import pytest

from helpers import HTTP, STDIO, build_config, fix_text, generate_token, lint_config, summarize_findings
from rule_assertions import assert_entry_findings

ENTRY_CASES = [
    (HTTP + "headers: {Authorisation: 'Bearer ${TOKEN}'}", None, "info malformed-authorization"),
    (HTTP + "headers: {Authorization: 'Baerer ${TOKEN}'}", None, "info malformed-authorization"),
    (HTTP + "headers: {Authorization: '${TOKEN}'}", None, ""),
    (HTTP + "headers: {Authorization: 'Sentry-Bearer ${TOKEN}'}", None, ""),
    (HTTP + """headers: {Authorization: 'Token token="${TOKEN}"'}""", None, ""),
    (STDIO + "args: [--header, 'Authorization: Bearer Bearer ${TOKEN}']", None, "warning malformed-authorization"),
    (STDIO + "env: {AUTH_HEADER: 'Bearer Bearer ${TOKEN}'}", None, "warning malformed-authorization"),
]


@pytest.mark.parametrize(("body", "version", "expected"), ENTRY_CASES)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)


@pytest.mark.parametrize(
    "value",
    [
        "Bearer Bearer ${TOKEN}",
        "Bearer bearer ${TOKEN}",
        "Authorization: Bearer ${TOKEN}",
        "Bearer: ${TOKEN}",
        "Bearer${TOKEN}",
        'Bearer "${TOKEN}"',
    ],
)
def test_malformed_authorization_is_reported_and_fixed(value):
    text = build_config(HTTP + f"headers:\n  Authorization: '{value}'")
    assert "warning malformed-authorization" in summarize_findings(lint_config(text))
    assert fix_text(text, unsafe=True) == text.replace(value, "Bearer ${TOKEN}")


def test_missing_scheme_is_info_and_shows_no_credential():
    token = generate_token()
    findings = lint_config(build_config(HTTP + f"headers: {{Authorization: {token}}}"))
    assert "info malformed-authorization" in summarize_findings(findings)
    assert token not in repr(findings)
