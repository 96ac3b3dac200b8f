"""The rule `tool-name-collision`."""

import pytest

from helpers import build_config, build_stdio_entry, run_cli_json, summarize_findings, write_file
from rule_assertions import (
    OLD_VERSION,
)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["read-file", "read_file"], "error tool-name-collision"),
        (["a" * 60], "warning tool-name-collision"),
        (["read", "write"], ""),
    ],
)
def test_tool_list_has_expected_findings(names, expected):
    write_file(build_config(build_stdio_entry(*names)))
    findings = run_cli_json("check", "config.yaml", "--connect", "--hermes-version", OLD_VERSION)["findings"]
    assert summarize_findings(findings) == expected
