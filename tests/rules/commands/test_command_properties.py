"""Properties that hold for every rule about a command line."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import build_config, fix_text, generate_token, lint_config
from launch_assertions import build_launch_config


def test_expanded_argument_is_not_printed(monkeypatch):
    secret = "X" + generate_token()
    monkeypatch.setenv("FILES_VALUE", secret)
    for line in ("docker run -i -e ${FILES_VALUE} files", "npx mcp-remote ${FILES_VALUE}"):
        config = build_launch_config(line)
        assert secret not in repr(lint_config(config)) + fix_text(config, unsafe=True)


COMMANDS = "docker|docker run|npx|npm|uv|uvx|sh|cmd|env|ssh|wsl|mcp-remote|python|node".split("|")
WORDS = "run|exec|-i|-dt|-e|A|A=b|--name|-y|-c|/c|-m|--|mcp-remote|--header|docker run -t a|./a|${A}||http://a/sse"


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.sampled_from(COMMANDS), st.lists(st.sampled_from([*WORDS.split("|"), 1, None]), max_size=6))
def test_findings_stay_inside_the_entry(command, args):
    config = build_config(f"command: {command}\nargs: {json.dumps(args)}\nenv: {{B: c}}")
    assert all(3 <= finding.line <= 5 for finding in lint_config(config, "0.22.2"))
