"""The rule that compares two Hermes versions for `--upgrade-to`."""

from hermes_mcp_lint.rules.upgrade import upgrade_changes_access

RULES = (upgrade_changes_access.RULE,)
