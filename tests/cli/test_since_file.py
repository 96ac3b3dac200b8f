"""`--since-file`, without a git repository."""

from pathlib import Path

import pytest

from helpers import STDIO, build_config, build_stdio_entry, run_cli, run_cli_json, write_file

COMPARISON = ("config.yaml", "--since-file", "config.bak", "--hermes-version", "0.22.2")
FILTERED = build_config(STDIO + "tools: {include: [read_file]}")
UNFILTERED = build_config(STDIO)


def write_sides(before, after):
    write_file(before, "config.bak")
    write_file(after)


def list_rules(*options):
    return [finding["rule"] for finding in run_cli_json("check", *COMPARISON, *options)["findings"]]


def test_new_only_omits_the_findings_of_the_copy():
    write_sides(build_config(STDIO + "timout: 5\ntools: {include: [read_file]}"), build_config(STDIO + "timout: 5"))
    assert {"unknown-key", "allowlist-removed"} <= set(list_rules())
    assert list_rules("--new-only") == ["allowlist-removed"]


@pytest.mark.parametrize(
    ("before", "after", "expected_status"),
    [
        (FILTERED, UNFILTERED, 1),
        (UNFILTERED, FILTERED, 0),
        (FILTERED, FILTERED, 0),
        ("", FILTERED, 1),
        ("a: [", FILTERED, 1),
        ("- a list", FILTERED, 1),
    ],
)
def test_exit_code_reports_widening(before, after, expected_status):
    write_sides(before, after)
    assert run_cli("tools", *COMPARISON, "--exit-code").returncode == expected_status


def test_backup_of_hermes_does_not_replace_an_invalid_copy(monkeypatch):
    monkeypatch.setenv("HERMES_HOME", str(Path.cwd()))
    write_sides("a: [", UNFILTERED)
    write_file(UNFILTERED, "backups/config/config.yaml.good.20260101-120000")
    assert run_cli("tools", *COMPARISON, "--exit-code").returncode == 1


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        (("config.yaml", "--since-file", "missing"), "--since-file missing cannot be read"),
        (("config.yaml", "--since-file", ""), "cannot be read"),
        (("config.yaml", "--since-file", "."), "is a directory"),
        (("config.yaml", "--since-file", "./config.yaml"), "is the checked config itself"),
        ((*COMPARISON, "other.yaml"), "is a copy of one config"),
        ((*COMPARISON, "--since", "HEAD"), "cannot be combined"),
        ((*COMPARISON, "--output", "config.bak"), "--output would overwrite config.bak"),
    ],
)
def test_invalid_use_is_refused(arguments, expected_error):
    write_sides(FILTERED, UNFILTERED)
    write_file(FILTERED, "other.yaml")
    result = run_cli("check", *arguments)
    assert (result.returncode, expected_error in result.stderr) == (2, True)
    assert Path("config.bak").read_text() == FILTERED


def test_snapshot_applies_only_to_the_entry_that_it_records():
    recorded, other = build_config(build_stdio_entry("read")), build_config(build_stdio_entry("read", "write"))
    write_sides(other, recorded)
    assert run_cli("snapshot", "config.yaml").returncode == 0
    assert "stale-snapshot" not in list_rules()
    write_sides(recorded, other)
    assert "stale-snapshot" in list_rules("--new-only")
