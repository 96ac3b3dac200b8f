"""Rules about the managed overlay, the backup, plugins and cron jobs."""

from hermes_mcp_lint.rules.side_files import backup_in_use, invalid_side_file, managed_filter_overridden, plugin_server

RULES = (backup_in_use.RULE, invalid_side_file.RULE, managed_filter_overridden.RULE, plugin_server.RULE)
