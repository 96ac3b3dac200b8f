"""Output omits every form of a known secret, cron prompts, and the arguments in `command`."""

import base64
import json
import random
import string
from urllib.parse import quote, quote_plus

import pytest

from helpers import build_config, run_cli, write_file
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.versions import parse_target
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.known_secrets import iterate_stored_values
from hermes_mcp_lint.secrets.allowlist import find_hidden_ranges
from hermes_mcp_lint.secrets.masker import SecretMasker
from hermes_mcp_lint.secrets.roles import Role
from hermes_mcp_lint.secrets.server_output import Redactor


def encode_base64(text):
    return base64.b64encode(text.encode()).decode()


def build_redactor(entry, variables=(), stored_values=(), documents=()):
    version = parse_target("latest", "test").track_newest()
    server = Server("files", {"command": "files-mcp", **entry}, version, dict(variables).get)
    return Redactor([server], SecretMasker(Source.decode("config.yaml", b""), list(documents)), stored_values)


CONTAINERS = [
    lambda secret: f"postgresql://app:{quote(secret, safe='')}@db/x",
    lambda secret: f"https://example.com/mcp?region=north&id={quote_plus(secret)}",
    lambda secret: f"https://example.com/hooks/{quote(secret, safe='')}/send",
    lambda secret: json.dumps({"accounts": [{"login": secret}]}),
    lambda secret: f"application:{secret}",
    lambda secret: f"Basic {encode_base64(f'app:{secret}')}",
    encode_base64,
]
ENCODERS = [str, repr, json.dumps, quote, quote_plus, encode_base64, lambda text: encode_base64(f"u:{text}")]


@pytest.mark.parametrize("source", ["entry", "variable", "dotenv"])
def test_nested_secret_is_masked_in_every_encoding(source):
    rng = random.Random(source)
    for _ in range(60):
        words = ["".join(rng.choices(string.ascii_lowercase, k=5)) for _ in range(2)]
        secret = rng.choice(["@", "/", "é", '"', "\\", "#", "7"]).join(words)
        value = rng.choice([str, encode_base64, lambda text: json.dumps([text])])(rng.choice(CONTAINERS)(secret))
        redactor = build_redactor(
            {"env": {"SETTING": value if source == "entry" else "${SETTING}"}},
            {"SETTING": value} if source == "variable" else {},
            [("OTHER", value)] if source == "dotenv" else [],
        )
        for encode in ENCODERS:
            output = encode(secret)
            masked = redactor.mask_error(f"login failed: {output}")
            assert masked.startswith("login failed: "), value
            assert output[5:-4] not in masked and not any(word in masked for word in words), (value, masked)


def test_description_omits_only_the_secret_parts():
    redactor = build_redactor({"env": {"DB": "${DB}"}}, {"DB": "postgres://app:S3cret%40Horse9@db.example.com/x"})
    assert redactor.mask_tool_text("Queries db.example.com with S3cret@Horse9") == "Queries db.example.com with ***"


def test_settings_in_dotenv_stay_readable():
    redactor = build_redactor({}, stored_values=[("TERMINAL_ENV", "local"), ("BIN", "/usr/local/bin"), ("A", "true")])
    assert redactor.mask_error("/usr/local/bin/x: localhost is true") == "/usr/local/bin/x: localhost is true"


def test_stored_values_include_overridden_assignments_and_oauth_secrets():
    write_file("A=first\nA=second", ".hermes/.env")
    write_file('{"refresh_token": "third", "token_type": "Bearer"}', ".hermes/mcp-tokens/files.json")
    write_file('{"client_secret": "fourth"}', ".hermes/mcp-tokens/files.client.json")
    host = Host(str(write_file("", ".hermes/config.yaml").absolute()))
    assert {value for _, value in iterate_stored_values(host, "files")} == {"first", "second", "third", "fourth"}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["database", "connect"], "cannot connect to database"),
        (["--mode", "connect", "-p", "database"], "cannot connect to ***"),
        (["--password", "database"], "cannot connect to ***"),
    ],
)
def test_ordinary_arguments_stay_readable_in_errors(arguments, expected):
    source = Source("config.yaml", build_config(json.dumps({"command": "files-mcp", "args": arguments})))
    redactor = build_redactor({"args": arguments}, documents=[Document(source)])
    assert redactor.mask_error("cannot connect to database") == expected


@pytest.mark.parametrize(
    ("command", "is_shown"),
    [
        ("/opt/mcp/server Sunshine113 /data", False),
        ("/opt/mcp/server sunshine ./data", False),
        ("/opt/mcp/server Sunshine data/db", False),
        (r"C:\mcp\server.exe Sunshine C:\data", False),
        ("/Applications/Visual Studio Code.app/server", True),
        (r"C:\Program Files\nodejs\npx.cmd", True),
    ],
)
def test_only_a_single_path_is_shown_whole(command, is_shown):
    assert (find_hidden_ranges(command, Role.COMMAND) == []) == is_shown


PROMPT = "Log in as ops with password Walrus77Tango and export the report"


@pytest.mark.parametrize(
    ("name", "prompt", "indent"),
    [(PROMPT[:50], PROMPT, None), (PROMPT[:41], PROMPT[:41], 2), (PROMPT[:50], "New", None)],
)
def test_job_named_after_its_prompt_is_shown_by_id(name, prompt, indent):
    write_file(build_config("command: files-mcp") + "platform_toolsets: {cron: [web, no_mcp]}\n")
    job = {"id": "a1b2", "name": name, "enabled_toolsets": ["web"], "prompt": prompt}
    write_file(json.dumps({"jobs": [job]}, indent=indent), "cron/jobs.json")
    for command in ("check", "tools"):
        output = run_cli(command, "config.yaml").stdout
        assert "a1b2" in output
        assert "Walrus" not in output


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the password is Walrus77Tango now", "the password is *** now"),
        ("the password is incorrect", "the password is incorrect"),
        ("token expired 2026-01-01", "token expired 2026-01-01"),
        ("KeyError: API_URL is not set", "KeyError: API_URL is not set"),
    ],
)
def test_password_in_a_sentence_is_masked(text, expected):
    assert build_redactor({}).mask_error(text) == expected
