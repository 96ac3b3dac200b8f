"""Compares the model with the recorded behavior of 20 Hermes builds, including those without an official wheel."""

import json
import sys
from copy import replace

import pytest

from helpers import CASES, STDIO_SERVER, build_config, lint_config, load_config_file, write_file
from hermes_mcp_lint import Settings
from hermes_mcp_lint.check.file_result import FileResult
from hermes_mcp_lint.check.pipeline import CheckMode
from hermes_mcp_lint.check.server_views import build_server_views, map_platforms
from hermes_mcp_lint.check.upgrade import check_upgrade
from hermes_mcp_lint.hermes.versions import parse_target
from hermes_mcp_lint.tool_lists.tool_list import Tool, ToolList

DOTENV = (
    'SET=value\nEMPTY=\nFALSE=false\nTOOL=read_file\nNUM=30\nBOTH=dotenv\nexport EXPORTED="a b" # c\nREF=${SET}-x\n'
)
OBSERVED_CASES = [case for case in json.loads((CASES / "observed.json").read_text()) if "env" not in case]
# These configs are valid: the test server, its CA, a missing login or a denied approval caused the failure.
EXTERNAL_FAILURE_MARKERS = (
    ":8080/mcp\ntransport: sse",
    "OAuth",
    "ssl_verify: true",
    "ssl_verify: null",
    'ssl_verify: ""',
    ":8444",
    "trust:",
    "<home>/ca.pem",
)
TIMING_DEPENDENT_MARKERS = ("keepalive_interval", "a-b:")
# Whether these start depends on the host, or on how the program handles malformed arguments.
HOST_DEPENDENT_MARKERS = ("~/server.py", "cwd:", "<home>/my bin/server", "args: '[", "args: <fixture>")

DEFAULT_EXPECTED_RULE = "invalid-value"
CASE_NAMES_BY_RULE = {
    "command-not-found": ["cwd: /nowhere"],
    "conflicting-transport": ['stdio, url: ""', "stdio, url: null"],
    "duplicate-key": ["duplicate mcp_servers", "duplicate key in an entry", "duplicate key in another section"],
    "invalid-url": ["url: 127.0.0.1:8080/mcp", 'url: " http://127.0.0.1:8080/mcp"'],
    "invalid-yaml": [
        "anchor defined twice",
        "tab indentation",
        "tab after a colon",
        "trailing ---",
        "two documents",
        "syntax error in another section",
        "unknown tag",
        "impossible date",
        "unquoted *",
        "unquoted @",
        "unquoted ${VAR} in a flow list",
    ],
    "misplaced-section": ["mcp_servers wraps mcpServers", "mcp_servers is a list", "mcp_servers is a string"],
    "missing-certificate": ["ssl_verify: <home>/unhashed", "ssl_verify: <home>/missing.pem"],
    "missing-transport": ["server entry is {}"],
    "server-name-collision": ["server named all"],
    "sse-transport": ["SSE endpoint, type: sse", "SSE endpoint, enabled: true"],
    "invalid-variable": ['headers: {X-A: "Bearer ${EMPTY}"}'],
    "stray-whitespace": ['headers: {X-A: "b\\n"}'],
    "suspicious-command": ["shell wrapper mentions .bashrc"],
    "unset-variable": [
        'headers: {X-A: "Bearer ${UNSET}"}',
        'url: "${UNSET}"',
        'url: "http://127.0.0.1:8080/mcp?k=${UNSET}"',
    ],
    "unsupported-variable": ["args: [~/server.py, read_file]"],
}
EXPECTED_RULES = {name: rule for rule, names in CASE_NAMES_BY_RULE.items() for name in names}


def list_results(case):
    """Return each Hermes version with its recorded result."""
    return [(build.removeprefix("f"), result) for result in case["results"] for build in result["builds"]]


def list_failing_versions(case):
    return [version for version, result in list_results(case) if result["error"] or result.get("call_error")]


def select_cases(*excluded_markers):
    return [case for case in OBSERVED_CASES if not any(marker in case["yaml"] for marker in excluded_markers)]


def get_case_name(case):
    return case["name"]


def prepare_config(case, home):
    """Write the `.env` file, and return the text and path of the config of `case`."""
    write_file(DOTENV, home / ".hermes/.env")
    text = build_config(case["yaml"], case["server_name"]) if case["kind"] == "entry" else case["yaml"]
    text = text.replace("<python>", sys.executable).replace("<fixture>", STDIO_SERVER).replace("<home>", str(home))
    return text, str(home / ".hermes/config.yaml")


@pytest.mark.parametrize(
    "case", [case for case in select_cases(*EXTERNAL_FAILURE_MARKERS) if list_failing_versions(case)], ids=get_case_name
)
def test_failure_is_reported_by_expected_rule(case, home):
    text, path = prepare_config(case, home)
    expected_rule = EXPECTED_RULES.get(case["name"], DEFAULT_EXPECTED_RULE)
    for version in list_failing_versions(case):
        findings = lint_config(text, version, path, host=True)
        # A path that ends in /sse does not prove the transport, so that finding is info.
        is_guess = case["name"] == "SSE endpoint, enabled: true"
        assert expected_rule in {finding.rule for finding in findings if is_guess or finding.severity != "info"}, (
            version
        )


@pytest.mark.parametrize(
    "case", select_cases("url:", *TIMING_DEPENDENT_MARKERS, *HOST_DEPENDENT_MARKERS), ids=get_case_name
)
def test_registered_and_offered_tools_match_recording(case, home):
    text, path = prepare_config(case, home)
    tool_list = ToolList(list(map(Tool, case["server_tools"])), tuple(case.get("server_capabilities", ())))
    for version, result in list_results(case):
        file = load_config_file(text, Settings(hermes_version=version), path)
        [deployment] = file.deployments
        connection_results = dict.fromkeys(map(str, deployment.loaded_entries), tool_list)
        connected_deployment = replace(deployment, connection_results=connection_results)
        views = build_server_views(connected_deployment, file.masker, map_platforms(connected_deployment))
        assert sorted(name for view in views for name in view.registered_names) == result["registered"], version
        if isinstance(result.get("offered_on_cli"), list):
            offered_names = [name for view in views if "cli" in view.platforms for name in view.registered_names]
            assert sorted(offered_names) == result["offered_on_cli"], version


# Their recorded tools are the same, but the upgrade changes the launch, the admitted names or the findings.
UNRECORDED_CHANGES = {
    ("0.19.0", "args: <fixture> read_file"),
    ("0.19.0", """args: '["<fixture>", "read_file"]'"""),
    ("0.19.0", "child environment and interpolation"),
    ("0.19.0", "idle_timeout_seconds: 5m"),
    ("0.22.2", "args: <fixture> read_file"),
    ("0.22.2", """args: '["<fixture>", "read_file"]'"""),
    ("0.22.2", 'tools: {include: ["READ_*"]}'),
    ("0.22.2", "child environment and interpolation"),
    ("0.22.2", "cwd: /usr"),
    ("0.22.2", "http, identity_header: {name: X-Who, value: me}"),
    ("0.22.2", "tools: {include: [[read_file]]}"),
    ("0.22.2", """tools: {exclude: '["write_file"]'}"""),
}


def get_outcome(result):
    """Return the recorded tool counts and failures. The registered names differ between versions."""
    offered = result.get("offered_on_cli")
    offered_count = len(offered) if isinstance(offered, list) else offered
    return len(result["registered"]), offered_count, bool(result["error"]), bool(result.get("call_error"))


@pytest.mark.parametrize("case", select_cases(*TIMING_DEPENDENT_MARKERS), ids=get_case_name)
def test_upgrade_fails_if_the_recordings_differ(case, home):
    text, path = prepare_config(case, home)
    tool_list = ToolList(list(map(Tool, case["server_tools"])), tuple(case.get("server_capabilities", ())))
    results = dict(list_results(case))
    for earlier, later in [("0.17.0", "0.19.0"), ("0.19.0", "0.22.2")]:
        file = load_config_file(text, Settings(hermes_version=earlier), path)
        [deployment] = file.deployments
        if results[earlier].get("connected", True):
            connection_results = dict.fromkeys(map(str, deployment.loaded_entries), tool_list)
            file = replace(file, deployments=(replace(deployment, connection_results=connection_results),))
        result = FileResult(path)
        check_upgrade(CheckMode(with_fixes=False), parse_target(later, ""), file, result)
        has_changed = get_outcome(results[earlier]) != get_outcome(results[later])
        expected_status = int(has_changed or (later, case["name"]) in UNRECORDED_CHANGES)
        assert result.exit_status == expected_status, (later, [finding.message for finding in result.findings])
