"""Detection of the installed Hermes version and of its `mcp` package."""

import json
import os

import pytest

from helpers import TOOLS, build_config, commit_all, run_cli_json, run_git, write_file
from hermes_mcp_lint.hermes.versions import NEWEST
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.install import detect_installed_target, find_environment_without_mcp

SITE_PACKAGES = "lib/python3.13/site-packages"


@pytest.fixture
def config_path(home):
    return home / ".hermes/config.yaml"


def get_target(config_path):
    write_file(build_config("command: sh"), config_path)
    return run_cli_json("check", config_path)["targets"][str(config_path)][0]


def test_version_is_read_from_a_checkout(config_path):
    write_file('__version__ = "0.20.5"\nraise SystemExit', config_path.parent / "hermes-agent/hermes_cli/__init__.py")
    assert get_target(config_path) == "0.20.5 (installed)"
    assert get_target("elsewhere.yaml") == f"0.19.0 to {NEWEST} (default)"


def test_version_is_read_from_a_stamp_or_a_tag(config_path):
    checkout = write_file("", config_path.parent / "hermes-agent/README").parent
    stamp = {"baseVersion": "0.22.2", "commit": commit_all(cwd=checkout)}
    write_file(json.dumps(stamp), checkout / "install-stamp.json")
    assert get_target(config_path) == "0.22.2 (installed)"
    commit_all(cwd=checkout)
    run_git("tag", "v0.22.5", cwd=checkout)
    run_git("tag", "v2026.9.24", cwd=checkout)
    assert get_target(config_path) == f"0.22.5 to {NEWEST} (installed)"


def test_real_wheel_is_detected_with_its_mcp_package(config_path, monkeypatch):
    if not (TOOLS / "hermes-0.19.0").exists():
        pytest.skip("Hermes is not installed; see .ci/install-real-parts")
    monkeypatch.setenv("PATH", str(TOOLS / "hermes-0.19.0/bin"))
    assert get_target(config_path) == "0.19.0 (installed)"
    assert find_environment_without_mcp(str(config_path.parent), Host(None)) is None


@pytest.mark.parametrize("directory_name", ["hermes", "my hermes", "100% é#1"])
def test_url_of_an_editable_install_is_decoded(directory_name, home, monkeypatch):
    checkout = home / directory_name
    write_file('__version__ = "0.19.0"\n', checkout / "hermes_cli/__init__.py")
    origin = {"url": checkout.as_uri(), "dir_info": {"editable": True}}
    write_file(json.dumps(origin), home / "venv" / SITE_PACKAGES / "hermes_agent-0.16.0.dist-info/direct_url.json")
    write_file("#!/bin/sh\n", home / "venv/bin/hermes").chmod(0o755)
    monkeypatch.setenv("PATH", str(home / "venv/bin"))
    assert "0.19.0" in detect_installed_target(str(home / ".hermes"), Host(None)).description


@pytest.mark.parametrize(
    ("prefix", "files", "is_missing"),
    [
        ("venv", {}, True),
        (".hermes/hermes-agent/venv", {}, True),
        ("venv", {"pyvenv.cfg": "include-system-site-packages = false"}, True),
        ("venv", {"pyvenv.cfg": "include-system-site-packages = true"}, False),
        ("venv", {f"{SITE_PACKAGES}/mcp/__init__.py": ""}, False),
        ("venv", {f"{SITE_PACKAGES}/mcp_types/__init__.py": ""}, True),
        (".local", {}, False),
    ],
)
def test_missing_mcp_package_is_detected(prefix, files, is_missing, home, monkeypatch):
    write_file("", home / prefix / SITE_PACKAGES / "hermes_agent-0.19.0.dist-info/METADATA")
    write_file("#!/bin/sh\n", home / prefix / "bin/hermes").chmod(0o755)
    for path, text in files.items():
        write_file(text, home / prefix / path)
    monkeypatch.setenv("PATH", os.pathsep.join([str(home / "venv/bin"), str(home / ".local/bin")]))
    assert find_environment_without_mcp(str(home / ".hermes"), Host(None)) == (
        str(home / prefix) if is_missing else None
    )
