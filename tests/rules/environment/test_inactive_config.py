"""The rule `inactive-config`."""

import pytest

from environment_helpers import UNIT_PATH, VALUE, assert_finding
from helpers import HTTP, build_config


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"active_profile": "default\n"}, None),
        ({"profiles/work/config.yaml": "model: a"}, None),
        ({"active_profile": "work\r\n", "profiles/work/config.yaml": "model: a"}, "warning: the profile `work`"),
        ({"active_profile": "work", "profiles/work/config.yaml": build_config(HTTP, "other")}, "info: `files`"),
        ({"active_profile": "work", "profiles/work/config.yaml": build_config(HTTP)}, None),
        ({"active_profile": "deleted"}, "warning: does not exist"),
        ({UNIT_PATH: "Environment=HERMES_HOME=%h/.hermes"}, None),
        ({UNIT_PATH: "Environment=HERMES_HOME=%h/data"}, "warning: gateway service"),
    ],
)
def test_selection_of_another_home_is_reported(files, expected, check_home):
    assert_finding(check_home("inactive-config", build_config(HTTP), files), expected)


@pytest.mark.parametrize(("directory", "expected"), [(".hermes/", None), (VALUE, "warning: HERMES_HOME")])
def test_hermes_home_variable_is_compared(directory, expected, check_home, home, monkeypatch):
    monkeypatch.setenv("HERMES_HOME", f"{home}/{directory}")
    assert_finding(check_home("inactive-config", build_config(HTTP)), expected)


@pytest.mark.parametrize(("text", "expected"), [("model: a", "info: does not inherit"), ("mcp_servers: {}", None)])
def test_profile_without_servers_is_reported(text, expected, check_home):
    files = {"config.yaml": build_config(HTTP)}
    assert_finding(check_home("inactive-config", text, files, path="profiles/work/config.yaml"), expected)
