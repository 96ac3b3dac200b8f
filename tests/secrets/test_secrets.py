"""Tests for masking of named secrets, and for the `inline-secret` rule."""

import random

import pytest

from helpers import build_config, commit_all, generate_token, lint_config, run_cli, summarize_findings, write_file
from hermes_mcp_lint.cli.main import run_main
from hermes_mcp_lint.report import ReportFormat

STDIO = "command: files-mcp\n"
HTTP = "url: https://files.example.com/mcp\n"
ENTRY_BODIES = [
    STDIO + "env:\n  API_TOKEN: SECRET\n  PORT: 1",
    STDIO + "env: {PORT: 1, DB_PASSWORD: 'SECRET'}",
    STDIO + 'env:\n  API_KEY: " SECRET"',
    STDIO + "env:\n  API_KEY: >\n    SECRET",
    STDIO + "env: {DATABASE_URL: 'postgres://app:SECRET@db/app', PORT: 1}",
    STDIO + "env: [API_KEY=SECRET]",
    STDIO + """env: '{"API_KEY": "SECRET"}'""",
    STDIO + 'env: {API_KEY: "${API_KEY:-SECRET}"}',
    STDIO + "args: [1, --api-key, SECRET]",
    STDIO + "args:\n- --password\n- SECRET",
    STDIO + "args: [--token=SECRET, 1]",
    STDIO + "args: --token SECRET",
    STDIO + "args: [1, --header, 'Authorization: Bearer SECRET']",
    STDIO + "timeout: 0  # old password: SECRET",
    "command: files-mcp --api-key SECRET",
    "url: http://files.example.com/mcp?api_key=SECRET",
    "url: user:SECRET@files.example.com/mcp",
    "url: http://user:SECRET@files.example.com/mcp",
    HTTP + "headers: {Authorization: Bearer SECRET, X-Number: 1}",
    HTTP + "headers: ['X-Api-Key: SECRET']",
    HTTP + "bearer_token: SECRET",
    HTTP + "oauth: {client_secret: SECRET}",
    HTTP + "client_cert: [/absent.crt, /absent.key, SECRET]",
]
SECRETS = {
    "random": generate_token(1),
    "vendor": generate_token(2, "ghp" + "_", 36),
    "chosen": "-".join(["mauve", "otter"]),
}
COMMANDS = [
    *(f"check --format {name} --since HEAD" for name in ReportFormat),
    "check --diff --unsafe-fixes",
    "tools",
    "tools --since HEAD --format json",
]


def contains_fragment(secret, output):
    return any(secret[offset : offset + 8] in output for offset in range(len(secret) - 7))


@pytest.mark.parametrize("kind", SECRETS)
@pytest.mark.parametrize("body", ENTRY_BODIES)
def test_commands_mask_secret(body, kind, capsys, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := write_file("", "summary.md")))
    commit_all()
    write_file(build_config(body.replace("SECRET", SECRETS[kind])))
    for command in COMMANDS:
        assert run_main([*command.split(), "config.yaml"]) in (0, 1)
        output = "".join(capsys.readouterr())
        assert output and not contains_fragment(SECRETS[kind], output + summary.read_text()), output


@pytest.mark.parametrize("kind", SECRETS)
@pytest.mark.parametrize("body", ENTRY_BODIES)
def test_syntax_errors_mask_secret(body, kind):
    rng = random.Random(body)
    text = build_config(body.replace("SECRET", SECRETS[kind]))
    start = text.rfind("\n", 0, text.index(SECRETS[kind])) + 1
    end = text.index("\n", start)
    for invalid_text in [
        *(text[:start] + prefix + text[start:] for prefix in ("\t", "@", "'", "]")),
        *(text[:end] + rng.choice([": [", '"', " \x01", "]"]) + text[end:] for _ in range(4)),
    ]:
        assert not contains_fragment(SECRETS[kind], repr(lint_config(invalid_text))), invalid_text


def test_commands_omit_dotenv_value():
    write_file(f"HIDDEN={generate_token()}", ".env")
    body = 'url: "${HIDDEN}"\nclient_cert: "/${HIDDEN}"\n'
    body += 'tools: {include: ["mcp__a__${HIDDEN}"], exclude: ["mcp__a__${HIDDEN}"]}'
    write_file(build_config(body) + '  other: {command: "${HIDDEN}", tools: {exclude: ["${HIDDEN}"]}}\n')
    for command in ("check --host", "tools", "check --host --format sarif"):
        output = run_cli(*command.split(), "config.yaml").stdout
        assert "HIDDEN" in output and not contains_fragment(generate_token(), output), output


@pytest.mark.parametrize(
    "body",
    [
        STDIO + f"env: {{API_TOKEN: {generate_token()}}}",
        STDIO + f"env: {{ANYTHING: {SECRETS['vendor']}}}",
        STDIO + f"args: [--api-key, {generate_token()}]",
        HTTP + f"headers: {{Authorization: Bearer {generate_token()}}}",
        HTTP + f"auth: oauth\noauth: {{client_secret: {generate_token()}}}",
        f"url: https://files.example.com/mcp?token={generate_token()}",
        STDIO + f"args: [-s, {generate_token()}]",
        STDIO + f"args: ['imaps://me@example.com:{generate_token(length=10)}@mail.example.com']",
    ],
)
def test_inline_secret_is_reported(body):
    assert summarize_findings(lint_config(build_config(body))) == "warning inline-secret"


@pytest.mark.parametrize(
    "body",
    [
        "env: {PARTITION_KEY: tenant_id_2024, SORT_KEY: created_at_descending_order}",
        "env: {DATABASE_URL: 'postgres://user:password@localhost/app'}",
        "env: {PRIVATE_KEY: 0xYourKey, DB_PASSWORD: password}",
        "env: {PRIVATE_KEY: 0xYourPrivateKeyForTheTestWallet}",
        "args: [-t, 3f2b8c1e-9a4d-4e7b-8c2a-1d5e6f7a8b9c]",
    ],
)
def test_identifiers_and_dummy_values_are_at_most_info(body):
    findings = lint_config(build_config(STDIO + body), select=["inline-secret"])
    assert {finding.severity for finding in findings} <= {"info"}


@pytest.mark.parametrize(("kind", "severity"), [("random", "info"), ("chosen", "info"), ("vendor", "warning")])
def test_example_files_warn_only_about_vendor_tokens(kind, severity):
    findings = lint_config(build_config(STDIO + f"env: {{DB_PASSWORD: {SECRETS[kind]}}}"), path="config.example.yaml")
    assert summarize_findings(findings) == f"{severity} inline-secret"


def test_secret_overridden_by_duplicate_key_is_reported():
    text = build_config(STDIO + f"env: {{API_TOKEN: {generate_token()}}}") + build_config(STDIO)
    assert [finding.line for finding in lint_config(text) if finding.rule == "inline-secret"] == [4]
