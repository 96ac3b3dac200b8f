"""The language server, through a real client. `‸` marks the cursor."""

import asyncio
import json
from pathlib import Path

import pytest
import pytest_lsp
import trustme
from lsprotocol import converters, types

from helpers import LINTER, build_config, build_stdio_entry, generate_token, run_cli, run_command, write_file
from hermes_mcp_lint.hermes.deployment.lazy import compute_fingerprint
from log_helpers import format_failure, format_record, format_success, write_home
from side_file_helpers import OVERLAY, PLUGIN_ENABLED, build_plugin

pytestmark = pytest.mark.asyncio
STDIO = "command: files-mcp\n"
FULL_CAPABILITIES = {
    "textDocument": {
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "publishDiagnostics": {"relatedInformation": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "source"]}}},
    }
}


class Editor:
    def __init__(self, client, path="config.yaml"):
        self.client = client
        self.document = types.TextDocumentIdentifier(Path(path).resolve().as_uri())

    async def initialize_session(self, encoding="utf-16", capabilities=FULL_CAPABILITIES):
        capabilities = capabilities | {"general": {"positionEncodings": [encoding]}}
        params = converters.get_converter().structure({"capabilities": capabilities}, types.InitializeParams)
        await self.client.initialize_session(params)

    async def wait_for_diagnostics(self):
        await asyncio.wait_for(self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS), 20)
        return list(self.client.diagnostics[self.document.uri])

    async def open_document(self, text):
        lines = text.partition("‸")[0].split("\n")
        self.text = text.replace("‸", "")
        self.cursor = types.Position(len(lines) - 1, len(lines[-1]))
        item = types.TextDocumentItem(self.document.uri, "yaml", 1, self.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.wait_for_diagnostics()

    async def change_document(self, text):
        document = types.VersionedTextDocumentIdentifier(2, self.document.uri)
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))
        return await self.wait_for_diagnostics()

    async def request_actions(self, only=None):
        context = types.CodeActionContext([], only=only)
        params = types.CodeActionParams(self.document, types.Range(self.cursor, self.cursor), context)
        return await self.client.text_document_code_action_async(params)

    async def preview_actions(self, only=None):
        """Return the document text that each code action produces, by title."""
        actions = await self.request_actions(only)
        return {action.title: self.apply_edits(action.edit.changes[self.document.uri]) for action in actions}

    def apply_edits(self, edits):
        text = self.text
        lines = self.text.splitlines(keepends=True)
        for edit in reversed(edits):
            start, end = (
                len("".join(lines[: point.line])) + point.character for point in (edit.range.start, edit.range.end)
            )
            text = text[:start] + edit.new_text + text[end:]
        return text

    async def request_hover(self):
        hover = await self.client.text_document_hover_async(types.HoverParams(self.document, self.cursor))
        return hover.contents

    async def request_completions(self):
        return await self.client.text_document_completion_async(types.CompletionParams(self.document, self.cursor))

    async def preview_completions(self):
        return {item.label: self.apply_edits([item.text_edit]) for item in await self.request_completions()}


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=[LINTER, "lsp"]))
async def client(lsp_client: pytest_lsp.LanguageClient):
    yield
    await lsp_client.shutdown_session()


async def open_editor(client, text, capabilities=FULL_CAPABILITIES, path="config.yaml"):
    editor = Editor(client, path)
    await editor.initialize_session(capabilities=capabilities)
    await editor.open_document(text)
    return editor


def build_snapshotted_config(tools):
    launch = build_stdio_entry("read-file", "delete_file")
    run_cli("snapshot", write_file(build_config(launch)))
    return build_config(launch + tools)


@pytest.mark.parametrize(("encoding", "column"), [("utf-16", 45), ("utf-8", 49)])
async def test_positions_use_negotiated_encoding(client, encoding, column):
    editor = Editor(client)
    await editor.initialize_session(encoding)
    [diagnostic] = await editor.open_document('# a\u2028# b\nmcp_servers: {語😀: {command: x, args: ["a", 1]}}')
    assert (diagnostic.code, diagnostic.range.start) == ("invalid-value", types.Position(1, column - 1))


async def test_diagnostics_use_unsaved_text(client):
    editor = await open_editor(client, build_config(STDIO))
    [diagnostic] = await editor.change_document(build_config(STDIO + "tools:\n  include: [a]\n  exclude: [a]"))
    assert (diagnostic.severity, diagnostic.related_information[0].location.range.start.line) == (1, 4)
    assert generate_token() not in repr(
        await editor.change_document(build_config(f"command: x --token {generate_token()}"))
    )
    assert await editor.change_document("services:\n  web: [broken") == []
    await editor.change_document(build_config("{}"))
    client.text_document_did_close(types.DidCloseTextDocumentParams(editor.document))
    assert await editor.wait_for_diagnostics() == []


async def test_ambiguous_include_offers_both_fixes_and_suppression(client):
    editor = await open_editor(client, build_config(STDIO + "tools:\n  inc‸lude: []"))
    assert await editor.preview_actions() == {
        "Block every tool": build_config(STDIO + 'tools:\n  include: [""]'),
        "Allow every tool": build_config(STDIO),
        "Ignore ambiguous-include here": build_config(
            STDIO + "tools:\n  # hermes-mcp-lint: ignore[ambiguous-include]\n  include: []"
        ),
    }


async def test_fix_all_is_safe(client):
    editor = await open_editor(client, "‸" + build_config("command: a b\nargs: [1]\ntimeout: '5'"))
    assert await editor.preview_actions(["source.fixAll"]) == {
        "Apply all safe fixes": build_config('command: a b\nargs: ["1"]\ntimeout: 5')
    }


@pytest.mark.parametrize(
    ("target", "expected_substrings"),
    [
        ("connect_timeout", ["Default: `60`"]),
        ("trust", ["0.20.1"]),
        ("files:", ["mcp__files__read_file", "excluded by"]),
        ("delete_*", ["Matches 1 of 2", "delete_file"]),
    ],
)
async def test_hover(client, target, expected_substrings):
    text = build_snapshotted_config("connect_timeout: 5\ntrust: full\ntools: {exclude: [delete_*]}")
    editor = await open_editor(client, text.replace(target, "‸" + target))
    content = await editor.request_hover()
    assert content.kind == types.MarkupKind.Markdown
    assert all(substring in content.value for substring in expected_substrings), content.value


@pytest.mark.parametrize(
    ("typed", "label", "completed"),
    [
        ("conn‸", "connect_timeout", "connect_timeout: "),
        ("tools:\n  ‸", "include", "tools:\n  include: "),
        ("enabled: ‸", "false", "enabled: false"),
        ("trust: un‸", "untrusted", "trust: untrusted"),
        ("tools:\n  include:\n    - read-‸", "read-file", "tools:\n  include:\n    - read-file"),
        ("tools:\n  include:\n  - ‸", "read-file", "tools:\n  include:\n  - read-file"),
        ("tools:\n  exclude: [read-file, de‸", "delete_file", "tools:\n  exclude: [read-file, delete_file"),
        ('tools: {exclude: ["‸', "delete_file", 'tools: {exclude: ["delete_file'),
    ],
)
async def test_completion_on_incomplete_line(client, typed, label, completed):
    editor = await open_editor(client, build_snapshotted_config(typed))
    completions = await editor.preview_completions()
    assert completions[label] == build_snapshotted_config(completed)


async def test_settings_and_snapshot_changes_refresh_diagnostics(client):
    editor = await open_editor(client, build_config(build_stdio_entry("read-file", tools={"include": ["read_file"]})))
    write_file(editor.text)
    run_cli("snapshot", "config.yaml")
    assert [diagnostic.code for diagnostic in await editor.wait_for_diagnostics()] == ["sanitized-name"]
    write_file('ignore = ["sanitized-name"]', ".hermes-mcp-lint.toml")
    assert await editor.wait_for_diagnostics() == []


@pytest.mark.parametrize("target", ["files:", "timeout", "delete_*"])
async def test_hover_defaults_to_plain_text(client, target):
    text = build_snapshotted_config("timeout: 5\ntools: {exclude: [delete_*]}")
    editor = await open_editor(
        client, text.replace(f" {target}", f" ‸{target}").replace(f"[{target}", f"[‸{target}"), {}
    )
    content = await editor.request_hover()
    assert content.kind == types.MarkupKind.PlainText
    assert not any(markup in content.value for markup in ("**", "###", "`delete_file`"))


async def test_client_without_edit_support_receives_no_actions(client):
    editor = await open_editor(client, build_config(STDIO + "time‸out: '5'"), capabilities={})
    assert not await editor.request_actions()


async def test_client_without_action_literals_receives_commands(client):
    applied_edits = []

    @client.feature(types.WORKSPACE_APPLY_EDIT)
    def record_edit(params):
        applied_edits.extend(params.edit.changes[editor.document.uri])
        return types.ApplyWorkspaceEditResult(applied=True)

    editor = await open_editor(client, build_config(STDIO + "time‸out: '5'"), {"workspace": {"applyEdit": True}})
    command = (await editor.request_actions())[0]
    await client.workspace_execute_command_async(types.ExecuteCommandParams(command.command, command.arguments))
    assert editor.apply_edits(applied_edits) == build_config(STDIO + "timeout: 5")


@pytest.mark.parametrize(("sends_shutdown", "exit_status"), [(True, 0), (False, 1)])
async def test_exit_status_depends_on_shutdown(sends_shutdown, exit_status):
    messages = [{"id": 1, "method": "initialize", "params": {"capabilities": {}}}]
    if sends_shutdown:
        messages.append({"id": 2, "method": "shutdown"})
    messages.append({"method": "exit"})
    bodies = [json.dumps({"jsonrpc": "2.0"} | message) for message in messages]
    result = run_command(LINTER, "lsp", input="".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies))
    assert result.stderr == ""
    assert result.returncode == exit_status


async def wait_for_codes(editor):
    return [diagnostic.code for diagnostic in await editor.wait_for_diagnostics()]


async def test_each_side_file_change_refreshes_diagnostics(client):
    write_file('managed-dir = "managed"\nhermes-version = "0.22.2"', ".hermes-mcp-lint.toml")
    editor = await open_editor(client, "plugins: {enabled: [kit]}\n" + build_config(STDIO))
    Path("managed").mkdir()
    assert await wait_for_codes(editor) == []
    for path, text, code in [
        ("managed/config.yaml", "a: 1\na: 2\n", "duplicate-key"),
        ("cron/jobs.json", "{", "invalid-side-file"),
        ("plugins/kit/plugin.json", "{", "invalid-side-file"),
        (".env", "HERMES_SAFE_MODE=1\n", "servers-not-loaded"),
    ]:
        write_file(text, path)
        while not (codes := await wait_for_codes(editor)):  # A poll can occur before the file is complete.
            pass
        assert codes == [code]
        Path(path).unlink()
        while await wait_for_codes(editor):
            pass


async def test_change_of_a_probed_certificate_refreshes_diagnostics(client):
    write_file("host = true", ".hermes-mcp-lint.toml")
    certificate_path = Path("ca.pem").resolve()
    editor = Editor(client)
    await editor.initialize_session()
    text = build_config(f"url: https://files.example.com/mcp\nssl_verify: {certificate_path}")
    assert [diagnostic.code for diagnostic in await editor.open_document(text)] == ["missing-certificate"]
    for content, expected in [(b"no certificate", ["invalid-certificate"]), (trustme.CA().cert_pem.bytes(), [])]:
        write_file(content, "ca.tmp").replace(certificate_path)  # Atomic, so that no poll reads a partial file.
        assert await wait_for_codes(editor) == expected


async def test_side_file_finding_is_shown_at_server_and_links_to_side_file(client):
    write_file('managed-dir = "managed"', ".hermes-mcp-lint.toml")
    overlay_path = write_file("# policy\n" + build_config("args: [1]"), "managed/config.yaml")
    editor = Editor(client)
    await editor.initialize_session()
    [diagnostic] = await editor.open_document(build_config(STDIO))
    location = diagnostic.related_information[0].location
    assert (diagnostic.code, diagnostic.range.start) == ("invalid-value", types.Position(1, 2))
    assert (location.uri, location.range.start) == (overlay_path.resolve().as_uri(), types.Position(3, 11))


async def test_logged_failure_disappears_after_a_logged_success(client):
    config = build_config("command: sh", "db")
    path = write_home(config, format_success(1))
    editor = Editor(client, path)
    await editor.initialize_session()
    assert await editor.open_document(config) == []
    for record, expected in [(format_failure(2), ["logged-failure"]), (format_success(3), [])]:
        with (path.parent / "logs/agent.log").open("a") as log:
            log.write(record)
        assert await wait_for_codes(editor) == expected


def build_action_capabilities(**features):
    return {"textDocument": {"codeAction": FULL_CAPABILITIES["textDocument"]["codeAction"] | features}}


async def test_fix_all_is_deferred_to_resolve_and_uses_the_current_text(client):
    capabilities = build_action_capabilities(dataSupport=True, resolveSupport={"properties": ["edit"]})
    editor = await open_editor(client, build_config(STDIO + "time‸out: '5'"), capabilities)
    quick_fix, *_, fix_all = await editor.request_actions()
    assert (fix_all.kind, fix_all.edit) == ("source.fixAll", None)
    assert (await client.code_action_resolve_async(quick_fix)).edit == quick_fix.edit
    editor.text = build_config(STDIO + "args: [1]\ntimeout: '5'")
    await editor.change_document(editor.text)
    edits = (await client.code_action_resolve_async(fix_all)).edit.changes[editor.document.uri]
    assert editor.apply_edits(edits) == build_config(STDIO + 'args: ["1"]\ntimeout: 5')
    await editor.change_document(build_config(STDIO))
    assert not await editor.request_actions(["source.fixAll"])


async def test_quick_fixes_cover_only_the_range_and_prefer_safe_fixes(client):
    editor = Editor(client)
    await editor.initialize_session(capabilities=build_action_capabilities(isPreferredSupport=True))
    for body, expected in [
        ("command: a b\ntime‸out: '5'", [("quickfix", True), ("quickfix", False)]),
        ("comm‸and: a b\ntimeout: '5'", [("quickfix", False), ("quickfix", False)]),
    ]:
        await editor.open_document(build_config(body))
        assert [(action.kind, action.is_preferred) for action in await editor.request_actions()] == expected


async def assert_completions(editor, build_text, label, cases):
    """Assert that `label` replaces `‸` of each typed text with the expected text, together with a typed `«prefix`."""
    for typed, expected in cases:
        text = build_text(typed)
        await editor.open_document(text.replace("«", ""))
        before, after = text.split("‸")
        completions = await editor.preview_completions()
        assert completions.get(label) == before.partition("«")[0] + expected + after, typed


async def test_server_names_complete_in_toolset_lists(client):
    write_file('managed-dir = "managed"\nhermes-version = "0.22.2"', ".hermes-mcp-lint.toml")
    for path, text in build_plugin({"type": "stdio", "command": "x"}).items():
        write_file(text, path)
    write_file(build_config(STDIO, "audit"), OVERLAY)
    editor = await open_editor(client, "")
    servers = PLUGIN_ENABLED + build_config(STDIO)
    cases = [
        ("platform_toolsets:\n  cli: [web, «fi‸\n", "files"),
        ("platform_toolsets:\n  cli: [‸]\n", "files"),
        ("platform_toolsets:\n  cli: ‸\n", "[files]"),
        ('platform_toolsets:\n  cli: [\n    web,\n    "«f‸\n  ]\n', "files"),
        ("platform_toolsets:\n  cli:\n  - web\n  - '‸\n", "files"),
        ("platform_toolsets:\n  cli:\n    - web\n    «fi‸\n", "- files"),
        ("platform_toolsets:\n  cli:\n    - web\n    -‸\n", " files"),
        ("platform_toolsets: {cron: [web], cli: [‸, slack: [web]}\n", "files"),
        ("agent: {disabled_toolsets: [‸\n", "files"),
        ("agent:\n  disabled_toolsets:\n    - ‸\n", "files"),
    ]
    await assert_completions(editor, lambda typed: servers + typed, "files", cases)
    await assert_completions(editor, lambda typed: typed + servers, "files", cases)
    await editor.open_document("agent:\n  disabled_toolsets: [‸\n" + servers)
    details = [item.detail for item in await editor.request_completions()]
    assert sorted(details) == ["MCP server (config)", "MCP server (managed)", "MCP server (plugin)"]
    for typed in ("agent:\n  other: [‸", "platform_toolsets:\n  ‸", "platform_toolsets:\n  cli: [web] ‸"):
        await editor.open_document(servers + typed)
        assert not await editor.request_completions()


async def test_variable_names_complete_without_values(client):
    write_file(f"FILES_TOKEN={generate_token()}\nEMPTY=\nPEM=first\nbGFzdA==\n", ".env")
    editor = await open_editor(client, "")
    cases = [
        ("env:\n  KEY: ${‸", "FILES_TOKEN}"),
        ('headers: {Authorization: "Bearer ${«FI‸', "FILES_TOKEN}"),
        ('args: ["--key=${env:‸"]', "FILES_TOKEN}"),
    ]
    await assert_completions(editor, build_config, "FILES_TOKEN", cases)
    assert generate_token() not in repr(await editor.request_completions())
    await editor.open_document(build_config("cwd: ${us‸er}/a"))
    assert (await editor.preview_completions())["userHome"] == build_config("cwd: ${userHome}/a")
    await editor.open_document(build_config(STDIO) + "model: ${‸")
    assert list(await editor.preview_completions()) == ["FILES_TOKEN", "EMPTY", "PEM"]
    write_file('hermes-version = "0.16.0"', ".hermes-mcp-lint.toml")
    editor.client.text_document_did_close(types.DidCloseTextDocumentParams(editor.document))
    await editor.wait_for_diagnostics()
    await editor.open_document(build_config("cwd: ${‸"))
    assert "userHome" not in await editor.preview_completions()


CATALOG_ENTRY = {"command": "npx", "args": ["-y", "@upstash/context7-mcp"]}
CATALOG_LAUNCH = "command: npx\nargs: [-y, '@upstash/context7-mcp']\n"


async def test_catalog_tools_complete_in_filters(client):
    editor = await open_editor(client, "")
    cases = [
        ("tools:\n  include: [«qu‸", "query-docs"),
        ("tools:\n  exclude:\n    - a\n    - '‸", "query-docs"),
        ('tools: {exclude: [a, "‸', "query-docs"),
    ]
    await assert_completions(editor, lambda typed: build_config(CATALOG_LAUNCH + typed), "query-docs", cases)
    await assert_completions(editor, lambda typed: build_config(f"{typed}\n{CATALOG_LAUNCH}"), "query-docs", cases)
    await editor.open_document(
        "mcp_servers:\n  a: {tools: {include: [‸}, command: npx, args: ['@upstash/context7-mcp']}"
    )
    assert "query-docs" in await editor.preview_completions()
    await editor.open_document(build_config(STDIO + "tools:\n  include: [‸"))
    assert not await editor.request_completions()


@pytest.mark.parametrize("source", ["cache", "log"])
async def test_recorded_tools_complete_before_catalog_tools(client, source):
    record = format_record(1, "MCP server 'db' (stdio): registered 2 tool(s): mcp__db__extra, mcp__db__query_docs")
    path = write_home(build_config(CATALOG_LAUNCH, "db"), record if source == "log" else "")
    if source == "cache":
        tools = [{"name": name, "description": generate_token(), "inputSchema": {}} for name in ("extra", "query-docs")]
        cache = {"db": {"fingerprint": compute_fingerprint(CATALOG_ENTRY), "tools": tools}}
        write_file(json.dumps(cache), path.parent / "cache/mcp_schema_cache.json")
    typed = "tools:\n  exclude: [a, ‸"
    editor = await open_editor(client, build_config(CATALOG_LAUNCH + typed, "db"), path=path)
    items = sorted(await editor.request_completions(), key=lambda item: item.sort_text)
    assert [item.label for item in items if f"Hermes's {source}" in item.detail] == ["extra", "query-docs"]
    assert items[2].detail == "built-in catalog" and generate_token() not in repr(items)
    assert not {"query-docs", "query_docs"} & {item.label for item in items[2:]}
    await editor.open_document(build_config(STDIO + typed, "db"))
    assert not await editor.request_completions()
