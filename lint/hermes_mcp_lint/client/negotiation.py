"""Selects the transport and protocol revision on which one server returns its tool list."""

from http import HTTPStatus

import anyio
import mcp
from mcp import types
from mcp.shared.exceptions import ConnectionClosedError

from hermes_mcp_lint.client import compatibility
from hermes_mcp_lint.client.error_mapping import check_preconditions, describe_failure, flatten_errors
from hermes_mcp_lint.client.http import HttpTransport
from hermes_mcp_lint.client.session import Negotiation, Session, may_reject_meta
from hermes_mcp_lint.client.stdio import StdioTransport
from hermes_mcp_lint.core.message import Message, Text, build_message
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.versions import format_versions
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.programs import find_own_launcher, find_program, uses_own_launcher
from hermes_mcp_lint.secrets.server_output import Redactor
from hermes_mcp_lint.tool_lists.incompatibility import CONNECTION_FAILS
from hermes_mcp_lint.tool_lists.tool_list import ConnectionFailure, ConnectionResult, HandshakeRejection, ToolList

_DEFAULT_TIMEOUT_SECONDS = 60
_MAX_TIMEOUT_SECONDS = 86_400
_ALTERNATE_TRANSPORT_TIMEOUT_SECONDS = 5
_MAX_REDIRECTS = 5
_NEGOTIATIONS: dict[str, Negotiation] = {
    "stateless": "stateless",
    "modern": "stateless",
    "2026-07-28": "stateless",
    "legacy": "legacy",
    "handshake": "legacy",
}
# Hermes retries with `server/discover` only if the error from `initialize` has one of these codes or substrings.
_HERMES_RETRY_CODES = (types.UNSUPPORTED_PROTOCOL_VERSION, types.METHOD_NOT_FOUND)
_HERMES_RETRY_SUBSTRINGS = ("unsupported protocol version", "method not found", "unknown method", "-32022", "-32601")


async def list_server_tools(server: Server, host: Host, redactor: Redactor) -> ConnectionResult:
    """Return the tool list of `server`, or the masked cause of the failure, within its `connect_timeout`."""
    if failure := check_preconditions(server) or _check_own_launcher(server, host):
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
    if alternate.session.tool_list:
        session = alternate.session
        result = _resolve_session(session, timeout_seconds)
        result = _resolve_transport_mismatch(server, result) if isinstance(result, ToolList) else result
    else:
        session = configured.session
        result = _resolve_session(session, timeout_seconds)
    return result if isinstance(result, ToolList) else _mask_failure(result, session)


def _check_own_launcher(server: Server, host: Host) -> ConnectionFailure | None:
    if server.is_http or not uses_own_launcher(server) or find_own_launcher(server, host) or find_program(server, host):
        return None
    return ConnectionFailure(
        build_message(t"Hermes has not yet installed its own `{server.raw['command']}`, and PATH has no other copy"),
        "start Hermes once, or add the launcher to PATH, then retry",
        is_inconclusive=True,
    )


def _resolve_session(session: Session, timeout_seconds: float) -> ConnectionResult:
    """Return the outcome of `session` on the newest target version. The result is not masked."""
    transport = session.transport
    for incompatibility in session.incompatibilities:
        is_fatal = incompatibility.consequence == CONNECTION_FAILS
        if is_fatal and transport.server.version.resolve_set(incompatibility.version_set):
            return compatibility.convert_to_failure(incompatibility)
    if tool_list := session.tool_list:
        tool_list.incompatibilities = [
            item._replace(cause=_mask_message(item.cause, session)) for item in session.incompatibilities
        ]
        tool_list.lacks_oauth_challenge = isinstance(transport, HttpTransport) and transport.login_error is not None
        return tool_list
    if isinstance(transport, HttpTransport) and (failure := _describe_missing_credentials(transport)):
        return failure
    return describe_failure(session, timeout_seconds, redact=lambda text: _mask_text(session, text))


def _describe_missing_credentials(transport: HttpTransport) -> ConnectionFailure | None:
    """Return the failure for a server that needs a token, or a redirect that credentials must not follow."""
    if transport.login_error and transport.response and transport.response.status_code == HTTPStatus.UNAUTHORIZED:
        return ConnectionFailure(transport.login_error.cause, transport.login_error.help_text)
    if transport.get_redirect_target() is None:
        return None
    redirect = compatibility.CROSS_ORIGIN_REDIRECT
    if transport.server.version.resolve_set(redirect.version_set):
        return compatibility.convert_to_failure(redirect)
    cause = build_message(
        redirect.cause,
        ", which the linter does not follow with credentials; this Hermes version follows it, "
        f"and it fails on {format_versions(redirect.version_set)}",
    )
    return ConnectionFailure(cause, redirect.help, is_inconclusive=True)


def _resolve_transport_mismatch(server: Server, tool_list: ToolList) -> ConnectionResult:
    """Return Hermes's outcome for `server`, which returned `tool_list` only on the other HTTP transport."""
    if server.transport == "sse":
        return ConnectionFailure("wrong transport: the server supports only Streamable HTTP", "remove `transport: sse`")
    if not server.version.resolve_change(changes.SSE_FALLBACK):
        return ConnectionFailure("wrong transport: the server supports only SSE", "add `transport: sse`")
    tool_list.needed_sse_fallback = True
    return tool_list


def _mask_failure(failure: ConnectionFailure, session: Session) -> ConnectionFailure:
    return failure._replace(cause=_mask_message(failure.cause, session))


def _mask_message(text: Text, session: Session) -> Message:
    parts = build_message(text).parts
    return Message(
        tuple(part if isinstance(part, str) else part._replace(text=_mask_text(session, part.text)) for part in parts)
    )


def _mask_text(session: Session, text: str) -> str:
    if isinstance(session.transport, HttpTransport) and session.transport.access_token:
        text = text.replace(session.transport.access_token, "***")
    return session.redactor.mask_error(text)


class _ProtocolNegotiator:
    """Tries both protocol generations on one transport type. `session` is the attempt to report."""

    def __init__(self, server: Server, host: Host, redactor: Redactor, *, use_sse: bool) -> None:
        self._server = server
        self._host = host
        self._redactor = redactor
        self._use_sse = use_sse
        self._redirect_target: str | None = None
        self.session = self._create_session()

    async def list_tools(self) -> None:
        """Send `initialize` first: a `server/discover` probe stalls some servers for 10 s and crashes others."""
        negotiation = _NEGOTIATIONS.get(str(self._server.effective_config.get("protocol")).strip().lower(), "auto")
        await self.session.list_tools(negotiation)
        await self._follow_redirects(negotiation)
        if negotiation == "auto" and (rejection := _classify_handshake_error(self.session)):
            await self._retry_stateless(rejection)
        if self.session.sends_empty_meta and not self.session.is_stateless and _may_have_rejected_meta(self.session):
            await self._retry_without_meta(negotiation)

    async def _follow_redirects(self, negotiation: Negotiation) -> None:
        """Follow redirects to other origins if the target version does, unless a request could have credentials."""
        for _ in range(_MAX_REDIRECTS):
            transport = self.session.transport
            if not isinstance(transport, HttpTransport) or transport.may_send_credentials():
                return
            target = transport.get_redirect_target()
            if target is None or self._server.version.resolve_change(changes.SAME_ORIGIN_REDIRECTS):
                return
            self._redirect_target = target
            self.session = self._create_session()
            await self.session.list_tools(negotiation)

    async def _retry_without_meta(self, negotiation: Negotiation) -> None:
        retry = self._create_session()
        retry.sends_empty_meta = False
        await retry.list_tools(negotiation)
        # The session repeats `tools/list` with `_meta`, so a transient error is not attributed to it.
        is_confirmed = compatibility.EMPTY_META in retry.incompatibilities or not self.session.is_established
        if retry.tool_list and is_confirmed:
            self.session.incompatibilities.append(compatibility.EMPTY_META)

    async def _retry_stateless(self, rejection: HandshakeRejection) -> None:
        retry = self._create_session()
        try:
            await retry.list_tools("stateless")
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
        if not self._server.is_http:
            return Session(StdioTransport(self._server, self._host), self._redactor)
        transport = HttpTransport(self._server, self._host, use_sse=self._use_sse, url=self._redirect_target)
        session = Session(transport, self._redactor)
        if self._redirect_target:
            session.incompatibilities.append(compatibility.CROSS_ORIGIN_REDIRECT)
        return session


def _may_have_rejected_meta(session: Session) -> bool:
    if session.tool_list or session.error is None:
        return False
    if isinstance(session.transport, HttpTransport) and (response := session.transport.response) and response.is_error:
        return response.status_code in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_CONTENT)
    return any(isinstance(error, mcp.MCPError) and may_reject_meta(error) for error in flatten_errors(session.error))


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
