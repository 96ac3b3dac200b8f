"""Runs the commands of docs/limit-tools.md and the CI gate on a real server, and the fixed config on real Hermes."""

import json
import os
import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from helpers import (
    PROGRAMS,
    ROOT,
    TESTS,
    TOOLS,
    commit_all,
    require_loopback_only,
    require_program,
    run_command,
    write_file,
)
from scripted_model import MODEL_SETTINGS

USAGE_WALK, POLICY_WALK = (ROOT / "docs/limit-tools.md").read_text().split("\n## ")[1:3]
GATE_SCRIPT = re.search(r"(?s)## The CI gate.*?```sh\n(.*?)```", (ROOT / "docs/automate.md").read_text())[1]
GIT_SERVER = TOOLS / "git-server/bin/mcp-server-git"
HERMES_PYTHONS = sorted(TOOLS.glob("hermes-*/bin/python"))
READ_ONLY_TOOLS = {
    f"git_{name}" for name in ("branch", "diff", "diff_staged", "diff_unstaged", "log", "show", "status")
}
CALLED_TOOLS = ("git_status", "git_diff_unstaged")
UTILITIES = {"get_prompt", "list_prompts", "list_resources", "read_resource"}


def run_section(section, environment):
    """Run the shell blocks of `section` in one shell, and assert that it prints the text blocks."""
    script = "".join(re.findall(r"(?s)```sh\n(.*?)```", section))
    script = re.sub(r"(?m)^(.*?) +# exits with status (\d)$", r"status=0; \1 || status=$?; test $status = \2", script)
    result = run_command(*require_loopback_only(), "sh", "-ec", script, env=environment)
    assert result.returncode == 0, result.stdout + result.stderr
    for expected in re.findall(r"(?s)```text\n(.*?)\n```", section):
        assert expected in result.stdout
    return result.stdout


def list_hermes_tools(python, hermes_home, environment):
    """Return the git tools that Hermes registers in `hermes_home`, without their prefix."""
    environment = environment | {"HERMES_HOME": str(hermes_home), "HERMES_DISABLE_LAZY_INSTALLS": "1"}
    report = hermes_home / "report.json"
    result = run_command(
        *require_loopback_only(), python, "-I", TESTS / "hermes_probe.py", report, "git", env=environment
    )
    assert result.returncode == 0, result.stderr
    return {re.sub(r"^mcp_+git_+", "", name) for name in json.loads(report.read_text())["git"]["registered"]}


@pytest.fixture
def environment(home):
    if not (HERMES_PYTHONS and GIT_SERVER.exists()):
        pytest.skip("Hermes or the git server is not installed; see .ci/install-real-parts")
    directories = [PROGRAMS, GIT_SERVER.parent, os.environ["PATH"]]
    environment = {"PATH": os.pathsep.join(map(str, directories)), "HOME": str(home)}
    environment["HERMES_MANAGED_DIR"] = os.environ["HERMES_MANAGED_DIR"]
    return environment


def test_documented_commands_restrict_hermes_to_called_tools(home, environment):
    programs = TOOLS / "hermes-0.22.2/bin"
    hermes = require_program(str(programs / "hermes"))
    environment |= {"PATH": f"{environment['PATH']}:{programs}", "LANG": "C.UTF-8", "TMPDIR": str(home)}
    hermes_home = home / "hermes"  # Under pytest, Hermes refuses to open ~/.hermes/state.db.
    environment |= {"HERMES_HOME": str(hermes_home), "HERMES_DISABLE_LAZY_INSTALLS": "1"}
    write_file(MODEL_SETTINGS + re.search(r"(?s)```yaml\n(.*?)```", USAGE_WALK)[1], hermes_home / "config.yaml")
    commit_all()
    calls = json.dumps([[f"mcp__git__{name}", {"repo_path": os.getcwd()}] for name in CALLED_TOOLS])
    command = [sys.executable, TESTS / "scripted_model.py", hermes, calls]
    session = run_command(*require_loopback_only(), *command, env=environment)
    assert "On branch" in session.stdout and "Unstaged changes" in session.stdout, session.stdout + session.stderr
    with closing(sqlite3.connect(hermes_home / "state.db")) as database, database:
        first_call_id = "SELECT MIN(id) FROM messages WHERE role = 'tool'"
        database.execute(f"UPDATE messages SET timestamp = timestamp - 30 * 86400 WHERE id <= ({first_call_id})")

    without_server = environment | {"PATH": f"{PROGRAMS}:{programs}:{os.environ['PATH']}"}
    output = run_section(USAGE_WALK, without_server)
    call_counts = dict(re.findall(r"(?m)^ +(git_\w+) +(\d+) ", output))
    assert {name: count for name, count in call_counts.items() if count != "0"} == dict.fromkeys(CALLED_TOOLS, "1")
    assert call_counts["git_commit"] == "0"

    assert list_hermes_tools(programs / "python", hermes_home, environment) - UTILITIES == set(CALLED_TOOLS)


def test_documented_commands_restrict_hermes_to_read_only_tools(home, environment):
    run_section(POLICY_WALK, environment)
    for index, python in enumerate(HERMES_PYTHONS):
        hermes_home = home / f"fixed-{index}"
        write_file(Path("config.yaml").read_text(), hermes_home / "config.yaml")
        assert list_hermes_tools(python, hermes_home, environment) == READ_ONLY_TOOLS | UTILITIES, python

    environment |= {"base": commit_all(), "TMPDIR": str(home)}
    assert run_command("sh", "-ec", GATE_SCRIPT, env=environment).returncode == 0

    unfiltered_config = "mcp_servers:\n  git:\n    command: mcp-server-git\n"
    write_file(unfiltered_config)
    Path(".hermes-mcp-lint.toml").unlink()
    commit_all()
    gate = run_command("sh", "-c", GATE_SCRIPT, env=environment)
    assert gate.returncode == 1
    assert "[policy-violation]" in gate.stdout and "Access widens" in gate.stdout
    write_file(unfiltered_config, home / "unfiltered/config.yaml")
    assert "git_commit" in list_hermes_tools(HERMES_PYTHONS[-1], home / "unfiltered", environment)
