"""Connection errors and snapshots omit a marker that the server or the HTTP client repeats."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote

import pytest

from helpers import build_config, run_cli, write_file

MARKER = "zqxjv"
ECHO_SCRIPT = "import os, sys; sys.exit(f'{sys.argv} {os.environ.get(\"REGION\")}')"


class EchoHandler(BaseHTTPRequestHandler):
    """Repeats the request in the reason phrase, the `Location` header and the body of an error response."""

    def do_POST(self):
        body = json.dumps({"error": f"{unquote(self.path)} {self.headers}"}).encode()
        self.send_response(int(self.path[1:4]), self.path)
        self.send_header("Location", self.path)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.do_POST()


@pytest.fixture
def echo_address():
    with ThreadingHTTPServer(("127.0.0.1", 0), EchoHandler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def assert_omits_marker(body):
    write_file(build_config(body.replace("MARKER", MARKER)))
    check_result = run_cli("check", "config.yaml", "--connect")
    snapshot_result = run_cli("snapshot", "config.yaml")
    assert check_result.returncode == 1
    assert MARKER not in check_result.stdout + check_result.stderr + snapshot_result.stdout + snapshot_result.stderr


@pytest.mark.parametrize(
    "body",
    [
        "url: http://ADDRESS/400?region=MARKER",
        "url: http://ADDRESS/307?region=a%20MARKER",
        "url: http://ADDRESS/500?region=é+MARKER",
        "url: http://me:MARKER@ADDRESS/401",
        "url: http://ADDRESS/400\nheaders: {X-Region: MARKER}",
        'url: http://ADDRESS/400\nheaders: {X-Region: "a\\nMARKER "}',
    ],
)
def test_http_error_omits_marker(body, echo_address):
    assert_omits_marker(body.replace("ADDRESS", echo_address))


@pytest.mark.parametrize("argument", ["MARKER", "--region=MARKER", "-pMARKER", "a\\MARKER'", "me:MARKER@db"])
def test_stdio_error_omits_marker(argument):
    script = write_file(ECHO_SCRIPT, "server.py").resolve()
    assert_omits_marker(json.dumps({"command": sys.executable, "args": [str(script), argument]}))
