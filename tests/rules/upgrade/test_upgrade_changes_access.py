"""`check --upgrade-to`."""

import json

import pytest

from helpers import build_config, load_config_file, run_cli, summarize_findings, write_file
from hermes_mcp_lint import Settings
from hermes_mcp_lint.check.file_result import FileResult
from hermes_mcp_lint.check.pipeline import CheckMode
from hermes_mcp_lint.check.upgrade import check_upgrade
from hermes_mcp_lint.hermes.versions import parse_target

UPGRADE = ("--hermes-version", "0.19.0", "--upgrade-to", "0.22.2")
CHANGE = "warning upgrade-changes-access"
STDIO = "command: files-mcp\n"
HTTP = "url: https://files.example.com/mcp\n"


def run_upgrade(text, later="0.22.2", path=None, **settings):
    result = FileResult("config.yaml")
    file = load_config_file(text, Settings(hermes_version="0.19.0", **settings), path)
    check_upgrade(CheckMode(), parse_target(later, ""), file, result)
    return result


@pytest.mark.parametrize(
    ("body", "expected_summary", "expected_text"),
    [
        (STDIO + "tools: {include: []}", CHANGE, "`tools.include` differently from 0.19.0, so `files` loses tools"),
        (STDIO + "tools: {include: ['read_*']}", CHANGE, "exposes more tools"),
        (STDIO + "tools: {exclude: ['write_*']}", CHANGE, "loses tools"),
        (STDIO + "tools: {resources: 0}", CHANGE, "`list_resources`"),
        (STDIO + "enabled: 0", CHANGE, "no longer starts"),
        (STDIO + "keepalive_interval: null", CHANGE, "exposes more tools"),
        (STDIO + "trust: untrusted", CHANGE, "need approval"),
        (STDIO + "cwd: /srv", CHANGE, "`cwd`"),
        (STDIO + "args: [y]", "error invalid-value", "new on Hermes 0.22.2"),
        (STDIO + STDIO, "error duplicate-key", "new on Hermes 0.22.2"),
        (HTTP + "headers: {X-Team: '${input:team}'}", CHANGE, "no longer starts"),
    ],
)
def test_change_is_reported_once(body, expected_summary, expected_text):
    result = run_upgrade(build_config(body))
    assert summarize_findings(result.findings) == expected_summary
    assert expected_text in result.findings[0].message
    assert result.exit_status == 1


@pytest.mark.parametrize(
    "body", [STDIO, STDIO + "args: [1]", HTTP + "ssl_verify: false", HTTP + "headers: {X-A: '${A}'}"]
)
def test_findings_of_both_versions_are_omitted(body):
    assert run_upgrade(build_config(body)).findings == []


@pytest.mark.parametrize(
    ("dotenv", "expected_summary"), [("OTHER=1", CHANGE), ("TEAM_IDS=1", CHANGE), ("TEAM_ID=1", "")]
)
def test_unset_variable_becomes_fatal(dotenv, expected_summary, home):
    write_file(dotenv, home / ".hermes/.env")
    result = run_upgrade(build_config(HTTP + "headers: {X-Team: '${TEAM_ID}'}"), path=str(home / ".hermes/config.yaml"))
    assert summarize_findings(result.findings) == expected_summary


@pytest.mark.parametrize("settings", [{"ignore": ("duplicate-key",)}, {"select": ("insecure-url",)}])
def test_stop_is_reported_if_its_rule_is_off(settings):
    [finding] = run_upgrade(build_config(STDIO + STDIO), **settings).findings
    assert "discards the whole file" in finding.message


def test_ignore_comment_accepts_a_change():
    body = STDIO + "tools: {exclude: ['write_*']}  # hermes-mcp-lint: ignore[upgrade-changes-access]"
    assert run_upgrade(build_config(body)).findings == []


def test_fix_changes_only_what_the_upgrade_breaks():
    path = write_file(build_config(STDIO + "args: [y]\ntimeout: '30'"))
    result = run_cli("check", path, *UPGRADE, "--fix")
    assert result.returncode == 0, result.stdout
    assert "Target: Hermes 0.19.0" in result.stdout and "upgraded to 0.22.2" in result.stdout
    assert "[y]" not in path.read_text() and "timeout: '30'" in path.read_text()


def test_json_names_both_versions():
    result = run_cli("check", write_file(build_config(STDIO + "enabled: 0")), *UPGRADE, "--format", "json")
    [target] = json.loads(result.stdout)["targets"]["config.yaml"]
    assert target.startswith("0.19.0") and target.endswith("0.22.2")


@pytest.mark.parametrize(
    ("options", "expected_error"),
    [
        (["--upgrade-to", "0.22.2"], "needs one version to upgrade from"),
        (["--hermes-version", "0.19.0", "--upgrade-to", "0.19.0"], "equals the target"),
        (["--hermes-version", "0.19.0", "--upgrade-to", ">=0.20.0"], "not the range"),
        ([*UPGRADE, "--since", "HEAD"], "cannot be combined"),
    ],
)
def test_invalid_options_are_refused(options, expected_error):
    result = run_cli("check", write_file(build_config(STDIO)), *options)
    assert result.returncode == 2
    assert expected_error in result.stderr


def test_tools_report_starts_with_the_discarded_config():
    path = write_file(build_config(STDIO + STDIO))
    result = run_cli("tools", path, "--since-version", "0.19.0", "--hermes-version", "0.22.2")
    assert result.stdout.startswith("Hermes 0.22.2 discards")
