"""The rule `unusable-runtime`."""

import pytest

from environment_helpers import assert_finding, install_program
from helpers import build_config


@pytest.mark.parametrize(("package", "expected"), [("mcp", None), ("other", "warning: imports `mcp`")])
def test_virtual_environment_must_have_the_imported_package(package, expected, check_home, home):
    install_program(home / "venv/bin/python")
    files = {
        "../venv/pyvenv.cfg": "home = /usr/bin",
        f"../venv/lib/python3.13/site-packages/{package}/__init__.py": "",
        "../server.py": "import mcp\n",
    }
    text = build_config(f"command: ~/venv/bin/python\nargs: [{home}/server.py]")
    assert_finding(check_home("unusable-runtime", text, files), expected)
