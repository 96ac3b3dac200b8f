"""Pins each output format, and the complete findings of the field cases. Update with `--snapshot-update`."""

import json
import shutil

import pytest

from helpers import CASES, ROOT, lint_config, run_cli

FORMATS = ["text", "concise", "json", "github", "sarif", "gitlab", "junit"]
FAULT_FILES = sorted((CASES / "faults").glob("*.yaml"))


def copy_examples():
    shutil.copytree(ROOT / "examples", ".", dirs_exist_ok=True)


@pytest.mark.parametrize("format_name", FORMATS)
def test_check_format(format_name, snapshot):
    copy_examples()
    output = run_cli("check", "config.yaml", "five-mistakes.yaml", "--format", format_name).stdout
    if format_name == "sarif":
        # The rule descriptions are pinned by docs/rules.md, and `ruleIndex` changes with every new rule.
        results = json.loads(output)["runs"][0]["results"]
        output = json.dumps([result | {"ruleIndex": None} for result in results], indent=2)
    assert output == snapshot


@pytest.mark.parametrize("format_name", ["text", "json", "markdown"])
def test_tools_format(format_name, snapshot):
    copy_examples()
    assert run_cli("tools", "time.yaml", "--format", format_name).stdout == snapshot


def test_diff_format(snapshot):
    copy_examples()
    assert run_cli("check", "five-mistakes.yaml", "--diff", "--unsafe-fixes").stdout == snapshot


@pytest.mark.parametrize("path", FAULT_FILES, ids=lambda path: path.stem)
def test_field_case_findings(path, snapshot):
    findings = lint_config(path.read_text(), host=False)
    lines = [f"{tuple(finding.region)} {finding.severity} {finding.rule}: {finding.message}" for finding in findings]
    assert lines == snapshot
