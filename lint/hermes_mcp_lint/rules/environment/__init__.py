"""Rules about variables, the Hermes home and the Hermes installation."""

from hermes_mcp_lint.rules.environment import (
    command_not_found,
    inactive_config,
    invalid_variable,
    missing_mcp_package,
    missing_oauth_login,
    stale_oauth_state,
    unforwarded_variable,
    unread_server_file,
    unreadable_dotenv,
    unset_variable,
    unusable_runtime,
)

RULES = (
    command_not_found.RULE,
    inactive_config.RULE,
    invalid_variable.RULE,
    missing_mcp_package.RULE,
    missing_oauth_login.RULE,
    stale_oauth_state.RULE,
    unforwarded_variable.RULE,
    unread_server_file.RULE,
    unreadable_dotenv.RULE,
    unset_variable.RULE,
    unusable_runtime.RULE,
)
