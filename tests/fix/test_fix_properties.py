"""Invariants of --fix on generated whole files. Access is found by probing tool names, without `diff_access`."""

import random
import re
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from deployment_helpers import build_inputs, select_version
from generate import MISTAKES, dump_yaml
from helpers import STDIO, build_config, fix_text, lint_config
from hermes_mcp_lint.hermes.deployment import resolve_deployment
from hermes_mcp_lint.hermes.filters import ToolNameIndex

SERVER_NAMES = ["docs", "prod", "wiki"]
TOOLS = ToolNameIndex(
    ["read_file", "write_file", "delete_file", "delete_later", "list_files", "get_secret", "drop-table"]
)
FRAGMENTS = [
    *MISTAKES,
    {"disabled": "${OFF}"},
    {"enabled": False},
    {"enabled": "${ON}"},
    {"env": {"TOKEN": "${TOKEN}", "PORT": 1}},
    {"env": ["TOKEN=${TOKEN}"]},
    {"env_vars": ["EDITOR"]},
    {"allowed_tools": ["get_*"]},
    {"allowed_tools": ["delete_file"]},
    {"tools": {"exclude": ["*_secret", "delete_*"]}},
    {"tools": {"exclude": "write_file delete_file"}},
    {"tools": {"exclude": ["mcp__any__drop_table"]}},
    {"tools": {"exclude": "${BLOCKED},drop"}},
    {"tools": {"include": []}},
]
PROPERTY_SETTINGS = settings(
    max_examples=150, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


@st.composite
def generate_config(draw):
    entries = {}
    shared_fragments = draw(st.lists(st.sampled_from(FRAGMENTS), max_size=1))
    for name in SERVER_NAMES[: draw(st.integers(1, len(SERVER_NAMES)))]:
        entries[name] = {"command": "files-mcp"}
        fragments = st.sampled_from(FRAGMENTS) | st.sampled_from([{"disabled": True}, {"env": {"PORT": 1}}])
        for fragment in shared_fragments + draw(st.lists(fragments, max_size=3)):
            entries[name] |= fragment  # PyYAML writes a collection that two entries share as an anchor and alias
    toolset_lists = st.lists(st.sampled_from([*entries, "web"]), max_size=3, unique=True)
    platforms = draw(st.dictionaries(st.sampled_from(["cli", "telegram"]), toolset_lists))
    rng = random.Random(draw(st.integers(0, 1000)))
    return dump_yaml(rng, {"platform_toolsets": platforms, "mcp_servers": entries})


def probe_access(text, version_number):
    """Return each (platform, server, tool or capability) that is granted, as if every enabled server started."""
    version = select_version(version_number)
    config = resolve_deployment(build_inputs({"home/config.yaml": text}), version)
    servers = {server.name: server for server in config.list_servers(version)}
    access = set()
    for platform, names in config.list_platforms(version).items():
        for name in names:
            server = servers[name]
            capabilities = filter(server.declares_capability, ["sampling", "elicitation"])
            grants = [*server.filter.list_exposed(TOOLS), *server.list_utilities(), *capabilities]
            access.update((platform, name, grant) for grant in grants)
    return access


def count_protected_text(text):
    """Count the comments, anchors and variable references in `text`. A fix may replace an alias with its value."""
    return Counter(re.findall(r"# nöte \d+|&id\d+|\$\{\w+\}", text))


@PROPERTY_SETTINGS
@given(generate_config())
def test_safe_fixes_never_widen_access(before):
    after = fix_text(before)
    for version in ("0.16.0", "0.19.0", "0.20.6", "0.22.2", "0.23.5"):
        assert probe_access(after, version) <= probe_access(before, version)


@PROPERTY_SETTINGS
@given(generate_config(), st.booleans())
def test_fixes_keep_data_remove_their_findings_and_are_idempotent(before, unsafe):
    after = fix_text(before, unsafe=unsafe)
    assert count_protected_text(before) <= count_protected_text(after)
    remaining_fixes = [fix for finding in lint_config(after) for fix in finding.fixes]
    assert [fix.title for fix in remaining_fixes if fix.safe] == []
    assert fix_text(after, unsafe=unsafe) == after


@pytest.mark.parametrize(
    "body", ["type: &kept stdio", "type: !!str &kept stdio", "disabled: &kept false", "env: &kept [A=b]"]
)
def test_fixes_keep_unreferenced_anchor(body):
    assert "&kept" in fix_text(build_config(STDIO + body), unsafe=True)
