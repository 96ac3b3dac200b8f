"""Runs under Hermes's own Python: serves the injections' endpoints, and lets Hermes log its discovery of servers."""

import os
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import hermes_logging
from hermes_cli.env_loader import load_hermes_dotenv

assert [name for _, name in socket.if_nameindex()] == ["lo"], "Hermes must run with loopback only"
load_hermes_dotenv()
hermes_logging.setup_logging(mode="cli")

try:
    from tools import mcp_tool_discovery as discovery
except ImportError:  # Older releases have a single module.
    from tools import mcp_tool as discovery


class ErrorHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_error(502 if self.path == "/502" else 404)

    def do_POST(self):
        self.do_GET()


def start_server(port, certificate_name=None):
    server = ThreadingHTTPServer(("127.0.0.1", port), ErrorHandler)
    if certificate_name:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(Path.home() / certificate_name)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()


start_server(8801)
start_server(8802, "untrusted.pem")
start_server(8803, "expired.pem")
discovery.discover_mcp_tools()
hermes_logging.flush_log_queue()
os._exit(0)  # Failed servers would retry for minutes.
