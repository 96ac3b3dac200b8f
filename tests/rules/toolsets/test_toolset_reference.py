"""The rule `toolset-reference`."""

import random

import pytest

from helpers import (
    build_servers_config,
    lint_config,
)
from rule_assertions import (
    TWO_SERVERS,
    assert_config_findings,
)
from side_file_helpers import lint_deployment


@pytest.mark.parametrize(
    ("text", "version", "expected"),
    [
        (TWO_SERVERS + "platform_toolsets:\n  cli: [file, web]", None, ""),
        (TWO_SERVERS + "platform_toolsets:\n  cli: [file, no_mcp]", None, ""),
        (TWO_SERVERS + "platform_toolsets:\n  cli: [alpha, gamma, some-plugin]", None, ""),
        (TWO_SERVERS + "platform_toolsets:\n  cli: [file, alhpa]", None, "warning toolset-reference"),
        (TWO_SERVERS + "platform_toolsets:\n  cli: no_mcp", None, "warning toolset-reference"),
        (TWO_SERVERS + "platform_toolsets:\n  cli: [all, no_mcp]", None, "warning toolset-reference"),
        (TWO_SERVERS + "platform_toolsets:\n  cli: [file, alpha]", None, "info toolset-reference"),
        (TWO_SERVERS + "platform_toolsets:\n  cli: [file, mcp-alpha]", None, "info toolset-reference"),
        (TWO_SERVERS + "platform_toolsets:\n  cli: [file, mcp]", None, "info toolset-reference"),
        (TWO_SERVERS + "toolsets: [no_mcp]", None, "warning toolset-reference"),
    ],
)
def test_config_has_expected_findings(text, version, expected):
    assert_config_findings(text, version, expected)


def list_warnings(server_name, items):
    config = build_servers_config(**{server_name: "command: a-mcp", "billing": "command: b-mcp"})
    findings = lint_config(f"{config}platform_toolsets:\n  telegram: [web, {items}]\n")
    return [item.message for item in findings if (item.rule, item.severity) == ("toolset-reference", "warning")]


@pytest.mark.parametrize(
    ("server_name", "written", "expected"),
    [
        ("git", "gti", "git"),
        ("db", "bd", "db"),
        ("jira", "Jria", "jira"),
        ("git", "mcp-igt", "git"),
        ("postgres", "psotgers", "postgres"),
        ("git", "no_mpc", "no_mcp"),
    ],
)
def test_typo_is_a_warning(server_name, written, expected):
    (message,) = list_warnings(server_name, written)
    assert f"every enabled server is offered; did you mean `{expected}`?" in message


@pytest.mark.parametrize("items", ["weather", "git, gif", "go_mcp"])
def test_other_toolset_names_are_not_typos(items):
    assert list_warnings("git", items) == []


def test_any_single_edit_is_a_warning():
    rng = random.Random(0)
    for _ in range(40):
        name = "".join(rng.sample("bcdfgjkqvwxz", rng.randint(3, 9)))
        index = rng.randrange(len(name) - 1)
        first, second = name[index : index + 2]
        replacement = rng.choice([second + first, first, second, first + "u", f"{first}u{second}"])
        assert list_warnings(name, name[:index] + replacement + name[index + 2 :]), (name, replacement)


@pytest.mark.parametrize(
    ("lists", "version", "expected"),
    [
        ("""platform_toolsets: {cli: '["web", "no_mcp"]'}""", "0.22.2", None),
        ("""platform_toolsets: {cli: '["web", "no_mcp"]'}""", "0.19.0", "warning: every server is offered"),
        ("""platform_toolsets: {cli: '["alhpa"]'}""", "0.22.2", "warning: did you mean `alpha`"),
        ("platform_toolsets: {cli: 'web,no_mcp'}", "0.22.2", "warning: every server is offered"),
        ("platform_toolsets: {cli: [mcp-alpha]}", "0.22.2", "info: restricts nothing"),
        ("platform_toolsets: {cli: [mcp-alpha]}", "0.23.5", "info: excludes `gamma`"),
        ("platform_toolsets: {cli: [mcp-alpha, no_mcp]}", "0.22.2", "info: that server is offered"),
        ("platform_toolsets: {cli: [mcp-alpha, no_mcp]}", "0.23.5", "info: `alpha` is not offered"),
        ("platform_toolsets: {cli: [omega]}", "0.22.2", "info: every enabled server is offered"),
        ("platform_toolsets: {cli: [omega]}", "0.23.5", "info: excludes `alpha` and `gamma`"),
        ("platform_toolsets: {cli: ['${UNKNOWN}', mcp-alpha]}", "0.22.2", None),
        ("platform_toolsets: [web]", "0.22.2", "error: is not a mapping"),
        ("agent: {disabled_toolsets: alpha}", "0.22.2", None),
        ("agent: {disabled_toolsets: alpha}", "0.19.0", "warning: disables no server"),
        ("agent: {disabled_toolsets: {alpha: true}}", "0.22.2", "warning: disables no server"),
        ("agent: default", "0.22.2", "error: loads no MCP server"),
        ("platform_toolsets: {cli: [alpha, gamma], slack: [web]}", "0.22.2", "warning: the list of `slack`"),
        ("platform_toolsets: {cli: [alpha, gamma], slack: [hermes-slack]}", "0.22.2", "info: the list of `slack`"),
        ("platform_toolsets: {cli: [alpha, gamma], slack: [all], sms: [no_mcp]}", "0.22.2", None),
        ("platform_toolsets: {cli: [web, file], slack: [web]}", "0.22.2", None),
    ],
)
def test_toolset_list_findings_follow_version(lists, version, expected):
    findings = lint_deployment(f"{TWO_SERVERS}  omega: {{command: x, enabled: false}}\n{lists}\n", version=version)
    if expected is None:
        assert findings == []
        return
    severity, _, text = expected.partition(": ")
    [finding] = findings
    assert finding.severity == severity
    assert text in finding.message
