"""Start-up failures of real servers and runtimes, and a runner that lets real Hermes log them."""

import json
import os
import re
from datetime import UTC, datetime
from typing import NamedTuple

import trustme

from helpers import TESTS, TOOLS, require_loopback_only, require_program, run_command, write_file

HEALTHY_SERVER = "healthy"
GIT_SERVER = str(TOOLS / "git-server/bin/mcp-server-git")
SERVER_PYTHON = str(TOOLS / "git-server/bin/python")
# logging_hermes_probe.py listens on these ports, in a private network namespace.
HTTP_URL = "http://127.0.0.1:8801"
UNTRUSTED_URL = "https://127.0.0.1:8802"
EXPIRED_URL = "https://127.0.0.1:8803"

SETTINGS_SCRIPT = """\
from pydantic import BaseModel

class Settings(BaseModel):
    pool_size: int

Settings(pool_size="ten")
"""
# An ELF header for a machine type that no kernel or emulator runs.
FOREIGN_EXECUTABLE = b"\x7fELF\x02\x01\x01" + bytes(9) + b"\x02\x00\xfe\x7f" + bytes(200)
FUTURE_CLASS_FILE = b"\xca\xfe\xba\xbe\x00\x00\x00\x63" + bytes(32)


class Injection(NamedTuple):
    """`cause` is a regular expression for the text that names the root cause. `$HOME` in `entry` is substituted."""

    cause: str
    entry: dict
    files: dict = {}


def build_entry(command, *arguments, **environment):
    return {"command": command, "args": list(arguments)} | ({"env": environment} if environment else {})


INJECTIONS = {
    "history": Injection("not a valid Git repository", build_entry(GIT_SERVER, "--repository", "$HOME")),
    "commits": Injection("No such option", build_entry(GIT_SERVER, "--repo-path", "$HOME")),
    "branches": Injection("Bad git executable|git executable must be", build_entry(GIT_SERVER, PATH="$HOME")),
    "clock": Injection("invalid --local-timezone", build_entry("mcp-server-time", "--local-timezone", "Europe/Berln")),
    "documents": Injection(
        "directories are accessible|Cannot access directory|documents.* (does not exist|is missing)",
        build_entry("mcp-server-filesystem", "$HOME/unmounted/documents"),
    ),
    "demo": Injection("Unknown transport", build_entry("mcp-server-everything", "http")),
    "tickets": Injection(
        "E404|404 Not Found",
        build_entry(
            "npx", "-y", "@acme/tickets-mcp@1.0.0", npm_config_registry=HTTP_URL, npm_config_update_notifier="false"
        ),
    ),
    "wiki": Injection(
        "not found in the cache|network was disabled",
        build_entry("uvx", "--offline", "acme-wiki-mcp==1.0.0", UV_PYTHON=SERVER_PYTHON, UV_DEFAULT_INDEX=HTTP_URL),
    ),
    "sandbox": Injection(
        "connect to the docker (daemon|API)",
        build_entry("docker", "run", "-i", "--rm", "acme/sandbox:1.0", DOCKER_HOST="unix://$HOME/docker.sock"),
    ),
    "intranet": Injection(
        "unable to get local issuer|not trusted|untrusted|unknown (CA|issuer|authority)",
        {"url": f"{UNTRUSTED_URL}/mcp"},
    ),
    "billing": Injection("expired", {"url": f"{EXPIRED_URL}/mcp", "ssl_verify": "$HOME/ca.pem"}),
    "catalog": Injection("Bad Gateway|HTTP 502", {"url": f"{HTTP_URL}/502"}),
    "metrics": Injection(
        "WRONG_VERSION_NUMBER|record.layer.failure|plain HTTP|not speak TLS", {"url": "https://127.0.0.1:8801/mcp"}
    ),
    "calendar": Injection(
        "EADDRINUSE|already in use",
        build_entry("node", "$HOME/calendar.js"),
        {"calendar.js": 'require("node:http").createServer().listen(8801, "127.0.0.1");\n'},
    ),
    "embeddings": Injection(
        "out of memory",
        build_entry("node", "--max-old-space-size=16", "$HOME/embeddings.js"),
        {"embeddings.js": "const rows = [];\nfor (;;) rows.push(new Array(1e5).fill(0.5));\n"},
    ),
    "warehouse": Injection(
        "pool_size|valid integer", build_entry(SERVER_PYTHON, "$HOME/warehouse.py"), {"warehouse.py": SETTINGS_SCRIPT}
    ),
    "contacts": Injection(
        "Psych::SyntaxError|did not find expected",
        build_entry("ruby", "$HOME/contacts.rb"),
        {"contacts.rb": 'require "yaml"\nYAML.load_file("#{__dir__}/contacts.yml")\n', "contacts.yml": "a: [1\nb: 2\n"},
    ),
    "reports": Injection(
        "UnsupportedClassVersionError|more recent version of the Java",
        build_entry("java", "-cp", "$HOME", "Reports"),
        {"Reports.class": FUTURE_CLASS_FILE},
    ),
    "cluster": Injection(
        "Exec format error|architecture", build_entry("$HOME/cluster-mcp"), {"cluster-mcp": FOREIGN_EXECUTABLE}
    ),
    "notes": Injection(
        "source: not found",
        build_entry("$HOME/notes.sh"),
        {"notes.sh": "#!/bin/sh\nset -e\nsource ~/notes/bin/activate\nexec notes-mcp\n"},
    ),
}


def write_certificates(home):
    trusted_ca = trustme.CA()
    validity = {"not_before": datetime(2020, 1, 1, tzinfo=UTC), "not_after": datetime(2021, 1, 1, tzinfo=UTC)}
    certificates = {
        "untrusted": trustme.CA().issue_cert("127.0.0.1"),
        "expired": trusted_ca.issue_cert("127.0.0.1", **validity),
    }
    write_file(trusted_ca.cert_pem.bytes(), home / "ca.pem")
    for name, certificate in certificates.items():
        write_file(certificate.private_key_and_cert_chain_pem.bytes(), home / f"{name}.pem")


def write_home(home, names):
    """Write a config with a healthy server and the injections `names`."""
    entries = {HEALTHY_SERVER: build_entry(require_program("mcp-server-filesystem"), str(home))}
    for name in names:
        injection = INJECTIONS[name]
        entry = entries[name] = json.loads(json.dumps(injection.entry).replace("$HOME", str(home)))
        if "/" not in entry.get("command", "/"):
            entry["command"] = require_program(entry["command"])
        for file_name, content in injection.files.items():
            write_file(content, home / file_name).chmod(0o755)
    write_certificates(home)
    lines = [f"  {name}: {json.dumps(entry)}\n" for name, entry in entries.items()]
    write_file("mcp_servers:\n" + "".join(lines), home / ".hermes/config.yaml")


def build_environment(home, version):
    node_directory = os.path.dirname(require_program("node"))
    return {
        "PATH": f"{TOOLS}/hermes-{version}/bin:{node_directory}:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "HOME": str(home),
        "HERMES_MANAGED_DIR": str(home / "managed"),
        "HERMES_DISABLE_LAZY_INSTALLS": "1",
        "OSV_ENDPOINT": f"{HTTP_URL}/404",  # Hermes looks up npx and uvx packages before it starts them.
    }


def run_hermes(home, version):
    python = require_program(str(TOOLS / f"hermes-{version}/bin/python"))
    command = [*require_loopback_only(), python, TESTS / "logging_hermes_probe.py"]
    result = run_command(*command, env=build_environment(home, version), cwd=home)
    assert result.returncode == 0, result.stderr


def matches_cause(name, text):
    return bool(re.search(INJECTIONS[name].cause, text, re.IGNORECASE))
