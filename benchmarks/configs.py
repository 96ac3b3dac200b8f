"""Generates seeded configs that resemble the ones Hermes writes."""

import random
import re
import subprocess
import sys
from pathlib import Path

from timing import LINTER

STDIO_SERVER = Path(__file__).resolve().parent.parent / "tests" / "stdio_server.py"
NOUNS = "agent model cache retry voice image timeout limit provider session history display output browser".split()
VERBS = "list get create update search read delete".split()
VALUES = ["true", "false", "''", "auto", "30", "0.5", "null", "[]", "1800", "local", "https://api.example.com/v1"]
CATALOG_PACKAGES = ["@modelcontextprotocol/server-memory", "@upstash/context7-mcp", "@playwright/mcp"]
KEYS_PER_SECTION = 12
FAULTY_SERVERS = """\
  broken-{0}:
    command: files-mcp
    env:
      PORT: 8080
    tools:
      include: []
  unchecked-{0}:
    url: https://billing.example.com/mcp
    ssl_verify: false
    allowed_tools: [list_invoices]
"""
THREE_FINDINGS = """\
  billing:
    url: https://billing.example.com/mcp
    ssl_verify: false
    allowed_tools: [list_invoices]
    tools:
      include: []
"""
THREE_FINDINGS_WITH_INVALID_VALUE = THREE_FINDINGS.replace("ssl_verify: false", "timeout: soon")
"""Only a value that violates the schema makes the linter import jsonschema."""
POLICY = """\
[policy]
allowed-hosts = ["*.example.com"]
allowed-commands = ["@example/*", "files-mcp"]
denied-tools = ["delete_*"]

[policy.platforms.telegram]
allowed-servers = []
"""


def generate_tool_names(rng, count):
    return [f"{rng.choice(VERBS)}_{rng.choice(NOUNS)}_{index}" for index in range(count)]


def generate_server(rng, index, *, uses_catalog):
    name = f"{rng.choice(NOUNS)}-{index}"
    if index % 2:
        lines = [f"url: https://{name}.example.com/mcp", "headers:", f"  Authorization: Bearer ${{TOKEN_{index}}}"]
    else:
        package = rng.choice(CATALOG_PACKAGES) if uses_catalog else f"@example/{name}"
        lines = ["command: npx", "args:", "- -y", f"- '{package}'", "env:", f"  API_KEY: ${{KEY_{index}}}"]
    lines += [f"timeout: {rng.randrange(30, 300)}", "tools:", f"  {rng.choice(['include', 'exclude'])}:"]
    lines += [f"  - {tool}" for tool in generate_tool_names(rng, 4)]
    return f"  {name}:\n" + "".join(f"    {line}\n" for line in lines)


def generate_config(seed, *, server_count=5, fault_count=0, line_count=620, uses_catalog=False, extra_entries=""):
    """Return a config that other sections pad to `line_count` lines. Each fault adds two servers and four findings."""
    rng = random.Random(seed)
    section = "_config_version: 33\nmcp_servers:\n"
    section += "".join(generate_server(rng, index, uses_catalog=uses_catalog) for index in range(server_count))
    section += "".join(map(FAULTY_SERVERS.format, range(fault_count))) + extra_entries
    padding = []
    for index in range(line_count - section.count("\n")):
        key = f"{rng.choice(NOUNS)}_{index}"
        padding.append(f"  {key}: {rng.choice(VALUES)}\n" if index % KEYS_PER_SECTION else f"{key}:\n")
    return "".join(padding) + section


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_snapshot(directory):
    subprocess.run([LINTER, "snapshot", "config.yaml"], cwd=directory, check=True, capture_output=True)


def build_stdio_entry(*arguments):
    return {"command": sys.executable, "args": [str(STDIO_SERVER), *arguments]}


def commit_files(directory):
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "--allow-empty", "--message", "Add the configs"]):
        subprocess.run(["git", *identity, *arguments], cwd=directory, check=True, capture_output=True)


def map_exposed_tools(text):
    """Return the tools that pass the filter of each server that `generate_server` wrote to `text`."""
    entries = re.findall(r"^  (\w+-\d+):\n((?:    .*\n)+)", text, re.MULTILINE)
    unlisted_tools = [f"{verb}_item" for verb in VERBS]
    return {
        name: unlisted_tools if "exclude:" in body else re.findall(r"^      - (\w+)", body, re.MULTILINE)
        for name, body in entries
    }
