"""The rule `command-not-found`."""

import plistlib

import pytest

from environment_helpers import UNIT_PATH, assert_finding, install_program
from helpers import STDIO, build_config


@pytest.mark.parametrize(
    ("file_name", "script", "expected"),
    [
        ("server", "#!/bin/sh\n", None),
        ("server", "#!/usr/bin/env sh\n", None),
        ("server", "#!/usr/bin/env -S sh -e\n", None),
        ("server", "#!/usr/bin/env -S A=1 sh\n", None),
        ("server", "#!/absent/python\n", "error: `/absent/python`"),
        ("server", "#!/usr/bin/env absent-node\n", "info: `absent-node`"),
        ("server", "#!/usr/bin/env sh\r\n", "error: carriage return"),
        ("server.py", "import sys\n", "error: without a `#!` line"),
    ],
)
def test_missing_interpreter_is_reported(file_name, script, expected, check_home, home):
    install_program(home / file_name, script)
    assert_finding(check_home("command-not-found", build_config(f"command: ~/{file_name}")), expected)


def test_missing_script_is_reported(check_home, home):
    install_program(home / "venv/bin/python")
    text = build_config("command: ~/venv/bin/python\nargs: [-u, '${HOME}/server.py']")
    assert_finding(check_home("command-not-found", text), "warning: `args[1]` does not exist")
    assert check_home("command-not-found", text, {"../server.py": ""}) == []


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "info: command: ~/bin/files-mcp"),
        ({".env": "PATH=${HOME}/bin"}, None),
        ({UNIT_PATH: 'Environment="PATH=/usr/bin"'}, "warning: hermes-gateway.service"),
        ({UNIT_PATH: 'Environment="PATH=%h/bin:/usr/bin"'}, None),
        (
            {
                "../Library/LaunchAgents/ai.hermes.gateway.plist": plistlib.dumps(
                    {"EnvironmentVariables": {"PATH": "/bin"}}
                )
            },
            "warning: ai.hermes.gateway.plist",
        ),
        ({"../Library/LaunchAgents/ai.hermes.gateway.plist": "<plist><dict>"}, "info: default PATH"),
    ],
)
def test_program_is_looked_up_on_the_service_path(files, expected, check_home, home):
    install_program(home / "bin/files-mcp")
    assert_finding(check_home("command-not-found", build_config(STDIO), files), expected)
