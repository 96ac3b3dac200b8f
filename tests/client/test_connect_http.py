"""Connections over Streamable HTTP, SSE, TLS and proxies, on loopback."""

import json
import os
import sys
import time

import httpx2
import pytest

from helpers import (
    LINTER,
    TESTS,
    build_config,
    build_servers_config,
    generate_token,
    get_finding_summary,
    list_registered_tools,
    require_loopback_only,
    require_program,
    run_command,
    write_file,
)
from hermes_mcp_lint.client.proxies import select_proxy
from hermes_mcp_lint.hermes.versions import parse_target
from http_server import run_http_server


@pytest.fixture(autouse=True)
def clear_proxy_variables(home, monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


def assert_connections(cases, *options):
    """`cases` maps a server name to its entry and a substring of the expected error, or None for success."""
    results = list_registered_tools(build_servers_config(**{name: body for name, (body, _) in cases.items()}), *options)
    assert results.keys() == cases.keys()
    for name, (_, expected_error) in cases.items():
        if expected_error is None:
            assert results[name] == [f"mcp__{name}__read_file"]
        else:
            assert expected_error in results[name], name


def test_transports_and_failure_causes():
    with run_http_server() as closed:
        pass
    with run_http_server() as server:
        url = f"url: {server.url}"
        cases = {
            "http": (f"{url}/mcp", None),
            "sse": (f"{url}/sse\ntransport: sse", None),
            "moved": (f"{url}/redirect?/mcp", None),
            "not_sse": (f"{url}/mcp\ntransport: sse", "supports only Streamable HTTP"),
            "not_http": (f"{url}/sse", "supports only SSE"),
            "login": (f"{url}/401", "401"),
            "server_error": (f"{url}/500", "500"),
            "html": (f"{url}/html", "returned HTML"),
            "unbounded": (f"{url}/unbounded", "exceeded 67,108,864 bytes"),
            "compressed": (f"{url}/gzip?1", None),
            "compressed_too_large": (f"{url}/gzip?70", "exceeded 67,108,864 bytes"),
            "rate_limited": (f"{url}/429", "retry later"),
            "unavailable": (f"{url}/503", "retry later"),
            "not_found": (f"{url}/404", "check the path"),
            "surrogate": (f"{url}/mcp?surrogate", "unpaired UTF-16 surrogate"),
            "sse_surrogate": (f"{url}/sse?surrogate\ntransport: sse\nconnect_timeout: 8", "unpaired UTF-16 surrogate"),
            "down": (f"url: {closed.url}/mcp", "refused"),
            "no_tls": (f"{url.replace('http', 'https')}/mcp", "does not support TLS"),
        }
        assert_connections(cases, "--hermes-version", "0.19.0")


def test_only_later_versions_fall_back_to_sse():
    with run_http_server() as server:
        assert (
            get_finding_summary(write_file(build_config(f"url: {server.url}/sse")), "--connect")
            == "warning connection-failed"
        )


def test_tls_verification(certs):
    with run_http_server(certs.directory) as server:
        url, ca = f"url: {server.url}", "\nssl_verify: ${HOME}/certs/ca.pem"
        cases = {
            "unknown": (f"{url}/mcp", "unknown CA"),
            "bundle": (f"{url}/mcp{ca}", None),
            "sse": (f"{url}/sse\ntransport: sse{ca}", None),
            "unchecked": (f"{url}/mcp\nssl_verify: false", None),
            "other_name": (f"{url.replace('127.0.0.1', 'localhost')}/mcp{ca}", "not valid"),
        }
        assert_connections(cases)


def test_mutual_tls(certs):
    write_file(f"SSL_CERT_FILE={certs.directory / 'ca.pem'}", ".env")
    with run_http_server(certs.directory, requires_client_certificate=True) as server:
        url = f"url: {server.url}/mcp\n"
        cases = {
            "anonymous": (url, "requires a client certificate"),
            "combined": (url + "client_cert: ~/certs/client.pem", None),
            "pair": (url + "client_cert: ~/certs/client.crt\nclient_key: ~/certs/client.key", None),
            "encrypted_key": (
                url + f'client_cert: [~/certs/client.crt, ~/certs/locked.key, "{certs.PASSPHRASE}"]',
                None,
            ),
            "no_prompt": (url + "client_cert: [~/certs/client.crt, ~/certs/locked.key]", "cannot be loaded"),
        }
        assert_connections(cases)


def test_credentials_do_not_follow_a_redirect_to_another_origin():
    write_file(f"KEY={generate_token()}", ".env")
    with run_http_server() as first, run_http_server() as second:
        body = f'url: {first.url}/redirect?{second.url}/mcp\nheaders: {{X-Api-Key: "${{KEY}}"}}'
        assert_connections({"files": (body, "redirect")})
    assert {request["X-Api-Key"] for request in first.requests} == {generate_token()}
    assert second.requests == []


@pytest.mark.parametrize(
    ("configured_path", "expires_in", "expected_error"),
    [
        ("/mcp", 600, None),
        ("/mcp", -1, "expired"),
        ("/mcp", None, None),
        ("/other", 600, None),
    ],
)
def test_stored_token_requires_validity_and_matching_url(configured_path, expires_in, expected_error, home):
    stored = {
        "access_token": generate_token(),
        "refresh_token": generate_token(1),
        "expires_at": time.time() + (expires_in or 0),
    }
    content = json.dumps(stored if expires_in else {})
    login = write_file(content, home / ".hermes/mcp-tokens/files.json")
    with run_http_server() as server:
        write_file(build_config(f"url: {server.url}{configured_path}\nauth: oauth"), home / ".hermes/config.yaml")
        assert_connections({"files": (f"url: {server.url}/mcp\nauth: oauth", expected_error)})
    authorization = f"Bearer {generate_token()}" if expires_in and configured_path == "/mcp" else None
    assert {request["Authorization"] for request in server.requests} == (set() if expected_error else {authorization})
    assert login.read_text() == content


def test_login_is_advised_after_a_challenge(home):
    with run_http_server() as server:
        body = f"url: {server.url}/401\nauth: oauth"
        write_file(build_config(body), home / ".hermes/config.yaml")
        assert_connections({"files": (body, "no stored token; log in with `hermes mcp login")})


def test_strict_verification_failure_names_python_version():
    openssl = [
        require_program("openssl"),
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
    ]
    write_file("[req]\ndistinguished_name = name\n[name]\n", "openssl.cnf")
    openssl += ["-config", "openssl.cnf"]
    ca_options = "-subj /CN=ca -keyout ca.key -out ca.pem -addext basicConstraints=critical,CA:TRUE"
    server_options = "-subj /CN=server -CA ca.pem -CAkey ca.key -keyout - -addext subjectAltName=IP:127.0.0.1"
    run_command(*openssl, *ca_options.split(), check=True)
    write_file(run_command(*openssl, *server_options.split(), check=True).stdout, "server.pem")
    with run_http_server(os.getcwd()) as server:
        body = f"url: {server.url}/mcp\nssl_verify: {os.path.abspath('ca.pem')}"
        assert_connections({"files": (body, "strict verification of Python 3.13")})


def test_redirect_from_http_to_https_uses_ca_bundle(certs):
    config = write_file(
        build_config("url: http://127.0.0.1/redirect?https://127.0.0.1/mcp\nssl_verify: ${HOME}/certs/ca.pem")
    )
    default_port_servers = [*require_loopback_only(), sys.executable, TESTS / "http_server.py", certs.directory]
    result = run_command(*default_port_servers, LINTER, "tools", config, "--connect")
    assert "mcp__files__read_file" in result.stdout, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("dotenv", "version", "uses_proxy"),
    [
        ("HTTP_PROXY=http://{proxy}", "0.19.0", True),
        ("all_proxy={proxy}", "0.19.0", True),
        ("HTTP_PROXY=http://{proxy}", "0.22.2", False),
        ("ALL_PROXY=socks5://{proxy}\nNO_PROXY=127.0.0.1", "0.19.0", False),
    ],
)
def test_proxy_from_dotenv(dotenv, version, uses_proxy):
    with run_http_server() as proxy, run_http_server() as server:
        write_file(dotenv.format(proxy=f"127.0.0.1:{proxy.server_port}"), ".env")
        assert_connections({"files": (f"url: {server.url}/mcp", None)}, "--hermes-version", version)
    assert bool(proxy.requests) == uses_proxy
    assert bool(server.requests) != uses_proxy


@pytest.mark.parametrize(("scheme", "cause"), [("http", "through the proxy in HTTP_PROXY"), ("ftp", "is invalid")])
def test_proxy_failure_names_variable_without_its_value(scheme, cause):
    with run_http_server() as closed:
        pass
    write_file(f"HTTP_PROXY={scheme}://user:{generate_token()}@127.0.0.1:{closed.server_port}", ".env")
    with run_http_server() as server:
        error = list_registered_tools(build_config(f"url: {server.url}/mcp"), "--hermes-version", "0.19.0")["files"]
    assert cause in error
    assert generate_token() not in error


def test_stored_token_ignores_proxy_from_outside_hermes_home(home):
    write_file(json.dumps({"access_token": generate_token()}), home / ".hermes/mcp-tokens/files.json")
    with run_http_server() as proxy, run_http_server() as server:
        body = f"url: {server.url}/mcp\nauth: oauth"
        write_file(build_config(body), home / ".hermes/config.yaml")
        write_file(f"HTTP_PROXY={proxy.url}", ".env")
        assert_connections({"files": (body, None)}, "--hermes-version", "0.19.0")
    assert proxy.requests == []


@pytest.mark.parametrize(
    ("url", "no_proxy", "is_exempt"),
    [
        ("https://mcp.example.com", "*", True),
        ("https://mcp.example.com", "other.example, .EXAMPLE.com", True),
        ("https://example.com", "*.example.com", True),
        ("https://notexample.com", "example.com", False),
        ("https://example.com:8443", "example.com:8443", True),
        ("https://example.com:8443", "example.com:9000", False),
        ("https://192.0.2.7", "192.0.2.0/24", True),
        ("https://[2001:db8::1]:8443", "[2001:db8::1]:8443", True),
        ("https://example.com", "", False),
    ],
)
def test_no_proxy_matching(url, no_proxy, is_exempt):
    variables = {"HTTPS_PROXY": "proxy.example:3128", "NO_PROXY": no_proxy}
    proxy = select_proxy(httpx2.URL(url), variables, parse_target("latest", "test").track_newest())
    assert proxy == (None if is_exempt else ("HTTPS_PROXY", "http://proxy.example:3128"))
