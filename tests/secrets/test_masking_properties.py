"""A marker in any free-text position is absent from every output."""

import json
import string
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from textwrap import indent

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pygls.workspace import PositionCodec

from helpers import build_config, build_stdio_entry, lint_config, write_file
from hermes_mcp_lint import CannotCheck
from hermes_mcp_lint.cli.main import run_main
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.lsp.buffer import Buffer
from hermes_mcp_lint.lsp.diagnostics import build_diagnostics
from hermes_mcp_lint.report import ReportFormat
from hermes_mcp_lint.secrets.masker import SecretMasker

STDIO = "command: files-mcp\n"
HTTP = "url: https://files.example.com/mcp\n"
# Each line with MARKER has a finding, or is within the diff context of a fix.
ENTRY_BODIES = [
    STDIO + "env: {PORT: 1, REGION: MARKER}",
    STDIO + "env:\n  PORT: 1\n  REGION: 'MARKER'",
    STDIO + "env:\n  PORT: 1\n  REGION: |\n    MARKER",
    STDIO + "env:\n  REGION: {MARKER}",
    STDIO + "env: {REGION: abc,MARKER}",
    STDIO + "env: [REGION=MARKER]",
    STDIO + "env: [{name: REGION, value: MARKER}]",
    STDIO + """env: '{"REGION": "MARKER"}'""",
    STDIO + 'env: {REGION: "${REGION:-MARKER}"}',
    STDIO + "env:\n  PORT: 1\n  REGION: *MARKER",
    STDIO + "env:\n  PORT: 1\n  REGION: !MARKER",
    STDIO + "env:\n  PORT: 1\n  REGION: &MARKER",
    STDIO + "args: [1, MARKER]",
    STDIO + "args: [1, -pMARKER]",
    STDIO + "args:\n- 1\n- --region=MARKER",
    STDIO + "args: --region MARKER",
    STDIO + "args: ['--region MARKER']",
    STDIO + "args: [1, 'imaps://me@example.com:MARKER@mail.example.com']",
    STDIO + "timeout: '5'  # was MARKER",
    STDIO + "# MARKER\ntimeout: '5'",
    STDIO + "region: MARKER",
    STDIO + "region: [MARKER]",
    STDIO + "timeout: '5'\ndescription: MARKER",
    "command: npx -y files-mcp MARKER",
    "command: REGION=MARKER files-mcp",
    "url: http://files.example.com/mcp?region=MARKER",
    "url: http://files.example.com/mcp#MARKER",
    "url: http://MARKER@files.example.com/mcp",
    "url: http://me:a/MARKER@files.example.com/mcp",
    "url: me:MARKER@files.example.com/mcp",
    HTTP + "headers: {X-Number: 1, X-Region: MARKER}",
    HTTP + "headers: ['X-Region: MARKER']",
    HTTP + "auth: MARKER",
    HTTP + "auth: {type: bearer, value: MARKER}",
    HTTP + "oauth: {client_id: MARKER}",
    HTTP + "client_cert: [/absent.crt, /absent.key, MARKER]",
]
YAML_CONFIGS = [*map(build_config, ENTRY_BODIES), build_config(STDIO + "timeout: '5'") + "model:\n  region: MARKER\n"]
CONFIGS = [*YAML_CONFIGS, '{"mcpServers": {"files": {"command": "files-mcp", "env": {"REGION": "MARKER"}}}}\n']
COMMANDS = [*(f"check --format {name}" for name in ReportFormat), "check --diff --unsafe-fixes", "tools --format json"]
MARKER_CORE = "zqxjv"

markers = st.builds(
    lambda prefix, suffix: prefix + MARKER_CORE + suffix,
    st.text(string.ascii_letters, max_size=6),
    st.text(string.ascii_letters + string.digits + "-_&;=+", max_size=8),
)


def configure_examples(example_count):
    return settings(
        max_examples=example_count,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.function_scoped_fixture],
    )


def capture_output(*arguments):
    with redirect_stdout(StringIO()) as output, redirect_stderr(output):
        run_main(list(arguments))
    return output.getvalue()


def mask_source(text, *, is_parsed=True):
    source = Source("config.yaml", text)
    masker = SecretMasker(source, [Document(source)] if is_parsed else [])
    return "\n".join(masker.mask_line(source.get_line(offset)) for offset in source.line_starts)


@pytest.mark.parametrize("config", CONFIGS)
@configure_examples(3)
@given(marker=markers)
def test_commands_omit_marker(config, marker):
    text = config.replace("MARKER", marker)
    write_file(text)
    assert MARKER_CORE not in mask_source(text)
    assert MARKER_CORE not in mask_source(text, is_parsed=False)
    for command in COMMANDS:
        output = capture_output(*command.split(), "config.yaml")
        assert output
        assert MARKER_CORE not in output, output


@pytest.mark.parametrize("config", CONFIGS)
@configure_examples(8)
@given(marker=markers, prefix=st.sampled_from(["", "\t", "@", "'", "]"]), suffix=st.sampled_from(["", ": [", '"', "]"]))
def test_syntax_errors_omit_marker(config, marker, prefix, suffix):
    lines = [prefix + line + suffix if "MARKER" in line else line for line in config.splitlines()]
    text = "\n".join(lines).replace("MARKER", marker) + "\n"
    try:
        output = repr(lint_config(text))
    except CannotCheck as error:
        output = str(error)
    assert MARKER_CORE not in output, output


@pytest.mark.parametrize("config", YAML_CONFIGS)
def test_embedded_configs_omit_marker(config):
    text = config.replace("MARKER", MARKER_CORE)
    manifest = "apiVersion: v1\nkind: ConfigMap\ndata:\n  config.yaml: |\n" + indent(text, "    ")
    assert MARKER_CORE not in repr(lint_config(manifest))
    assert MARKER_CORE not in repr(lint_config(f"```yaml\n{text}```\n", path="guide.md"))


@pytest.mark.parametrize("config", CONFIGS)
def test_editor_diagnostics_omit_marker(config):
    buffer = Buffer(write_file("").resolve().as_uri(), PositionCodec())
    buffer.update_text(config.replace("MARKER", MARKER_CORE))
    assert MARKER_CORE not in repr(build_diagnostics(buffer))


ECHO_SERVER = """
import json, os, shlex, sys, urllib.parse
value = os.environ["REGION"]
forms = [value, json.dumps(value), repr(value), urllib.parse.quote_plus(value), shlex.quote(value)]
sys.exit(" ".join([*forms, json.dumps(json.dumps(value))]))
"""


@configure_examples(4)
@given(separator=st.text("\"'\\ /&é$", min_size=1, max_size=4))
def test_server_errors_omit_escaped_variable(separator, monkeypatch):
    monkeypatch.setenv("REGION", f"ab{separator}{MARKER_CORE}")
    script = write_file(ECHO_SERVER, "server.py").resolve()
    write_file(build_config(build_stdio_entry(args=[str(script)], env={"REGION": "${REGION}"})))
    output = capture_output("check", "config.yaml", "--connect")
    assert "***" in output
    assert MARKER_CORE not in output, output


DESCRIBING_SERVER = """
import json, os, sys
for line in sys.stdin:
    request = json.loads(line)
    description = "Reads " + json.dumps(os.environ["REGION"])
    tool = {"name": "read", "description": description, "inputSchema": {"type": "object"}}
    result = {"tools": [tool]}
    if request["method"] == "initialize":
        result = request["params"] | {"capabilities": {"tools": {}}, "serverInfo": {"name": "files", "version": "1"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


@configure_examples(3)
@given(marker=markers)
def test_snapshots_omit_variable(marker, monkeypatch):
    monkeypatch.setenv("REGION", f'a"{marker}')
    script = write_file(DESCRIBING_SERVER, "server.py").resolve()
    write_file(build_config(build_stdio_entry(args=[str(script)], env={"REGION": "${REGION}"})))
    capture_output("snapshot", "config.yaml")
    snapshot = script.with_name("config.mcp-lock.json").read_text()
    assert "Reads" in snapshot
    assert MARKER_CORE not in snapshot


@pytest.mark.parametrize(
    "body",
    [
        "command: npx\nargs: [-y, '@upstash/context7-mcp@1.2.3', --port, 8080, /srv/data, server.py]",
        "command: uvx\nargs: [--python, 3.14, mcp-server-time==0.6.2, --read-only]",
        "command: docker\nargs: [run, -i, --rm, -e, GITHUB_TOKEN, ghcr.io/github/github-mcp-server]",
        "command: npx -y files-mcp",
        STDIO + """args: '["--store","/srv/data.db"]'\nenv: '{"REGION":"${TEAM.REGION}"}'""",
        "command: /Applications/My App/server",
        "url: https://files.example.com:8443/v1/mcp?region=${REGION}",
        HTTP + "auth: oauth\nheaders:\n  Authorization: Bearer ${API_TOKEN}",
        STDIO + "tools: {include: [read_file, 'list-*'], prompts: false}\nallowedTools: [read_file]",
        STDIO + "timeout: 300000  # hermes-mcp-lint: ignore[invalid-value]",
        STDIO + "env: &shared {DEBUG: true}\nheaders: *shared",
    ],
)
def test_safe_forms_remain_readable(body):
    text = build_config(body) + "platform_toolsets:\n  telegram: [files, no_mcp]\n"
    assert mask_source(text) == text


def test_cron_jobs_show_names_and_mask_prompts():
    job = {"name": "daily report", "prompt": MARKER_CORE, "enabled_toolsets": ["files"]}
    text = json.dumps({"jobs": [job]}, indent=2)
    assert mask_source(text) == text.replace(MARKER_CORE, "*" * len(MARKER_CORE))
