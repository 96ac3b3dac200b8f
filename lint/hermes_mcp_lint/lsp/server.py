"""The language server: handlers for the protocol's requests and notifications."""

import asyncio
from typing import BinaryIO, override

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from hermes_mcp_lint.core.version import __version__
from hermes_mcp_lint.lsp.buffer import Buffer
from hermes_mcp_lint.lsp.capabilities import adapt_code_actions, adapt_diagnostics, select_hover_format
from hermes_mcp_lint.lsp.code_actions import build_code_actions, build_workspace_edit, compute_fix_all_edits
from hermes_mcp_lint.lsp.completion import compute_completions
from hermes_mcp_lint.lsp.diagnostics import SOURCE, build_diagnostics
from hermes_mcp_lint.lsp.hover import compute_hover

_APPLY_EDIT_COMMAND = f"{SOURCE}.applyEdit"
_POLL_INTERVAL_SECONDS = 1
"""Some clients do not report file changes, so every file that was read or probed is also polled."""


class LintServer(LanguageServer):
    def __init__(self) -> None:
        # Full synchronization: pygls applies incremental edits with line terminators that differ from the protocol's.
        super().__init__(SOURCE, __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.buffers: dict[str, Buffer] = {}
        self.received_shutdown = False
        self.received_exit = False

    @override
    def start_io(self, stdin: BinaryIO | None = None, stdout: BinaryIO | None = None) -> None:
        """Exit with status 1 after `exit` without `shutdown`, as the protocol requires. pygls discards that status."""
        super().start_io(stdin, stdout)
        if self.received_exit and not self.received_shutdown:
            raise SystemExit(1)

    def publish_diagnostics(self, uri: str) -> None:
        document = self.workspace.get_text_document(uri)
        buffer = self.buffers.setdefault(uri, Buffer(uri, document.position_codec))
        buffer.update_text(document.source)
        items = adapt_diagnostics(build_diagnostics(buffer), self.client_capabilities)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, items, version=document.version))

    def refresh_stale_buffers(self) -> None:
        for uri in [uri for uri, buffer in self.buffers.items() if buffer.have_watched_files_changed()]:
            self.publish_diagnostics(uri)

    def poll_watched_files(self) -> None:
        asyncio.get_running_loop().call_later(_POLL_INTERVAL_SECONDS, self.poll_watched_files)
        self.refresh_stale_buffers()


def create_server() -> LintServer:
    server = LintServer()
    _register_notification_handlers(server)
    _register_feature_handlers(server)
    return server


def _register_notification_handlers(server: LintServer) -> None:
    @server.feature(types.INITIALIZED)
    def handle_initialized(_params: types.InitializedParams) -> None:
        server.poll_watched_files()

    @server.feature(types.SHUTDOWN)
    def handle_shutdown(_params: None) -> None:
        server.received_shutdown = True

    @server.feature(types.EXIT)
    def handle_exit(_params: None) -> None:
        server.received_exit = True

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def handle_open(params: types.DidOpenTextDocumentParams) -> None:
        server.publish_diagnostics(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def handle_change(params: types.DidChangeTextDocumentParams) -> None:
        server.publish_diagnostics(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def handle_save(params: types.DidSaveTextDocumentParams) -> None:
        server.publish_diagnostics(params.text_document.uri)
        server.refresh_stale_buffers()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def handle_watched_file_change(_params: types.DidChangeWatchedFilesParams) -> None:
        server.refresh_stale_buffers()

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def handle_close(params: types.DidCloseTextDocumentParams) -> None:
        server.buffers.pop(params.text_document.uri, None)
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


def _register_feature_handlers(server: LintServer) -> None:
    action_kinds: list[types.CodeActionKind | str] = [types.CodeActionKind.QuickFix, types.CodeActionKind.SourceFixAll]

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(code_action_kinds=action_kinds))
    def handle_code_action(params: types.CodeActionParams) -> list[types.CodeAction | types.Command]:
        buffer = server.buffers.get(params.text_document.uri)
        actions = build_code_actions(buffer, params, server.client_capabilities) if buffer else []
        return adapt_code_actions(actions, server.client_capabilities, _APPLY_EDIT_COMMAND)

    @server.feature(types.CODE_ACTION_RESOLVE)
    def handle_code_action_resolve(action: types.CodeAction) -> types.CodeAction:
        # Only the deferred fix-all action has `data`, which is the URI of its document.
        if isinstance(action.data, str) and (buffer := server.buffers.get(action.data)):
            action.edit = build_workspace_edit(buffer, compute_fix_all_edits(buffer))
        return action

    @server.command(_APPLY_EDIT_COMMAND)
    async def apply_edit(edit: types.WorkspaceEdit) -> None:
        await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit))

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def handle_hover(params: types.HoverParams) -> types.Hover | None:
        buffer = server.buffers.get(params.text_document.uri)
        markup_kind = select_hover_format(server.client_capabilities)
        return compute_hover(buffer, buffer.get_offset(params.position), markup_kind) if buffer else None

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[" ", "[", "{", '"']))
    def handle_completion(params: types.CompletionParams) -> list[types.CompletionItem]:
        buffer = server.buffers.get(params.text_document.uri)
        return compute_completions(buffer, buffer.get_offset(params.position)) if buffer else []
