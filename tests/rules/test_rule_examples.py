"""Each rule's documented examples produce the documented result."""

import os
import sys

import pytest

from helpers import ROOT, STDIO_SERVER, commit_all, run_cli, run_cli_json, write_file
from hermes_mcp_lint.rules import get_rules
from log_helpers import write_calls


def install_server(home, tools):
    script = f'#!/bin/sh\nexec "{sys.executable}" "{STDIO_SERVER}" {" ".join(tools)}\n'
    write_file(script, home / "bin/files-mcp").chmod(0o755)


def check_example(rule, example, home, monkeypatch):
    if any(path.startswith("backups/") for path, _ in rule.example_files):
        monkeypatch.setenv("HERMES_HOME", os.getcwd())  # Only a Hermes home has backups.
    if "${FILES_TOKEN}" in rule.good:
        monkeypatch.setenv("FILES_TOKEN", "set")
    options = ["--extend-select", rule.name]
    install_server(home, rule.example_tools)
    for path, text in rule.example_files:
        write_file(text, path)
    write_file(rule.build_example(rule.example_before or rule.good))
    if rule.example_tools or rule.requires == "a tool list":
        assert run_cli("snapshot", "config.yaml").returncode == 0
        install_server(home, rule.example_tools + rule.example_new_tools)
    if rule.requires == "git history":
        options += ["--since", commit_all()]
    options += {"the host": ["--host"], "a connection": ["--connect"]}.get(rule.requires, [])
    if rule.requires == "`--upgrade-to`":
        options += ["--hermes-version", "0.19.0", "--upgrade-to", "0.22.2"]
    if "state.db" in (rule.requires or ""):
        write_calls(".", [("mcp__files__read_file", 30.5), ("terminal", 0)])
        options.append("--host")
    if "logs" in (rule.requires or ""):
        options.append("--host")
    write_file(rule.build_example(example))
    return run_cli_json("check", "config.yaml", *options)["findings"]


@pytest.fixture(autouse=True)
def configure_environment(home, certs, monkeypatch):
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("rule", get_rules().values(), ids=get_rules())
def test_bad_example_has_the_finding(rule, home, monkeypatch, snapshot):
    findings = check_example(rule, rule.bad, home, monkeypatch)
    assert rule.name in {finding["rule"] for finding in findings}
    template = "{line}:{column}-{end_line}:{end_column} {severity} {rule}: {message}"
    assert [template.format_map(finding) for finding in findings] == snapshot


@pytest.mark.parametrize("rule", get_rules().values(), ids=get_rules())
def test_good_example_passes(rule, home, monkeypatch):
    findings = check_example(rule, rule.good, home, monkeypatch)
    assert [finding for finding in findings if finding["severity"] != "info"] == []


def test_every_rule_module_is_registered():
    sources = [path.read_text() for path in (ROOT / "lint/hermes_mcp_lint/rules").rglob("*.py")]
    assert sum("\nRULE = " in source for source in sources) == len(get_rules())
