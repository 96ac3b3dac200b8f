"""The JSON Schema, installed as `hermes_mcp_lint.schemas`."""
