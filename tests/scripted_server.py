"""An HTTP MCP server whose request path selects one deviation from the protocol, and which records each message.

Usage, in a private network namespace: scripted_server.py LOG COMMAND... It serves on `PORTS` while COMMAND runs.
"""

import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from http_server import Handler

PORTS = (8001, 8002)
TOOL_FIELDS = {
    "untyped_schema": {"inputSchema": {}},
    "string_schema": {"inputSchema": {"type": "string"}},
    "null_schema": {"inputSchema": None},
    "list_properties": {"inputSchema": {"type": "object", "properties": []}},
    "boolean_property": {"inputSchema": {"type": "object", "properties": {"a": True}}},
    "null_required": {"inputSchema": {"type": "object", "required": None}},
    "array_output": {"outputSchema": {"type": "array"}},
    "null_description": {"description": None},
    "numeric_description": {"description": 1},
    "string_hint": {"annotations": {"readOnlyHint": "true"}},
}
PROTOCOL_VERSIONS = {"older_protocol": "2024-11-05", "newer_protocol": "2026-07-28", "unknown_protocol": "1.0"}
CURSORS = {"empty_cursor": "", "constant_cursor": "8", "null_cursor": None, "numeric_cursor": 1}
PAGE_COUNTS = {"three_pages": 3, "sixty_pages": 60}
BEHAVIORS = [
    *("conforming", "no_capability", "no_tools_method", "strict_meta", "strict_list_meta", "redirect"),
    *TOOL_FIELDS,
    *PROTOCOL_VERSIONS,
    *CURSORS,
    *PAGE_COUNTS,
]


def build_result(behavior, method, params):
    if method == "initialize":
        return {
            "protocolVersion": PROTOCOL_VERSIONS.get(behavior, params["protocolVersion"]),
            "capabilities": {} if behavior in ("no_capability", "no_tools_method") else {"tools": {}},
            "serverInfo": {"name": "scripted", "version": "1"},
        }
    if method != "tools/list" or behavior == "no_tools_method":
        return None
    page_index = int(params.get("cursor", 0)) if behavior in PAGE_COUNTS else 0
    tool = {"name": f"tool{page_index}", "description": "Adds numbers.", "inputSchema": {"type": "object"}}
    result = {"tools": [tool | TOOL_FIELDS.get(behavior, {})]}
    if behavior in CURSORS:
        result["nextCursor"] = CURSORS[behavior]
    elif page_index + 1 < PAGE_COUNTS.get(behavior, 1):
        result["nextCursor"] = str(page_index + 1)
    return result


class ScriptedHandler(BaseHTTPRequestHandler):
    send_reply = Handler.send_reply
    log_message = Handler.log_message

    def do_GET(self):
        self.send_reply(405)

    def do_HEAD(self):
        self.send_reply(405)

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        behavior = self.path[1:]
        method, params = message["method"], message.get("params") or {}
        headers = {name: self.headers[name] for name in ("Accept", "MCP-Protocol-Version", "Authorization")}
        self.server.messages.append({"behavior": behavior, "method": method, "params": params, "headers": headers})
        envelope = {"jsonrpc": "2.0", "id": message.get("id")}
        is_strict = behavior == "strict_meta" or (behavior, method) == ("strict_list_meta", "tools/list")
        if behavior == "redirect":
            self.send_reply(307, Location=self.server.redirect_target)
        elif is_strict and params.get("_meta") == {}:
            self.send_reply(400, json.dumps(envelope | {"error": {"code": -32602, "message": "Invalid params"}}))
        elif "id" not in message:
            self.send_reply(202)
        elif (result := build_result(behavior, method, params)) is None:
            self.send_reply(200, json.dumps(envelope | {"error": {"code": -32601, "message": "Method not found"}}))
        else:
            self.send_reply(200, json.dumps(envelope | {"result": result}))


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def run_scripted_server(port=0, redirect_target=None):
    with ScriptedServer(("127.0.0.1", port), ScriptedHandler) as server:
        server.messages = []
        server.redirect_target = redirect_target
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


if __name__ == "__main__":
    with run_scripted_server(PORTS[1]) as other, run_scripted_server(PORTS[0], f"{other.url}/conforming") as first:
        exit_status = subprocess.call(sys.argv[2:])
    Path(sys.argv[1]).write_text(json.dumps(first.messages))
    sys.exit(exit_status)
