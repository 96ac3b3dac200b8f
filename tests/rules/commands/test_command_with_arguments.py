"""The rule `command-with-arguments`."""

import pytest

from helpers import STDIO, build_config, fix_text
from launch_assertions import summarize_launch
from rule_assertions import assert_entry_findings


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("npx -y 'files-mcp --read-only'", "warning command-with-arguments"),
    ],
)
def test_command_line_has_expected_findings(line, expected):
    assert summarize_launch(line) == expected


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (STDIO + "args: [serve, --root /srv]", None, "warning command-with-arguments"),
        (STDIO + "args: [--child-flags, --root /srv, --name=a b, a b]", None, ""),
        (STDIO + "args: [exec, sh, -c, run, --root /srv]", None, ""),
        ("command: npx -y files-mcp", None, "error command-with-arguments"),
        ("command: npx -y files-mcp /home/o'neil", None, "error command-with-arguments"),
        ("command: /home/o'neil/My Tools/server", None, ""),
        ("command: /Applications/My App/server", None, ""),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)


@pytest.mark.parametrize("item", ["null", "~", "{a: b}", "[a]"])
def test_serialized_item_that_is_no_word_gets_no_fix(item):
    config = build_config(f"command: '[npx, {item}]'")
    assert fix_text(config, unsafe=True) == config
