"""The tool names in Hermes's schema cache and log, in the filter rules and in `tools`."""

import json
import random
from datetime import datetime

import pytest

from helpers import commit_all, get_finding_summary, run_cli, run_cli_json, write_file
from records import CACHE, lint_home, write_home, write_log

VERSION = ("--hermes-version", "0.22.2")
SOURCES = pytest.mark.parametrize("source", ["cache", "log"])
WARNING = "warning unknown-tool"


@pytest.mark.parametrize(
    ("tools", "names", "expected_from_cache", "expected_from_log"),
    [
        ({"exclude": ["drop_table"]}, ["drop-table"], "warning sanitized-name", WARNING),
        ({"exclude": ["drop_*"]}, ["drop-table"], "warning sanitized-name", WARNING),
        ({"exclude": ["drop-table"]}, ["drop_table"], WARNING, WARNING),
        ({"exclude": ["dropTable"]}, ["drop_table"], WARNING, WARNING),
        ({"exclude": ["drop-tabel"]}, ["drop-table"], WARNING, WARNING),
        ({"exclude": ["drop-tables"]}, ["drop-table"], "info unknown-tool", "info unknown-tool"),
        ({"exclude": ["set_config"]}, ["get_config"], "", ""),
        ({"exclude": ["drop-table", "delete*"]}, ["list-tables"], "", ""),
        ({"include": ["run-query", "list-tabels"]}, ["run-query"], WARNING, WARNING),
        ({"include": ["run-query", "list-*"]}, ["run-query", "list-tables"], "", ""),
        ({"include": ["run-query", "list_*"]}, ["run-query"], WARNING, ""),
    ],
)
@SOURCES
def test_recorded_names_decide_findings(source, tools, names, expected_from_cache, expected_from_log):
    expected = expected_from_cache if source == "cache" else expected_from_log
    assert lint_home(write_home(source, names, tools=tools)) == expected


@SOURCES
def test_correct_filters_have_no_warning(source):
    rng = random.Random(22)
    names = [f"{verb}{noun}" for verb in ("get-", "set.", "list_") for noun in ("user", "users", "v1", "v2")]
    for _ in range(25):
        entries, mode = rng.sample(names, rng.randint(1, 8)), rng.choice(["include", "exclude"])
        exposed_names = [name for name in names if (name in entries) == (mode == "include")]
        assert "warning" not in lint_home(write_home(source, exposed_names, tools={mode: entries}))


@SOURCES
def test_changed_entry_or_no_host_has_no_finding(source):
    config = write_home(source, ["query"], tools={"include": ["query", "missing"]})
    changed_text = config.read_text().replace("missing", "added")
    assert lint_home(config) == WARNING
    assert lint_home(config, host=False) == ""
    assert lint_home(config, changed_text) == ""
    assert lint_home(write_file(changed_text, config)) == ""


def test_changed_env_makes_cached_absence_info():
    config = write_home("cache", ["query"], tools={"include": ["query", "missing"]}, env={"TOOLSETS": "read"})
    assert lint_home(config) == WARNING
    assert lint_home(write_file(config.read_text().replace("read", "all"), config)) == "info unknown-tool"


def test_later_log_replaces_cache():
    config = write_home("cache", ["query"], tools={"include": ["query", "added"]})
    write_log(["query", "added"], datetime.now().astimezone())
    assert lint_home(config) == ""


def test_malformed_cache_has_no_finding(home):
    config = write_home("cache", ["query"], tools={"include": ["query", "missing"]})
    text = (home / CACHE).read_text()
    record = json.loads(text)["db"]
    contents = [text[:length] for length in range(0, len(text), 40)] + ["[]", "[" * 100_000, b"\xff"]
    contents += [json.dumps({"db": record | {"tools": tools}}) for tools in (None, {}, [1], [{"name": 1}])]
    for content in [*contents, text + " " * 17_000_000]:
        write_file(content, home / CACHE)
        assert lint_home(config) == ""


@SOURCES
def test_tools_reports_source_and_age(source):
    config = write_home(source, ["run-query"], tools={"include": ["run-query"]})
    [server] = run_cli_json("tools", config, *VERSION)["servers"]
    assert (server["source"], server["registered"]) == (source, ["mcp__db__run_query"])
    assert f"tool list: {source}, 2 hours old, 1 tool after the filter" in run_cli("tools", config, *VERSION).stdout


@SOURCES
def test_recorded_list_never_satisfies_policy(source):
    config = write_home(source, ["query"])
    write_file('[policy]\ndenied-tools = ["drop*"]\n', config.with_name(".hermes-mcp-lint.toml"))
    summary = get_finding_summary(config, *VERSION)
    assert "policy-violation" in summary
    assert summary == get_finding_summary(config, *VERSION, "--no-host")


@SOURCES
def test_recorded_list_never_hides_widening(source):
    directory = write_home(source, ["query"], tools={"include": ["query"]}).parent
    commit_all(cwd=directory)
    config = write_home(source, ["query"])
    assert run_cli("tools", config, *VERSION, "--since", "HEAD", "--exit-code", cwd=directory).returncode == 1


@SOURCES
def test_recorded_list_gives_no_safe_fix_and_fails_no_gate(source):
    config = write_home(source, ["drop-table"], tools={"exclude": ["drop_table"]})
    text = config.read_text()
    assert run_cli("check", config, *VERSION, "--fix", "--fail-level", "warning").returncode == 1
    assert config.read_text() == text
    write_file("", config.with_name("SOUL.md"))
    write_file("config.yaml\n", config.with_name(".gitignore"))
    commit_all(cwd=config.parent)
    options = ("--since", "HEAD", "--new-only", "--select", "sanitized-name,unknown-tool", "--fail-level", "warning")
    assert run_cli("check", config, *VERSION, *options, cwd=config.parent).returncode == 0
