"""The deprecation notices that scripts/refresh_catalog.py records."""

import json
import runpy
import subprocess

import pytest

from helpers import ROOT, write_file

NOTICE = "No longer supported. See https://registry.example.com/support for details."
DOCUMENTED = {"source": {"kind": "document", "reference": "README.md"}}
RECORDED = {"source": {"kind": "registry", "reference": "Earlier notice"}}


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(ROOT / "scripts/refresh_catalog.py"))


@pytest.mark.parametrize(
    ("previous", "output", "expected"),
    [
        (None, NOTICE, "npm `deprecated`: No longer supported."),
        (RECORDED, NOTICE, "npm `deprecated`: No longer supported."),
        (RECORDED, "", "Earlier notice"),
        (DOCUMENTED, NOTICE, "README.md"),
        (None, "\n", None),
    ],
)
def test_npm_notice_is_recorded_without_urls(script, previous, output, expected, monkeypatch):
    path = write_file(json.dumps({"deprecation": previous} if previous else {}), "entry.json")
    monkeypatch.setattr(script["Probe"], "catalog_path", path)
    monkeypatch.setattr(subprocess, "check_output", lambda *arguments, **options: output)
    script["refresh_deprecation"](script["Probe"]("npm", "files-mcp", [], {}))
    deprecation = json.loads(path.read_text()).get("deprecation")
    assert (deprecation and deprecation["source"]["reference"]) == expected


@pytest.mark.parametrize(
    ("status", "stderr", "expected"),
    [
        ("7 - Inactive", "", "PyPI: Development Status :: 7 - Inactive"),
        ("4 - Beta", "", None),
        ("4 - Beta", "Because files-mcp==1 was yanked", "PyPI: yanked"),
    ],
)
def test_pypi_notice(script, status, stderr, expected, monkeypatch):
    def install_package(command, **options):
        metadata = f"Name: files-mcp\nVersion: 1\nClassifier: Development Status :: {status}\n"
        write_file(metadata, f"{command[command.index('--target') + 1]}/files_mcp-1.dist-info/METADATA")
        return subprocess.CompletedProcess(command, 1 if stderr else 0, "", stderr)

    monkeypatch.setattr(subprocess, "run", install_package)
    assert script["fetch_pypi_notice"]("files-mcp") == expected
