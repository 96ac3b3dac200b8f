"""Only a current live list or snapshot proves that a server lacks a tool."""

import json
import random
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from deployment_helpers import build_inputs, select_version
from helpers import run_cli, write_file
from hermes_mcp_lint.access.compute import compute_access
from hermes_mcp_lint.access.diff import diff_access
from hermes_mcp_lint.hermes.deployment import resolve_deployment
from hermes_mcp_lint.tool_lists.catalog_lookup import find_catalog_entry
from hermes_mcp_lint.tool_lists.tool_list import Tool, ToolList

ENTRIES = [
    {"command": "uvx", "args": ["mcp-atlassian"]},
    {"command": "uvx", "args": ["mcp-server-git"]},
    {"command": "npx", "args": ["-y", "@upstash/context7-mcp"]},
    {"command": "private-mcp"},
]
UNCATALOGED_TOOLS = ["drop_table", "drop_index", "purge"]


def build_access(entry, tool_names=None, capabilities=()):
    version = select_version("0.22.2")
    inputs = build_inputs({"home/config.yaml": json.dumps({"mcp_servers": {"s": entry}})})
    tool_list = None if tool_names is None else ToolList([Tool(name) for name in tool_names], capabilities)
    return compute_access(resolve_deployment(inputs, version), version, lambda _: tool_list)


def list_catalog_tools(entry):
    catalog_entry = find_catalog_entry(build_access(entry).servers["s"].server)
    return sorted(catalog_entry.tools.read_only_hints)[:3] if catalog_entry else []


def list_exposed(tool_filter, names):
    [(mode, patterns)] = tool_filter.items()
    return {name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns) == (mode == "include")}


@pytest.mark.parametrize("entry", ENTRIES)
def test_every_gain_of_an_existing_tool_is_reported(entry):
    """The server has tools that the catalog lacks. If both sides have a list, each tool is in at least one."""
    generator = random.Random(20)
    names = list_catalog_tools(entry) + UNCATALOGED_TOOLS
    gain_count = 0
    for _ in range(120):
        modes = generator.choices(["include", "exclude"], k=2)
        filters = [{mode: generator.sample([*names, "drop_*"], generator.randint(1, 3))} for mode in modes]
        subset = generator.sample(names, 2)
        tool_lists = generator.choice([(None, None), (names, None), (None, names), (names, subset), (subset, names)])
        sides = [build_access(entry | {"tools": item}, tools) for item, tools in zip(filters, tool_lists, strict=True)]
        widenings = diff_access(*sides).widenings
        if gained := list_exposed(filters[1], names) - list_exposed(filters[0], names):
            gain_count += 1
            assert widenings, (filters, tool_lists)
            assert not any(tool_lists) or gained <= set(widenings[0].gained_tools), (filters, tool_lists)
    assert gain_count > 50


def test_sanitized_form_of_a_known_name_is_no_further_tool():
    sides = (build_access(ENTRIES[2] | {"tools": {"exclude": [name]}}) for name in ("query_docs", "query-docs"))
    assert diff_access(*sides).widenings == []


def test_missing_tool_list_proves_no_capability():
    diff = diff_access(build_access({"command": "a"}, ["read"]), build_access({"command": "b"}))
    assert [widening.kind for widening in diff.widenings] == ["endpoint"]


def test_safe_fix_does_not_include_a_tool_that_the_catalog_lacks():
    entry = ENTRIES[0] | {"tools": {"include": ["jira_search", "mcp__s__confluence_delete_page"]}}
    config = write_file(json.dumps({"mcp_servers": {"s": entry}}))
    run_cli("check", config, "--fix")
    assert '"confluence_delete_page"' not in Path(config).read_text()
    run_cli("check", config, "--fix", "--unsafe-fixes")
    assert '"confluence_delete_page"' in Path(config).read_text()
