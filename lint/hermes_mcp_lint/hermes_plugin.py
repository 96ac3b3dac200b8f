"""The Hermes plugin `mcp-lint`: reports what a tool call changed in the MCP configuration.

`hermes-mcp-lint install-plugin` copies this file and overwrites edits. It runs on Hermes's Python (3.11 or later), so
it imports only the standard library and Hermes, and calls the linter as a process.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple

TIMEOUT_SECONDS = 15.0  # Hermes abandons a hook after 30 s.
MAX_CONFIG_BYTES = 1024 * 1024  # The linter's size limit.
MAX_REPORT_LENGTH = 4000
MAX_OPEN_CALLS = 256  # A blocked call starts and never finishes.
LONG_RESULT_LENGTH = 4000  # Hermes may replace a longer result with a preview of its start.
TIMESTAMP_RESOLUTION_SECONDS = 2
COMMANDS = ("check", "tools")
ERROR_PREFIX = "hermes-mcp-lint: "
SEVERITIES = ("error", "warning", "info")


class LinterFailure(Exception):
    """The linter produced no report; the message names the cause and contains no secret."""


class ConfigState(NamedTuple):
    signature: tuple[int, ...] | None
    """The file's metadata; None if a further write might not change it."""
    content: bytes | None
    """None if the file is missing or unreadable."""


def get_home() -> str:
    """Return the home of the current call: a gateway serves several profiles, so HERMES_HOME does not suffice."""
    from hermes_constants import get_hermes_home  # noqa: PLC0415 (exists only inside Hermes)

    return os.path.abspath(str(get_hermes_home()))


def get_config_path(home: str) -> str:
    return os.path.join(home, "config.yaml")


def read_config_state(home: str, cached: ConfigState | None) -> ConfigState:
    path = get_config_path(home)
    try:
        status = os.stat(path)
        signature = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if cached and cached.signature == signature:
            return cached
        if not os.path.isfile(path):  # Opening a pipe would block.
            return ConfigState(None, None)
        is_recent = time.time() - max(status.st_mtime, status.st_ctime) < TIMESTAMP_RESOLUTION_SECONDS
        with open(path, "rb") as file:
            return ConfigState(None if is_recent else signature, file.read(MAX_CONFIG_BYTES + 1))
    except OSError:
        return ConfigState(None, None)


def run_linter(home: str, command: str, *options: str) -> tuple[int, str]:
    """Return the exit status and the standard output of `command` for the config in `home`."""
    try:
        with open(os.path.join(os.path.dirname(__file__), "linter.json"), encoding="utf-8") as file:
            program = json.load(file)["command"]
        process = subprocess.run(
            [*program, command, get_config_path(home), *options],
            cwd=home,
            env={**os.environ, "HERMES_HOME": home},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise LinterFailure(f"the linter did not finish within {TIMEOUT_SECONDS:g} s") from None
    except (OSError, ValueError, LookupError, TypeError):
        raise LinterFailure("the linter is missing; run `hermes-mcp-lint install-plugin` again") from None
    # Only the linter's own messages are masked; any other line could quote a secret.
    errors = [line for line in process.stderr.splitlines() if line.startswith(ERROR_PREFIX)]
    if not process.stdout:
        cause = f"the linter exited with status {process.returncode}; run `hermes-mcp-lint install-plugin` again"
        raise LinterFailure("; ".join(line.removeprefix(ERROR_PREFIX) for line in errors) or cause)
    return process.returncode, "\n".join([process.stdout.rstrip(), *([] if "json" in options else errors)])


def compare_config(home: str, earlier_content: bytes) -> Any:
    """Return the JSON report of what is new since `earlier_content`."""
    with tempfile.TemporaryDirectory(prefix="mcp-lint-") as directory:  # Mode 0700: the copy contains secrets.
        copy_path = os.path.join(directory, "config.yaml")
        with open(copy_path, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(earlier_content)
        _, output = run_linter(home, "check", "--since-file", copy_path, "--new-only", "--format", "json")
    return json.loads(output)


def format_report(report: Any) -> str:
    lines = [f"not fully checked: {error['message']}" for error in report["errors"]]
    for finding in sorted(report["findings"], key=lambda finding: SEVERITIES.index(finding["severity"])):
        lines.append("{path}:{line}: {severity}: {message} [{rule}]\n  help: {help}".format_map(finding))
    return "\n".join(["config.yaml changed during this call. New findings:", *lines]) if lines else ""


def truncate_report(text: str) -> str:
    if len(text) <= MAX_REPORT_LENGTH:
        return text
    return f"{text[:MAX_REPORT_LENGTH]}\n[truncated; run `hermes mcp-lint` for the current findings]"


def attach_note(result: str, note: str) -> str:
    """Return `result` with `note`. JSON stays valid, and the text of `result` is not serialized again."""
    is_long = len(result) > LONG_RESULT_LENGTH
    try:
        value = json.loads(result)
    except (ValueError, RecursionError):
        return f"mcp-lint: {note}\n\n{result}" if is_long else f"{result}\n\nmcp-lint: {note}"
    is_extensible = isinstance(value, dict) and "mcp_lint" not in value
    members = result.strip()[1:-1].strip() if is_extensible else f'"result": {result}'
    note_member = f'"mcp_lint": {json.dumps(note)}'
    ordered_members = (note_member, members) if is_long else (members, note_member)
    return "{" + ", ".join(filter(None, ordered_members)) + "}"


class ChangeMonitor:
    """Compares the config at the start and at the end of each tool call. One process may serve several homes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()  # Never held during I/O: a slow `pre_tool_call` hook blocks the tool.
        self._states: dict[str, ConfigState] = {}
        self._open_calls: dict[tuple[str, str, str], ConfigState] = {}
        self._substitutes: dict[str, tuple[bytes | None, bytes | None]] = {}
        """By home: a deleted, unparsable or unchecked content, and the content before it, which stays the baseline."""
        self._failing_homes: set[str] = set()

    def _refresh_state(self, home: str) -> ConfigState:
        state = self._states[home] = read_config_state(home, self._states.get(home))
        return state

    def start_call(self, session_id: str = "", tool_call_id: str = "", **_: Any) -> None:
        with suppress(Exception):
            home = get_home()
            state = self._refresh_state(home)
            with self._lock:
                self._open_calls[home, session_id, tool_call_id] = state
                if len(self._open_calls) > MAX_OPEN_CALLS:
                    del self._open_calls[next(iter(self._open_calls))]

    def finish_call(self, result: Any = None, session_id: str = "", tool_call_id: str = "", **_: Any) -> str | None:
        """Return the replacement for `result`, or None to keep it."""
        with suppress(Exception):
            home = get_home()
            with self._lock:
                before = self._open_calls.pop((home, session_id, tool_call_id), None) or self._states.get(home)
            after = self._refresh_state(home)
            if before and before.content != after.content and isinstance(result, str):
                note = self._describe_change(home, before.content, after.content)
                return attach_note(result, truncate_report(note)) if note else None
        return None

    def _describe_change(self, home: str, before: bytes | None, after: bytes | None) -> str:
        if (substitute := self._substitutes.get(home)) and substitute[0] == before:
            before = substitute[1]
        self._substitutes[home] = (after, before)
        if after is None:
            return "config.yaml was deleted or became unreadable during this call."
        try:
            report = compare_config(home, before or b"")
            note = format_report(report)
        except LinterFailure as failure:
            return self._describe_first_failure(home, str(failure))
        except Exception as error:  # Its message could quote a secret.
            return self._describe_first_failure(home, f"the comparison raised {type(error).__name__}")
        self._failing_homes.discard(home)
        if report["files"] and all(finding["rule"] != "invalid-yaml" for finding in report["findings"]):
            self._substitutes.pop(home, None)
        return note

    def _describe_first_failure(self, home: str, cause: str) -> str:
        with self._lock:
            if home in self._failing_homes:
                return ""
            self._failing_homes.add(home)
        return f"config.yaml changed and was not checked: {cause}. This notice is not repeated."


def run_command(command: str) -> tuple[int, str]:
    try:
        return run_linter(get_home(), command)
    except LinterFailure as failure:
        return 2, f"mcp-lint: {failure}"


def handle_slash_command(raw_arguments: str) -> str:
    """No text of `raw_arguments` reaches the linter, so a chat participant cannot connect or unmask."""
    command = raw_arguments.strip() or "check"
    if command not in COMMANDS:
        return "Usage: /mcp-lint [check|tools]"
    return truncate_report(run_command(command)[1])


def add_cli_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lint_command", nargs="?", choices=COMMANDS, default="check", help="the report [check]")


def handle_cli_command(arguments: argparse.Namespace) -> None:
    exit_status, output = run_command(arguments.lint_command)
    print(output)
    sys.exit(exit_status)  # Hermes 0.19.0 ignores the return value.


def register(context: Any) -> None:
    monitor = ChangeMonitor()
    description = "Check the MCP configuration, or list the tools that it exposes"
    context.register_hook("pre_tool_call", monitor.start_call)
    context.register_hook("transform_tool_result", monitor.finish_call)
    context.register_cli_command("mcp-lint", description, add_cli_arguments, handle_cli_command)
    context.register_command("mcp-lint", handle_slash_command, description)
