"""`Buffer` reuses a parsed snapshot only while the file's content is the same."""

import os
from pathlib import Path

from pygls.workspace import PositionCodec

from helpers import build_config, build_stdio_entry, run_cli, write_file
from hermes_mcp_lint.lsp.buffer import Buffer


def test_snapshot_is_parsed_again_only_after_its_content_changes():
    text = build_config(build_stdio_entry("read_a"))
    run_cli("snapshot", write_file(text))
    buffer = Buffer(Path("config.yaml").resolve().as_uri(), PositionCodec())

    def load_tool_list():
        buffer.update_text(text)
        return buffer.file.deployments[0].snapshot["files"]

    assert load_tool_list() is load_tool_list()
    snapshot_path = Path("config.mcp-lock.json")
    status = snapshot_path.stat()
    snapshot_path.write_text(snapshot_path.read_text().replace("read_a", "read_b"))
    os.utime(snapshot_path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert list(load_tool_list().tools) == ["read_b"]
