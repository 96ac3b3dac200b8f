import json
import random
from datetime import datetime, timedelta
from pathlib import Path

import pytest
import yaml

from helpers import build_config, build_stdio_entry, commit_all, run_cli, write_file
from hermes_mcp_lint import Settings
from hermes_mcp_lint.check.fix_loop import apply_fixes
from hermes_mcp_lint.check.loader import LoadOptions, load_file
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.hermes.deployment.lazy import compute_fingerprint
from log_helpers import list_findings, write_calls

SETTINGS = {"select": ("unused-tool",), "hermes_version": "0.22.2"}
QUERY = "mcp__docs__query_docs"


def write_home(calls, tools=("query-docs", "list-pages", "drop-table"), tool_filter=None, **other_tools):
    """Write a home whose cache lists `tools` for `docs`, and `other_tools` for other servers."""
    directory = Path.home() / ".hermes"
    tools_by_server = {"docs": tools, **other_tools}
    entries = {name: {"command": "sh"} for name in tools_by_server}
    entries["docs"] |= {"tools": tool_filter} if tool_filter else {}
    cache = {
        name: {"fingerprint": compute_fingerprint(entries[name]), "tools": [{"name": tool} for tool in names]}
        for name, names in tools_by_server.items()
    }
    write_file(json.dumps(cache), directory / "cache/mcp_schema_cache.json")
    write_calls(directory, [*calls, ("terminal", 0)])
    return write_file(yaml.safe_dump({"mcp_servers": entries}), directory / "config.yaml")


def get_fixed_filter(path, *, unsafe=True):
    file = load_file(Source(str(path), path.read_text()), Settings(**SETTINGS), str(path), LoadOptions())
    return yaml.safe_load(apply_fixes(file, unsafe=unsafe)[0].source.text)["mcp_servers"]["docs"].get("tools")


def list_unused(path):
    return list_findings(path, "unused-tool", **SETTINGS)


def format_registration(name, age_days):
    time = datetime.now() - timedelta(days=age_days)
    return f"{time:%Y-%m-%d %H:%M:%S},000 INFO tools.mcp_tool: MCP server '{name}' (stdio): registered 0 tool(s): \n"


def test_fix_is_unsafe_and_keeps_calls_under_both_naming_schemes():
    path = write_home([("mcp_docs_query_docs", 60.5), ("mcp__docs__list_pages", 1)])
    [finding] = list_unused(path)
    assert finding.severity == "info"
    assert finding.message == "Hermes recorded no call in 60 days for 1 of 3 exposed tools: `drop-table`"
    assert get_fixed_filter(path, unsafe=False) is None
    assert get_fixed_filter(path) == {"include": ["list-pages", "query-docs"]}


@pytest.mark.parametrize(("age_days", "expected_count"), [(2, 0), (13.9, 0), (14.1, 1)])
def test_minimum_history(age_days, expected_count):
    assert len(list_unused(write_home([(QUERY, age_days)]))) == expected_count


def test_time_after_the_last_message_is_no_history():
    path = write_home([])
    write_calls(path.parent, [(QUERY, 60), (QUERY, 58)])
    assert list_unused(path) == []


@pytest.mark.parametrize(
    ("log", "first_call_age", "expected_count"),
    [
        ([("other", 50), ("docs", 3)], 2, 0),
        ([("docs", 3)], 2, 0),
        ([("docs", 20)], 2, 1),
        ([("docs", 3)], 30, 1),
        ([("docs", 3)] * 1501, 2, 1),
        ([("other", 50)] * 1501 + [("docs", 3)], 2, 0),
    ],
)
def test_history_starts_at_the_addition_of_the_server(log, first_call_age, expected_count):
    path = write_home([("terminal", 60), (QUERY, first_call_age), (QUERY, 1)])
    write_file("".join(format_registration(*item) for item in log), path.parent / "logs/agent.log")
    assert len(list_unused(path)) == expected_count


@pytest.mark.parametrize(
    ("calls", "expected_help"),
    [
        (["terminal"], "`enabled: false`"),
        (["mcp__docs__read_resource"], "only the utility tools"),
        ([QUERY, "mcp__docs__old_name"], "`mcp__docs__old_name`"),
    ],
)
def test_no_fix(calls, expected_help):
    path = write_home([(name, 60) for name in calls])
    assert expected_help in list_unused(path)[0].help
    assert get_fixed_filter(path) is None


def test_ambiguous_name_keeps_every_candidate():
    path = write_home([("mcp__docs__a_b", 60)], ["a-b", "a.b", "c"])
    assert get_fixed_filter(path) == {"include": ["a-b", "a.b"]}


def test_call_of_a_server_with_a_longer_prefix_does_not_block_the_fix():
    path = write_home([(QUERY, 60), ("mcp_docs_old_search", 60)], docs_old=["search"])
    assert get_fixed_filter(path) == {"include": ["query-docs"]}


@pytest.mark.parametrize(
    "tool_filter", [{"exclude": ["drop-table"]}, {"exclude": ["drop-*"]}, {"include": ["query-*", "list-pages"]}]
)
def test_fix_restores_no_blocked_tool(tool_filter):
    path = write_home([("mcp__docs__drop_table", 60), (QUERY, 1)], ["query-docs", "list-pages"], tool_filter)
    assert get_fixed_filter(path) == {"include": ["query-docs"]}


def test_fix_keeps_exactly_the_called_tools(monkeypatch, home):
    rng = random.Random(0)
    for index in range(10):
        monkeypatch.setenv("HOME", str(home / str(index)))
        tools = [f"tool{number}{rng.choice('-_.')}{'x' * rng.choice([1, 70])}" for number in range(6)]
        called = sorted(rng.sample(tools, rng.randint(1, 5)))
        names = [rng.choice(["mcp_docs_", "mcp__docs__"]) + tool.replace("-", "_").replace(".", "_") for tool in called]
        assert get_fixed_filter(write_home([(name, 20) for name in names], tools)) == {"include": called}


def test_unreadable_database_fails_only_if_selected_outside_a_gate(home):
    path = write_file(build_config(build_stdio_entry()), home / ".hermes/config.yaml")
    write_file("not a database", path.parent / "state.db")
    commit_all(cwd=path.parent)
    result = run_cli("check", path, "--select", "unused-tool")
    assert (result.returncode, "state.db" in result.stdout + result.stderr) == (2, True)
    assert run_cli("check", path).returncode == 0
    for options in (["--pre-commit"], ["--new-only", "--since", "HEAD"]):
        assert run_cli("check", path, "--select", "unused-tool", *options, cwd=path.parent).returncode == 0
