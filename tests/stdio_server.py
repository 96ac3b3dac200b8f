"""A stdio MCP server with fault injection. Positional arguments are tool names; `--name[=value]` sets an option."""

import json
import os
import signal
import subprocess
import sys
import time

TOOLS = [argument for argument in sys.argv[1:] if not argument.startswith("--")]
OPTIONS = dict(argument[2:].partition("=")[::2] for argument in sys.argv[1:] if argument.startswith("--"))


def write_log_record(**fields):
    if "log" in OPTIONS:
        with open(OPTIONS["log"], "a") as log:
            print(json.dumps(fields), file=log)


def build_tool(name):
    tool = {"name": name, "description": os.environ.get("DESCRIPTION", name)}
    if "malformed" not in OPTIONS:
        tool["inputSchema"] = {"type": "object"}
    if "surrogate" in OPTIONS:
        tool["description"] += "\ud83d"
    if "ANNOTATIONS" in os.environ:
        tool["annotations"] = json.loads(os.environ["ANNOTATIONS"])
    elif name.startswith("delete"):
        tool["annotations"] = {"destructiveHint": True}
    return tool


def build_tool_page(cursor):
    names = TOOLS + os.environ.get("MORE_TOOLS", "").split() + [f"t{n}" for n in range(int(OPTIONS.get("many", 0)))]
    if "paged" not in OPTIONS:
        return {"tools": list(map(build_tool, names))}
    page = int(cursor or 0)
    return {"tools": [build_tool(names[page])]} | ({"nextCursor": str(page + 1)} if page + 1 < len(names) else {})


def build_result(method, params):
    if method == "initialize":
        time.sleep(float(OPTIONS.get("delay", 0)))
        capabilities = {name: {} for name in ("tools", "resources", "prompts") if name == "tools" or name in OPTIONS}
        info = {"name": "stdio-server", "version": "1"}
        return {"protocolVersion": params["protocolVersion"], "capabilities": capabilities, "serverInfo": info}
    if method == "tools/list":
        return build_tool_page(params.get("cursor"))
    return {"ping": {}, "tools/call": {"content": [{"type": "text", "text": "done"}]}}.get(method)


def inject_faults():
    if "child" in OPTIONS:
        child_command = [sys.executable, "-c", "import time; time.sleep(120)"]
        write_log_record(pid=subprocess.Popen(child_command, start_new_session=OPTIONS["child"] == "daemon").pid)
    if "exit" in OPTIONS:
        print("::error::failed\nValueError: starting with", os.environ.get("API_TOKEN"), "\x1b[31m", file=sys.stderr)
        sys.exit(int(OPTIONS["exit"]))
    if "banner" in OPTIONS:
        print("Welcome! {not json}", flush=True)
    if "mute" in OPTIONS:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(120)
    while "flood" in OPTIONS:
        sys.stdout.write("x\n" * 1000 if OPTIONS["flood"] == "lines" else "x" * 65536)


def main():
    write_log_record(pid=os.getpid(), env=dict(os.environ), cwd=os.getcwd())
    inject_faults()
    for message in map(json.loads, sys.stdin):
        write_log_record(method=message.get("method"), params=message.get("params"))
        if "id" in message and "method" in message:
            result = build_result(message["method"], message.get("params") or {})
            response = {"error": {"code": -32601, "message": "unknown"}} if result is None else {"result": result}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"]} | response), flush=True)
    if "exit-delay" in OPTIONS:
        time.sleep(float(OPTIONS["exit-delay"]))
        write_log_record(clean_exit=True)


if __name__ == "__main__":
    main()
