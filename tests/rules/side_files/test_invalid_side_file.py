"""The rule `invalid-side-file`."""

import json

import pytest

from helpers import (
    generate_token,
    run_cli,
    write_file,
)
from hermes_mcp_lint import Settings, lint_text
from side_file_helpers import (
    CLOSED_CRON,
    JOBS,
    MANIFEST,
    ONE_SERVER,
    OVERLAY,
    PLUGIN_ENABLED,
    PLUGIN_SERVERS,
    build_jobs,
    build_plugin,
    lint_deployment,
    list_locations,
)


def test_side_file_excerpt_masks_free_text():
    token = generate_token()
    write_file(CLOSED_CRON)
    for jobs in (json.dumps(json.loads(build_jobs(["todo"], prompt=token))), f'{{"jobs": [{{"prompt": "{token}" x'):
        write_file(jobs, JOBS)
        output = run_cli("check", "config.yaml").stdout
        assert JOBS in output
        assert token not in output


def test_overlay_is_reported_on_version_without_overlays():
    findings = lint_deployment(ONE_SERVER, {OVERLAY: "mcp_servers: []\n"}, version="0.16.0")
    assert list_locations(findings) == [f"{OVERLAY}:1 warning invalid-side-file"]


def test_unparsable_config_causes_no_finding_in_overlay():
    overlay = "mcp_servers:\n  alpha: {timeout: 5}\nplatform_toolsets: {cli: [alpha], slack: [alphas]}\n"
    findings = lint_deployment(ONE_SERVER + " broken: [", {OVERLAY: overlay})
    assert [finding.rule for finding in findings] == ["invalid-yaml"]


@pytest.mark.parametrize(("overlay_entry", "has_fix"), [("{enabled: true}", True), ("{timeout: 300}", False)])
def test_fix_is_not_offered_for_overridden_value(overlay_entry, has_fix):
    config = "mcp_servers:\n  alpha: {command: x, timeuot: 200}\n"
    [finding] = lint_deployment(config, {OVERLAY: f"mcp_servers:\n  alpha: {overlay_entry}\n"})
    assert bool(finding.fixes) is has_fix


def test_plugin_defects_are_reported_in_their_files():
    files = build_plugin({"type": "stdio", "command": "x", "tools": {}})
    assert list_locations(lint_deployment(PLUGIN_ENABLED, files)) == [f"{PLUGIN_SERVERS}:7 error invalid-side-file"]
    files[MANIFEST] = "{"
    assert list_locations(lint_deployment(PLUGIN_ENABLED, files)) == [f"{MANIFEST}:1 error invalid-side-file"]
    assert list_locations(lint_deployment("plugins: {enabled: [a]}", files)) == [f"{MANIFEST}:1 info invalid-side-file"]


@pytest.mark.parametrize("overlay", ["mcp_servers: []\n", "mcp_servers:\n  alpha: false\n"])
def test_removal_is_valid_only_in_overlay(overlay):
    assert lint_text(overlay, str(write_file(overlay, OVERLAY)), Settings(managed_dir="managed")) == []
    assert lint_text(overlay) != []
