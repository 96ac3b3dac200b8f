"""Fuzzes one reader with atheris: `python scripts/fuzz.py TARGET -max_total_time=300`.

The other arguments go to libFuzzer, which saves a failing input in the working directory.
"""

import argparse
import json
import os
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from copy import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, get_args

import atheris

with atheris.instrument_imports(include=["hermes_mcp_lint"]):
    import pkgutil

    import hermes_mcp_lint

    # Only modules that are imported here are instrumented, and the package imports most of them lazily.
    for module in pkgutil.walk_packages(hermes_mcp_lint.__path__, "hermes_mcp_lint."):
        if module.name.split(".")[1] not in ("__main__", "cli", "client", "hermes_plugin", "lsp", "report"):
            __import__(module.name)

from hermes_mcp_lint import CannotCheck, Settings
from hermes_mcp_lint.access.acceptance import list_required_grants
from hermes_mcp_lint.check.change_reports import compare_with_revision, compare_with_version
from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.deployment_loader import EarlierCopy, LoadOptions
from hermes_mcp_lint.check.fix_diff import render_masked_diff
from hermes_mcp_lint.check.fix_loop import apply_fixes
from hermes_mcp_lint.check.loader import load_file
from hermes_mcp_lint.check.tool_reports import build_tool_report, list_loaded_names
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.hermes.deployment.lazy import compute_fingerprint
from hermes_mcp_lint.hermes.gateway_variables import expand_gateway_variable, parse_gateway_dotenv
from hermes_mcp_lint.hermes.launchers import COMMAND_INDEX, parse_launch
from hermes_mcp_lint.hermes.schema import get_server_schema
from hermes_mcp_lint.hermes.versions import parse_target
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.settings.acceptance_file import Acceptance, parse_acceptances, serialize_acceptances
from hermes_mcp_lint.settings.settings_file import read_settings
from hermes_mcp_lint.tool_lists import catalog
from hermes_mcp_lint.tool_lists.identity import compute_identity
from hermes_mcp_lint.tool_lists.snapshot import parse_snapshot, serialize_snapshot
from hermes_mcp_lint.tool_lists.tool_list import Tool, ToolList

ROOT = Path(__file__).resolve().parent.parent
# `unused-tool` raises `CannotCheck` without a `state.db`, which would skip the remaining checks.
SETTINGS = Settings(hermes_version=">=0.13.0", select=tuple(get_rules()), ignore=("unused-tool",), host=False)
DEPLOYMENT_SETTINGS = SETTINGS._replace(hermes_version=">=0.19.0", host=True, managed_dir="managed")
HOME_SETTINGS = DEPLOYMENT_SETTINGS._replace(hermes_version="0.22.2")
DICTIONARY = [
    *get_server_schema()["properties"],
    *("<<: *a", "&a ", "*a", "${A}", "!!set ", "!!str ", "? ", "---\n", "\r\n", ": |\n"),
    *("null", "true", "[]", "{}", '""', "1e999", "NaN", "\\ud800", "\\u0000", "no_mcp", "${PLUGIN_ROOT}"),
]

CONFIG = """\
mcp_servers:
  files:
    command: npx
    args: [-y, "@example/files-mcp@1.2.3"]
    env: {FILES_TOKEN: "${FILES_TOKEN}"}
    tools: {exclude: ["delete_*"]}
    lazy: true
  docs:
    url: https://docs.example.com/mcp
    headers: {Authorization: "Bearer ${DOCS_TOKEN}"}
platform_toolsets: {telegram: [docs]}
plugins: {enabled: [notes]}
"""
CRON_JOBS = '{"jobs": [{"id": "a1", "name": "digest", "enabled": true, "enabled_toolsets": ["web", "files"]}]}'
PLUGIN_MANIFEST = '{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "notes"}'
PLUGIN_SERVERS = """{"$schema": "https://agent-plugins.org/schemas/1.0.0/mcp.schema.json", "mcpServers": {
"local": {"type": "stdio", "command": "./server", "args": ["${PLUGIN_ROOT}"], "env": {"A": "b"}, "cwd": "./"},
"remote": {"type": "streamable-http", "url": "https://notes.example.com/mcp", "headers": {"A": "b"}}}}"""
DOTENV = "# tokens\nFILES_TOKEN=abc\nexport DOCS_TOKEN=\"Bearer ${FILES_TOKEN}\"\nHTTPS_PROXY='a'\nHERMES_SAFE_MODE=0\n"
SETTINGS_TOML = """\
hermes-version = ">=0.19"
ignore = ["unknown-key"]
severity = {inline-secret = "error"}
per-file-ignores = {"**/a*.yaml" = ["unknown-key"]}
per-server-ignores = {"f*" = ["unknown-key"]}
[policy]
allowed-hosts = ["*.example.com", "[::1]"]
allowed-commands = ["@example/*", "mcp-server-git"]
denied-tools = ["delete_*", "files/[a-m]?*"]
read-only-servers = ["files"]
[policy.platforms.telegram]
allowed-servers = ["docs"]
[policy.files."*.yaml"]
denied-tools = ["write_*"]
"""
AGENT_LOG = """\
2026-11-02 09:30:02,000 WARNING tools.mcp_tool: MCP server 'files' initial connection failed (attempt 1/3): closed
2026-11-02 09:30:04,000 WARNING tools.mcp_tool: MCP server 'files' failed initial connection after 3 attempts: closed
2026-11-02 09:30:04,000 WARNING tools.mcp_tool: MCP server 'notes' failed initial connection after 3 attempts: closed
2026-11-02 09:30:05,000 WARNING tools.mcp_tool: Failed to connect to MCP server 'files' (command=npx): Connection closed
2026-11-02 09:30:05,000 WARNING [a1] tools.mcp_tool: Failed to connect to MCP server 'docs': 401 Unauthorized
{"error": {"message": "expired token"}}
"""
REGISTRATION_LOG = """\
2026-11-02 09:30:09,000 INFO tools.mcp_tool: MCP server 'files' (stdio): registered 1 tool(s): mcp__files__read_file
2026-11-02 09:30:10,000 INFO tools.mcp_tool: MCP server 'docs': revived
"""
STDERR_LOG = """\
===== [2026-11-02 09:30:00] starting MCP server 'notes' =====
===== [2026-11-02 09:30:01] starting MCP server 'files' =====
Error: Cannot find module '/srv/files.js'
    at Module._load (node:internal/modules/cjs/loader:1)
2026-11-02 09:30:03,000 ===== starting MCP server 'files' =====
2026-11-02 09:30:03,100 {"level": 50, "msg": "listen EADDRINUSE :::80"}
Traceback (most recent call last):
  File "server.py", line 1, in <module>
ModuleNotFoundError: No module named 'mcp'
"""
MESSAGE_ROWS = """\
1\ta\ttool\tmcp__files__read_file\tc1\t\t1700000000.5
2\ta\tassistant\t\t\t[{"id": "c2", "function": {"name": "tool_call", "arguments": {"name": "mcp_docs_a"}}}]\t1.79e9"""
COMMAND_LINES = [
    "npx\n-y\n--package=a@1\n@example/files-mcp@^1.2\n--port\n80",
    "uvx\n--from\ngit+https://example.com/a@main\n--with\nb[c]==1.2\nserver",
    "docker\nrun\n-it\n--rm\n-e\nA=b\n-v\n/a:/b\nghcr.io/a/b:1.2.3@sha256:00",
    "env\nA=b\nsudo\n-u\nme\nbash\n-lc\ncd '/a' && exec uv run server.py",
    "cmd\n/c\nnpx\nmcp-remote\nhttp://example.com/mcp\n--header\nA: b",
    "ssh\n-p\n22\nme@example.com\nwsl\npwsh\n-Command\npython -m server",
]
DEPLOYMENT_FILES = {
    "config.yaml": CONFIG,
    "managed/config.yaml": "",
    "plugins/notes/plugin.json": PLUGIN_MANIFEST,
    "plugins/notes/mcp.json": PLUGIN_SERVERS,
}


class FuzzTarget(NamedTuple):
    """`check_input` may raise only `CannotCheck`. `seeds` are the initial corpus; the first must not raise."""

    check_input: Callable[[bytes], None]
    seeds: list[str]


def write_file(path: str, content: bytes) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)


def load_config(content: bytes) -> ConfigFile:
    name = "notes.md" if content.startswith(b"```") else "config.yaml"
    return load_file(Source.decode(name, content), SETTINGS, None, LoadOptions())


def load_deployment(settings: Settings = HOME_SETTINGS, earlier_copy: EarlierCopy | None = None) -> ConfigFile:
    return load_file(Source("config.yaml", CONFIG), settings, "config.yaml", LoadOptions(earlier_copy=earlier_copy))


def publish_findings(file: ConfigFile) -> None:
    for finding in file.iterate_findings(with_fixes=True):
        assert 0 <= finding.span.start <= finding.span.end <= len(finding.document.source.text), "span out of range"
        file.publish_finding(finding)


def build_reports(file: ConfigFile) -> None:
    """Compute the findings, the tool report and a version comparison of `file`."""
    publish_findings(file)
    list_loaded_names(file)
    for deployment in file.deployments:
        build_tool_report(deployment, file.masker)
    compare_with_version(file, parse_target("0.19.0", "the fuzzer"))


def check_config(content: bytes) -> None:
    build_reports(load_config(content))


def check_fixer(content: bytes) -> None:
    file = load_config(content)
    for unsafe in (False, True):
        fixed_file, _ = apply_fixes(file, unsafe=unsafe)
        render_masked_diff(file, fixed_file)
        assert not apply_fixes(fixed_file, unsafe=unsafe)[1], "apply_fixes is not idempotent"
        for old, new in zip(file.deployments, fixed_file.deployments, strict=True):
            assert new.document.root or not old.document.root, "the fixed document does not parse"


def check_side_file(path: str, content: bytes) -> None:
    write_file(path, content)
    build_reports(load_deployment(DEPLOYMENT_SETTINGS))


def check_evidence(path: str, content: bytes, *, with_usage: bool = False) -> None:
    """Replace the file `path` that Hermes writes, and compute the reports that read it."""
    write_file(path, content)
    file = load_deployment(HOME_SETTINGS._replace(ignore=()) if with_usage else HOME_SETTINGS)
    publish_findings(file)
    build_tool_report(file.deployments[0], file.masker, with_usage=with_usage)


def check_log(name: str, content: bytes) -> None:
    """`errors.log` is read only for a server that `agent.log` does not name."""
    write_file("logs/agent.log", (REGISTRATION_LOG.replace("'", "'_") if name == "errors.log" else AGENT_LOG).encode())
    write_file("logs/mcp-stderr.log", STDERR_LOG.encode())
    check_evidence(f"logs/{name}", content)


def check_database(content: bytes) -> None:
    """Parse each line as a row of `messages`, with tab-separated columns. An empty column is NULL."""
    lines = content.decode(errors="replace").split("\n")
    rows = [[value or None for value in [*line.split("\t"), *[""] * 6][:7]] for line in lines]
    with closing(sqlite3.connect(":memory:", autocommit=True)) as connection:
        connection.executescript("""
            CREATE TABLE sessions AS SELECT 'a' AS id, 'cli' AS source;
            CREATE TABLE messages (id INTEGER, session_id, role, tool_name, tool_call_id, tool_calls, timestamp REAL);
        """)
        connection.executemany("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        database = connection.serialize()
    check_evidence("state.db", database, with_usage=True)


def load_widened_deployment() -> ConfigFile:
    earlier_config = CONFIG.replace("delete_*", "*_file").replace("docs", "wiki")
    return load_deployment(earlier_copy=EarlierCopy("earlier.yaml", earlier_config.encode()))


def check_acceptances(content: bytes) -> None:
    acceptances = parse_acceptances(content)
    assert parse_acceptances(serialize_acceptances(acceptances)) == acceptances, "serialization does not round-trip"
    file = load_widened_deployment()
    file = replace(file, deployments=(replace(file.deployments[0], acceptances=tuple(acceptances)),))
    publish_findings(file)
    compare_with_revision(file)


def check_gateway_dotenv(content: bytes) -> None:
    values = parse_gateway_dotenv(content.decode(errors="replace"))
    for name in values:
        expand_gateway_variable(name, values.get, values.get)


def check_snapshot(content: bytes) -> None:
    serialized = serialize_snapshot(parse_snapshot(content))
    assert serialize_snapshot(parse_snapshot(serialized)) == serialized, "serialization does not round-trip"
    check_side_file("config.mcp-lock.json", content)


def check_settings(content: bytes) -> None:
    write_file("hermes-mcp-lint.toml", content)
    if settings := read_settings(os.path.abspath("hermes-mcp-lint.toml")):
        build_reports(load_deployment(settings))


def check_catalog(content: bytes) -> None:
    """Look up the first line as a package, a program and a URL. The second line is the version."""
    name, _, version = content.decode(errors="replace").partition("\n")
    for ecosystem in get_args(catalog.Ecosystem.__value__):
        catalog.find_package_entry(ecosystem, name, version or None)
    catalog.find_program_entry(name)
    catalog.find_endpoint_entry(name)


def check_launcher(content: bytes) -> None:
    """Parse the first line as `command` and the others as `args`, then lint an entry with them."""
    command, *args = content.decode(errors="replace").split("\n")
    launch = parse_launch(command, args)
    assert launch.target is None or COMMAND_INDEX <= launch.target.index < len(args), "target index out of range"
    config = {"mcp_servers": {"files": {"command": command, "args": args}}}
    settings = SETTINGS._replace(hermes_version="0.22.2", policy={"allowed-commands": ["@example/*"]})
    load_file(Source("config.yaml", json.dumps(config)), settings, None, LoadOptions()).list_findings()


def build_entry_seeds() -> tuple[str, str]:
    """Return a format 3 snapshot and a schema cache whose digests match the server `files`."""
    [deployment] = load_config(CONFIG.encode()).deployments
    version = deployment.target.track_newest()
    config = deployment.get_effective_config(version)
    server = config.build_server(config.entries["files"], version)
    tools = [Tool("read_file", "Reads", destructive=False, read_only=True, definition_size=80), Tool("write_file")]
    record = {
        "fingerprint": compute_fingerprint(server.expanded),
        "tools": [{"name": "a", "description": "b", "inputSchema": {"c": 1}, "annotations": {"readOnlyHint": True}}],
        "utility_tools": [{"handler_key": "list_prompts"}],
        "written_at": 1790000000.5,
        "ttl_ms": 1e12,
    }
    snapshot = serialize_snapshot({"files": ToolList(tools, ("prompts",), compute_identity(server))})
    return snapshot.decode(), json.dumps({"files": record})


def build_acceptance_seed() -> str:
    grants = tuple(grant for _, grant, _ in list_required_grants(load_widened_deployment().deployments[0]))
    return serialize_acceptances([Acceptance("a1", "2026-11-02", "reviewed", "config.yaml", "", grants)]).decode()


def build_targets() -> dict[str, FuzzTarget]:
    configs = [CONFIG, *(rule.build_example(rule.bad) for rule in get_rules().values())]
    configs += [path.read_text(errors="replace") for path in sorted(ROOT.glob("tests/cases/*/*.yaml"))]
    configs += [f"```yaml\n{CONFIG}```\n", "apiVersion: v1\ndata:\n  a: |\n    mcp_servers:\n      a: {url: 1}\n"]
    snapshot_v3, schema_cache = build_entry_seeds()
    agent_logs = [AGENT_LOG, REGISTRATION_LOG, AGENT_LOG + REGISTRATION_LOG]
    catalog_queries = ["@playwright/mcp\n0.0.1", "mcp-server-git\n2025.1.14", "https://mcp.linear.app/sse"]
    return {
        "config": FuzzTarget(check_config, configs),
        "fixer": FuzzTarget(check_fixer, configs),
        "snapshot-v1": FuzzTarget(check_snapshot, [(ROOT / "tests/cases/snapshot-v1.json").read_text()]),
        "snapshot-v2": FuzzTarget(check_snapshot, [(ROOT / "tests/cases/snapshot-v2.json").read_text()]),
        "snapshot-v3": FuzzTarget(check_snapshot, [snapshot_v3]),
        "accepted": FuzzTarget(check_acceptances, [build_acceptance_seed()]),
        "agent-log": FuzzTarget(partial(check_log, "agent.log"), agent_logs),
        "error-log": FuzzTarget(partial(check_log, "errors.log"), agent_logs),
        "stderr-log": FuzzTarget(partial(check_log, "mcp-stderr.log"), [STDERR_LOG]),
        "schema-cache": FuzzTarget(partial(check_evidence, "cache/mcp_schema_cache.json"), [schema_cache]),
        "state-database": FuzzTarget(check_database, [MESSAGE_ROWS]),
        "cron": FuzzTarget(partial(check_side_file, "cron/jobs.json"), [CRON_JOBS]),
        "plugin-manifest": FuzzTarget(partial(check_side_file, "plugins/notes/plugin.json"), [PLUGIN_MANIFEST]),
        "plugin-servers": FuzzTarget(partial(check_side_file, "plugins/notes/mcp.json"), [PLUGIN_SERVERS]),
        "overlay": FuzzTarget(partial(check_side_file, "managed/config.yaml"), configs),
        "dotenv": FuzzTarget(partial(check_side_file, ".env"), [DOTENV]),
        "gateway-dotenv": FuzzTarget(check_gateway_dotenv, [DOTENV]),
        "settings": FuzzTarget(check_settings, [SETTINGS_TOML]),
        "catalog": FuzzTarget(check_catalog, catalog_queries),
        "launcher": FuzzTarget(check_launcher, COMMAND_LINES),
    }


def run_target(target: FuzzTarget, content: bytes) -> None:
    with suppress(CannotCheck):
        target.check_input(content)


def format_dictionary_entry(word: str) -> str:
    return '"' + "".join(f"\\x{byte:02x}" for byte in word.encode()) + '"\n'


def create_home(directory: str) -> None:
    """Make `directory` the working directory and the Hermes home, with files that are older than every log record."""
    os.chdir(directory)
    os.environ["HOME"] = directory
    os.environ["HERMES_HOME"] = directory
    for path, text in DEPLOYMENT_FILES.items():
        write_file(path, text.encode())
        os.utime(path, (0, 0))


def main() -> None:
    default_options = [f"-artifact_prefix={os.getcwd()}/", "-dict=dictionary", "-max_len=2000", "-timeout=60"]
    with tempfile.TemporaryDirectory() as directory:
        create_home(directory)
        targets = build_targets()
        parser = argparse.ArgumentParser(description=__doc__, prefix_chars="+", add_help=False)
        parser.add_argument("target", choices=targets)
        arguments, fuzzer_options = parser.parse_known_args()
        target = targets[arguments.target]
        target.check_input(target.seeds[0].encode())
        for index, seed in enumerate(target.seeds):
            write_file(f"corpus/{index}", seed.encode())
        write_file("dictionary", "".join(map(format_dictionary_entry, DICTIONARY)).encode())
        atheris.Setup([sys.argv[0], "corpus", *default_options, *fuzzer_options], partial(run_target, target))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
