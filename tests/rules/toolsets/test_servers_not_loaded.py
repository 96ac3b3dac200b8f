"""The rule `servers-not-loaded`."""

import pytest

from helpers import run_cli, write_file
from side_file_helpers import ONE_SERVER, lint_deployment


@pytest.mark.parametrize(
    ("suffix", "version", "rule"),
    [
        ("  other: {command: x, lazy: true, tools: [read]}\n", "0.22.2", "servers-not-loaded"),
        ("  other: {command: x, command: x}\n", "0.22.2", "duplicate-key"),
        ("  other: 5\n", "0.16.0", "invalid-value"),
    ],
)
def test_server_option_keeps_errors_that_affect_all_servers(suffix, version, rule):
    result = run_cli("check", write_file(ONE_SERVER + suffix), "--server", "alpha", "--hermes-version", version)
    assert (result.returncode, f"[{rule}]" in result.stdout) == (1, True)


def test_safe_mode_finding_names_dotenv_line():
    [finding] = lint_deployment(ONE_SERVER, {".env": "A=1\nHERMES_SAFE_MODE=1\n"})
    assert finding.message == "HERMES_SAFE_MODE is set in .env, line 2, so Hermes loads no MCP server"
