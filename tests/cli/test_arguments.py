import os
import subprocess

import pytest

from helpers import run_cli, run_cli_json, write_file
from hermes_mcp_lint.cli.main import run_main
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.settings.validation import list_rule_names

INSECURE = "mcp_servers:\n  files:\n    url: https://files.example.com/mcp\n    ssl_verify: false\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--fromat json", "Did you mean one of: '--format'"),
        ("--conn", "No such option '--conn'"),
        ("-x", "No such option '-x'"),
        ("--format", "'--format' requires an argument"),
        ("--fix=yes", "'--fix' does not take a value"),
        ("--fail-level fatal", "'fatal' is not one of 'info', 'warning', 'error'"),
        ("--format xml --format json", "'xml' is not one of"),
        ("tools --format sarif", "'sarif' is not one of 'text', 'json', 'markdown'"),
        ("snapshot --fix", "No such option '--fix'"),
        ("check --server -h --bogus", "No such option '--bogus'"),
        ("explain invalid-url extra", "unexpected extra argument (extra)"),
        ("schema extra", "unexpected extra argument (extra)"),
    ],
)
def test_usage_error_names_its_cause(arguments, cause, capsys):
    assert run_main(arguments.split()) == 2
    stdout, stderr = capsys.readouterr()
    assert (stdout, stderr.count("\n")) == ("", 1)
    assert cause in stderr


@pytest.mark.parametrize("command", ["check", "tools", "snapshot", "explain", "schema", "lsp"])
def test_help_describes_command(command, capsys):
    assert run_main(["--help"]) == 0
    assert f"\n  {command} " in capsys.readouterr().out
    assert run_main([command, "-h", "--bogus"]) == 0
    assert capsys.readouterr().out.startswith(f"Usage: hermes-mcp-lint {command} [OPTIONS]")


def test_help_tolerates_closed_pipe():
    read_end, write_end = os.pipe()
    os.close(read_end)
    result = run_cli("check", "--help", capture_output=False, stdout=write_end, stderr=subprocess.PIPE)
    os.close(write_end)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("sna", ["plain,snapshot"]),
        ("config.y", ["file,config.y"]),
        ("--sel", ["plain,--select"]),
        ("tools config.y", ["file,config.y"]),
        ("--format sa", ["plain,sarif"]),
        ("--ignore unknown-key,invalid-ur", ["plain,unknown-key,invalid-url"]),
        ("explain invalid-ur", ["plain,invalid-url"]),
        ("tools --since-version la", ["plain,latest"]),
    ],
)
def test_shell_completion(words, expected, monkeypatch):
    monkeypatch.setenv("_HERMES_MCP_LINT_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"hermes-mcp-lint {words}")
    monkeypatch.setenv("COMP_CWORD", str(len(words.split())))
    assert run_cli().stdout.split() == expected


def test_settings_schema_lists_the_registered_rules():
    assert list(list_rule_names()) == list(get_rules())


def test_operands_may_follow_options_and_double_dash():
    write_file(INSECURE, "-a.yaml")
    result = run_cli(write_file(INSECURE), "--format=CONCISE", "--", "-a.yaml")
    assert [line.partition(":")[0] for line in result.stdout.splitlines()] == ["config.yaml", "-a.yaml"]


@pytest.mark.parametrize(
    ("options", "finding_count"),
    [
        (["--select", ""], 1),
        (["--select", "invalid-url"], 0),
        (["--select", "insecure-ssl-verify", "--select", "invalid-url, unknown-key"], 1),
    ],
)
def test_rule_options_accumulate(options, finding_count):
    assert len(run_cli_json("check", write_file(INSECURE), *options)["findings"]) == finding_count
