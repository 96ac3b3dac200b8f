"""A mistyped name in a platform's toolset list makes Hermes offer every server."""

import random

import pytest

from helpers import build_servers_config, lint_config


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
