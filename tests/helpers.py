import json
import os
import random
import shutil
import signal
import string
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import trustme
from cryptography.hazmat.primitives import serialization

from hermes_mcp_lint import Settings, lint_text
from hermes_mcp_lint.check.fix_loop import apply_fixes
from hermes_mcp_lint.check.loader import LoadOptions, load_file
from hermes_mcp_lint.document.source import Source

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent
CASES = TESTS / "cases"
TOOLS = ROOT / ".tools"
STDIO_SERVER = str(TESTS / "stdio_server.py")
PROGRAMS = Path(sys.executable).parent
LINTER = str(PROGRAMS / "hermes-mcp-lint")
STDIO = "command: files-mcp\n"
HTTP = "url: https://files.example.com/mcp\n"
LOOPBACK_ONLY = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def build_config(body, name="files"):
    """Return a config with one entry, `name`, whose content is `body`."""
    return f"mcp_servers:\n  {name}:\n" + textwrap.indent(body.rstrip("\n") + "\n", "    ")


def build_stdio_entry(*arguments, **extra_keys):
    """Return the body of an entry that starts stdio_server.py with `arguments`."""
    keys = {"command": sys.executable, "args": [STDIO_SERVER, *arguments], **extra_keys}
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())


def build_servers_config(**bodies):
    return "mcp_servers:\n" + "".join(build_config(body, name).partition("\n")[2] for name, body in bodies.items())


def lint_config(text, version=None, path=None, **settings):
    return lint_text(text, path, Settings(hermes_version=version, **settings))


def summarize_findings(findings):
    """Format API or JSON `findings` as in "error invalid-value, info unknown-key"."""
    fields = [finding if isinstance(finding, dict) else finding._asdict() for finding in findings]
    return ", ".join(f"{finding['severity']} {finding['rule']}" for finding in fields)


def write_file(content, path="config.yaml"):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def run_command(*command, **options):
    defaults = {"capture_output": True, "encoding": "utf-8", "errors": "replace", "timeout": 300}
    return subprocess.run(list(map(str, command)), **{"input": ""} | defaults | options)


def run_cli(*arguments, **options):
    result = run_command(LINTER, *arguments, **options)
    assert "Traceback" not in (result.stderr or "") and "internal error" not in (result.stderr or ""), result.stderr
    return result


def run_cli_json(*arguments, **options):
    result = run_cli(*arguments, "--format", "json", **options)
    assert result.stdout, result.stderr
    return json.loads(result.stdout)


def get_finding_summary(*arguments, **options):
    return summarize_findings(run_cli_json("check", *arguments, **options)["findings"])


def restore_sigint():
    """For `preexec_fn`: a background test run would otherwise pass on an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def run_git(*arguments, **options):
    result = run_command("git", "-c", "user.name=tests", "-c", "user.email=tests@example.com", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def commit_all(**options):
    run_git("init", "--quiet", **options)
    run_git("add", "--all", **options)
    run_git("commit", "--quiet", "--allow-empty", "--message", "Commit the test files", **options)
    return run_git("rev-parse", "HEAD", **options)


def copy_project(destination):
    """Copy the working tree into a new repository at `destination`, and return its commit."""
    ignore_files = shutil.ignore_patterns(".git", ".tools", ".venv", "build", "node_modules", "*cache*", "*.egg-info")
    shutil.copytree(ROOT, destination, ignore=ignore_files)
    return commit_all(cwd=destination)


def generate_token(seed=0, prefix="", length=32):
    rng = random.Random(seed)
    return prefix + "".join(rng.choice(string.digits if n % 4 == 1 else string.ascii_letters) for n in range(length))


def require_program(program):
    """Return the path of `program` in .tools, this virtual environment or PATH, or skip the test."""
    directories = [TOOLS / "conda/bin", TOOLS / "npm/node_modules/.bin", TOOLS / "time-server/bin", PROGRAMS]
    directories += [TOOLS / "containers/bin", TOOLS / "pipx/bin"]
    path = shutil.which(program, path=os.pathsep.join([*map(str, directories), os.environ["PATH"]]))
    return path or pytest.skip(f"{program} is not installed; see .ci/install-real-parts")


def require_loopback_only():
    if not (shutil.which("unshare") and run_command(*LOOPBACK_ONLY, "true").returncode == 0):
        pytest.skip("needs `unshare` and `ip` to isolate a third-party program from the network")
    return LOOPBACK_ONLY


class Certificates:
    """A CA, a server's certificate for 127.0.0.1, and a client's in every form that Hermes takes."""

    PASSPHRASE = "1234"

    def __init__(self, directory):
        self.directory = directory
        self.ca = trustme.CA()
        client = self.ca.issue_cert("client.example.com")
        key = serialization.load_pem_private_key(client.private_key_pem.bytes(), None)
        encryption = serialization.BestAvailableEncryption(self.PASSPHRASE.encode())
        files = {
            "ca.pem": self.ca.cert_pem.bytes(),
            "server.pem": self.ca.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.bytes(),
            "client.pem": client.private_key_and_cert_chain_pem.bytes(),
            "client.crt": client.cert_chain_pems[0].bytes(),
            "client.key": client.private_key_pem.bytes(),
            "locked.key": key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption),
        }
        for name, content in files.items():
            write_file(content, directory / name)


def list_registered_tools(text, *options, path="config.yaml", **run_options):
    """Map each server to its registered tool names, or to the error if it could not be listed."""
    views = run_cli_json("tools", write_file(text, path), "--connect", *options, **run_options)["servers"]
    return {view["name"]: view["error"] or view["registered"] for view in views}


def load_config_file(text, settings=None, path=None, name="config.yaml"):
    return load_file(Source(path or name, text), settings or Settings(), path, LoadOptions())


def fix_text(text, *, unsafe=False):
    return apply_fixes(load_config_file(text), unsafe=unsafe)[0].source.encode().decode()
