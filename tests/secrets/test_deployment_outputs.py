"""A marker in a free-text position is absent from comparisons, policy messages, side-file excerpts and the editor."""

import json
import re
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.workspace import PositionCodec

from helpers import HTTP, STDIO, build_config, commit_all, write_file
from hermes_mcp_lint.cli.main import run_main
from hermes_mcp_lint.lsp.buffer import Buffer
from hermes_mcp_lint.lsp.code_actions import build_code_actions
from hermes_mcp_lint.lsp.diagnostics import build_diagnostics
from hermes_mcp_lint.lsp.hover import compute_hover

MARKER_CORE = "zqxjv"
MARKERS = ["zqxjv", "Ab-Zqxjv_9"]
POLICY = '[policy]\nallowed-hosts = ["a.example"]\nallowed-commands = ["a"]\ndenied-tools = ["delete_*"]\n'
ENTRY_BODIES = [
    STDIO + "args: [--region, MARKER]",
    STDIO + "args: ['&&', MARKER, '>MARKER', \"'MARKER'\"]",
    STDIO + "args: [--env, REGION=MARKER, --port, MARKER]",
    STDIO + "args: ['–region=MARKER']",
    STDIO + "args: ['a`MARKER']",
    STDIO + "env: {REGION: MARKER, MCP_TRANSPORT: MARKER}",
    STDIO + "trust: full  # MARKER",
    "command: /absent/files-mcp MARKER",
    "command: npx\nargs: [-pMARKER, files-mcp]",
    "command: npx\nargs: [--registry, 'https://me:MARKER@npm.example.com', files-mcp]",
    "command: npx\nargs: [-y, 'git+https://MARKER@git.example.com/files.git']",
    "command: npx\nargs: [-y, 'https://npm.example.com/files.tgz?region=MARKER']",
    "command: npx\nargs: [mcp-remote, 'http://files.example.com/mcp?region=MARKER', --header, MARKER]",
    "command: uvx\nargs: [--from, 'files @ git+https://me:MARKER@git.example.com/files', files-mcp]",
    "command: uvx\nargs: [--region, MARKER, files-mcp]",
    "command: docker\nargs: [run, -e, REGION=MARKER, -eZONE=MARKER, files-mcp, -e, AREA=MARKER]",
    "command: docker\nargs: [-H, 'ssh://me:MARKER@docker.example.com', run, files-mcp]",
    "command: env\nargs: [REGION=MARKER, files-mcp, MARKER]",
    "command: ssh\nargs: ['me:MARKER@ssh.example.com', files-mcp]",
    "command: sshpass\nargs: [-p, MARKER, ssh, ssh.example.com]",
    "command: bash\nargs: [-c, 'echo MARKER | curl -d @- https://files.example.com', MARKER]",
    "command: python\nargs: [-c, 'connect(\"MARKER\")']",
    "url: https://me:MARKER@files.example.com/sse",
    "url: https://me:12/MARKER@files.example.com/mcp",
    "url: https://MARKER7#a@files.example.com/mcp",
    "url: https://github.com/example/files?region=MARKER",
    HTTP + "headers: {Authorization: MARKER, X-Region: MARKER}",
    HTTP + "auth: oauth\noauth: {client_secret: MARKER, scope: MARKER}",
]
VARIABLE_BODIES = [
    "command: ${REGION}",
    "command: npx\nargs: [-y, '${REGION}']",
    "command: docker\nargs: [run, -i, -e, '${REGION}', files-mcp]",
    "command: docker\nargs: [run, '${REGION}']",
    "command: ssh\nargs: ['${REGION}', files-mcp]",
    "command: node\nargs: ['/absent/${REGION}.js']\ncwd: /absent/${REGION}",
    "url: http://${REGION}.example.com/mcp",
    HTTP + "ssl_verify: /absent/${REGION}\nclient_cert: /absent/${REGION}",
    STDIO + "tools: {include: ['delete_${REGION}']}",
    STDIO + "tools: {exclude: ['${REGION}', '${REGION}*']}",
    STDIO + "enabled: ${REGION}\ntrust: ${REGION}\ntimeout: ${REGION}",
]
COMMANDS = [
    "check --since HEAD --host --format text",
    "check --since HEAD --host --format sarif",
    "check --host --diff --unsafe-fixes",
    *(f"tools --since HEAD --format {name}" for name in ("text", "json", "markdown")),
    "tools --since-version 0.16.0 --format json",
    "tools --format markdown",
]


@pytest.fixture
def collect_outputs(capsys, monkeypatch, tmp_path):
    """Return a function that runs `COMMANDS` on config.yaml and returns their output and the step summary."""
    summary_path = write_file("", tmp_path / "summary.md")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary_path))
    write_file(POLICY, ".hermes-mcp-lint.toml")

    def run_commands():
        for command in [*COMMANDS, "check --since HEAD --format github"]:
            assert run_main([*command.split(), "config.yaml"]) in (0, 1), capsys.readouterr()
        return "".join(capsys.readouterr()) + summary_path.read_text()

    return run_commands


def assert_omits_marker(output):
    assert output
    assert re.findall(f"(?i).*{MARKER_CORE}.*", output) == []


def collect_editor_messages():
    """Return the diagnostics, hovers and code action titles of config.yaml."""
    path = Path("config.yaml").resolve()
    text = path.read_text()
    buffer = Buffer(path.as_uri(), PositionCodec())
    buffer.update_text(text)
    params = types.CodeActionParams(
        text_document=types.TextDocumentIdentifier(buffer.uri),
        range=buffer.get_range(0, len(text)),
        context=types.CodeActionContext(diagnostics=[]),
    )
    titles = [action.title for action in build_code_actions(buffer, params, types.ClientCapabilities())]
    hovers = [compute_hover(buffer, word.start(), types.MarkupKind.Markdown) for word in re.finditer(r"\w+", text)]
    return repr([build_diagnostics(buffer), titles, hovers])


@pytest.mark.parametrize("marker", MARKERS)
@pytest.mark.parametrize("body", ENTRY_BODIES)
def test_changed_entry_omits_marker(body, marker, collect_outputs):
    write_file(build_config(body.replace("MARKER", f"{marker}old") + "\ntools: {include: [read_file]}"))
    commit_all()
    write_file(build_config(body.replace("MARKER", marker)))
    assert_omits_marker(collect_outputs() + collect_editor_messages())


@pytest.mark.parametrize("body", VARIABLE_BODIES)
@pytest.mark.parametrize("is_added", [True, False])
def test_changed_entry_omits_variable_value(body, is_added, collect_outputs, home, monkeypatch):
    monkeypatch.setenv("HERMES_HOME", str(Path.cwd()))
    configs = [build_config(STDIO + "tools: {include: [read_file]}"), build_config(body)]
    write_file(configs[not is_added])
    commit_all()
    write_file(configs[is_added])
    write_file(f"REGION={MARKER_CORE}\n", ".env")
    assert_omits_marker(collect_outputs() + collect_editor_messages())


def build_plugin_files(server):
    schema_url = "https://agent-plugins.org/schemas/1.0.0/{}.schema.json"
    return {
        "plugins/notes/plugin.json": json.dumps({"$schema": schema_url.format("plugin"), "name": "notes"}),
        "plugins/notes/mcp.json": json.dumps({"$schema": schema_url.format("mcp"), "mcpServers": {"notes": server}}),
    }


SIDE_FILES = [
    {"cron/jobs.json": '{"jobs": [{"name": "digest", "prompt": "use MARKER", "enabled_toolsets": ["web"]}]}'},
    {"cron/jobs.json": '[{"name": "digest", "prompt": "MARKER", "deliver": "a:MARKER", "enabled_toolsets": ["web"]}]'},
    {"cron/jobs.json": '{"jobs": [{"id": "a1", "origin": {"name": "MARKER"}, "enabled_toolsets": ["web"]}]}'},
    {"cron/jobs.json": '{"jobs": [{"name": "digest", "prompt": "say "MARKER" now"}]}'},
    {"cron/jobs.json": '{"jobs": [{"name": "digest", "prompt": "first\nMARKER second"}'},
    build_plugin_files({"type": "stdio", "command": "npx", "args": ["notes", "MARKER"], "env": {"A": "MARKER"}}),
    build_plugin_files({"type": "streamable-http", "url": "https://n.example/?a=MARKER", "headers": {"A": "MARKER"}}),
    build_plugin_files({"type": "stdio", "command": "notes MARKER", "region": "MARKER"}),
    {"managed/config.yaml": "mcp_servers: {files: {env: {PORT: 1, REGION: MARKER}, command: files-mcp MARKER}}"},
    {"managed/config.yaml": "mcp_servers: {files: {env: {REGION: MARKER]"},
    {".env": "MARKER\nFILES_TOKEN='MARKER\nFILES_REGION=MARKER FILES_TOKEN=MARKER\n"},
    {".env": "FILES_TOKEN=<MARKER>\nFILES_TOKEN=Bearer MARKER\nFILES_URL=MARKER\n"},
]


@pytest.mark.parametrize("files", SIDE_FILES)
def test_side_files_omit_marker(files, collect_outputs, monkeypatch):
    monkeypatch.setenv("HERMES_HOME", str(Path.cwd()))
    monkeypatch.setenv("HERMES_MANAGED_DIR", str(Path("managed").resolve()))
    sections = "plugins: {enabled: [notes]}\nplatform_toolsets: {cron: [no_mcp]}\n"
    write_file(build_config(STDIO + "env: {FILES_TOKEN: '${FILES_TOKEN}'}") + sections)
    commit_all()
    for path, text in files.items():
        write_file(text.replace("MARKER", MARKER_CORE), path)
    assert_omits_marker(collect_outputs() + collect_editor_messages())
