"""Runs one real Hermes session against a scripted model, and prints the tool results that the model received.

Usage, under LOOPBACK_ONLY: scripted_model.py HERMES CALLS. CALLS is a JSON list of [tool name, arguments].
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL_PORT = 8840
MODEL_SETTINGS = f"""\
model:
  provider: custom
  default: mock
  base_url: http://127.0.0.1:{MODEL_PORT}/v1
  api_key: none
  context_length: 200000
security: {{tirith_enabled: false}}
"""


def build_message(request, calls):
    """Return the model's next message and its finish reason."""
    tool_names = [tool["function"]["name"] for tool in request.get("tools") or []]
    step = sum(message["role"] == "tool" for message in request.get("messages", []))
    if not tool_names or step >= len(calls):
        return {"role": "assistant", "content": "done"}, "stop"
    name, arguments = calls[step]
    if name not in tool_names and "tool_call" in tool_names:  # Tool search defers the tool.
        name, arguments = "tool_call", {"name": name, "arguments": arguments}
    function = {"name": name, "arguments": json.dumps(arguments)}
    tool_call = {"index": 0, "id": f"call_{step}", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [tool_call]}, "tool_calls"


class ModelHandler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def send_text(self, text, content_type="application/json"):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        self.send_text(json.dumps({"data": [{"id": "mock", "context_length": 200000}]}))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if request.get("tools"):
            self.server.tool_results = [item["content"] for item in request["messages"] if item["role"] == "tool"]
        message, reason = build_message(request, self.server.calls)
        reply = {
            "id": "x",
            "created": 1,
            "model": "mock",
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }
        if request.get("stream"):
            reply |= {
                "object": "chat.completion.chunk",
                "choices": [{"index": 0, "delta": message, "finish_reason": reason}],
            }
            self.send_text(f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n", "text/event-stream")
        else:
            reply |= {
                "object": "chat.completion",
                "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            }
            self.send_text(json.dumps(reply))


def run_session(hermes, calls):
    server = ThreadingHTTPServer(("127.0.0.1", MODEL_PORT), ModelHandler)
    server.calls, server.tool_results = calls, []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    subprocess.run([hermes, "chat", "-Q", "-q", "test"], stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=200)
    return server.tool_results


if __name__ == "__main__":
    print(json.dumps(run_session(sys.argv[1], json.loads(sys.argv[2]))))
