"""The findings of `placeholder-value` for each input and Hermes version."""

import pytest

from helpers import HTTP, STDIO, build_config, lint_config, summarize_findings
from rule_assertions import NEW_VERSION, assert_entry_findings

ENTRY_CASES = [
    (STDIO + 'env: {API_KEY: "<your-key>"}', None, "warning placeholder-value"),
    (STDIO + "env: {TOKEN_PATH: /run/token, MAX_TOKENS: '4096'}", None, ""),
    (HTTP + "headers: {Authorization: Bearer}", None, "warning placeholder-value"),
    (STDIO + "cwd: /home/<login>/files", NEW_VERSION, "warning placeholder-value"),
    (STDIO + "env: {SIGNER: 0xYourWalletAddress}", None, "warning placeholder-value"),
    (STDIO + "env: {APP: YourKit}", None, ""),
]


@pytest.mark.parametrize(("body", "version", "expected"), ENTRY_CASES)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)


@pytest.mark.parametrize(
    "body",
    [
        STDIO + 'env: {API_KEY: "***"}',
        STDIO + "env: {API_KEY: [REDACTED]}",
        STDIO + "env: {API_KEY: }",
        STDIO + "timeout: <seconds>",
        HTTP + "headers: {Authorization: 'Bearer '}",
        HTTP + "headers: {Authorization: 'Bearer {YOUR_TOKEN}'}",
        'command: ""',
    ],
)
def test_placeholder_is_info_only_in_example(body):
    text = build_config(body)
    assert {finding.severity for finding in lint_config(text, path="config.yaml.example")} == {"info"}
    assert {finding.severity for finding in lint_config(text)} != {"info"}


@pytest.mark.parametrize(
    ("body", "is_secret"),
    [
        ("command: /absolute/path/to/bin/python", False),
        (STDIO + "args: [/path/to/token]", False),
        (STDIO + "env: {REGION: <your-region>}", False),
        (STDIO + "env: {API_KEY: '***'}", True),
        (STDIO + "args: [--token, <value>]", True),
        (STDIO + "args: [<your-api-key>]", True),
        (HTTP + "headers: {Authorization: Bearer <value>}", True),
    ],
)
def test_help_mentions_secret_only_for_credential(body, is_secret):
    findings = lint_config(build_config(body), path="config.yaml.example")
    assert summarize_findings(findings) == "info placeholder-value"
    assert ("secret" in findings[0].help) == is_secret
