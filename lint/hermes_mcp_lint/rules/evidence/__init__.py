"""Rules about what happened when a server started."""

from hermes_mcp_lint.rules.evidence import logged_failure, slow_start

RULES = (logged_failure.RULE, slow_start.RULE)
