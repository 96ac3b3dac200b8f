"""Real Hermes and `--connect` use the same scripted server, and must send the same requests and get the same tools."""

import json
import sys
from pathlib import Path

import pytest

from helpers import LINTER, TESTS, TOOLS, build_servers_config, require_loopback_only, run_command, write_file
from scripted_server import BEHAVIORS, PORTS


def record_messages(home, *command):
    """Run `command` beside the scripted server; return its result, and the messages for each behavior."""
    environment = {"PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "HOME": str(home), "HERMES_DISABLE_LAZY_INSTALLS": "1"}
    server = [sys.executable, TESTS / "scripted_server.py", "messages.json"]
    result = run_command(*require_loopback_only(), *server, *command, env=environment)
    messages = {behavior: [] for behavior in BEHAVIORS}
    for message in json.loads(Path("messages.json").read_text()):
        message["params"].pop("clientInfo", None)
        message["params"].get("_meta", {}).pop("io.modelcontextprotocol/clientInfo", None)
        messages[message.pop("behavior")].append(message)
    return result, messages


@pytest.mark.parametrize("version", ["0.16.0", "0.19.0", "0.22.2"])
def test_requests_and_registered_tools_match_hermes(version, home):
    python = TOOLS / f"hermes-{version}/bin/python"
    if not python.exists():
        pytest.skip(f"Hermes {version} is not installed; see .ci/install-real-parts")
    entries = {behavior: f"url: http://127.0.0.1:{PORTS[0]}/{behavior}" for behavior in BEHAVIORS}
    config = write_file(build_servers_config(**entries), home / ".hermes/config.yaml")

    options = ["--connect", "--hermes-version", version, "--format", "json"]
    result, sent = record_messages(home, LINTER, "tools", config, *options)
    assert result.stdout, result.stderr
    predicted = {server["name"]: server["registered"] or [] for server in json.loads(result.stdout)["servers"]}
    result, recorded = record_messages(home, python, "-I", TESTS / "hermes_probe.py", "observed.json", *BEHAVIORS)
    assert result.returncode == 0, result.stderr
    observed = {name: server["registered"] for name, server in json.loads(Path("observed.json").read_text()).items()}

    assert observed["conforming"]
    assert predicted == observed
    for behavior in BEHAVIORS:
        if observed[behavior] and behavior != "redirect":
            # One more `tools/list` may follow, as a probe for other versions.
            expected = recorded[behavior]
            assert sent[behavior][: len(expected)] == expected, behavior
            assert [message["method"] for message in sent[behavior][len(expected) :]] in ([], ["tools/list"])
        else:
            assert sent[behavior][0] == recorded[behavior][0], behavior  # The retries differ.
