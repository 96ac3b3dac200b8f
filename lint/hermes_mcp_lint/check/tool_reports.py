"""The masked data of the `tools` report for a loaded file."""

from collections.abc import Collection
from math import ceil
from typing import NamedTuple

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.server_views import CHARACTERS_PER_TOKEN, ServerView, build_server_views, map_platforms
from hermes_mcp_lint.check.usage_views import UsageView, build_usage_views
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.secrets.masker import SecretMasker


class ToolCounts(NamedTuple):
    """A count is None if it is unknown: without a tool list, or for tokens, with a version 1 snapshot."""

    tool_count: int | None
    write_count: int | None
    """The tools without `readOnlyHint: true`."""
    token_count: int | None
    """The estimated size of the server's own tool definitions, excluding the utilities that Hermes adds."""


class ToolReport(NamedTuple):
    """The servers of one config, and their tool counts on each platform."""

    path: str
    servers: list[ServerView]
    matrix: dict[str, dict[str, ToolCounts]]
    """For each platform, the counts of the servers that it is offered."""
    usages: list[UsageView] | None = None
    """The recorded calls of each of `servers`; None without `--usage`."""


def list_loaded_names(file: ConfigFile) -> list[str]:
    """Return the server names of `file`. Raises `CannotCheck` if an error in it prevents loading any of them."""
    file.require_complete()
    names: list[str] = []
    for deployment in file.deployments:
        entries = deployment.get_effective_config(deployment.target.track_newest()).entries
        if deployment.document.is_always_discarded and all(entry.is_discarded for entry in entries.values()):
            raise CannotCheck("is not valid YAML, so Hermes loads no server from it; run `check` for the cause")
        if deployment.misplacements and not entries:
            raise CannotCheck("has its servers outside `mcp_servers`, so Hermes loads none; run `check` for details")
        names += map(str, entries)
    return names


def build_tool_report(deployment: Deployment, masker: SecretMasker, *, with_usage: bool = False) -> ToolReport:
    servers_by_platform = map_platforms(deployment)
    views = build_server_views(deployment, masker, servers_by_platform)
    matrix: dict[str, dict[str, ToolCounts]] = {masker.mask_name(platform): {} for platform in servers_by_platform}
    for view in views:
        counts = _count_tools(view)
        for platform in view.platforms:
            matrix[platform][view.name] = counts
    usages = build_usage_views(deployment, views, masker) if with_usage else None
    return ToolReport(deployment.document.source.name, views, matrix, usages)


def _count_tools(view: ServerView) -> ToolCounts:
    if view.registered_names is None:
        return ToolCounts(tool_count=None, write_count=None, token_count=None)
    tools = [tool for tool in view.tools if tool.registered_name]
    character_count = _sum_if_known([tool.definition_size for tool in tools if not tool.is_utility])
    return ToolCounts(
        tool_count=len(tools),
        write_count=len([tool for tool in tools if not tool.read_only]),
        token_count=None if character_count is None else ceil(character_count / CHARACTERS_PER_TOKEN),
    )


def sum_counts(items: Collection[ToolCounts]) -> ToolCounts:
    return ToolCounts(
        tool_count=_sum_if_known([counts.tool_count for counts in items]),
        write_count=_sum_if_known([counts.write_count for counts in items]),
        token_count=_sum_if_known([counts.token_count for counts in items]),
    )


def _sum_if_known(values: list[int | None]) -> int | None:
    return None if None in values else sum(filter(None, values))
