"""Entries and assertions for the tests of the environment rules."""

from helpers import HTTP, STDIO, write_file

VALUE = "Dummy7Horse"
BEARER = HTTP + "headers:\n  Authorization: Bearer ${FILES_TOKEN}"
FORWARDED = STDIO + "env:\n  FILES_TOKEN: ${FILES_TOKEN}"
GITHUB = "command: npx\nargs: [-y, '@modelcontextprotocol/server-github']\n"
UNIT_PATH = "../.config/systemd/user/hermes-gateway.service"
SECRET_SOURCE = "secrets:\n  command: {enabled: true, command: print-secrets}\n"


def assert_finding(findings, expected):
    """Assert that there is no finding, or one that matches `expected`, which has the form "severity: substring"."""
    assert len(findings) == (1 if expected else 0), findings
    if expected:
        severity, _, substring = expected.partition(": ")
        assert findings[0].startswith(severity) and substring in findings[0], findings


def install_program(path, text="#!/bin/sh\n"):
    write_file(text, path).chmod(0o755)
