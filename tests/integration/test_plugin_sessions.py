"""The plugin inside real Hermes, with a scripted model."""

import json
import sys

import pytest

from helpers import (
    TESTS,
    TOOLS,
    build_config,
    build_stdio_entry,
    require_loopback_only,
    require_program,
    run_cli,
    run_command,
    write_file,
)
from scripted_model import MODEL_SETTINGS

# On 0.22.2, `hermes plugins enable` downloads a Python, so it fails without a network.
ENABLED_PLUGIN = "plugins: {enabled: [mcp-lint]}\n"


@pytest.mark.parametrize("version", ["0.19.0", "0.22.2"])
def test_agent_that_removes_a_filter_receives_the_finding(version, home):
    hermes = require_program(str(TOOLS / f"hermes-{version}/bin/hermes"))
    environment = {"PATH": f"{TOOLS}/hermes-{version}/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(home)}
    environment |= {"TMPDIR": str(home), "HERMES_DISABLE_LAZY_INSTALLS": "1"}

    def run_isolated(*command):
        return run_command(*require_loopback_only(), *command, env=environment)

    entry = build_stdio_entry(tools={"include": ["read_file"]})
    write_file(MODEL_SETTINGS + ENABLED_PLUGIN + build_config(entry), home / ".hermes/config.yaml")
    assert "`hermes plugins enable mcp-lint`" in run_cli("install-plugin").stdout

    commands = ["echo before", f"{hermes} config unset mcp_servers.files.tools", "echo after"]
    calls = json.dumps([["terminal", {"command": command}] for command in commands])
    session = run_isolated(sys.executable, TESTS / "scripted_model.py", hermes, calls)
    results = [json.loads(result) for result in json.loads(session.stdout)]
    assert ["mcp_lint" in result for result in results] == [False, True, False], (results, session.stderr)
    assert "[allowlist-removed]" in results[1]["mcp_lint"]
    assert results[1]["exit_code"] == 0
    assert not list(home.glob("mcp-lint-*"))

    write_file(build_config("args: [a]") + ENABLED_PLUGIN, home / ".hermes/config.yaml")
    checked = run_isolated(hermes, "mcp-lint")
    assert (checked.returncode, "[missing-transport]" in checked.stdout) == (1, True), checked.stdout + checked.stderr
