"""The masked data of the `tools` report for a loaded file."""

from typing import NamedTuple

from hermes_mcp_lint.access.server_views import ServerView, build_server_views, map_platforms
from hermes_mcp_lint.access.tool_matrix import PlatformColumn, build_tool_matrix
from hermes_mcp_lint.context.rule_context import RuleContext
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.linter.config_file import ConfigFile
from hermes_mcp_lint.masking.masker import SecretMasker


class ToolReport(NamedTuple):
    """The servers of one config, and their tool counts on each platform."""

    path: str
    servers: list[ServerView]
    matrix: list[PlatformColumn]


def list_loaded_names(file: ConfigFile) -> list[str]:
    """Return the server names of `file`. Raises `CannotCheck` if an error in it prevents loading any of them."""
    file.require_complete()
    names: list[str] = []
    for context in file.contexts:
        entries = context.get_effective_config(context.target.track_newest()).entries
        if context.document.is_always_discarded and all(entry.is_discarded for entry in entries.values()):
            raise CannotCheck("is not valid YAML, so Hermes loads no server from it; run `check` for the cause")
        if context.misplacements and not entries:
            raise CannotCheck("has its servers outside `mcp_servers`, so Hermes loads none; run `check` for details")
        names += map(str, entries)
    return names


def build_tool_report(context: RuleContext, masker: SecretMasker) -> ToolReport:
    servers_by_platform = map_platforms(context)
    views = build_server_views(context, masker, servers_by_platform)
    platforms = [masker.mask_name(platform) for platform in servers_by_platform]
    return ToolReport(context.document.source.name, views, build_tool_matrix(views, platforms))
