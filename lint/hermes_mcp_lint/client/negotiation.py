"""Selects the transport and protocol revision on which one server returns its tool list."""

from http import HTTPStatus

import anyio
import mcp
from mcp import types
from mcp.shared.exceptions import ConnectionClosedError

from hermes_mcp_lint.client.error_mapping import check_preconditions, describe_failure, flatten_errors
from hermes_mcp_lint.client.http import HttpTransport
from hermes_mcp_lint.client.session import Session
from hermes_mcp_lint.client.stdio import StdioTransport
from hermes_mcp_lint.core.message import Message, Value, build_message
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.secrets.server_output import Redactor
from hermes_mcp_lint.tool_lists.tool_list import ConnectionFailure, ConnectionResult, HandshakeRejection, ToolList

_DEFAULT_TIMEOUT_SECONDS = 60
_MAX_TIMEOUT_SECONDS = 86_400
_ALTERNATE_TRANSPORT_TIMEOUT_SECONDS = 5
_STATELESS_PROTOCOL_VALUES = ("stateless", "modern", "2026-07-28")
_HANDSHAKE_PROTOCOL_VALUES = ("legacy", "handshake")
# Hermes retries with `server/discover` only if the error from `initialize` has one of these codes or substrings.
_HERMES_RETRY_CODES = (types.UNSUPPORTED_PROTOCOL_VERSION, types.METHOD_NOT_FOUND)
_HERMES_RETRY_SUBSTRINGS = ("unsupported protocol version", "method not found", "unknown method", "-32022", "-32601")


async def list_server_tools(server: Server, host: Host, redactor: Redactor) -> ConnectionResult:
    """Return the tool list of `server`, or the masked cause of the failure, within its `connect_timeout`."""
    if failure := check_preconditions(server):
        return failure
    timeout_seconds = min(
        server.effective_config.get("connect_timeout") or _DEFAULT_TIMEOUT_SECONDS, _MAX_TIMEOUT_SECONDS
    )
    configured = _ProtocolNegotiator(server, host, redactor, use_sse=server.transport == "sse")
    alternate = _ProtocolNegotiator(server, host, redactor, use_sse=server.transport != "sse")
    with anyio.move_on_after(timeout_seconds):
        await configured.list_tools()
        if configured.suggests_wrong_transport():
            with anyio.move_on_after(_ALTERNATE_TRANSPORT_TIMEOUT_SECONDS):
                await alternate.list_tools()
    if tool_list := configured.session.tool_list:
        return tool_list
    if tool_list := alternate.session.tool_list:
        return _resolve_transport_mismatch(server, tool_list)
    return _mask_failure(describe_failure(configured.session, timeout_seconds), configured.session)


def _resolve_transport_mismatch(server: Server, tool_list: ToolList) -> ConnectionResult:
    """Return Hermes's outcome for `server`, which returned `tool_list` only on the other HTTP transport."""
    if server.transport == "sse":
        return ConnectionFailure("wrong transport: the server supports only Streamable HTTP", "remove `transport: sse`")
    if not server.version.resolve_change(changes.SSE_FALLBACK):
        return ConnectionFailure("wrong transport: the server supports only SSE", "add `transport: sse`")
    tool_list.needed_sse_fallback = True
    return tool_list


def _mask_failure(failure: ConnectionFailure, session: Session) -> ConnectionFailure:
    parts = build_message(failure.cause).parts
    masked_parts = (part if isinstance(part, str) else _mask_value(session, part) for part in parts)
    return failure._replace(cause=Message(tuple(masked_parts)))


def _mask_value(session: Session, value: Value) -> Value:
    text = value.text
    if isinstance(session.transport, HttpTransport) and session.transport.access_token:
        text = text.replace(session.transport.access_token, "***")
    return value._replace(text=session.redactor.mask_error(text))


class _ProtocolNegotiator:
    """Tries both protocol generations on one transport type. `session` is the attempt to report."""

    def __init__(self, server: Server, host: Host, redactor: Redactor, *, use_sse: bool) -> None:
        self._server = server
        self._host = host
        self._redactor = redactor
        self._use_sse = use_sse
        self.session = self._create_session()

    async def list_tools(self) -> None:
        """Send `initialize` first: a `server/discover` probe stalls some servers for 10 s and crashes others."""
        protocol = str(self._server.effective_config.get("protocol")).strip().lower()
        if protocol in _STATELESS_PROTOCOL_VALUES:
            await self.session.list_tools("auto")
            return
        await self.session.list_tools("legacy")
        rejection = _classify_handshake_error(self.session)
        if rejection is None or protocol in _HANDSHAKE_PROTOCOL_VALUES:
            return
        retry = self._create_session()
        try:
            await retry.list_tools("auto")
        finally:
            if retry.is_established:
                self.session = retry
            if retry.tool_list and retry.is_stateless:
                retry.tool_list.handshake_rejection = rejection

    def suggests_wrong_transport(self) -> bool:
        transport = self.session.transport
        if self.session.tool_list or not isinstance(transport, HttpTransport) or transport.response is None:
            return False
        return transport.response.status_code in (
            HTTPStatus.BAD_REQUEST,
            HTTPStatus.NOT_FOUND,
            HTTPStatus.METHOD_NOT_ALLOWED,
            HTTPStatus.NOT_ACCEPTABLE,
        )

    def _create_session(self) -> Session:
        if self._server.is_http:
            return Session(HttpTransport(self._server, self._host, use_sse=self._use_sse), self._redactor)
        return Session(StdioTransport(self._server, self._host), self._redactor)


def _classify_handshake_error(session: Session) -> HandshakeRejection | None:
    """Return how the server rejected `initialize`, or None if `session` succeeded or failed for another reason."""
    if session.is_established or session.error is None:
        return None
    response = session.transport.response if isinstance(session.transport, HttpTransport) else None
    if response and response.status_code not in (HTTPStatus.OK, HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND):
        return None  # The SDK also converts authentication errors, rate limits and outages to `MCPError`.
    for error in flatten_errors(session.error):
        if isinstance(error, mcp.MCPError) and not isinstance(error, ConnectionClosedError):
            message = str(error).lower()
            if error.code in _HERMES_RETRY_CODES or any(text in message for text in _HERMES_RETRY_SUBSTRINGS):
                return HandshakeRejection.RECOGNIZED
            return HandshakeRejection.UNRECOGNIZED
    return None
