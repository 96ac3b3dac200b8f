"""Validation of the `policy` table, and the JSON Schema of the settings."""

import json
import re
import tomllib

import pytest
from jsonschema import Draft7Validator

from helpers import ROOT, STDIO, build_config, lint_config, run_cli, write_file
from hermes_mcp_lint import CannotCheck, Settings
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.settings.policy import FILE_POLICY_KEYS, PLATFORM_KEYS, POLICY_KEYS
from hermes_mcp_lint.settings.settings_file import read_settings

SCHEMA = json.loads((ROOT / "schemas/settings.schema.json").read_text())
VALIDATOR = Draft7Validator(SCHEMA)
POLICY_SCHEMA = SCHEMA["properties"]["policy"]
KEY_PATHS = [
    *SCHEMA["properties"],
    *(f"policy.{key}" for key in POLICY_KEYS),
    *(f"policy.platforms.cli.{key}" for key in PLATFORM_KEYS),
]


def is_accepted(text):
    try:
        read_settings(str(write_file(text, "settings.toml")))
    except CannotCheck:
        return False
    return True


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("[polcy]", "did you mean `policy`?"),
        ("policy = []", "must be a table"),
        ("[policy]\nallowed_hosts = []", "did you mean `allowed-hosts`?"),
        ('[policy]\ndenied-tools = "delete_*"', "must be a list of strings"),
        ('[policy]\ndenied-tools = [""]', "is empty"),
        ('[policy]\ndenied-tools = ["git/"]', "TOOL or SERVER/TOOL"),
        ('[policy]\ndenied-tools = ["mcp__git__git_reset"]', "registered name"),
        ('[policy]\nallowed-hosts = ["https://example.com"]', "without scheme"),
        ('[policy]\nallowed-hosts = ["example.com:443"]', "without scheme"),
        ("[policy]\nallowed-servers = []", "belongs in `[policy.platforms.NAME]`"),
        ("[policy.platforms]\nallowed-servers = []", "must be a table"),
        ("[policy.platforms.telegarm]", "did you mean `telegram`?"),
        ('[policy.platforms."tele*"]', "must name one platform"),
        ("[policy.platforms.cli]\nallowed-server = []", "did you mean `allowed-servers`?"),
        ("[policy.platforms.cli]\nallowed-hosts = []", "its keys are allowed-servers"),
    ],
)
def test_invalid_policy_exits_with_status_2(settings, expected):
    write_file(settings, ".hermes-mcp-lint.toml")
    result = run_cli(write_file(build_config(STDIO)))
    assert result.returncode == 2
    assert expected in result.stderr


@pytest.mark.parametrize("name", ["whatsapp_cloud", "api_server", "teams", "irc", "line", "cron:daily digest", "*"])
def test_platform_name_is_accepted(name):
    assert is_accepted(f'[policy.platforms."{name}"]')


def test_api_validates_the_policy():
    with pytest.raises(CannotCheck, match="did you mean `denied-tools`"):
        lint_config(build_config(STDIO), policy={"denied_tools": []})


def test_schema_has_the_keys_of_the_parser():
    Draft7Validator.check_schema(SCHEMA)
    assert set(SCHEMA["properties"]) == {field.replace("_", "-") for field in Settings._fields} - {
        "folder",
        "enclosing",
    }
    assert set(POLICY_SCHEMA["properties"]) == set(POLICY_KEYS)
    assert set(POLICY_SCHEMA["properties"]["files"]["additionalProperties"]["properties"]) == set(FILE_POLICY_KEYS)
    assert set(POLICY_SCHEMA["properties"]["platforms"]["additionalProperties"]["properties"]) == set(PLATFORM_KEYS)
    assert SCHEMA["definitions"]["rule"]["enum"] == sorted(get_rules())


@pytest.mark.parametrize("key_path", [*KEY_PATHS, "unknown", "policy.unknown", "policy.platforms.cli.unknown"])
def test_schema_and_parser_accept_the_same_values(key_path):
    values = ["1", "true", "[]", "[1]", '[""]', '["unknown-key"]', "{}", '{a = ["unknown-key"]}', "{a = 1}"]
    values += ['{unknown-key = "info"}', '"latest"']
    for text in (f"{key_path} = {value}" for value in values):
        assert VALIDATOR.is_valid(tomllib.loads(text)) == is_accepted(text), text


def test_documented_policies_are_valid():
    examples = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/limit-tools.md").read_text())
    assert examples
    for text in examples:
        assert is_accepted(text)
        VALIDATOR.validate(tomllib.loads(text))


@pytest.mark.parametrize(
    ("key", "rejected", "accepted"),
    [
        (
            "denied-tools",
            [
                "mcp_a_delete_*",
                "mcp_*",
                "a/mcp_a_x",
                "*/mcp__a__x",
                "mcp:a/x",
                "a, b",
                "a|b",
                "^x",
                "x_.*",
                "x[",
                "[z-a]",
            ],
            ["*/mcp_list_servers", "mcp_status", "mcp_a/x_y", "my server/x", "[!a-c]*", "files.read", "a/b/c"],
        ),
        ("read-only-servers", ["{a,b}", "!a"], ["my server", "io.example/a"]),
        ("allowed-hosts", [".example.com", "a..com", "10.0.300.*"], ["365.example.com", "10.*"]),
        (
            "allowed-commands",
            ["a@1", "@a/b@latest", "a==1", "mcp/git:1", "npx -y a", "@a", "@a/", "${HOME}/a", "https://a/../b"],
            ["@a/*", "localhost:5000/a", "C:\\Program Files\\a.exe", "git+https://a/b", "github:a/b", "./a", "*"],
        ),
    ],
)
def test_pattern_that_can_never_match_is_rejected(key, rejected, accepted):
    patterns = [*rejected, *accepted]
    assert [pattern for pattern in patterns if is_accepted(f"policy.{key} = [{json.dumps(pattern)}]")] == accepted


@pytest.mark.parametrize("name", ["cron:*", "CLI", "hermes-telegram"])
def test_platform_that_can_never_match_is_rejected(name):
    assert not is_accepted(f'[policy.platforms."{name}"]')
