"""The expansion of the action's `paths` input."""

from pathlib import Path

import pytest

from helpers import build_config, write_file
from hermes_mcp_lint.cli.action_paths import expand_paths

CONFIGS = [".hermes/config.yaml", "a/config.yaml", "config.yaml", "deploy/prod/config.yaml", "my agent/config.yaml"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ["."]),
        ("**/config.yaml", CONFIGS),
        ("./**/*.yaml", CONFIGS),
        ("**", ["."]),
        ("deploy/**", ["deploy"]),
        ("d*/**/config.yaml a", ["deploy/prod/config.yaml", "a"]),
        ("my agent\n\n*/config.yaml\n", ["my agent", "a/config.yaml", "my agent/config.yaml"]),
        ("absent/**/config.yaml", ["absent/**/config.yaml"]),
        ("a/cron/jobs.json a/config.yaml", ["a/config.yaml"]),
        ("**/jobs.json", ["a/config.yaml"]),
        ("package.json", ["package.json"]),
    ],
)
def test_paths_are_expanded(text, expected):
    for path in [*CONFIGS, "node_modules/a/config.yaml"]:
        write_file(build_config("command: files-mcp"), path)
    write_file("services: {}\n", "a/compose.yaml")
    write_file("{}", "a/cron/jobs.json")
    Path("deploy/loop").symlink_to("..")
    assert expand_paths(text) == expected
