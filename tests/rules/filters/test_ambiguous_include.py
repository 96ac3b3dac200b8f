"""The rule `ambiguous-include`."""

import pytest

from helpers import STDIO, build_config, lint_config
from rule_assertions import (
    NEW_VERSION,
    OLD_VERSION,
    assert_config_findings,
    assert_entry_findings,
)


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (STDIO + "tools: {include: []}", OLD_VERSION, "error ambiguous-include"),
        (STDIO + "tools: {include: []}", None, "warning ambiguous-include"),
        (STDIO + "tools: {include: []}", "0.20.6", "warning ambiguous-include"),
        (STDIO + "tools: {include: []}", "0.21.3", ""),
        (STDIO + "tools: {include: [], exclude: [a]}", NEW_VERSION, "warning ambiguous-include"),
        (STDIO + "tools: {include: null}", NEW_VERSION, "error ambiguous-include"),
        (STDIO + "tools: {include: {}}", NEW_VERSION, "error ambiguous-include"),
        (STDIO + "tools: {include: false}", NEW_VERSION, "error ambiguous-include"),
        (STDIO + "tools: {include: 0}", NEW_VERSION, "error ambiguous-include"),
        (STDIO + "tools: null", None, "warning ambiguous-include"),
        (STDIO + "tools: {}", None, "warning ambiguous-include"),
        (STDIO + "tools: []", None, "warning ambiguous-include"),
        (STDIO + "tools: false", None, "warning ambiguous-include"),
        (STDIO + 'tools: {include: [""]}', None, ""),
        (STDIO + "tools: {include: read_file}", None, ""),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)


@pytest.mark.parametrize(
    ("text", "version", "expected"),
    [
        (
            "b: &b {command: x, tools: {include: [a]}}\nmcp_servers:\n  a: {<<: *b, tools: {prompts: false}}",
            None,
            "warning ambiguous-include",
        ),
        ("_config_version: 44\nmcp_servers:\n  files:\n    command: files-mcp\n    tools: {include: []}\n", None, ""),
    ],
)
def test_config_has_expected_findings(text, version, expected):
    assert_config_findings(text, version, expected)


def test_message_names_affected_versions():
    [finding] = lint_config(build_config(STDIO + "tools: {include: []}"))
    assert finding.message.startswith("on Hermes 0.19.0 to 0.20.5, `include: []` filters nothing")
