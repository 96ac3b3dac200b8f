"""Rules about toolset lists, server names, approvals, and conditions that stop every server."""

from hermes_mcp_lint.rules.toolsets import (
    ineffective_approval,
    server_name_collision,
    servers_not_loaded,
    toolset_reference,
    unrestricted_platform,
)

RULES = (
    ineffective_approval.RULE,
    server_name_collision.RULE,
    servers_not_loaded.RULE,
    toolset_reference.RULE,
    unrestricted_platform.RULE,
)
