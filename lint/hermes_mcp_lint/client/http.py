"""The Streamable HTTP and SSE transports. The SDK follows redirects only within one origin, or to its https form."""

import os
import re
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from http import HTTPStatus
from typing import Any

import anyio
import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types.version import LATEST_HANDSHAKE_VERSION

from hermes_mcp_lint.client.errors import MAX_OUTPUT_BYTES, ListToolsError, OutputLimitError
from hermes_mcp_lint.client.proxies import select_proxy
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.host import home
from hermes_mcp_lint.host.certificates import find_file_defect, get_passphrase, list_tls_files, load_identity
from hermes_mcp_lint.host.environment import Host, read_config
from hermes_mcp_lint.host.home import get_profile_name
from hermes_mcp_lint.host.logins import is_login_expired, read_login

_MAX_ERROR_BODY_BYTES = 16_384
_ERROR_BODY_TIMEOUT_SECONDS = 2


class HttpTransport:
    def __init__(self, server: Server, host: Host, *, use_sse: bool, url: str | None = None) -> None:
        """`url` is the target of a redirect, and replaces the configured URL."""
        self.server = server
        self.url: str = url or server.effective_config["url"]
        self.response: httpx2.Response | None = None
        """The first error response, or else the latest response. The SDK's exceptions omit the HTTP status."""
        self.error_body = b""
        """The start of the body of `response`, if that is an error."""
        self.access_token: str | None = None
        self.login_error: ListToolsError | None = None
        """Why the requests of an entry with `auth: oauth` have no token."""
        self.proxy_source: str | None = None
        """The name of the variable that selected a proxy for `url`, if any."""
        self._host = host
        self._use_sse = use_sse
        self._received_bytes = 0
        self._cancel_scope = anyio.CancelScope()

    @asynccontextmanager
    async def open_streams(self) -> AsyncIterator[tuple[Any, Any]]:
        """Yield the read and write streams for `mcp.ClientSession`."""
        url = self.url
        client = self._create_client()
        with self._cancel_scope:
            if self._use_sse:
                async with sse_client(
                    url, httpx_client_factory=lambda *_, **__: client, max_sse_event_size=MAX_OUTPUT_BYTES
                ) as streams:
                    yield streams
            else:
                async with (
                    client,
                    streamable_http_client(url, http_client=client, max_sse_event_size=MAX_OUTPUT_BYTES) as streams,
                ):
                    yield streams
        self._check_output_limit()

    def may_send_credentials(self) -> bool:
        """Return whether the entry has a header, a login, a certificate, or a URL with userinfo or a query."""
        config = self.server.effective_config
        has_credential_key = any(config.get(key) for key in ("headers", "identity_header", "client_cert"))
        return has_credential_key or self.server.uses_oauth or "@" in config["url"] or "?" in config["url"]

    def get_redirect_target(self) -> str | None:
        """Return the URL of another origin to which `response` redirects without changing the request method."""
        response = self.response
        if response is None or response.next_request is None:
            return None
        keeps_method = response.status_code in (HTTPStatus.TEMPORARY_REDIRECT, HTTPStatus.PERMANENT_REDIRECT)
        source, target = response.request.url, response.next_request.url
        is_same_origin = (source.scheme, source.netloc) == (target.scheme, target.netloc)
        return str(target) if (keeps_method or response.request.method == "GET") and not is_same_origin else None

    def _create_client(self) -> httpx2.AsyncClient:
        headers = self._build_headers()
        tls_context = create_tls_context(self.server, self._host, self.url)
        return httpx2.AsyncClient(
            headers=headers,
            verify=tls_context,
            mounts=self._create_proxy_mounts(tls_context),
            trust_env=False,
            timeout=None,
            event_hooks={"request": [self._discard_followed_redirect], "response": [self._record_response]},
        )

    def _build_headers(self) -> httpx2.Headers:
        headers = httpx2.Headers(self.server.get_pairs("headers"))
        identity_header = self.server.get_section("identity_header")
        name = identity_header.get("name")
        value = identity_header.get("value")
        if identity_header.get("value_from") == "profile":
            value = get_profile_name(self._host.home or "")
        if isinstance(name, str) and isinstance(value, str):
            headers.setdefault(name, value)
        headers.setdefault("mcp-protocol-version", LATEST_HANDSHAKE_VERSION)
        if self.server.uses_oauth:
            try:
                self.access_token = read_access_token(self.server, self._host)
                headers["Authorization"] = f"Bearer {self.access_token}"
            except _MissingLoginError as error:
                self.login_error = error
                headers.pop("Authorization", None)
        return headers

    def _create_proxy_mounts(self, tls_context: ssl.SSLContext) -> dict[str, httpx2.AsyncBaseTransport]:
        # A `.env` outside the Hermes home must not route that home's OAuth token through a proxy.
        host = load_login_host(self._host) if self.server.uses_oauth else self._host
        url = httpx2.URL(self.url)
        mounts: dict[str, httpx2.AsyncBaseTransport] = {}
        for scheme in dict.fromkeys([url.scheme, "https"]):
            proxy = select_proxy(url.copy_with(scheme=scheme), host.variables, self.server.version)
            if proxy is None:
                continue
            if scheme == url.scheme:
                self.proxy_source = proxy.source
            try:
                mounts[f"{scheme}://"] = httpx2.AsyncHTTPTransport(proxy=proxy.url, verify=tls_context)
            except ValueError, httpx2.InvalidURL:
                cause = f"the proxy URL in {proxy.source} is invalid"
                raise ListToolsError(cause, "use an http, https or socks5 URL") from None
            except ImportError:
                cause = f"the SOCKS proxy in {proxy.source} requires the `socksio` package"
                raise ListToolsError(cause, "install `socksio`, or add the host to NO_PROXY") from None
        return mounts

    async def _discard_followed_redirect(self, _request: httpx2.Request) -> None:
        if self.response is not None and self.response.is_redirect:
            self.response = None

    async def _record_response(self, response: httpx2.Response) -> None:
        is_optional_request = not self._use_sse and response.request.method != "POST"
        if not is_optional_request and (self.response is None or not self.response.is_error):
            self.response = response
        response.stream = _DecodedStream(response, self._count_bytes)
        response.headers.pop("content-encoding", None)
        if response is self.response and response.is_error:
            with anyio.move_on_after(_ERROR_BODY_TIMEOUT_SECONDS):
                body = await response.aread()
                # Truncate at a space: a partial secret would not be masked.
                is_complete = len(body) <= _MAX_ERROR_BODY_BYTES
                self.error_body = body if is_complete else body[:_MAX_ERROR_BODY_BYTES].rpartition(b" ")[0]

    def _count_bytes(self, byte_count: int) -> None:
        self._received_bytes += byte_count
        self._check_output_limit()

    def _check_output_limit(self) -> None:
        if self._received_bytes > MAX_OUTPUT_BYTES:
            self._cancel_scope.cancel()  # The SDK suppresses exceptions from a response stream.
            raise OutputLimitError(MAX_OUTPUT_BYTES, "bytes")


class _DecodedStream(httpx2.AsyncByteStream):
    """Decompresses the body of `response`, and passes the size of each decompressed chunk to `count_bytes`."""

    def __init__(self, response: httpx2.Response, count_bytes: Callable[[int], None]) -> None:
        self._encoded_response = httpx2.Response(
            response.status_code, headers=response.headers.copy(), stream=response.stream, request=response.request
        )
        self._count_bytes = count_bytes

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async with aclosing(self._encoded_response.aiter_bytes()) as chunks:
            async for chunk in chunks:
                self._count_bytes(len(chunk))
                yield chunk

    async def aclose(self) -> None:
        await self._encoded_response.aclose()


_LOGIN_HELP = "log in with `hermes mcp login <server>`, then retry"


class _MissingLoginError(ListToolsError):
    """Hermes stores no token for the server, so a request without one shows whether a login can start."""


def read_access_token(server: Server, host: Host) -> str:
    """Return the stored token, provided that the Hermes home configures the same name and URL as `server`."""
    if _read_configured_url(server, host) != server.effective_config["url"]:
        cause = "an OAuth login is required, and the local Hermes config has no server with this name and URL"
        raise _MissingLoginError(cause, f"add the server to that config, {_LOGIN_HELP}")
    login = read_login(_get_login_directory(host), server.name, host)
    access_token = login.get("access_token")
    if not isinstance(access_token, str) or not re.fullmatch("[!-~]+", access_token):
        raise _MissingLoginError("an OAuth login is required, and Hermes has no stored token", _LOGIN_HELP)
    if is_login_expired(login, host):
        raise ListToolsError("Hermes's stored OAuth token has expired", _LOGIN_HELP)
    return access_token


def load_login_host(host: Host) -> Host:
    """Return the environment of the Hermes home that stores the OAuth tokens for `host`."""
    return Host(home.get_config_path(_get_login_directory(host)))


def _get_login_directory(host: Host) -> str:
    return host.home or home.get_active_profile()


def _read_configured_url(server: Server, host: Host) -> object:
    """Return the `url` for `server.name` in the Hermes home's config, expanded with that home's variables."""
    servers = read_config(home.get_config_path(_get_login_directory(host)), host).get("mcp_servers")
    entry = servers.get(server.name) if isinstance(servers, dict) else None
    return Server(server.name, entry, server.version, load_login_host(host).get_variable).expanded.get("url")


def create_tls_context(server: Server, host: Host, url_text: str) -> ssl.SSLContext:
    """Return the context for `server`; `host` supplies SSL_CERT_FILE and SSL_CERT_DIR."""
    paths = {}
    for file in list_tls_files(server):
        if defect := find_file_defect(file, host):
            raise ListToolsError(t"the {file.role:public} `{file.raw}` {defect:public}", "correct the path")
        paths[file.role] = file.location
    url = httpx2.URL(url_text)
    if url.scheme == "http" and url.port is not None:
        # The SDK follows a redirect to https only between the default ports, so no CA needs to be loaded.
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    ca_path = paths.get("CA bundle") or host.variables.get("SSL_CERT_FILE") or host.variables.get("SSL_CERT_DIR")
    try:
        context = _load_trust_store(ca_path, verify=server.effective_config.get("ssl_verify") is not False)
        if "certificate" in paths:
            load_identity(context, paths["certificate"], paths.get("key"), get_passphrase(server))
    except OSError, ValueError:
        raise ListToolsError(
            "the CA bundle, client certificate or key cannot be loaded",
            "run `check --host` for details, and verify SSL_CERT_FILE if it is set",
        ) from None
    return context


def _load_trust_store(ca_path: str | None, *, verify: bool) -> ssl.SSLContext:
    if not verify or not ca_path:
        # httpx2 selects the operating system's trust store, which OpenSSL cannot read on macOS and Windows.
        return httpx2.create_ssl_context(verify=verify, trust_env=False)
    if os.path.isdir(ca_path):
        return ssl.create_default_context(capath=ca_path)
    return ssl.create_default_context(cafile=ca_path)
