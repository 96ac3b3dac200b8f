"""Rules about what a change grants."""

from hermes_mcp_lint.rules.access import access_widened, allowlist_removed

RULES = (access_widened.RULE, allowlist_removed.RULE)
