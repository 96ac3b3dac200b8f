"""The rule `missing-mcp-package`."""

import pytest

from environment_helpers import assert_finding
from helpers import HTTP, build_config

SITE_PACKAGES = "hermes-agent/venv/lib/python3.13/site-packages"
MISSING = "warning: lacks the `mcp` package"


@pytest.mark.parametrize(
    ("file_name", "content", "expected"),
    [
        ("extras.pth", "{home}/extras\n", None),
        ("extras.pth", "# note\r\n/absent\r\n{home}/extras\r\n", None),
        ("extras.pth", "../../../../../../extras", None),
        ("extras.pth", "{home}/extras.zip", None),
        ("extras.pth", "import site; site.addsitedir('/opt/extras')", None),
        ("sitecustomize.py", "import sys\nsys.path.append('/opt/extras')", None),
        ("extras.pth", "{home}/absent\n", MISSING),
        ("extras.pth", "#{home}/extras\n", MISSING),
        ("_virtualenv.pth", "import _virtualenv", MISSING),
        ("mcp-2.0.0.dist-info/METADATA", "", "warning: requires 1.x"),
    ],
)
def test_import_paths_are_followed(file_name, content, expected, check_home, home):
    files = {
        f"{SITE_PACKAGES}/hermes_agent-0.19.0.dist-info/METADATA": "",
        f"{SITE_PACKAGES}/{file_name}": content.format(home=home),
        "hermes-agent/hermes_cli/__init__.py": '__version__ = "0.19.0"',
        "../extras/mcp/__init__.py": "",
        "../extras.zip": "",
    }
    assert_finding(check_home("missing-mcp-package", build_config(HTTP), files), expected)


@pytest.mark.parametrize(("directory", "expected"), [("extras", None), ("absent", MISSING)])
def test_pythonpath_is_followed(directory, expected, check_home, home, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(home / directory))
    files = {f"{SITE_PACKAGES}/hermes_agent-0.19.0.dist-info/METADATA": "", "../extras/mcp/__init__.py": ""}
    assert_finding(check_home("missing-mcp-package", build_config(HTTP), files), expected)
