"""Masking leaves names and the rules' advice readable."""

import re

import pytest

from helpers import (
    HTTP,
    STDIO,
    build_config,
    commit_all,
    generate_token,
    lint_config,
    run_cli_json,
    write_file,
)
from hermes_mcp_lint.rules import get_rules

POLICY = {"allowed-hosts": ["a.example"], "allowed-commands": ["a"]}


def list_messages(text, **settings):
    findings = lint_config(text, select=tuple(get_rules()), **settings)
    return [f"{finding.message} {finding.help} {[fix.title for fix in finding.fixes]}" for finding in findings]


@pytest.mark.parametrize("rule", get_rules().values(), ids=get_rules())
def test_prompt_with_the_same_words_does_not_change_messages(rule):
    text = rule.build_example(rule.bad)
    expected = list_messages(text)
    words = " ".join(re.findall(r"[a-z][a-z_.-]+", " ".join(expected)))
    assert list_messages(f"{text}personality: 'Prompt {words}'\n") == expected


def test_schema_names_stay_readable_beside_equal_arguments():
    text = build_config(STDIO + "args: [ARGUMENT]\ntrust: strict")
    messages = list_messages(text.replace("ARGUMENT", "untrusted"))
    assert "`untrusted`" in " ".join(messages)
    assert messages == list_messages(text)


def test_short_value_does_not_mask_a_compound_name():
    messages = list_messages(build_config(HTTP + "auth: oauth\noauth: {client_id: hermes}"))
    assert "`hermes-mcp-lint snapshot`" in " ".join(messages)


def test_widening_names_tool_that_is_also_an_argument():
    body = STDIO + "args: [--tools, delete_file]\n"
    write_file(build_config(body + "tools: {exclude: [delete_file]}"))
    commit_all()
    write_file(build_config(body))
    [widening] = run_cli_json("tools", "config.yaml", "--since", "HEAD")["widened"]
    assert "`delete_file`" in widening["message"]


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("command: ssh\nargs: [deploy@build.example.com, a]", "build.example.com"),
        ("command: env\nargs: [files-mcp]", "files-mcp"),
        ("command: uvx\nargs: [--with, httpx, a]", "httpx"),
        ("command: npx\nargs: [files-mcp@next]", "files-mcp"),
        ("command: docker\nargs: [run, -i, 'registry.example.com:5000/files:main']", "registry.example.com:5000/files"),
    ],
)
def test_policy_violation_shows_the_denied_name(body, name):
    findings = lint_config(build_config(body), select=("policy-violation",), policy=POLICY)
    [finding] = [finding for finding in findings if f"`{name}`" in finding.message]
    assert name in "".join(finding.excerpt)


def test_unparsed_filter_shows_tool_names():
    [finding] = lint_config(build_config(STDIO + "tools: {include: [read_file]"))
    assert "read_file" in "".join(finding.excerpt)


@pytest.mark.parametrize(
    ("body", "expected_text"),
    [
        (STDIO + "env:\n  FILES_TOKEN: SECRET", "${FILES_TOKEN}"),
        (STDIO + "args: [--token=SECRET]", "--token=${FILES_TOKEN}"),
        (HTTP + "headers:\n  Authorization: Bearer SECRET", "Bearer ${FILES_AUTHORIZATION}"),
        ("url: https://files.example.com/mcp?token=SECRET", "https://files.example.com/mcp?token=${FILES_TOKEN}"),
    ],
)
def test_inline_secret_fix_has_replacements(body, expected_text):
    [finding] = lint_config(build_config(body.replace("SECRET", generate_token())), select=("inline-secret",))
    [replacement] = finding.fixes[0].replacements
    assert replacement.text.strip("\"'") == expected_text


@pytest.mark.parametrize(
    "body", ["url: https://files.example.com/mcp?token=SECRET&region=zqxjv", STDIO + "env: {REGION: $zqxjv}"]
)
def test_replacement_that_derives_from_masked_text_is_withheld(body):
    assert "zqxjv" not in repr(lint_config(build_config(body.replace("SECRET", generate_token()))))
