"""The JSON Schema works with other validators, and `is_certainly_valid` accepts nothing that jsonschema rejects."""

import json
import random

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft7Validator

from generate import ODD_VALUES, generate_invalid_entry, list_key_paths, replace_value
from helpers import CASES, ROOT, build_config, lint_config, require_program, run_cli, run_command, write_file
from hermes_mcp_lint.hermes.schema import (
    Violation,
    find_violations,
    get_schema_at,
    get_server_schema,
    get_supported_keys,
    is_certainly_valid,
)

SCHEMA_PATH = ROOT / "schemas/hermes-config.schema.json"
KEY_PATHS = list(list_key_paths())
KEYS = st.sampled_from([*sorted({path[-1] for path in KEY_PATHS}), "credits", "note", "A=b", 1, None])
VALUES = st.recursive(
    st.sampled_from(ODD_VALUES) | st.integers(-2, 70_000) | st.floats() | st.text(max_size=40),
    lambda children: st.lists(children, max_size=4) | st.dictionaries(KEYS, children, max_size=4),
    max_leaves=6,
)


def test_schema_command_prints_valid_schema():
    assert run_cli("schema").stdout == SCHEMA_PATH.read_text()
    Draft7Validator.check_schema(json.loads(SCHEMA_PATH.read_text()))


def test_every_key_has_description():
    assert [path for path in KEY_PATHS if not get_schema_at(path).get("description")] == []
    assert {"command", "url", "client_cert", "trust"} <= get_supported_keys(get_server_schema()).keys()


def run_check_jsonschema(*paths):
    return run_command(require_program("check-jsonschema"), "--schemafile", SCHEMA_PATH, *paths)


def test_check_jsonschema_accepts_valid_configs():
    result = run_check_jsonschema(*(CASES / "clean").glob("*.yaml"))
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("body", ["args: []", "command: x\nenv: {A: 1}", "command: x\nallowed_tools: [a]"])
def test_check_jsonschema_rejects_invalid_entries(body):
    assert run_check_jsonschema(write_file(build_config(body))).returncode == 1


def assert_fast_check_is_sound(value, schema):
    errors = [
        error for error in Draft7Validator(schema).iter_errors(value) if error.validator != "additionalProperties"
    ]
    assert not (errors and is_certainly_valid(value, schema)), value
    assert len(list(find_violations(value, schema))) == len(errors), value


@pytest.mark.parametrize("path", KEY_PATHS, ids=".".join)
def test_fast_check_accepts_no_invalid_boundary_value(path):
    for value in [*ODD_VALUES, 1.0, 65535, 65536, "x" * 32, "x" * 33, {"a": [1, -1]}, {"a": {"credits": [1]}}]:
        assert_fast_check_is_sound(value, get_schema_at(path))


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.sampled_from(KEY_PATHS), VALUES)
def test_fast_check_accepts_no_invalid_generated_value(path, value):
    assert_fast_check_is_sound(value, get_schema_at(path))


def test_fast_check_decides_every_value_of_valid_configs():
    for path in (CASES / "clean").glob("*.yaml"):
        for entry in (yaml.safe_load(path.read_text()).get("mcp_servers") or {}).values():
            for key in entry.keys() & get_supported_keys(get_server_schema()):
                schema = get_schema_at((key,))
                assert is_certainly_valid(entry[key], schema) or any(find_violations(entry[key], schema)), (path, key)


@pytest.mark.parametrize(("value", "expected"), [("a", []), ("b", [Violation(())])])
def test_jsonschema_decides_unlisted_keyword(value, expected):
    assert not is_certainly_valid(value, {"enum": ["a"]})
    assert list(find_violations(value, {"enum": ["a"]})) == expected


def test_violation_path_keeps_null_key():
    violations = find_violations({None: 1}, get_schema_at(("env",)))
    assert set(violations) == {Violation((None,), on_key=True), Violation((None,))}


def test_aliases_are_unique():
    aliases = [alias for path in KEY_PATHS for alias in get_schema_at(path).get("x-aliases", ())]
    assert "allowed_tools" in aliases
    assert len(aliases) == len(set(aliases))


def assert_findings_are_well_formed(servers):
    text = yaml.safe_dump({"mcp_servers": servers}, sort_keys=False)
    for finding in lint_config(text, ">=0.13.0", host=True, extend_select=("unfiltered-server", "unpinned-package")):
        assert finding.message and finding.help and finding.message.isprintable()
        assert (1, 1) <= finding.region[:2] <= finding.region[2:] <= (text.count("\n") + 1, 1)


@pytest.mark.parametrize("base_entry", [{"command": "npx"}, {"url": "https://a.example.com/mcp", "auth": "oauth"}])
@pytest.mark.parametrize("path", KEY_PATHS, ids=".".join)
def test_rules_accept_any_value_at_any_key(path, base_entry):
    servers = {f"s{index}": replace_value(base_entry, path, value) for index, value in enumerate(ODD_VALUES)}
    assert_findings_are_well_formed(servers)


@pytest.mark.parametrize("seed", range(5))
def test_rules_accept_random_entries(seed):
    rng = random.Random(seed)
    servers = {f"s{index}": generate_invalid_entry(rng, KEY_PATHS) for index in range(100)}
    assert_findings_are_well_formed(servers | dict(enumerate(ODD_VALUES)))
