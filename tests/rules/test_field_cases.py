"""Each publicly reported defect is found by the expected rule, and valid configs have no warning or error."""

import json
import sys

import pytest

from helpers import CASES, STDIO_SERVER, generate_token, lint_config, run_cli, write_file
from hermes_mcp_lint import lint_path
from hermes_mcp_lint.core.findings import SEVERITY_RANKS

FAULT_CASES = json.loads((CASES / "faults.json").read_text())
VALID_CONFIG_PATHS = sorted((CASES / "clean").glob("*.yaml"))


def read_case_text(case):
    return (CASES / case["file"]).read_text().replace("<token>", generate_token())


def lint_with_tool_list(case):
    """Replace the only server of `case` with the test server, keeping the line numbers, and lint with a snapshot."""
    lines = read_case_text(case).splitlines(keepends=True)
    launch_keys = ("    command:", "    url:", "    args:")
    launch_indices = [index for index, line in enumerate(lines) if line.startswith(launch_keys)]
    script = f'#!/bin/sh\nexec "{sys.executable}" "{STDIO_SERVER}" --resources {" ".join(case["tools"])}\n'
    write_file(script, "server").chmod(0o755)
    for index in launch_indices:
        lines[index] = "    command: ./server\n" if index == launch_indices[0] else "\n"
    assert run_cli("snapshot", write_file("".join(lines))).returncode == 0
    return lint_path("config.yaml")


def lint_case(case):
    if case["needs"] == "tool-list":
        return lint_with_tool_list(case)
    return lint_config(read_case_text(case), host=True if case["needs"] == "host" else None)


@pytest.mark.parametrize("case", FAULT_CASES, ids=lambda case: case["file"])
def test_fault_has_expected_findings(case):
    findings = lint_case(case)
    assert [f"{finding.line}: {finding.severity} {finding.rule}" for finding in findings] == case["findings"]
    assert any(
        finding.rule == case["rule"]
        and SEVERITY_RANKS[finding.severity] >= SEVERITY_RANKS[case["at_least"]]
        and any(finding.line <= line <= finding.end_line for line in case["lines"])
        for finding in findings
    ), case["what"]


@pytest.mark.parametrize("path", VALID_CONFIG_PATHS, ids=lambda path: path.name)
def test_valid_config_has_only_info(path):
    assert [finding for finding in lint_path(path) if finding.severity != "info"] == []
