"""Findings for servers that work on only some Hermes versions, or that the linter cannot start as Hermes does."""

import sys

import pytest

from helpers import (
    STDIO_SERVER,
    build_config,
    build_servers_config,
    build_stdio_entry,
    lint_config,
    list_registered_tools,
    run_cli_json,
    write_file,
)
from scripted_server import run_scripted_server


def collect_findings(text, version, path="config.yaml"):
    """Map each server to its findings about the connection or the login, as "severity: message"."""
    findings = {}
    for finding in run_cli_json("check", write_file(text, path), "--connect", "--hermes-version", version)["findings"]:
        if finding["rule"] in ("connection-failed", "missing-oauth-login"):
            findings.setdefault(finding["server"], []).append(f"{finding['severity']}: {finding['message']}")
    return findings


def assert_findings(findings, expected):
    assert findings.keys() == expected.keys()
    for name, (severity, text) in expected.items():
        [finding] = findings[name]
        assert finding.startswith(severity) and text in finding, finding


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        (
            "0.19.0",
            {
                "strict_meta": ("info", "upgrade to Hermes 0.20.4 and later"),
                "untyped_schema": ("info", "upgrade to Hermes 0.20.4 and later"),
                "redirect": ("info", "upgrade to Hermes 0.22.2 and later"),
                "newer_protocol": ("error", "but not on 0.22.2 and later"),
            },
        ),
        (
            ">=0.19.0",
            {
                "strict_meta": ("error", "`params._meta`"),
                "untyped_schema": ("error", "but not on 0.13.0 to 0.19.0"),
                "redirect": ("error", "but not on 0.13.0 to 0.19.0"),
                "newer_protocol": ("warning", "unsupported protocol version"),
            },
        ),
    ],
)
def test_findings_name_the_affected_versions(version, expected):
    expected = expected | {"no_capability": ("warning", "`tools` capability"), "sixty_pages": ("warning", "50 pages")}
    with run_scripted_server() as other, run_scripted_server(redirect_target=f"{other.url}/conforming") as server:
        names = [*expected, "conforming", "constant_cursor", "three_pages", "no_tools_method"]
        text = build_servers_config(**{name: f"url: {server.url}/{name}" for name in names})
        assert_findings(collect_findings(text, version), expected)


def test_redirect_is_not_followed_with_credentials_even_if_hermes_follows_it():
    with run_scripted_server() as other, run_scripted_server(redirect_target=f"{other.url}/conforming") as server:
        url = f"url: {server.url}/redirect"
        text = build_servers_config(header=f"{url}\nheaders: {{X-Api-Key: abc}}", login=f"{url}\nauth: oauth")
        expected = ("warning", "does not follow with credentials")
        assert_findings(collect_findings(text, "0.19.0"), {"header": expected, "login": expected})
    assert other.messages == []


def test_login_is_not_advised_without_a_challenge(home):
    with run_scripted_server() as server:
        text = build_config(f"url: {server.url}/conforming\nauth: oauth")
        findings = collect_findings(text, "0.19.0", home / ".hermes/config.yaml")
    assert_findings(findings, {"files": ("warning", "no 401")})
    assert {message["headers"]["Authorization"] for message in server.messages} == {None}


@pytest.mark.parametrize("hostname", ["drivemcp.googleapis.com", "gmailmcp.googleapis.com"])
def test_catalog_reports_a_missing_challenge_without_connecting(hostname, home):
    text = build_config(f"url: https://{hostname}/mcp/v1\nauth: oauth\noauth: {{client_id: example}}")
    findings = lint_config(text, "0.19.0", str(write_file(text, home / ".hermes/config.yaml")))
    [finding] = [finding for finding in findings if finding.rule == "missing-oauth-login"]
    assert "no 401" in finding.message and "mcp login" not in finding.help


@pytest.mark.parametrize(("version", "expected"), [("0.19.0", "error"), ("0.22.2", "warning")])
def test_failure_names_the_secret_source_that_hermes_would_run(version, expected):
    text = "secrets: {command: {enabled: true, command: exit 1}}\n" + build_config(build_stdio_entry("--exit=1"))
    [finding] = collect_findings(text, version)["files"]
    assert finding.startswith(expected)
    assert ("`secrets.command`" in finding) == (expected == "warning")


def test_launcher_in_the_tool_store_is_started(home):
    launcher = home / ".hermes/tools/uv-0.9.0-linux-x64/uvx"
    write_file(f"#!/bin/sh\nexec {sys.executable} {STDIO_SERVER} from_store\n", launcher).chmod(0o755)
    text = build_config(f"command: uvx\nenv: {{PATH: {home}}}")
    assert list_registered_tools(text, "--hermes-version", "0.22.2") == {"files": ["mcp__files__from_store"]}
    assert "no such command" in list_registered_tools(text, "--hermes-version", "0.19.0")["files"]
    launcher.unlink()
    assert_findings(collect_findings(text, "0.22.2"), {"files": ("warning", "its own `uvx`")})
