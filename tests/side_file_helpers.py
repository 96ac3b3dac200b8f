"""Inputs and helpers for the tests of rules that read the files beside a config."""

import json
from pathlib import Path

from generate_deployments import SCHEMA_URL
from helpers import (
    write_file,
)
from hermes_mcp_lint import Settings, lint_text

ONE_SERVER = "mcp_servers:\n  alpha: {command: x}\n"
UNTRUSTED = "mcp_servers:\n  alpha: {command: x, trust: untrusted}\n"
CLOSED_CRON = ONE_SERVER + "platform_toolsets:\n  cron: [todo, no_mcp]\n"
OVERLAY = "managed/config.yaml"
JOBS = "cron/jobs.json"
MANIFEST = "plugins/kit/plugin.json"
PLUGIN_SERVERS = "plugins/kit/mcp.json"
PLUGIN_ENABLED = "plugins: {enabled: [kit]}\n"


def lint_deployment(config, files=None, version="0.22.2", **settings):
    for path, text in (files or {}).items():
        write_file(text, path)
    if Path(OVERLAY).exists():
        settings["managed_dir"] = "managed"
    return lint_text(config, str(write_file(config)), Settings(hermes_version=version, **settings))


def list_locations(findings):
    return [f"{finding.path}:{finding.line} {finding.severity} {finding.rule}" for finding in findings]


def build_jobs(toolsets, **fields):
    return json.dumps({"jobs": [{"name": "digest", "enabled_toolsets": toolsets, **fields}]}, indent=1)


def build_plugin(server):
    return {
        MANIFEST: json.dumps({"$schema": SCHEMA_URL.format("plugin"), "name": "kit"}),
        PLUGIN_SERVERS: json.dumps({"$schema": SCHEMA_URL.format("mcp"), "mcpServers": {"docs": server}}, indent=1),
    }
