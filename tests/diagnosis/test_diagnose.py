"""The diagnosis of server output and error text."""

import random
import time
import tomllib
from pathlib import Path

import pytest

from hermes_mcp_lint.diagnosis.diagnose import diagnose_output, find_errors, load_signatures, quote_line
from hermes_mcp_lint.secrets.scan import find_secret_ranges

RECORDINGS = tomllib.loads(Path(__file__).with_name("recorded_output.toml").read_text(encoding="utf-8"))
HEALTHY_LINES = [
    "Ledger MCP server running on stdio",
    "2027-01-07 18:40:47,120 INFO ledger: no cache found, 0 errors",
    "WARNING:root:cannot load the optional index",
    "npm warn deprecated glob@7.2.3: no longer supported",
    "(node:41) [DEP0040] DeprecationWarning: The `punycode` module is not supported",
    '{"level":30,"msg":"request failed, retrying"}',
    "\x1b[33mWARN\x1b[0m missing description",
    "╭──────────────╮",
]
# Written by hand, in the formats of the programs and libraries.
EXAMPLES = [
    ("notes.sh: 3: source: not found", "wrong-shell"),
    ("psych.rb:456:in `parse': (a.yml): did not find expected key (Psych::SyntaxError)", "invalid-data"),
    ("Error: LinkageError occurred while loading A\n\tjava.lang.UnsupportedClassVersionError: A", "runtime-version"),
    ("Connection closed", "connection-closed"),
    ("CancelledError", "timeout"),
    ("Session terminated", "http-404"),
    ("Not Found", "http-404"),
    ("Client error '401 Unauthorized' for url 'http://127.0.0.1/mcp'", "http-401"),
    ('Server returned an error response (HTTP 401 from POST /mcp: {"error": "token expired"})', "expired-credential"),
    ("Server error '503 Service Unavailable' for url 'http://127.0.0.1/mcp'", "http-5xx"),
    ("All connection attempts failed; [Errno 111] Connect call failed", "connection-refused"),
    ("[Errno -2] Name or service not known", "dns"),
    ("[SSL: WRONG_VERSION_NUMBER] wrong version number (_ssl.c:1032)", "tls-mismatch"),
    ("[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: self-signed certificate", "certificate-untrusted"),
    ("missing executable '/srv/bin/db-mcp'", "missing-command"),
    ("Please set the TICKETS_WORKSPACE_ID environment variable", "missing-variable"),
    ("npm error code EACCES\nnpm error EACCES: permission denied, mkdir '/h/.npm/_cacache'", "npm-cache-not-writable"),
    ("Error: Cannot find package 'zod' imported from /h/.npm/_npx/a3241bba59c344f5/a.js", "npx-cache-incomplete"),
    ("npm error code E404\nnpm error 404 Not Found - GET https://registry.example.com/a", "package-not-found"),
    ("Unable to find image 'a' locally\ndocker: Error response from daemon: pull access denied for a", "docker-image"),
    ("panic: listen tcp :80: bind: address already in use\n\ngoroutine 1 [running]:\nmain.main()", "port-in-use"),
    ('error: Uncaught (in promise) NotCapable: Requires env access to "A", use --allow-env', "deno-permission"),
    ('{"level":50,"msg":"start","err":{"message":"connect ECONNREFUSED 127.0.0.1:5432"}}', "connection-refused"),
    ("\x1b[31mError:\x1b[0m database is locked\nBrokenPipeError: [Errno 32] Broken pipe", "locked"),
    ("error: unknown option '--a'\nUsage: a\n  --key KEY  API_KEY is required", "invalid-arguments"),
    ("ImportError: No module named 'uvloop'\nError: ledger is sealed\nServer exited with code 1", "unknown"),
]


def keep_text(text):
    return text


@pytest.mark.parametrize("name", RECORDINGS)
def test_recorded_output_is_diagnosed_between_healthy_lines(name):
    recording = RECORDINGS[name]
    generator = random.Random(name)
    for line_count in range(5):
        before, after = (generator.sample(HEALTHY_LINES, line_count) for _ in range(2))
        diagnosis = diagnose_output("\n".join([*before, recording["output"], *after]), keep_text)
        assert diagnosis.kind == recording["kind"]
        assert recording["mentions"] in str(diagnosis.cause)
        assert recording["mentions"] not in diagnosis.summary + diagnosis.generic_help


@pytest.mark.parametrize(("output", "expected_kind"), EXAMPLES)
def test_error_text_has_expected_kind(output, expected_kind):
    assert diagnose_output(output, keep_text).kind == expected_kind


def test_healthy_output_has_no_diagnosis():
    assert diagnose_output("\n".join(HEALTHY_LINES), keep_text) is None
    assert str(quote_line("first\nlast\n    at main (/a.js:1:2)\n", keep_text)) == "last"


@pytest.mark.parametrize(("program", "is_named"), [("/usr/bin/python3", True), ("/bin/sh", False)])
def test_missing_module_names_only_an_interpreter(program, is_named):
    diagnosis = diagnose_output(RECORDINGS["python-chained"]["output"], keep_text, program=program)
    assert (program in str(diagnosis.cause)) == is_named
    assert "`ledger_client`" in str(diagnosis.help)


def test_repeated_errors_are_listed_once_in_order():
    output = (RECORDINGS["python-chained"]["output"] + RECORDINGS["node-esm"]["output"]) * 3
    assert [error.kind for error in find_errors(output, keep_text)] == ["missing-python-module", "missing-node-package"]


@pytest.mark.parametrize("padding", [0, 960, 5000])
def test_redaction_receives_whole_lines_and_applies_to_the_help(padding):
    secret = "made_up_" + "value" * 8
    output = f"Error: {'x' * padding} No module named '{secret}'"
    diagnosis = diagnose_output(output, lambda text: text.replace(secret, "***"))
    assert "made_up" not in f"{diagnosis.cause} {diagnosis.help}"


def test_validation_error_omits_its_input_and_other_errors():
    output = RECORDINGS["python-pydantic"]["output"].replace("{}", "'made-up...value'") + "npm error code E404"
    validation_error, npm_error = find_errors(output, keep_text)
    assert str(validation_error.cause).endswith("api_key; Field required")
    assert npm_error.kind == "package-not-found"


@pytest.mark.parametrize(
    ("text", "has_secret"),
    [
        ("token expired", False),
        ("API_KEY is required", False),
        ("API_KEY environment variable not set", False),
        ("token expired-4f9a1c", True),
        ("API_KEY island", True),
    ],
)
def test_error_word_is_not_masked_as_a_credential(text, has_secret):
    assert bool(list(find_secret_ranges(text))) == has_secret


def test_signatures_have_distinct_kinds_and_default_subjects():
    signatures = load_signatures()
    assert len({signature.kind for signature in signatures}) == len(signatures)
    assert all(("{}" in signature.help) == bool(signature.default_subject) for signature in signatures)


@pytest.mark.parametrize("unit", ["a", "a.", "A_", " ", "error: a\n", "at (", "{", "missing ", "/a:1", "x:\n", "^"])
def test_large_output_is_processed_quickly(unit):
    start = time.process_time()
    diagnosis = diagnose_output("error " + unit * (60_000 // len(unit)) + "x\n\nError: database is locked", keep_text)
    assert "database is locked" in str(diagnosis.cause)
    assert time.process_time() - start < 2
