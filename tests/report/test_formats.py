"""Each CI format follows its specification, and escapes text from configs and servers."""

import json
import os
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from helpers import (
    ROOT,
    build_config,
    build_stdio_entry,
    commit_all,
    generate_token,
    lint_config,
    require_program,
    run_cli,
    run_command,
    write_file,
)
from hermes_mcp_lint.check.file_result import FileResult
from hermes_mcp_lint.report import ReportFormat, formats
from hermes_mcp_lint.report.step_summary import render_step_summary

EXAMPLE_CONFIG = (ROOT / "examples/five-mistakes.yaml").read_text()
MIXED_SEVERITIES = build_config(
    "command: x\nenv: {PORT: 1}\ntimout: 5\nname: Files\ntools: {include: [a], exclude: [a]}"
)
INJECTION_TEXT = "x\n::error::a ##[error]b \x1b[2J\r<b>&]]> [c](d) `e` | @all %0A \u202e"


def render_report(format_name, text=MIXED_SEVERITIES, path="config.yaml"):
    return run_cli("--format", format_name, write_file(text, path)).stdout


def test_github_annotations_escape_properties():
    lines = render_report("github", path="a,b/c:d.yaml").splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["::error", "::warning", "::notice"]
    assert lines[0].startswith(
        "::error file=a%2Cb/c%3Ad.yaml,line=4,endLine=4,col=17,endColumn=18,title=invalid-value::"
    )


@pytest.fixture
def summary_path(monkeypatch):
    path = write_file("earlier\n", "../summary.md")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(path))
    return path


def test_step_summary_lists_access_changes(summary_path):
    write_file(build_config("command: x\ntools: {include: [read, list]}"))
    commit_all()
    write_file(build_config("command: x\ntools: {include: [read, write]}"))
    run_cli("config.yaml", "--format", "github", "--since", "HEAD", "--no-host")
    summary = summary_path.read_text()
    assert summary.startswith("earlier\n")
    assert "at `config.yaml:4`: `tools: {include: [read, write]}`" in summary
    assert "| `write` | `list` |" in summary
    assert "`missing-certificate`" in summary


def test_step_summary_is_truncated_below_size_limit():
    result = FileResult("config.yaml")
    result.errors = ["é" * 1000] * 1000
    summary = render_step_summary([result])
    assert len(summary.encode()) < 2**20
    assert "é`\n\nThis summary is truncated" in re.sub("\n{3,}", "\n\n", summary)


def test_gitlab_fingerprints_survive_moved_lines():
    before = json.loads(render_report("gitlab", MIXED_SEVERITIES))
    after = json.loads(render_report("gitlab", "# moved\n\n" + MIXED_SEVERITIES))
    assert [issue["fingerprint"] for issue in before] == [issue["fingerprint"] for issue in after]
    assert len({issue["fingerprint"] for issue in before}) == 4
    assert (after[0]["severity"], after[0]["location"]) == ("critical", {"path": "config.yaml", "lines": {"begin": 6}})


def test_junit_counts_cases_by_outcome():
    root = ElementTree.fromstring(run_cli("--format", "junit", write_file(MIXED_SEVERITIES), "absent.yaml").stdout)
    assert [root.get(count) for count in ("tests", "failures", "skipped", "errors")] == ["5", "3", "1", "1"]


def test_sarif_fixes_apply_and_reveal_no_secret():
    text = build_config(f'command: x\nenv: {{PORT: 1, API_TOKEN: " {generate_token()}"}}')
    results = json.loads(render_report("sarif", text))["runs"][0]["results"]
    assert generate_token() not in json.dumps(results)
    [[fix]] = [result["fixes"] for result in results if result["ruleId"] == "invalid-value"]
    region = {"startLine": 4, "startColumn": 17, "endLine": 4, "endColumn": 18}
    assert fix["artifactChanges"][0]["replacements"] == [{"deletedRegion": region, "insertedContent": {"text": '"1"'}}]


def test_sarif_info_findings_are_not_high_severity_alerts():
    config = build_config("command: x\ntype: stdio\ntols: {include: [a]}")
    [sarif_run] = json.loads(render_report("sarif", config))["runs"]
    scores = {}
    for result in sarif_run["results"]:
        descriptor = sarif_run["tool"]["driver"]["rules"][result["ruleIndex"]]
        assert descriptor["id"] == result["ruleId"]
        scores[result["ruleId"], result["level"]] = descriptor["properties"].get("security-severity")
    assert scores == {("unknown-key/info", "note"): None, ("unknown-key", "error"): "7.0"}


def test_sarif_keeps_25000_most_severe_results():
    [finding] = lint_config(build_config("command: x\ntype: stdio"))
    result = FileResult("config.yaml")
    result.findings = [finding] * 25_000 + [finding._replace(severity="error")]
    [sarif_run] = json.loads(formats.render_report(ReportFormat.SARIF, [result]))["runs"]
    assert len(sarif_run["results"]) == 25_000
    assert sarif_run["results"][0]["level"] == "error"
    [notification] = sarif_run["invocations"][0]["toolExecutionNotifications"]
    assert "of 25001 findings" in notification["message"]["text"]


def test_sarif_passes_github_validation():
    multitool = require_program("sarif-multitool")
    result = run_cli(
        write_file(EXAMPLE_CONFIG),
        write_file(MIXED_SEVERITIES + "    args: [$A_B]\n", "a b/é.yaml"),
        "--format=sarif",
        "--output=out.sarif",
    )
    assert "[ambiguous-include]" in result.stdout
    environment = os.environ | {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    sarif = json.loads(Path("out.sarif").read_text())
    del sarif["runs"][0]["tool"]["driver"]["rules"][0]["help"]
    write_file(json.dumps(sarif), "damaged.sarif")
    reports = {}
    for name in ("out.sarif", "damaged.sarif"):
        # The npm launcher passes its arguments through a shell.
        reports[name] = run_command(multitool, "validate", name, "--rule-kind", "'Sarif;Ghas'", env=environment).stdout
    assert ": error " in reports["damaged.sarif"]  # The validator always exits 0.
    assert "1 files scanned" in reports["out.sarif"]
    assert ": error " not in reports["out.sarif"]


def assert_no_terminal_markup(text, command_count=0):
    assert all(line.isprintable() for line in text.split("\n")), text
    assert "##[" not in text
    assert len(re.findall(r"(?m)^\s*::", text)) == command_count, text


def assert_no_markdown_markup(text):
    assert_no_terminal_markup(text)
    outside_code = re.sub(r"(`+).*?(?<!`)\1(?!`)", "", text)
    assert not re.search(r"[<@\[]", outside_code), text


@pytest.fixture
def injection_config():
    name = json.dumps(INJECTION_TEXT)
    text = build_config(build_stdio_entry(INJECTION_TEXT, **{name: 1}, tools={"exclude": [INJECTION_TEXT + "s"]}), name)
    text += f"platform_toolsets: {{{name}: [{name}]}}\n"
    commit_all()
    path = write_file(text, INJECTION_TEXT + ".yaml")
    assert_no_terminal_markup(run_cli("snapshot", path).stdout)
    return path


@pytest.mark.parametrize("format_name", list(ReportFormat))
def test_check_report_escapes_input(format_name, injection_config, summary_path):
    options = ["--format", format_name, "--since", "HEAD", "--select=unknown-key,unknown-tool"]
    result = run_cli(injection_config, INJECTION_TEXT, *options)
    assert_no_terminal_markup(result.stdout + result.stderr, command_count=3 if format_name == "github" else 0)
    assert_no_markdown_markup(summary_path.read_text())
    assert "unknown-tool" in result.stdout
    if format_name == "junit":
        assert ElementTree.fromstring(result.stdout).tag == "testsuites"
    elif format_name in ("json", "sarif", "gitlab"):
        assert json.loads(result.stdout)


@pytest.mark.parametrize("since", [[], ["--since", "HEAD"]])
def test_tools_report_escapes_input(since, injection_config):
    assert_no_terminal_markup(run_cli("tools", injection_config, *since).stdout)
    assert_no_terminal_markup(run_cli("tools", injection_config, *since, "--format", "json").stdout)
    assert_no_markdown_markup(run_cli("tools", injection_config, *since, "--format", "markdown").stdout)
