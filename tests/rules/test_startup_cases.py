"""Reported start-up and login failures, their variants, and similar working configs.

A case runs in an empty HOME, for which `<home>` stands. Its inputs are `config` at `path` (by default in the Hermes
home), `files`, `programs` (empty executables on PATH), `env`, `version` and `read_only_directory`. `findings` is the
whole expected list, sorted; by default it is empty. A finding of `rule` contains the text `mentions`. `undetectable`
says why no file shows the reported fault.
"""

import json
import os
import tomllib
from pathlib import Path

import pytest

from helpers import CASES as CASE_DIRECTORY
from helpers import LINTER, build_config, lint_config, require_program, run_command, write_file
from hermes_mcp_lint.host.npm_packages import get_npx_directory

CASES = [
    case for path in sorted(CASE_DIRECTORY.glob("startup_*.toml")) for case in tomllib.loads(path.read_text())["case"]
]


def select_cases(predicate):
    return [pytest.param(case, id=case["name"]) for case in CASES if predicate(case)]


@pytest.fixture
def prepare_case(home, monkeypatch):
    """Return a function that creates the files and the environment of a case and returns the config's path."""

    def write_case(case):
        for name in set(os.environ) - {"HOME", "HERMES_MANAGED_DIR", "PYTEST_CURRENT_TEST"}:
            monkeypatch.delenv(name)
        programs = [write_file("#!/bin/sh\n", home / path) for path in case.get("programs", ())]
        for program in programs:
            program.chmod(0o755)
        directories = [str(program.parent) for program in programs]
        variables = {"PATH": os.pathsep.join([*directories, "/usr/bin", "/bin"])} | case.get("env", {})
        for name, value in variables.items():
            monkeypatch.setenv(name, value.replace("<home>", str(home)))
        config_path = case.get("path", ".hermes/config.yaml")
        for path, text in (case.get("files", {}) | {config_path: case["config"]}).items():
            file = write_file(text.replace("<home>", str(home)), home / path)
            if text.startswith("#!"):
                file.chmod(0o755)
        return home / config_path

    return write_case


@pytest.mark.parametrize("case", select_cases(lambda case: "read_only_directory" not in case))
def test_case_has_expected_findings(case, prepare_case):
    config_path = prepare_case(case)
    findings = lint_config(config_path.read_text(), case.get("version"), config_path)
    assert ", ".join(sorted(f"{finding.severity} {finding.rule}" for finding in findings)) == case.get("findings", "")
    assert "made-up" not in repr(findings)
    if "mentions" in case:
        texts = [f"{finding.message} {finding.help}".lower() for finding in findings if finding.rule == case["rule"]]
        assert any(case["mentions"].lower() in text for text in texts), texts


@pytest.mark.parametrize("case", select_cases(lambda case: "read_only_directory" in case))
def test_read_only_directory_is_reported(case, prepare_case, home):
    # Root can write to every directory, so the linter runs as another user.
    wrapper = [require_program("unshare"), "--map-user=1000"] if os.geteuid() == 0 else []
    command = [*wrapper, LINTER, "check", prepare_case(case), "--format", "json", "--select", case["rule"]]
    directory = home / case["read_only_directory"]
    directory.mkdir(parents=True)
    assert json.loads(run_command(*command).stdout)["findings"] == []
    directory.chmod(0o555)
    [finding] = json.loads(run_command(*command).stdout)["findings"]
    assert case["mentions"] in finding["message"]


def test_npx_directory_matches_real_npx(home):
    package = write_file('{"name": "a-mcp", "version": "1.0.0", "bin": "a.js"}', home / "package/package.json").parent
    write_file("#!/usr/bin/env node\n", package / "a.js")
    archive_name = run_command(require_program("npm"), "pack", "--offline", package).stdout.strip()
    specifier = f"file:{Path(archive_name).resolve()}"
    result = run_command(require_program("npx"), "--offline", "-y", specifier)
    assert result.returncode == 0, result.stderr
    assert Path(get_npx_directory(str(home / ".npm"), specifier), "node_modules/a-mcp").is_dir()


@pytest.mark.parametrize("directory_name", ["missing", "."])
def test_directory_finding_matches_real_filesystem_server(directory_name, home):
    program = require_program("mcp-server-filesystem")
    text = build_config(f"command: {program}\nargs: [{home / directory_name}]")
    findings = lint_config(text, "0.22.2", write_file(text, home / ".hermes/config.yaml"))
    has_finding = any(finding.rule == "server-arguments" for finding in findings)
    assert has_finding == (run_command(program, home / directory_name).returncode != 0)
