"""Identifies this project's Hermes plugin."""

import os

from hermes_mcp_lint.core.files import read_bytes

PLUGIN_NAME = "mcp-lint"


def read_plugin_source() -> bytes:
    """Return the content of the plugin's `__init__.py`."""
    return read_bytes(os.path.join(os.path.dirname(os.path.dirname(__file__)), "hermes_plugin.py"))
