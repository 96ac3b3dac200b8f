"""The multiplexed gateway: its `.env` parser, its topology and the findings that depend on them."""

import json
import random

import pytest

from environment_helpers import BEARER, FORWARDED, SECRET_SOURCE, UNIT_PATH, VALUE, assert_finding, install_program
from helpers import STDIO, TOOLS, build_config, require_loopback_only, run_command, write_file
from hermes_mcp_lint.hermes.gateway_variables import parse_gateway_dotenv
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.gateway import get_gateway_value

PROFILE_CONFIG = "profiles/work/config.yaml"
PROFILE_DOTENV = "profiles/work/.env"
PROFILE_UNIT_PATH = UNIT_PATH.replace(".service", "-work.service")
SERVICE = {UNIT_PATH: "[Service]\nEnvironment=PATH=/usr/bin"}
DEFAULT_SYNTAX = f"FILES_TOKEN=${{OTHER:-{VALUE}}}"
ENABLED = "gateway: {multiplex_profiles: true}\n"
STANDALONE = "gateway: {standalone: true}\n"
HERMES_SCRIPT = """
import json, sys
from pathlib import Path
from agent import secret_scope
from hermes_cli.config import _expand_env_vars
from hermes_cli.env_loader import load_hermes_dotenv
from tools.mcp_tool_config import _interpolate_env_vars
from tools.mcp_tool_discovery import _owner_secret_mapping

load_hermes_dotenv()
secret_scope.set_multiplex_active(True)
directories, names = json.load(sys.stdin)
results = []
for directory in map(Path, directories):
    secret_scope.set_secret_scope(secret_scope.build_profile_secret_scope(directory))
    values = _interpolate_env_vars(_expand_env_vars(["${%s}" % name for name in names]))
    secret_scope.set_secret_scope(_owner_secret_mapping(directory))
    results.append([secret_scope.load_env_file(directory / ".env"), _interpolate_env_vars(values)])
print(json.dumps(results))
"""


@pytest.mark.parametrize(
    ("dotenv", "expected"),
    [
        (DEFAULT_SYNTAX, "warning: does not evaluate"),
        ("FILES_TOKEN=${SHARED}", "warning: does not resolve"),
        (f"A={VALUE}\nB=${{A}}\nC=${{B}}\nFILES_TOKEN=${{C}}", "warning: does not resolve"),
        (f'FILES_TOKEN="-----{VALUE}\nb"', "warning: several lines"),
        (f'FILES_TOKEN="-----{VALUE}\\nb"', "warning: backslash escape"),
        (f"FILES_TOKEN={VALUE}\u200b", "warning: only the CLI removes"),
        (f"'FILES_TOKEN'={VALUE}", "warning: does not load"),
        (f"A={VALUE}\nFILES_TOKEN=${{A}}", None),
        (f'export FILES_TOKEN = "{VALUE}\\"a" # note\r\nUNUSED=${{A:-b}}', None),
        ("FILES_TOKEN=${HOME}/key", None),
    ],
)
def test_different_value_is_reported(dotenv, expected, check_home, monkeypatch):
    monkeypatch.setenv("SHARED", VALUE)
    files = SERVICE | {PROFILE_DOTENV: dotenv}
    assert_finding(check_home("invalid-variable", build_config(FORWARDED), files, path=PROFILE_CONFIG), expected)


@pytest.mark.parametrize(
    ("prefix", "files", "version", "expected"),
    [
        ("", SERVICE, "0.22.2", "warning: in the gateway the server fails to start"),
        ("", SERVICE, "0.19.0", None),
        ("", {}, "0.22.2", "info: if a gateway serves"),
        ("", {"gateway_state.json": '{"gateway_state": "running"}'}, "0.22.2", "warning: in the gateway"),
        ("", {"gateway_state.json": '{"gateway_state": "stopped"}'}, "0.22.2", "info: if a gateway serves"),
        ("", SERVICE | {"config.yaml": "gateway: {multiplex_profiles: false}"}, "0.22.2", "warning: in the gateway"),
        ("", SERVICE | {PROFILE_UNIT_PATH: "[Service]"}, "0.22.2", None),
        ("", SERVICE | {"profiles/work/gateway.parked": ""}, "0.22.2", None),
        (STANDALONE, SERVICE, "0.22.2", None),
        (SECRET_SOURCE, SERVICE, "0.22.2", "info: unless"),
    ],
)
def test_named_profile_topology(prefix, files, version, expected, check_home):
    files = files | {PROFILE_DOTENV: DEFAULT_SYNTAX}
    text = prefix + build_config(BEARER)
    assert_finding(check_home("invalid-variable", text, files, path=PROFILE_CONFIG, version=version), expected)


@pytest.mark.parametrize(
    ("prefix", "files", "expected"),
    [
        ("", {}, None),
        ("", {PROFILE_CONFIG: STANDALONE}, None),
        ("", {PROFILE_CONFIG: "{}"}, "warning: does not evaluate"),
        (ENABLED, {}, "warning: does not evaluate"),
        (ENABLED, {".env": f"{DEFAULT_SYNTAX}\nGATEWAY_MULTIPLEX_PROFILES=off"}, None),
        (ENABLED, {".env": "FILES_TOKEN=${SHARED}"}, None),
        (ENABLED, {".env": "FILES_TOKEN=a${UNIT_ONLY}", UNIT_PATH: "Environment=UNIT_ONLY=b"}, None),
    ],
)
def test_default_profile_topology(prefix, files, expected, check_home, monkeypatch):
    monkeypatch.setenv("SHARED", VALUE)
    files = SERVICE | {".env": DEFAULT_SYNTAX} | files
    assert_finding(check_home("invalid-variable", prefix + build_config(BEARER), files), expected)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (BEARER, "warning: hides from a named profile"),
        (STDIO + "args: ['${HOME}/data']", None),
        (STDIO + "args: ['${FILES_TOKEN}']\nenv: {FILES_TOKEN: a}", None),
    ],
)
def test_named_profile_gets_no_service_variable(body, expected, check_home):
    files = {UNIT_PATH: f"Environment=FILES_TOKEN={VALUE}"}
    assert_finding(check_home("unset-variable", build_config(body), files, path=PROFILE_CONFIG), expected)


@pytest.mark.parametrize(
    ("files", "version", "expected"),
    [
        ({}, "0.22.2", "warning: hermes-gateway.service"),
        ({}, "0.19.0", "info: may not find it"),
        ({PROFILE_DOTENV: "PATH=${HOME}/bin"}, "0.22.2", "warning: hermes-gateway.service"),
        ({".env": "PATH=${HOME}/bin"}, "0.22.2", None),
        ({PROFILE_UNIT_PATH: "Environment=PATH=%h/bin"}, "0.22.2", None),
    ],
)
def test_named_profile_uses_default_service_path(files, version, expected, check_home, home, monkeypatch):
    install_program(home / "bin/files-mcp")
    monkeypatch.setenv("PATH", str(home / "bin"))
    findings = check_home(
        "command-not-found", build_config(STDIO), SERVICE | files, path=PROFILE_CONFIG, version=version
    )
    assert_finding(findings, expected)


def test_recursive_references_are_bounded(home):
    write_file("A=" + "${A}" * 5000, home / ".hermes" / PROFILE_DOTENV)
    assert get_gateway_value(Host(str(home / ".hermes" / PROFILE_CONFIG)), "A") == "${A}" * 5000


def generate_dotenv(rng):
    fragments = ["a", "b c", " ", "\t", "#", " #", "=", "'", '"', "\\", "\\n", '\\"', "\\\\", "\n", "\u2028", "é"]
    fragments += ["${A}", "${B}", "${env:C}", "${B:-x}", "${SHARED}", "${TZ}", "${userHome}", "$A"]
    lines = [rng.choice(["", "\ufeff"])]
    for _ in range(rng.randint(1, 6)):
        quote = rng.choice(["", "", '"', "'"])
        value = "".join(rng.choices(fragments, k=rng.randint(0, 4)))
        lines += [rng.choice(["", "", "", "export ", "export\t", " ", "#"]), rng.choice(["A", "B", "C", "TZ", "'A'"])]
        lines += [rng.choice(["=", "=", " = "]), quote, value, quote, rng.choice(["\n", "\r\n", " # note\n", "#\n"])]
    return "".join(lines)


def test_model_matches_real_hermes(home, monkeypatch):
    interpreter = TOOLS / "hermes-0.22.2/bin/python"
    if not interpreter.exists():
        pytest.skip("Hermes is not installed; see .ci/install-real-parts")
    monkeypatch.setenv("SHARED", "exported")
    rng = random.Random(0)
    root = home / ".hermes"
    files = {root: "A=${SHARED}\nB=${D:-x}\n'C'=quoted\nTZ=UTC\n"}
    files |= {root / f"profiles/p{index}": generate_dotenv(rng) for index in range(300)}
    for directory, text in files.items():
        write_file(text, directory / ".env")
    names = ["A", "B", "C", "SHARED", "TZ"]
    request = json.dumps([list(map(str, files)), names])
    result = run_command(*require_loopback_only(), interpreter, "-c", HERMES_SCRIPT, input=request)
    assert result.returncode == 0, result.stderr
    for (directory, text), (assignments, values) in zip(files.items(), json.loads(result.stdout), strict=True):
        host = Host(str(directory / "config.yaml"))
        assert parse_gateway_dotenv(host.dotenv.text) == assignments, text
        assert [get_gateway_value(host, name) for name in names] == values, text
