"""Rules about the results of `--connect` and the other tool lists."""

from hermes_mcp_lint.rules.connection import (
    connection_failed,
    empty_tool_list,
    stale_snapshot,
    suspicious_description,
    tool_drift,
)

RULES = (
    connection_failed.RULE,
    stale_snapshot.RULE,
    tool_drift.RULE,
    suspicious_description.RULE,
    empty_tool_list.RULE,
)
