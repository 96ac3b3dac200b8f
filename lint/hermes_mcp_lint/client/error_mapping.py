"""Maps exceptions and transport state to the cause and help text of a connection failure."""

import os
import re
import socket
import ssl
from collections.abc import Iterator
from http import HTTPStatus

import httpx2
import mcp
import pydantic
from mcp import types

from hermes_mcp_lint.client.errors import ListToolsError, MalformedResponseError
from hermes_mcp_lint.client.http import HttpTransport
from hermes_mcp_lint.client.session import Session
from hermes_mcp_lint.client.stdio import StdioTransport
from hermes_mcp_lint.core.message import build_message, format_key_path
from hermes_mcp_lint.diagnosis.diagnose import Redact, diagnose_output, quote_line
from hermes_mcp_lint.diagnosis.json_errors import flatten_json_error
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.secrets.patterns import may_name_a_secret
from hermes_mcp_lint.tool_lists.tool_list import ConnectionFailure

_RESPONSE_BODY_KINDS = ("expired-credential", "protocol-version", "rate-limit")
"""The kinds of error in a response body whose remedy is more specific than that of the HTTP status."""
_STRICT_VERIFY_CODES = frozenset([78, *range(80, 95)])
"""The X509_V_ERR_* codes that OpenSSL reports only with VERIFY_X509_STRICT, the default since Python 3.13."""
_TEMPORARY_STATUSES = (
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
)


def check_preconditions(server: Server) -> ConnectionFailure | None:
    """Return the reason why no connection to `server` may be attempted, if any."""
    if server.security_match:
        cause = "the command matches a malicious pattern, so it was not started"
        return ConnectionFailure(cause, "see `explain suspicious-command`", was_not_tried=True)
    if defect := server.fatal_defect:
        subject = format_key_path(defect.path) if defect.path else "this entry"
        reason = defect.reason or build_message("Hermes cannot use ", subject)
        return ConnectionFailure(
            build_message(reason, ", so the server was not started"), "run `check` for the fix", was_not_tried=True
        )
    for path, _, value in server.strings:
        is_origin_unresolved = path == ("url",) and is_unresolved("/".join(value.split("/")[:3]))
        is_request_unresolved = path[0] in ("url", "headers") and is_unresolved(value)
        if is_origin_unresolved or (
            is_request_unresolved and server.version.resolve_change(changes.UNSET_VARIABLE_FAILS)
        ):
            help_text = "set it in the environment or in the .env file next to the config"
            return ConnectionFailure(build_message(t"a variable in {format_key_path(path)} is not set"), help_text)
    return None


def flatten_errors(error: BaseException) -> Iterator[BaseException]:
    """Yield the exceptions in `error`, expanding exception groups and cause chains."""
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from flatten_errors(member)
        return
    yield error
    if error.__cause__:
        yield from flatten_errors(error.__cause__)
    elif error.__context__ and "httpcore" in type(error).__module__:
        yield from flatten_errors(error.__context__)


def describe_failure(session: Session, timeout_seconds: float, redact: Redact) -> ConnectionFailure:
    """Return the most specific cause for `session` having no tool list. The caller masks the cause's values."""
    errors = list(flatten_errors(session.error)) if session.error else []
    transport = session.transport
    if failure := _describe_known_error(errors):
        return failure
    if isinstance(transport, StdioTransport):
        failure = _describe_exit(transport, redact)
    else:
        failure = _describe_request_error(transport, errors, redact)
    if failure:
        return failure
    if session.parse_error:
        malformed = MalformedResponseError(str(session.parse_error))
        return ConnectionFailure(malformed.cause, malformed.help_text)
    if not errors:
        cause = f"the connection timed out after {timeout_seconds:g} s"
        timeout = ConnectionFailure(cause, "check that it is an MCP server, or increase `connect_timeout`")
        return _add_process_output(timeout, transport, redact) if isinstance(transport, StdioTransport) else timeout
    prefix = "the server returned an error: " if isinstance(errors[0], mcp.MCPError) else ""
    detail = str(errors[0]) or type(errors[0]).__name__
    diagnosis = diagnose_output(detail, redact)
    help_text = "test the server with another MCP client"
    if diagnosis and diagnosis.kind != "unknown":
        help_text = str(diagnosis.help)
    return ConnectionFailure(build_message(prefix, t"{detail:output}"), help_text)


def _describe_known_error(errors: list[BaseException]) -> ConnectionFailure | None:
    for error in errors:
        if isinstance(error, ListToolsError):
            return ConnectionFailure(error.cause, error.help_text)
        if isinstance(error, pydantic.ValidationError):
            location = ".".join(map(str, error.errors()[0]["loc"]))
            return ConnectionFailure(
                build_message(t"the response is malformed at `{location:output}`"), "report it to the server's authors"
            )
        if isinstance(error, mcp.MCPError) and error.code == types.PARSE_ERROR and "validation error" in str(error):
            malformed = MalformedResponseError(str(error))
            return ConnectionFailure(malformed.cause, malformed.help_text)
    return None


def _describe_exit(transport: StdioTransport, redact: Redact) -> ConnectionFailure | None:
    status = transport.exit_status
    if status is None:
        return None
    termination = f"exited with status {status}" if status >= 0 else f"was terminated by signal {-status}"
    help_text = "run the command manually; it receives only `env`, PATH, HOME and a few other variables"
    return _add_process_output(ConnectionFailure(f"the process {termination}", help_text), transport, redact)


def _add_process_output(failure: ConnectionFailure, transport: StdioTransport, redact: Redact) -> ConnectionFailure:
    """Extend `failure` with the error that the process printed, or else with its last line."""
    stdout = transport.stdout_text.decode(errors="replace")
    stderr = transport.stderr_tail.decode(errors="replace")
    if prefix := re.match(r'([^{]+)\{.*"jsonrpc"', stdout.strip()):
        return ConnectionFailure(
            build_message(failure.cause, t": text on stdout corrupts the server's response: {prefix[1]:output}"),
            "make the server and its launcher write that text to stderr",
        )
    # A version manager's `python3` is a shell script, so its shebang does not name the interpreter.
    command = str(transport.server.effective_config["command"])
    program = command if os.path.basename(command).startswith("python") else transport.program
    for stream_name, output in (("stderr", stderr), ("stdout", stdout)):
        diagnosis = diagnose_output(output, redact, program=program)
        # A process that still runs has survived its errors, unless it retries or waits.
        if diagnosis and (transport.exit_status is not None or diagnosis.kind != "unknown"):
            return ConnectionFailure(
                build_message(failure.cause, f"; according to its {stream_name}, ", diagnosis.cause),
                str(diagnosis.help),
            )
    quotes = [(quote_line(stderr, redact), "; end of stderr: "), (quote_line(stdout, redact), "; text on stdout: ")]
    details = [build_message(label, quote) for quote, label in quotes if quote]
    return failure._replace(cause=build_message(failure.cause, *details))


def _describe_request_error(
    transport: HttpTransport, errors: list[BaseException], redact: Redact
) -> ConnectionFailure | None:
    error_text = " ".join(map(str, errors))
    for error in errors:
        if isinstance(error, ssl.SSLCertVerificationError):
            return _describe_certificate_error(transport.server, error)
    if "WRONG_VERSION_NUMBER" in error_text or "RECORD_LAYER_FAILURE" in error_text:
        return ConnectionFailure(
            "the server does not support TLS on this port", "check the port and the scheme in `url`"
        )
    if transport.response is not None:
        return _describe_response(transport, transport.response, redact)
    is_disconnected = _contains_error(errors, httpx2.ReadError, httpx2.WriteError, httpx2.RemoteProtocolError)
    if "ALERT" in error_text or (
        is_disconnected and transport.server.effective_config["url"].lower().startswith("https:")
    ):
        has_certificate = "client_cert" in transport.server.effective_config
        reason = "rejects this client certificate" if has_certificate else "requires a client certificate"
        return ConnectionFailure(
            f"the server closed the TLS connection, so it probably {reason}", "check `client_cert`"
        )
    return _describe_connect_error(transport, errors)


def _describe_connect_error(transport: HttpTransport, errors: list[BaseException]) -> ConnectionFailure | None:
    if transport.proxy_source and _contains_error(errors, httpx2.ConnectError, httpx2.ProxyError):
        cause = f"the connection through the proxy in {transport.proxy_source} failed"
        return ConnectionFailure(cause, "check the proxy, or add the host to NO_PROXY")
    if _contains_error(errors, socket.gaierror):
        return ConnectionFailure("the hostname does not resolve", "check `url`")
    if _contains_error(errors, httpx2.ConnectError):
        return ConnectionFailure(
            "the connection was refused, or the host is unreachable", "start the server, or check `url`"
        )
    return None


def _contains_error(errors: list[BaseException], *error_types: type[BaseException]) -> bool:
    return any(isinstance(error, error_types) for error in errors)


def _describe_certificate_error(server: Server, error: ssl.SSLCertVerificationError) -> ConnectionFailure:
    if error.verify_code in _STRICT_VERIFY_CODES:
        return ConnectionFailure(
            f"the TLS certificate chain fails the strict verification of Python 3.13 and later "
            f"({error.verify_message}); Hermes on an older Python may accept it",
            "reissue the certificates with the extensions that RFC 5280 requires, such as `keyUsage` on the CA",
        )
    if any(text in error.verify_message for text in ("issuer", "self-signed", "self signed")):
        setting = "SSL_CERT_FILE" if "client_cert" in server.effective_config else "`ssl_verify`"
        return ConnectionFailure(
            "the TLS certificate is signed by an unknown CA", f"set {setting} to that CA's certificate"
        )
    return ConnectionFailure(
        build_message(t"the TLS certificate is not valid: {error.verify_message:output}"), "reissue the certificate"
    )


def _describe_response(transport: HttpTransport, response: httpx2.Response, redact: Redact) -> ConnectionFailure | None:
    status = response.status_code
    cause = f"the server returned HTTP {status} {httpx2.codes.get_reason_phrase(status)}".rstrip()
    if response.is_redirect:
        return ConnectionFailure(
            f"{cause}, a redirect that is not followed with credentials", "set `url` to the final address"
        )
    if response.is_error:
        body = flatten_json_error(transport.error_body.decode(errors="replace")).strip()
        if body.startswith("<"):
            body = title[1] if (title := re.search("(?i)<title>([^<]*)</title>", body)) else ""
        help_text = _get_status_help(transport.server, response)
        diagnosis = diagnose_output(body, redact)
        if diagnosis and diagnosis.kind in _RESPONSE_BODY_KINDS:
            help_text = str(diagnosis.help)
        is_informative = body.lower() not in cause.lower()
        return ConnectionFailure(build_message(cause, t": {body:output}" if is_informative else ""), help_text)
    if "html" in response.headers.get("content-type", ""):
        return ConnectionFailure(
            "the server returned HTML instead of MCP", "check the path in `url`; it often ends in /mcp"
        )
    return None


def _get_status_help(server: Server, response: httpx2.Response) -> str:
    if response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        if server.uses_oauth:
            return "log in with `hermes mcp login <server>`"
        has_credential = any(may_name_a_secret(str(name)) for name in server.get_pairs("headers"))
        if not has_credential and "resource_metadata" in response.headers.get("www-authenticate", ""):
            return "set `auth: oauth`, and log in with `hermes mcp login <server>`"
        return "check the credential in `headers`"
    if response.status_code == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return "check the credentials in the proxy URL"
    if response.status_code in _TEMPORARY_STATUSES:
        return "this status is usually temporary; retry later"
    if response.is_server_error:
        return "check the server's log"
    return "check the path in `url`, and `transport`"
