"""Interleaved timing, so that a change in the machine's load affects every compared task alike."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from subprocess import PIPE

PROGRAMS = Path(sys.executable).parent
LINTER = PROGRAMS / "hermes-mcp-lint"
MAX_FRACTIONAL_MILLISECONDS = 20


def parse_options(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rounds", type=int, help="replace the number of rounds of every row")
    parser.add_argument("--match", default="", help="measure only the rows whose label contains this text")
    return parser.parse_args()


def measure_medians(tasks, round_count):
    """Return the median duration of each of `tasks` over `round_count` interleaved rounds."""
    rounds = [[measure_duration(task) for task in tasks] for _ in range(round_count)]
    return [statistics.median(durations) for durations in zip(*rounds, strict=True)]


def measure_duration(task):
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def build_environment(home):
    """`home` is the Hermes home, or None to keep the caller's. Bytecode is cached, as in an installation."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return environment | ({"HERMES_HOME": str(home)} if home else {})


def build_process_task(command, directory, *, is_home=False, expected_text=""):
    return partial(run_process, command, directory, build_environment(directory if is_home else None), expected_text)


def run_process(command, directory, environment, expected_text):
    """Exit unless the output contains `expected_text`, which shows that the timed feature ran."""
    result = subprocess.run(command, cwd=directory, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    output = result.stdout + result.stderr
    if result.returncode not in (0, 1) or expected_text.encode() not in output:
        sys.exit(f"{command[:6]}: exit status {result.returncode}, expected {expected_text!r}:\n{output.decode()}")


def format_duration(seconds):
    milliseconds = seconds * 1000
    if milliseconds < 1:
        return f"{milliseconds:.2f} ms"
    return f"{milliseconds:.1f} ms" if milliseconds < MAX_FRACTIONAL_MILLISECONDS else f"{milliseconds:,.0f} ms"


def print_header(*cells):
    print_row(*cells)
    print("|-" * len(cells) + "|")


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


class EditorSession:
    """A language server with the config at `path` open. Use it as a context manager."""

    def __init__(self, path, *, is_home=False):
        self._text = path.read_text()
        self._document = {"uri": path.as_uri(), "version": 0}
        environment = build_environment(path.parent if is_home else None)
        self._process = subprocess.Popen([LINTER, "lsp"], env=environment, stdin=PIPE, stdout=PIPE)
        literal_support = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}
        self._send_message("initialize", {"capabilities": {"textDocument": {"codeAction": literal_support}}}, id=0)
        self._read_message()
        self._send_message("initialized", {})
        document = self._document | {"languageId": "yaml", "text": self._text}
        self._send_message("textDocument/didOpen", {"textDocument": document})
        self.diagnostics = self._read_message()["params"]["diagnostics"]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.__exit__(*exception)

    def edit_text(self):
        """Send an edit, and wait for its diagnostics."""
        self._document["version"] += 1
        change = {"text": f"{self._text}# edit {self._document['version']}\n"}
        self._send_message("textDocument/didChange", {"textDocument": self._document, "contentChanges": [change]})
        while self._read_message()["params"].get("version") != self._document["version"]:
            pass

    def request_code_actions(self):
        """Request the actions at the first diagnostic, as an editor does when the cursor moves there."""
        diagnostic = self.diagnostics[0]
        params = {"textDocument": self._document, "range": diagnostic["range"]}
        self._send_message("textDocument/codeAction", params | {"context": {"diagnostics": [diagnostic]}}, id=1)
        assert self._read_message()["result"], "the response has no code action"

    def _send_message(self, method, params, **fields):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def _read_message(self):
        headers = dict(line.split(b":") for line in iter(self._process.stdout.readline, b"\r\n"))
        return json.loads(self._process.stdout.read(int(headers[b"Content-Length"])))
