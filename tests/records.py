"""Writes a Hermes home with a schema cache and a log, for the server `db`."""

import json
import os
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path

from helpers import build_config, lint_config, summarize_findings, write_file
from hermes_mcp_lint.hermes.deployment.lazy import compute_fingerprint
from hermes_mcp_lint.hermes.naming import sanitize_name

CONFIG = ".hermes/config.yaml"
CACHE = ".hermes/cache/mcp_schema_cache.json"


def write_home(source, names, description="", **keys):
    """Write a config with the entry `keys`, and record `names` in the `source` (cache or log) two hours ago."""
    entry = {"command": sys.executable, "args": ["-m", "json"], **keys}
    config = write_file(build_config(json.dumps(entry), "db"), Path.home() / CONFIG)
    os.utime(config, (time.time() - 86_400,) * 2)
    recorded_time = datetime.now().astimezone() - timedelta(hours=2, minutes=1)
    if source == "log":
        write_log(names, recorded_time)
    else:
        tools = [{"name": name, "description": description, "inputSchema": {"type": "object"}} for name in names]
        record = {"fingerprint": compute_fingerprint(entry), "tools": tools, "ttl_ms": 0}
        write_file(json.dumps({"db": record | {"written_at": recorded_time.timestamp()}}), Path.home() / CACHE)
    return config


def write_log(names, recorded_time):
    registered = ", ".join(f"mcp__db__{sanitize_name(name)}" for name in names)
    message = f"MCP server 'db' (stdio): registered {len(names)} tool(s): {registered}"
    line = f"{recorded_time:%Y-%m-%d %H:%M:%S},000 INFO tools.mcp_tool: {message}\n"
    write_file(line, Path.home() / ".hermes/logs/agent.log")


def lint_home(config, text=None, **settings):
    return summarize_findings(lint_config(text or config.read_text(), "0.22.2", str(config), **settings))
