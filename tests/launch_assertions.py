"""Lint and fix an entry that is given as a shell command line."""

import json
import shlex

from ruamel.yaml import YAML

from helpers import build_config, fix_text, lint_config, summarize_findings

URL = "https://files.example.com/mcp"


def build_launch_config(line, **keys):
    command, *args = shlex.split(line)
    entry = {"command": command, "args": args, **keys}
    return build_config("".join(f"{key}: {json.dumps(value)}\n" for key, value in entry.items()))


def summarize_launch(line, **keys):
    return summarize_findings(lint_config(build_launch_config(line, **keys), "0.22.2"))


def fix_arguments(line):
    return YAML().load(fix_text(build_launch_config(line), unsafe=True))["mcp_servers"]["files"]["args"]
