"""Reported start-up and login failures, their variants, and similar working configs.

A case runs in an empty HOME, for which `<home>` stands. Its inputs are `config` at `path` (by default in the Hermes
home), `files`, `programs` (empty executables on PATH), `env` and `version`. `findings` is the
whole expected list, sorted; by default it is empty. A finding of `rule` contains the text `mentions`. `undetectable`
says why no file shows the reported fault.
"""

import os
import tomllib

import pytest

from helpers import CASES as CASE_DIRECTORY
from helpers import build_config, lint_config, require_program, run_command, write_file

CASES = [
    case for path in sorted(CASE_DIRECTORY.glob("startup_*.toml")) for case in tomllib.loads(path.read_text())["case"]
]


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


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case_has_expected_findings(case, prepare_case):
    config_path = prepare_case(case)
    findings = lint_config(config_path.read_text(), case.get("version"), config_path)
    assert ", ".join(sorted(f"{finding.severity} {finding.rule}" for finding in findings)) == case.get("findings", "")
    assert "made-up" not in repr(findings)
    if "mentions" in case:
        texts = [f"{finding.message} {finding.help}".lower() for finding in findings if finding.rule == case["rule"]]
        assert any(case["mentions"].lower() in text for text in texts), texts


@pytest.mark.parametrize("directory_name", ["missing", "."])
def test_directory_finding_matches_real_filesystem_server(directory_name, home):
    program = require_program("mcp-server-filesystem")
    text = build_config(f"command: {program}\nargs: [{home / directory_name}]")
    findings = lint_config(text, "0.22.2", write_file(text, home / ".hermes/config.yaml"))
    has_finding = any(finding.rule == "server-arguments" for finding in findings)
    assert has_finding == (run_command(program, home / directory_name).returncode != 0)
