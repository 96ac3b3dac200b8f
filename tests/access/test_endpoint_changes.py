"""What an `endpoint` or `variables` widening says, and the digests of its new values."""

import random
import string

import pytest

from helpers import build_config, generate_token, run_cli, write_file
from hermes_mcp_lint.tool_lists.identity import compute_value_digest

COMPARISON = ("config.yaml", "--since-file", "earlier.yaml", "--hermes-version", "0.22.2")


def compare_entries(before, after, command="tools"):
    write_file(build_config(before), "earlier.yaml")
    write_file(build_config(after))
    result = run_cli(command, *COMPARISON)
    assert result.stderr == ""
    assert "widen" in result.stdout or "allowlist-removed" in result.stdout
    return result.stdout


@pytest.mark.parametrize(
    ("before", "after", "expected_text"),
    [
        ("[-y, a-mcp@1.2.3]", "[-y, a-mcp@1.2.4]", "runs version `1.2.4` of `a-mcp` instead of version `1.2.3`\n"),
        ("[a-mcp@1.2.3]", "[b-mcp]", "runs any version of `b-mcp` instead of version `1.2.3` of `a-mcp`\n"),
        ("[a-mcp, --root, /data]", "[a-mcp, --root, /]", "gets `/` instead of `/data` as `args[2]` (after `--root`)"),
        ("[a-mcp@1, /data]", "[a-mcp@2, /]", "instead of version `1`, and gets `/` instead of `/data`"),
        ("[a-mcp, --read-only]", "[a-mcp]", "no longer gets the argument `--read-only`"),
        ("[a-mcp]", "[a-mcp, /etc]", "gets the new argument `/etc`"),
        ("[a-mcp, /a, /b]", "[a-mcp, /b, /a]", "gets its arguments in another order"),
    ],
)
def test_argument_change_is_described(before, after, expected_text):
    assert expected_text in compare_entries(f"command: npx\nargs: {before}", f"command: npx\nargs: {after}")


@pytest.mark.parametrize(
    ("before", "after", "expected_text"),
    [
        ("command: a-mcp", "command: b-mcp\ncwd: /srv", "runs `b-mcp` instead of `a-mcp`, and runs in `/srv`"),
        (
            "url: https://a.test/read",
            "url: https://b.test/all",
            "`https://b.test/all` instead of `https://a.test/read`",
        ),
        ("command: a-mcp", "url: https://b.test/mcp", "connects to `https://b.test/mcp`\n"),
        (
            "command: docker\nargs: [run, -i, ghcr.io/a/b:1.0]",
            "command: docker\nargs: [run, -i, ghcr.io/a/b:2.0]",
            "version `2.0` of `ghcr.io/a/b` instead of version `1.0`",
        ),
        (
            "command: uvx\nargs: [a-mcp==1.0]",
            "command: uvx\nargs: [a-mcp==2.0]",
            "version `2.0` of `a-mcp` instead of version `1.0`",
        ),
        (
            "command: a\nenv: {MODE: a, READ_ONLY: '1'}",
            "command: a\nenv: {MODE: b, ROOT: /}",
            "`env` adds `ROOT`, and changes `MODE`, and no longer sets `READ_ONLY`",
        ),
    ],
)
def test_setting_change_is_described(before, after, expected_text):
    assert expected_text in compare_entries(before, after)


@pytest.mark.parametrize("command", ["check", "tools"])
@pytest.mark.parametrize(
    "template",
    [
        "command: a\nargs: [--password, '{}']",
        "command: a\nargs: [--password, '{}', --verbose]",
        "command: a\nargs: ['--token={}']",
        "command: sh\nargs: [-c, 'a --api-key {}']",
        "command: 'a --token {}'",
        "url: https://user:{}@a.test/mcp",
        "url: https://a.test/mcp?key={}",
    ],
)
def test_earlier_secret_is_masked(template, command):
    word = "".join(random.Random(template).choices(string.ascii_lowercase, k=12))
    for secret in (generate_token(), word, "48151"):
        for after in ("command: a\nargs: [--root, /]", template.format("other")):
            assert secret not in compare_entries(template.format(secret), after, command)


def test_digest_distinguishes_settings_but_not_secrets():
    settings = [
        ("args", ["a@1.2.3"]),
        ("args", ["a@1.2.4"]),
        ("args", ["/"]),
        ("env", {"A": "x"}),
        ("env", {"A": None}),
    ]
    settings += [("url", f"https://cluster{index}.test/mcp") for index in range(100)]
    assert len({compute_value_digest(*setting) for setting in settings}) == len(settings)
    assert len({compute_value_digest("env", {"A_PASSWORD": value}) for value in ("walrus", "seal")}) == 1
