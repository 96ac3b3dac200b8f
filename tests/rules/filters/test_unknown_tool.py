"""The rule `unknown-tool`."""

import pytest

from helpers import STDIO, build_config, build_stdio_entry, run_cli, run_cli_json, summarize_findings, write_file
from rule_assertions import (
    CONTEXT7,
    assert_entry_findings,
)


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        (CONTEXT7 + "tools: {include: [resolve-library-id, added_next_year]}", None, ""),
        (CONTEXT7 + "tools: {exclude: [resolve-libary-id]}", None, "warning unknown-tool"),
        (CONTEXT7 + "tools: {exclude: [resolve-librayr-id]}", None, "warning unknown-tool"),
        (CONTEXT7 + "tools: {exclude: [resolveLibraryId]}", None, "warning unknown-tool"),
        (CONTEXT7 + "tools: {exclude: [resolve-library]}", None, "info unknown-tool"),
        (CONTEXT7 + "tools: {exclude: [resolve-library-id, resolve-library-ids]}", None, ""),
        (CONTEXT7.replace("latest", "0.0.1") + "tools: {exclude: [resolve-libary-id]}", None, ""),
        (STDIO + "tool_costs: {'render_*': 1}", "0.23.5", "warning unknown-tool"),
        (STDIO + "tool_costs: {mcp__files__render: 1}", "0.23.5", "warning unknown-tool"),
    ],
)
def test_entry_has_expected_findings(body, version, expected):
    assert_entry_findings(body, version, expected)


def test_unknown_cost_name_is_reported_with_tool_list():
    write_file(build_config(build_stdio_entry("render", "search", tool_costs={"rendr": 1, "search": 1})))
    assert run_cli("snapshot", "config.yaml").returncode == 0
    [finding] = run_cli_json("check", "config.yaml", "--hermes-version", "0.23.5")["findings"]
    assert summarize_findings([finding]) == "warning unknown-tool"
    assert finding["message"].startswith("`rendr` in `tool_costs`")
