"""The rule `logged-failure`."""

import itertools

import pytest

from helpers import build_config, build_servers_config, commit_all, generate_token, run_cli, write_file
from log_helpers import (
    TIME,
    format_failure,
    format_final_attempt,
    format_header,
    format_record,
    format_success,
    list_findings,
    write_home,
)

CONFIG = build_config("command: sh", "db")
MISSING_MODULE = "ModuleNotFoundError: No module named 'psycopg2'\n"
STDERR = format_header(0) + MISSING_MODULE


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_finding_has_time_cause_and_remedy(newline):
    path = write_home(CONFIG, format_failure(1).replace("\n", newline), STDERR.replace("\n", newline))
    [finding] = list_findings(path)
    assert (finding.severity, finding.line) == ("warning", 2)
    assert f"{TIME}:01" in finding.message and "psycopg2" in finding.message and "psycopg2" in finding.help
    assert "probably" not in finding.message


@pytest.mark.parametrize(
    "agent_log",
    [
        format_failure(1) + format_success(2),
        format_failure(1) + format_record(2, "MCP server 'db': revived — session healthy again after parking"),
        format_failure(1) + format_record(2, "MCP server 'db': attempting revival after initial connection failures"),
        format_failure(1).rstrip("\n"),
        format_failure(1, "other"),
        format_failure(1).replace("tools.mcp_tool", "gateway.run"),
        "    " + format_failure(1),
        '{"message": "Failed to connect to MCP server \'db\': closed"}\n',
    ],
)
def test_log_without_a_last_failure_gives_no_finding(agent_log):
    assert list_findings(write_home(CONFIG, agent_log, STDERR)) == []


@pytest.mark.parametrize(("file_name", "is_quoted"), [("config.yaml", True), (".env", False)])
def test_later_change_gives_info(file_name, is_quoted):
    path = write_home(CONFIG, format_failure(1), STDERR)
    path.with_name(file_name).touch()
    [finding] = list_findings(path)
    assert finding.severity == "info" and "Python module" in finding.message
    assert ("psycopg2" in finding.message + finding.help) == is_quoted


def test_failure_is_info_if_a_success_could_be_hidden():
    path = write_home(CONFIG + "logging:\n  level: warning\n", format_failure(1), STDERR)
    assert [finding.severity for finding in list_findings(path)] == ["info"]
    write_file(format_failure(1), write_home(CONFIG, "", STDERR).parent / "logs/errors.log")
    assert [finding.severity for finding in list_findings(path)] == ["info"]


def test_reason_continues_until_the_quoted_stderr():
    reason = f"startup failed:\nError: database is locked\n  child stderr tail (full log):\n    {MISSING_MODULE}"
    [finding] = list_findings(write_home(CONFIG, format_failure(1, reason=reason)))
    assert "database is locked" in finding.message and "psycopg2" not in finding.message


def test_secrets_of_every_server_are_removed(monkeypatch):
    secrets = [*(generate_token(seed, length=10) for seed in range(2)), "sesame", "Open/Sezme", "tulip"]
    monkeypatch.setenv("WORD", secrets[4])
    other = f"command: sh\nargs: [-p, {secrets[2]}, {secrets[3]}, '${{WORD}}']\nenv:\n  SEED: {secrets[0]}"
    config = build_servers_config(db="command: sh", other=other)
    stderr = format_header(0) + f"Error: rejected {' and '.join(secrets)}\n"
    [finding] = list_findings(write_home(config, format_failure(1), stderr, f"UNUSED={secrets[1]}\n"))
    assert "rejected" in finding.message
    assert not any(secret in finding.message + finding.help for secret in secrets)


def get_messages(bodies, agent_log, output):
    stderr = "".join(format_header(0, name) for name in bodies) + output
    agent_log += "".join(format_failure(9, name) for name in bodies)
    path = write_home(build_servers_config(**bodies), agent_log, stderr)
    return {finding.server: finding.message for finding in list_findings(path)}


@pytest.mark.parametrize("order", list(itertools.permutations("abc")))
def test_order_of_final_attempts_pairs_errors(order):
    agent_log = "".join(format_final_attempt(1 + index, name) for index, name in enumerate(order))
    output = "".join(f"ModuleNotFoundError: No module named 'library_{name}'\n" for name in order)
    messages = get_messages(dict.fromkeys("abc", "command: sh"), agent_log, output)
    for name, other in itertools.product("abc", repeat=2):
        assert "probably" in messages[name] and (f"library_{other}" in messages[name]) == (name == other)


def test_names_in_the_entry_attribute_errors():
    bodies = {"a": "command: sh\nargs: [/srv/one.py]", "b": "command: sh\nenv: {TEAM_ID: x}", "c": "command: sh"}
    traceback = 'Traceback (most recent call last):\n  File "/srv/one.py", line 1\n    import psycopg2\n'
    messages = get_messages(bodies, "", "Error: TEAM_ID is invalid\n" + traceback + MISSING_MODULE)
    assert [("psycopg2" in text, "TEAM_ID" in text) for text in messages.values()] == [
        (True, False),
        (False, True),
        (False, False),
    ]


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_indented_error_stays_with_its_first_line(order):
    outputs = {
        "a": "Error: cannot load Main\n\tjava.lang.UnsupportedClassVersionError: Main\n",
        "b": "Unknown mode: x\n",
    }
    agent_log = "".join(format_final_attempt(1 + index, name) for index, name in enumerate(order))
    messages = get_messages(dict.fromkeys("ab", "command: sh"), agent_log, "".join(map(outputs.get, order)))
    assert "UnsupportedClassVersionError" in messages["a"] and "Unknown mode" not in messages["a"]
    assert "Unknown mode" in messages["b"] and "Main" not in messages["b"]


def test_surplus_lines_do_not_prevent_pairing():
    agent_log = "".join(format_final_attempt(1 + index, name) for index, name in enumerate("abc"))
    output = MISSING_MODULE + "no cache found\nUnknown mode: x\nError: database is locked\n"
    messages = get_messages(dict.fromkeys("abc", "command: sh"), agent_log, output)
    assert "psycopg2" in messages["a"] and "locked" in messages["c"]
    assert not any("; or " in messages[name] for name in "ac")


def test_two_servers_can_have_the_same_error():
    messages = get_messages(dict.fromkeys("ab", "command: sh"), "", "no cache found\n" + MISSING_MODULE * 2)
    assert all("psycopg2" in text and "cache" not in text for text in messages.values())


def test_ambiguous_errors_are_listed_as_candidates():
    messages = get_messages(dict.fromkeys("abc", "command: sh"), "", "Error: database is locked\n" + MISSING_MODULE)
    assert all("psycopg2" in text and "; or " in text and "locked" in text for text in messages.values())


def test_error_of_another_server_does_not_explain_a_timeout():
    stderr = format_header(0) + format_header(0, "other") + MISSING_MODULE
    [finding] = list_findings(write_home(CONFIG, format_failure(59, reason="CancelledError"), stderr))
    assert "timeout" in finding.message and "psycopg2" not in finding.message


def test_explaining_finding_cites_the_log_unless_it_is_ignored():
    agent_log = format_failure(1, reason="missing executable 'absent-mcp'")
    path = write_home(build_config("command: absent-mcp", "db"), agent_log)
    [finding] = list_findings(path, "command-not-found")
    assert f"{TIME}:01" in finding.message and finding.severity != "info"
    assert list_findings(path) == []
    assert len(list_findings(path, ignore=("command-not-found",))) == 1


def test_explaining_info_becomes_a_warning():
    config = build_config("url: https://db.example.com/mcp\nauth: oauth", "db")
    path = write_home(config, format_failure(1, reason="Client error '401 Unauthorized'"))
    assert [finding.severity for finding in list_findings(path, "missing-oauth-login")] == ["warning"]


def test_evidence_fails_no_hook_and_the_summary_says_whether_logs_were_read():
    path = write_home(CONFIG, format_failure(1), STDERR)
    commit_all(cwd=path.parent)
    result = run_cli("check", path)
    assert result.returncode == 1 and "logs were read" in result.stdout
    for options in (["--pre-commit"], ["--new-only", "--since", "HEAD"], ["--no-host"]):
        result = run_cli("check", "config.yaml", *options, cwd=path.parent)
        assert result.returncode == 0 and "logged-failure" not in result.stdout
    write_file("another format\n", path.parent / "logs/agent.log")
    assert "logs were not read" in run_cli("check", path).stdout
