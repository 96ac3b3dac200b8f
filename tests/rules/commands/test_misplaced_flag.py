"""The rule `misplaced-flag`."""

import pytest

from helpers import STDIO
from launch_assertions import fix_arguments, summarize_launch
from rule_assertions import assert_entry_findings


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("docker run -i files -e REGION=north", "warning misplaced-flag"),
        ("docker run -i files -v /srv:/data", "warning misplaced-flag"),
        ("npx files-mcp -y", "info misplaced-flag"),
        ("uvx files-mcp --with httpx", "info misplaced-flag"),
        ("npm exec files-mcp --read-only", "warning misplaced-flag"),
        ("docker run -i --rm -e HOME files sh -e SCRIPT", ""),
        ("npm exec -y files-mcp -- --read-only", ""),
        ("npx -y files-mcp -y", ""),
        ("npx mcp-remote https://files.example.com/mcp --connect-timeout 30", ""),
        ("files-mcp --connect-timeout 30", "info misplaced-flag"),
        ("npm exec files-mcp --loglevel error --prefer-offline --no-fund", ""),
        ("npm exec files-mcp --offline --no-sandbox", "warning misplaced-flag"),
        ("npm exec files-mcp --root=/srv", "warning misplaced-flag"),
    ],
)
def test_command_line_has_expected_findings(line, expected):
    assert summarize_launch(line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("docker run -i files -e REGION=north --rm", "run -i -e REGION=north --rm files"),
        ("npm exec files-mcp --read-only", "exec files-mcp -- --read-only"),
    ],
)
def test_fix_corrects_the_arguments(line, expected):
    assert fix_arguments(line) == expected.split()


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (STDIO + "args: [--env, A=b]", None, "info misplaced-flag"),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)
