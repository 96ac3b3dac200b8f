"""Rules about the results of `--connect` and the snapshot."""

from hermes_mcp_lint.rules.connection import connection_failed, stale_snapshot, tool_drift

RULES = (connection_failed.RULE, stale_snapshot.RULE, tool_drift.RULE)
