"""Rules about the command line of a stdio server."""

from hermes_mcp_lint.rules.commands import (
    bridge_arguments,
    command_with_arguments,
    container_options,
    container_variable,
    http_mode,
    launcher_arguments,
    misplaced_flag,
    relative_path,
    required_variable,
    server_arguments,
    shell_syntax,
    suspicious_command,
    unpinned_package,
    wrong_registry,
)

RULES = (
    bridge_arguments.RULE,
    command_with_arguments.RULE,
    container_options.RULE,
    container_variable.RULE,
    http_mode.RULE,
    launcher_arguments.RULE,
    misplaced_flag.RULE,
    relative_path.RULE,
    required_variable.RULE,
    server_arguments.RULE,
    shell_syntax.RULE,
    suspicious_command.RULE,
    unpinned_package.RULE,
    wrong_registry.RULE,
)
