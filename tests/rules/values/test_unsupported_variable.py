"""The findings of `unsupported-variable` for each input and Hermes version."""

import json

import pytest

from helpers import (
    STDIO,
    build_config,
    run_cli_json,
    summarize_findings,
    write_file,
)
from rule_assertions import (
    NEW_VERSION,
    OLD_VERSION,
    assert_config_findings,
    assert_entry_findings,
)

ENTRY_CASES = [
    (STDIO + 'cwd: "~"', NEW_VERSION, "error unsupported-variable"),
    (STDIO + 'env: {A: "$NAME"}', None, "error unsupported-variable"),
    (STDIO + 'env: {A: "%NAME%"}', None, "error unsupported-variable"),
    (STDIO + 'env: {A: "${input:x}"}', None, "error unsupported-variable"),
    (STDIO + 'env: {A: "${NAME:-x}"}', None, "error unsupported-variable"),
    (STDIO + 'env: {A: "$(NAME)"}', None, "error unsupported-variable"),
    (STDIO + 'env: {A: "$(cat x)"}', None, "error unsupported-variable"),
    (STDIO + 'env: {A: "Bearer {NAME}"}', None, "error unsupported-variable"),
    (STDIO + 'env: {FORMAT: "{LEVEL} {TEXT}"}', None, ""),
    (STDIO + "env: {WHERE: \"name like '%ACME%'\"}", None, ""),
    (STDIO + 'env: {A: "${env:NAME}"}', None, ""),
    (STDIO + 'env: {A: "${env:NAME}"}', "0.18.0", "error unsupported-variable"),
    (STDIO + 'env: {A: "${userHome}"}', OLD_VERSION, "error unsupported-variable"),
    (STDIO + 'env: {A: "${userHome}"}', NEW_VERSION, ""),
    (STDIO + 'env: {OWN: x}\nargs: ["${OWN}"]', None, "warning unsupported-variable"),
    ("command: docker\nargs: [run, -i, files, sh, -c, 'serve $ROOT']", None, ""),
    ("command: docker\nargs: [run, -i, -e, ROOT=$ROOT, files]", None, "error unsupported-variable"),
    ("command: env\nargs: [bash, -lc, 'serve $ROOT']", None, ""),
    ("command: ssh\nargs: [host, serve, $ROOT]", None, ""),
    ("command: node\nargs: [--no-warnings, ~/server]", None, "error unsupported-variable"),
    ("command: shop-mcp\nargs: [~/data]", None, "info unsupported-variable"),
]
CONFIG_CASES = [
    ("mcp_servers:\n  a: {command: node, args: [-e, 'run(`${a.b}`)']}", None, ""),
]


@pytest.mark.parametrize(("body", "version", "expected"), ENTRY_CASES)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)


@pytest.mark.parametrize(("text", "version", "expected"), CONFIG_CASES)
def test_config_has_expected_findings(text, version, expected):
    assert_config_findings(text, version, expected)


def test_plugin_entry_expands_only_plugin_variables():
    schema_url = "https://agent-plugins.org/schemas/1.0.0/{}.schema.json"
    env = {"A": "${PLUGIN_ROOT}/a", "B": "${TOKEN}", "C": "$TOKEN"}
    servers = {"docs": {"type": "stdio", "command": "files-mcp", "env": env}}
    write_file(json.dumps({"$schema": schema_url.format("plugin"), "name": "kit"}), "plugins/kit/plugin.json")
    write_file(json.dumps({"$schema": schema_url.format("mcp"), "mcpServers": servers}), "plugins/kit/mcp.json")
    config_path = write_file("plugins: {enabled: [kit]}\n" + build_config(STDIO))
    options = ["--hermes-version", NEW_VERSION, "--select", "unsupported-variable"]
    findings = run_cli_json("check", config_path, *options)["findings"]
    assert summarize_findings(findings) == "warning unsupported-variable, error unsupported-variable"
    assert all("PLUGIN_ROOT" in finding["help"] and not finding["fixes"] for finding in findings)
