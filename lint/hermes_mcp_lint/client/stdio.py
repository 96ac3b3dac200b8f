"""The stdio transport. The SDK's transport omits the exit status and leaves a server's child processes running."""

import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream, Process
from mcp import types
from mcp.shared.message import SessionMessage

from hermes_mcp_lint.client.errors import MAX_OUTPUT_BYTES, ListToolsError, MalformedResponseError, OutputLimitError
from hermes_mcp_lint.client.processes import terminate_process, wait_for_exit
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.programs import build_child_environment, find_interpreter, find_own_launcher, find_program

_MAX_OUTPUT_LINES = 20_000
_STDERR_HEAD_BYTES = 16_384
_STDERR_TAIL_BYTES = 32_768
_MAX_STDOUT_TEXT_BYTES = 16_384
_PIPE_DRAIN_SECONDS = 0.2
_CLOSED_STREAM_ERRORS = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)

type _IncomingStream = ObjectSendStream[SessionMessage | Exception]


class StdioTransport:
    def __init__(self, server: Server, host: Host) -> None:
        self.server = server
        self.exit_status: int | None = None
        """Set only if the process exited before the session ended."""
        self.program = ""
        """The interpreter of the started script, or else the started executable."""
        self._stderr_head = b""
        self._stderr_rest = b""
        self._text_line = b""
        self._stdout_buffer = bytearray()
        self._host = host
        self._last_request_id: str | int | None = None

    @property
    def stderr_tail(self) -> bytes:
        """The first and the last lines of stderr. Node.js prints an error first, and Python prints it last."""
        return self._stderr_head + self._stderr_rest

    @property
    def stdout_text(self) -> bytes:
        """A line of stdout that is not JSON-RPC: one that has a message after its text, or else the first."""
        text = self._text_line or bytes(self._stdout_buffer).strip()
        # Truncate at a space: a partial secret would not be masked.
        return text if len(text) <= _MAX_STDOUT_TEXT_BYTES else text[:_MAX_STDOUT_TEXT_BYTES].rpartition(b" ")[0]

    @asynccontextmanager
    async def open_streams(self) -> AsyncIterator[tuple[Any, Any]]:
        """Start the server, and yield the read and write streams for `mcp.ClientSession`."""
        process = await self._start_process()
        incoming_sender, incoming_receiver = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing_sender, outgoing_receiver = anyio.create_memory_object_stream[SessionMessage]()
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._read_messages, process, incoming_sender)
                tasks.start_soon(self._write_messages, process, outgoing_receiver)
                tasks.start_soon(self._read_stderr, process)
                tasks.start_soon(self._record_exit_status, process, incoming_sender)
                yield incoming_receiver, outgoing_sender
                tasks.cancel_scope.cancel()
        finally:
            with anyio.CancelScope(shield=True):
                await terminate_process(process)
                with anyio.move_on_after(_PIPE_DRAIN_SECONDS):
                    await process.aclose()

    async def _start_process(self) -> Process:
        working_directory = self.server.effective_config.get("cwd") or None
        if working_directory and not os.path.isdir(working_directory):
            raise ListToolsError("the `cwd` directory does not exist", "correct the path")
        program = find_own_launcher(self.server, self._host) or find_program(self.server, self._host)
        if program is None:
            cause = t"no such command: `{self.server.raw['command']}` was not found or is not executable"
            raise ListToolsError(cause, "install it, or set `command` to its absolute path")
        environment = build_child_environment(self.server, self._host, program)
        self.program = find_interpreter(program, environment["PATH"], self._host) or program
        return await anyio.open_process(
            [program, *self.server.arguments],
            env=environment,
            cwd=working_directory,
            start_new_session=True,
        )

    async def _read_messages(self, process: Process, incoming: _IncomingStream) -> None:
        assert process.stdout
        byte_count = 0
        line_count = 0
        with suppress(*_CLOSED_STREAM_ERRORS):
            async for chunk in process.stdout:
                self._stdout_buffer += chunk
                byte_count += len(chunk)
                line_count += chunk.count(b"\n")
                if byte_count > MAX_OUTPUT_BYTES:
                    raise OutputLimitError(MAX_OUTPUT_BYTES, "bytes")
                if line_count > _MAX_OUTPUT_LINES:
                    raise OutputLimitError(_MAX_OUTPUT_LINES, "lines")
                if b"\n" in chunk:
                    *lines, self._stdout_buffer = self._stdout_buffer.split(b"\n")
                    for message in filter(None, map(self._parse_message, lines)):
                        await incoming.send(message)

    def _parse_message(self, line: bytearray) -> SessionMessage | None:
        """Return None for a banner or log line, which Hermes also skips."""
        if b"{" in line:
            try:
                return SessionMessage(types.jsonrpc_message_adapter.validate_json(line, by_name=False))
            except ValueError as error:
                if _is_response(line, self._last_request_id):
                    raise MalformedResponseError(str(error)) from None
        if not self._text_line or b'"jsonrpc"' in line:
            self._text_line = bytes(line).strip()
        return None

    async def _write_messages(self, process: Process, outgoing: ObjectReceiveStream[SessionMessage]) -> None:
        assert process.stdin
        async for item in outgoing:
            if isinstance(item.message, types.JSONRPCRequest):
                self._last_request_id = item.message.id
            line = item.message.model_dump_json(by_alias=True, exclude_unset=True) + "\n"
            with suppress(*_CLOSED_STREAM_ERRORS):
                await process.stdin.send(line.encode())

    async def _read_stderr(self, process: Process) -> None:
        assert process.stderr
        with suppress(*_CLOSED_STREAM_ERRORS):
            async for chunk in process.stderr:
                self._stderr_rest += chunk
                if len(self._stderr_rest) > _STDERR_HEAD_BYTES + _STDERR_TAIL_BYTES:
                    # Truncate at line boundaries: a partial secret would not be masked.
                    head = self._stderr_rest[:_STDERR_HEAD_BYTES].rpartition(b"\n")[0] + b"\n"
                    self._stderr_head = self._stderr_head or head
                    self._stderr_rest = self._stderr_rest[-_STDERR_TAIL_BYTES:].partition(b"\n")[2]

    async def _record_exit_status(self, process: Process, incoming: _IncomingStream) -> None:
        await wait_for_exit(process)
        await anyio.sleep(_PIPE_DRAIN_SECONDS)
        self.exit_status = process.returncode
        await incoming.aclose()


def _is_response(line: bytearray, request_id: str | int | None) -> bool:
    """Return whether `line` is the response to `request_id`, using a more lenient parser than the SDK's."""
    try:
        message = json.loads(line)
    except ValueError, RecursionError:
        return False
    match message:
        case {"jsonrpc": _, "id": response_id} if "method" not in message:
            return request_id is not None and response_id == request_id
    return False
