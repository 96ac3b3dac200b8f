"""Rules about what happened when Hermes ran a server."""

from hermes_mcp_lint.rules.evidence import logged_failure, slow_start, unused_tool

RULES = (logged_failure.RULE, slow_start.RULE, unused_tool.RULE)
